/**
 * Whether an advisor's note is still true. An advisor reviews work that the primary has already moved past, so a note
 * that would interrupt is held until the next review confirms it. Once the note is released, `delivery` takes over.
 */
import { chart, edit, explain, notify, type Signal, tell } from "./chart.ts";
import type { Message, Release } from "./events.ts";
import {
	applyRevision,
	ENDINGS,
	isKeptOutByImmunity,
	mayInterrupt,
	NOTE_GUARDS,
	type NoteContext,
	type NoteScope,
	WHILE_PENDING,
} from "./note-steps.ts";
import { type ActiveCall, atRest, watcherOf, whyNotReviewing } from "./situation.ts";
import { gist, TheAdvisor, theAdvisor } from "./wording.ts";

function aimedAt({ event }: NoteScope): ActiveCall | undefined {
	return event.world.calls.find(({ id }) => "against" in event && id === event.against);
}

function mustHold({ context: { note }, event: { world } }: NoteScope): boolean {
	const { hold } = world.policy;
	const isCovered = note.severity === "concern" ? hold !== "off" : note.severity === "blocker" && hold === "all";
	const isMidRun = world.primary === "working" && !world.stopped;
	const wouldInterrupt = note.origin === "review" && mayInterrupt(note, world) && !isKeptOutByImmunity(note, world);
	return isCovered && isMidRun && wouldInterrupt;
}

function releasedBy(event: Signal): Release {
	if (event.type === "call.refused") return event.isResult ? "refusal" : "script";
	return event.type === "user.delivered" ? "user" : "review";
}

function handOver(by: (event: Signal) => Release) {
	return tell(
		({ context, event }: NoteScope): Message => ({
			type: "note.released",
			note: context.note.id,
			content: context,
			by: by(event),
		}),
	);
}

const markUnconfirmed = edit<NoteContext, Signal>(({ note }) => (note.unconfirmed = true));
const object = tell(
	(scope: NoteScope): Message => ({
		type: "call.objected",
		call: aimedAt(scope)?.id ?? "",
		objection: scope.context.note,
		repeated: false,
	}),
);
const announceBlocker = notify("warning", ({ context: { note }, event }: NoteScope) =>
	event.type === "note.accepted" && event.world.policy.notifyBlockers
		? `Blocker from ${theAdvisor(note.advisorName)}: ${note.text}`
		: undefined,
);
const sayLate = notify(
	"warning",
	({ context: { note } }: NoteScope) => `${TheAdvisor(note.advisorName)} says: ${note.text}`,
);
const sayIfBlockerDropped = notify("note", ({ context: { note }, event }: NoteScope) => {
	if (note.severity !== "blocker") return undefined;
	const successor = event.type === "review.completed" ? event.replacements[note.id] : undefined;
	const why = successor ? `raised ${successor} in its place` : "did not stand by it on a second look";
	return `Blocker ${note.id} was dropped, because ${theAdvisor(note.advisorName)} ${why}: ${gist(note.title ?? note.text).replace(/\s+/g, " ")}`;
});
const explainStranding = explain(({ context, event }: NoteScope) => whyNotReviewing(event.world, context.note.advisor));

export const holdReconfirm = chart<NoteContext>()
	.extend({
		guards: {
			...NOTE_GUARDS,
			objectsInTime: (scope) => aimedAt(scope) !== undefined && aimedAt(scope)?.stage !== "ran",
			objectsTooLate: (scope) => aimedAt(scope) !== undefined,
			blocker: ({ context }) => context.note.severity === "blocker",
			mustHold,
			stranded({ context, event: { world } }) {
				const watcher = watcherOf(world, context.note.advisor);
				return atRest(world) && !watcher?.reviewing && !watcher?.retrying;
			},
			rewordsHeldNote: ({ context, event }) =>
				event.type === "review.completed" && Object.values(event.replacements).includes(context.note.id),
			replaced: ({ context, event }) => event.type === "review.completed" && context.note.id in event.replacements,
			reviewCapped: ({ event }) => event.type === "review.completed" && event.capped,
			notShownWhole: ({ context, event }) =>
				event.type === "review.completed" && event.unshown.includes(context.note.id),
			stoppedByUser: ({ event }) => event.world.stopped,
			sawLastTurn({ context, event }) {
				const watcher = watcherOf(event.world, context.note.advisor);
				return watcher?.behind === 0 && watcher.run === context.run;
			},
			stoppedIt: ({ context, event }) => event.type === "call.refused" && event.objection === context.note.id,
			unheeded: ({ context, event }) => !event.world.calls.some(({ objection }) => objection === context.note.id),
		},
	})
	.createMachine({
		id: "hold-reconfirm",
		context: ({ input }) => input,
		initial: "new",
		on: { "session.left": ".left" },
		states: {
			new: { on: { "note.accepted": "raised", "note.recalled": "raised" } },
			raised: {
				always: [
					{ guard: "objectsInTime", target: "objecting" },
					{ guard: "objectsTooLate", target: "released", actions: [object, sayLate] },
					{ guard: "blocker", target: "pending.assessed", actions: announceBlocker },
					{ target: "pending.deferred" },
				],
			},
			pending: {
				initial: "deferred",
				on: {
					...WHILE_PENDING,
					"note.aimed": { target: "raised", actions: applyRevision },
					"user.delivered": { guard: "chosen", target: "released" },
					reconsider: { guard: "stranded", target: "stranded", actions: explainStranding },
				},
				states: {
					deferred: {
						on: {
							"review.completed": [{ guard: "rewordsHeldNote", target: "#released" }, { target: "assessed" }],
							"note.revised": { guard: "becomesBlocker", target: "assessed", actions: applyRevision },
						},
					},
					assessed: { always: [{ guard: "mustHold", target: "held" }, { target: "#released" }] },
					held: {
						initial: "waiting",
						on: {
							"hold.lastChance": [
								{ guard: "sawLastTurn", target: "#released" },
								{ target: "#released", actions: markUnconfirmed },
							],
							"attempt.failed": ".waiting",
							"run.abandoned": ".waiting",
							// The user stopped the agent, and goes on before the review is in.
							"user.liftedStop": { guard: "stoppedByUser", target: "#stranded" },
						},
						states: {
							waiting: {
								on: {
									"attempt.started": "offered",
									"review.completed": { guard: "rewordsHeldNote", target: "#released" },
								},
							},
							offered: {
								on: {
									"note.revised": { target: "reconfirmed", actions: applyRevision },
									"review.completed": [
										{ guard: "reviewCapped", target: "waiting" },
										{ guard: "notShownWhole", target: "waiting" },
										{ guard: "replaced", target: "#dropped", actions: sayIfBlockerDropped },
										// A stopped agent had no chance to put it right, so silence proves little.
										{ guard: "stoppedByUser", target: "#stranded" },
										{ target: "#dropped", actions: sayIfBlockerDropped },
									],
								},
							},
							reconfirmed: {
								always: { guard: "blocker", target: "#released" },
								on: { "review.completed": "#released" },
							},
						},
					},
				},
			},
			// It stands against a risky call, which cannot wait for a second review.
			objecting: {
				entry: object,
				on: {
					"call.refused": { guard: "stoppedIt", target: "released" },
					"note.overruled": "dismissed",
					// Another blocker came first, or the call was cancelled.
					reconsider: { guard: "unheeded", target: "released" },
				},
			},
			released: { id: "released", type: "final", entry: handOver(releasedBy) },
			stranded: { id: "stranded", type: "final", entry: [markUnconfirmed, handOver(() => "nobody")] },
			...ENDINGS,
		},
	});
