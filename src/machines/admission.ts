/** The gate behind the advisor's tools. Each call takes the first transition whose guard holds, and gets one reply. */
import { type Case, caseOf, earlierObjection, isRejected, weakest } from "./admission-case.ts";
import { chart, type Heard, reply, type Signal, tell } from "./chart.ts";
import type { Answer, Reply } from "./effects.ts";
import type { Message } from "./events.ts";
import { type Draft, type Note, rank } from "./vocabulary.ts";
import { isNoise } from "./wording.ts";

/** Keeps the snapshot bounded. Refusing a note tells its advisor the truth, which dropping an old one would not. */
export const MOST_PENDING_NOTES = 40;

type Gate = Heard<unknown, Signal>;

function when(test: (call: Case) => unknown): (gate: Gate) => boolean {
	return ({ event }) => Boolean(test(caseOf(event)));
}

function allowanceSpent({ review }: Case): boolean {
	return review !== undefined && review.notesCharged >= review.spec.maxNotesPerUpdate;
}

/** A blocker that comes after its call has run says so itself, wherever it is shown. */
function saidLate(text: string, { against }: Case): string {
	if (against?.stage !== "ran") return text;
	const copy = against.copy ? ` The user can bring back what it destroyed, from rescue copy ${against.copy}.` : "";
	return `The risky call (${against.risk}) ran before this objection came.${copy} ${text}`;
}

function contentOf(call: Case): Omit<Note, "id"> {
	const { review, draft, followed } = call;
	const { id: advisor = "", name: advisorName = "" } = review?.spec ?? {};
	// What the user asked to have checked is theirs to pass on, like the notes of a watcher that never interrupts.
	const isAsked = call.world.checks.some((check) => check.isAsked && check.reviews.includes(review?.id ?? ""));
	const origin = isAsked ? "after-run" : (review?.spec.kind ?? "review");
	const text = saidLate(draft.text, call);
	return { ...draft, text, advisor, advisorName, origin, ...(followed && { follows: followed.id }) };
}

function propose(charged: boolean): (gate: Gate) => Message {
	return ({ event }) => {
		const call = caseOf(event);
		return {
			type: "note.proposed",
			content: contentOf(call),
			run: call.review?.id,
			charged,
			against: call.against?.id,
		};
	};
}

function revisionOf({ event }: Gate): Draft {
	const call = caseOf(event);
	const { own, draft } = call;
	// Models reconfirm with "still applies", which must not take the note's place.
	const { text, title, hazard, model } = own && event.type === "advice.raised" ? own : draft;
	return { ...draft, text: saidLate(text, call), title, hazard, model };
}

function revise(gate: Gate): Message {
	const { own, against } = caseOf(gate.event);
	const revision = { note: own?.id ?? "", draft: revisionOf(gate) };
	return against ? { type: "note.aimed", ...revision, against: against.id } : { type: "note.revised", ...revision };
}

function objectAgain({ event }: Gate): Message {
	const call = caseOf(event);
	const objection = { ...contentOf(call), id: earlierObjection(call) ?? "" };
	return { type: "call.objected", call: call.against?.id ?? "", objection, repeated: true };
}

function aboutOwn(verdict: Answer): { type: "reply"; params: (gate: Gate) => Reply } {
	return { type: "reply", params: ({ event }) => ({ verdict, id: caseOf(event).own?.id }) };
}

const withWords = { type: "reply", params: (gate: Gate): Reply => ({ text: revisionOf(gate).text }) } as const;
const stale = { guard: "staleReview", actions: reply({ verdict: "stale" }) } as const;
const noise = { guard: "noise", actions: reply({ verdict: "noise" }) } as const;
const dismissed = { guard: "dismissedByUser", actions: reply({ verdict: "dismissed" }) } as const;
const duplicate = { guard: "duplicate", actions: reply({ verdict: "duplicate" }) } as const;
const reconfirm = { guard: "awaitsReconfirm", actions: [aboutOwn("reconfirmed"), tell(revise)] } as const;

