/**
 * What a commit waits for while `risky-call` holds it: the notes that the primary has yet to hear, and under
 * `beforeCommit: review` a review of the work. A commit is refused only once, so the one after a refusal passes.
 */
import { chart, edit, explain, type Heard, type Signal, tell } from "./chart.ts";
import type { PendingNote, Place } from "./effects.ts";
import type { Message } from "./events.ts";
import { mayInterrupt } from "./note-steps.ts";
import {
	type ActiveCall,
	checkersOf,
	isReviewComing,
	type Situation,
	waitsAtCommits,
	whyNobodyReviews,
} from "./situation.ts";
import { byAge, rank } from "./vocabulary.ts";
import { reviewFailed, reviewWasLate } from "./waiting-causes.ts";

const UNSETTLED: Place[] = ["deferred", "held"];
const ON_ITS_WAY: Place[] = ["steer", "aside"];

export interface GateContext {
	/** Why the review that it waits for has not answered. */
	cause?: string;
}

type Scope = Heard<GateContext>;

function heldCall({ calls }: Situation): ActiveCall | undefined {
	return calls.find(({ stage }) => stage === "settling");
}

/** Concerns and blockers, the most severe first. A note that orders harm reaches the agent only through the user. */
function unheard(world: Situation, places: Place[]): PendingNote[] {
	return world.notes
		.filter(({ place, origin, hazard }) => places.includes(place) && origin === "review" && hazard === undefined)
		.filter((note) => note.severity !== "nit" && mayInterrupt(note, world))
		.toSorted((a, b) => rank(b.severity) - rank(a.severity) || byAge(a, b));
}

/** A note that no review could confirm or drop in time stands too. */
function standingNote(world: Situation): PendingNote | undefined {
	return unheard(world, ON_ITS_WAY)[0] ?? unheard(world, UNSETTLED)[0];
}

function lacksReview(world: Situation): boolean {
	return world.policy.beforeCommit === "review" && checkersOf(world).some(({ hasUnreviewedWork }) => hasUnreviewedWork);
}

function mustWait({ event: { world } }: Scope): boolean {
	return waitsAtCommits(world) && (standingNote(world) !== undefined || lacksReview(world));
}

function whyUnreviewed({ context, event: { world } }: Scope): string | undefined {
	if (!waitsAtCommits(world) || world.policy.beforeCommit !== "review") return undefined;
	return context.cause ?? (lacksReview(world) ? (whyNobodyReviews(world) ?? "no review was due") : undefined);
}

function blame(cause: (scope: Scope) => string | undefined) {
	return edit<GateContext, Signal>((context, event) => (context.cause = cause({ context, event })));
}

const explainWait = explain(({ event: { world } }: Scope) => {
	const note = standingNote(world);
	return note ? `the agent had not heard note ${note.id}` : "some of the work had not been reviewed";
});
const pass = tell((): Message => ({ type: "commit.passed" }));
const passAfterWait = [
	tell((scope: Scope): Message => ({ type: "commit.passed", cause: whyUnreviewed(scope) })),
	explain((scope: Scope) => whyUnreviewed(scope) ?? ""),
];
const aimNote = tell(({ event: { world } }: Scope): Message => {
	const { id, text, model, raisedAt } = standingNote(world) as PendingNote;
	return { type: "note.aimed", note: id, draft: { text, model, raisedAt }, against: heldCall(world)?.id ?? "" };
});

export const commitGate = chart<GateContext>()
	.extend({
		guards: {
			mustWait,
			callIsGone: ({ event }) => heldCall(event.world) === undefined,
			nothingToWaitFor(scope) {
				const { world } = scope.event;
				return !mustWait(scope) || !isReviewComing(world) || unheard(world, ON_ITS_WAY).length > 0;
			},
			noteStands: ({ event: { world } }) => waitsAtCommits(world) && standingNote(world) !== undefined,
			checker: ({ event }) =>
				"advisor" in event && checkersOf(event.world).some(({ spec }) => spec.id === event.advisor),
		},
		delays: { risky: ({ event }) => event.world.policy.risky?.waitMs ?? 0 },
	})
	.createMachine({
		id: "commit-gate",
		context: ({ input }) => input,
		initial: "open",
		states: {
			open: {
				on: { "commit.proposed": [{ guard: "mustWait", target: "waiting", actions: explainWait }, { actions: pass }] },
			},
			waiting: {
				entry: [blame(() => undefined), tell(() => ({ type: "commit.held" }))],
				after: {
					risky: {
						target: "waited",
						actions: blame(reviewWasLate),
					},
				},
				on: {
					"attempt.failed": {
						guard: "checker",
						actions: blame(reviewFailed),
					},
					"run.completed": { guard: "checker", actions: blame(() => undefined) },
					reconsider: [
						{ guard: "callIsGone", target: "open" },
						{ guard: "nothingToWaitFor", target: "waited" },
					],
				},
			},
			waited: {
				always: [
					{ guard: "noteStands", target: "refused", actions: aimNote },
					{ target: "open", actions: passAfterWait },
				],
			},
			refused: { on: { "commit.proposed": { target: "open", actions: pass }, "user.prompted": "open" } },
		},
	});