/** Whatever is wrong with a blocker as a note, the call that it stands against must not run as if none had come. */
const objections = [
	{
		guard: "objectsAgain",
		actions: [
			{
				type: "reply",
				params: ({ event }: Gate): Reply => ({ verdict: "repeated", id: earlierObjection(caseOf(event)) }),
			},
			tell(objectAgain),
		],
	},
	{ guard: "objectsWithOwn", actions: [aboutOwn("reconfirmed"), withWords, tell(revise)] },
	{ guard: "objects", actions: [reply({ verdict: "accepted" }), withWords, tell(propose(false))] },
] as const;

/** The last steps for a new note, whether it was raised or follows up a delivered one. */
const admit = [
	{ guard: "belowMinimum", actions: reply({ verdict: "belowMinimum" }) },
	{
		guard: "outranksWhenFull",
		actions: [
			{
				type: "reply",
				params: ({ event }: Gate): Reply => ({ verdict: "displaced", displaced: weakest(caseOf(event))?.id }),
			},
			tell(({ event }: Gate) => ({ type: "note.displaced", note: weakest(caseOf(event))?.id ?? "" })),
			tell(propose(false)),
		],
	},
	{ guard: "allowanceSpent", actions: reply({ verdict: "allowanceSpent" }) },
	{ guard: "queueFull", actions: reply({ verdict: "queueFull" }) },
	{ actions: [reply({ verdict: "accepted" }), tell(propose(true))] },
] as const;

export const admission = chart<Record<string, never>>()
	.extend({
		guards: {
			staleReview: when(({ review }) => !review),
			noise: ({ event }) => isNoise(caseOf(event).draft.text) && !(event.type === "advice.raised" && caseOf(event).own),
			dismissedByUser: when(({ twins, world }) => twins.some((note) => isRejected(note, world))),
			awaitsReconfirm: when(({ own }) => own?.awaitsReconfirm),
			raisesOwnSeverity: when(({ own, draft }) => own && rank(draft.severity) > rank(own.severity)),
			objectsAgain: when(earlierObjection),
			objectsWithOwn: when(({ against, own }) => against && own),
			objects: when(({ against }) => against),
			repeatsOwn: when(({ own }) => own),
			ownAndPending: when(({ own }) => own),
			duplicate: when(({ twins, draft }) => twins.some((twin) => rank(twin.severity) >= rank(draft.severity))),
			cannotFollowUp: ({ event }) => event.type === "advice.updated" && !(event.mayFollowUp && caseOf(event).followed),
			belowMinimum: when(({ review, draft }) => review && rank(draft.severity) < rank(review.spec.minSeverity)),
			outranksWhenFull: when((call) => allowanceSpent(call) && weakest(call)),
			allowanceSpent: when(allowanceSpent),
			ownAndOpen: when(({ followed, world }) => world.open.some(({ id }) => id === followed?.id)),
			queueFull: when(({ world }) => world.notes.length >= MOST_PENDING_NOTES),
		},
	})
	.createMachine({
		id: "admission",
		context: {},
		initial: "gate",
		states: {
			gate: {
				on: {
					"advice.raised": [
						stale,
						...objections,
						noise,
						dismissed,
						reconfirm,
						{ guard: "raisesOwnSeverity", actions: [aboutOwn("revised"), tell(revise)] },
						{ guard: "repeatsOwn", actions: aboutOwn("duplicate") },
						duplicate,
						...admit,
					],
					"advice.updated": [
						stale,
						...objections,
						noise,
						dismissed,
						reconfirm,
						duplicate,
						{ guard: "ownAndPending", actions: [aboutOwn("revised"), tell(revise)] },
						{ guard: "cannotFollowUp", actions: reply({ verdict: "notPending" }) },
						...admit,
					],
					"advice.withdrawn": [
						stale,
						{
							guard: "ownAndPending",
							actions: [aboutOwn("withdrawn"), tell(({ event }) => ({ type: "note.withdrawn", note: event.target }))],
						},
						{ actions: reply({ verdict: "notPending" }) },
					],
					"advice.closed": [
						stale,
						{
							guard: "ownAndOpen",
							actions: [
								reply({ verdict: "closed" }),
								tell(({ event }) => ({
									type: "note.closed",
									note: event.target,
									outcome: event.outcome,
									reason: event.reason,
								})),
							],
						},
						{ actions: reply({ verdict: "notOpen" }) },
					],
					"advice.listed": [stale, { actions: reply({ verdict: "listed" }) }],
				},
			},
		},
	});
