/** The gate behind the advisor's tools. Each call takes the first transition whose guard holds, and gets one reply. */
import { chart, type Heard, reply, type Signal, tell } from "./chart.ts";
import type { PendingNote, Reply, Verdict } from "./effects.ts";
import type { AdvisorToolEvent, Message } from "./events.ts";
import { reviewOf, type Situation } from "./situation.ts";
import { type ClosedNote, type Draft, rank } from "./vocabulary.ts";
import { fingerprint, isNoise } from "./wording.ts";

/** Keeps the snapshot bounded. Refusing a note tells its advisor the truth, which dropping an old one would not. */
export const MOST_PENDING_NOTES = 40;

type Call = Extract<AdvisorToolEvent, { type: `advice.${string}` }> & { world: Situation };
type Gate = Heard<unknown, Signal>;

/** What the guards ask about one call. */
interface Case {
	review: ReturnType<typeof reviewOf>;
	draft: Draft;
	/** The caller's own undelivered note that the call names or repeats. */
	own: PendingNote | undefined;
	/** The caller's own note that the call names, if the primary already has it. */
	followed: PendingNote | ClosedNote | undefined;
	/** Other notes with the same words, or that the call raises again by their id. */
	twins: (PendingNote | ClosedNote)[];
	world: Situation;
}

function caseOf(event: Signal): Case {
	const call = event as Call;
	const { world } = call;
	const review = reviewOf(world, call.run);
	const target = "target" in call ? call.target : undefined;
	const written = "draft" in call ? call.draft : { text: "", model: "", raisedAt: 0 };
	const print = fingerprint(written.text);
	const mine = world.notes.filter((note) => note.advisor === review?.spec.id);
	const editable = mine.filter((note) => note.place !== "sent" && note.place !== "hand");
	const own =
		editable.find((note) => note.id === target) ??
		(call.type === "advice.raised" ? editable.find((note) => fingerprint(note.text) === print) : undefined);
	const followed = [...mine, ...world.closed.filter((note) => note.fate === "delivered")].find(
		(note) => note.id === target && note !== own && note.advisor === review?.spec.id,
	);
	const twins = [
		...world.notes.filter((note) => note !== own && fingerprint(note.text) === print),
		...world.closed.filter((note) => note.id === target && note.fate === "dismissed"),
		...(followed && call.type === "advice.raised" ? [followed] : []),
		...world.closed.filter((note) => note.fingerprint === print && ["delivered", "dismissed"].includes(note.fate)),
	];
	const draft = { ...written, severity: written.severity ?? (own ?? followed)?.severity ?? "nit" };
	// When the agent tries a refused call again, a model may answer with no more than the id of the blocker that stopped it.
	if (world.call && call.type === "advice.raised" && followed?.severity === "blocker") {
		draft.severity = "blocker";
		if (isNoise(draft.text)) draft.text = "text" in followed ? followed.text : followed.gist;
	}
	return { review, draft, own, followed, twins, world };
}

/** The lowest of this review's undelivered notes, if the new one outranks it. */
function weakest({ world, review, draft }: Case): PendingNote | undefined {
	return world.notes
		.filter((note) => note.run === review?.id && note.place !== "sent" && note.place !== "hand")
		.filter((note) => rank(note.severity) < rank(draft.severity))
		.sort((a, b) => rank(a.severity) - rank(b.severity))[0];
}

function isRejected(note: PendingNote | ClosedNote, { marks }: Situation): boolean {
	const markedWrong = marks.some(({ id, by, outcome }) => id === note.id && by === "user" && outcome === "wrong");
	return markedWrong || ("fate" in note && note.fate === "dismissed");
}

/** The agent may try a refused call again, and then the same blocker has to stop it again. */
function stopsCall({ world, draft }: Case): boolean {
	return world.call !== undefined && draft.severity === "blocker";
}

function when(test: (call: Case) => unknown): (gate: Gate) => boolean {
	return ({ event }) => Boolean(test(caseOf(event)));
}

function allowanceSpent({ review }: Case): boolean {
	return review !== undefined && review.notesCharged >= review.spec.maxNotesPerUpdate;
}

function propose(charged: boolean): (gate: Gate) => Message {
	return ({ event }) => {
		const { review, draft, followed } = caseOf(event);
		const { id: advisor = "", name: advisorName = "" } = review?.spec ?? {};
		const origin = review?.plan.purpose === "after-run" ? "after-run" : "review";
		const content = { ...draft, advisor, advisorName, origin, ...(followed && { follows: followed.id }) } as const;
		return { type: "note.proposed", content, run: review?.id, charged };
	};
}

function revise({ event }: Gate): Message {
	const { own, draft } = caseOf(event);
	// Models reconfirm with "still applies", which must not take the note's place.
	const { text, title, hazard, model } = own && event.type === "advice.raised" ? own : draft;
	return { type: "note.revised", note: own?.id ?? "", draft: { ...draft, text, title, hazard, model } };
}

function aboutOwn(verdict: Verdict): { type: "reply"; params: (gate: Gate) => Reply } {
	return { type: "reply", params: ({ event }) => ({ verdict, id: caseOf(event).own?.id }) };
}

const stale = { guard: "staleReview", actions: reply({ verdict: "stale" }) } as const;
const noise = { guard: "noise", actions: reply({ verdict: "noise" }) } as const;
const dismissed = { guard: "dismissedByUser", actions: reply({ verdict: "dismissed" }) } as const;
const duplicate = { guard: "duplicate", actions: reply({ verdict: "duplicate" }) } as const;
const reconfirm = { guard: "awaitsReconfirm", actions: [aboutOwn("reconfirmed"), tell(revise)] } as const;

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
			ownStopsCall: when(({ own, world }) => world.call && own?.severity === "blocker" && own.place === "inbox"),
			repeatsOwn: when(({ own }) => own),
			ownAndPending: when(({ own }) => own),
			duplicate: when(
				(call) => call.twins.some((twin) => rank(twin.severity) >= rank(call.draft.severity)) && !stopsCall(call),
			),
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
						noise,
						dismissed,
						reconfirm,
						{ guard: "raisesOwnSeverity", actions: [aboutOwn("revised"), tell(revise)] },
						{ guard: "ownStopsCall", actions: [aboutOwn("revised"), tell(revise)] },
						{ guard: "repeatsOwn", actions: aboutOwn("duplicate") },
						duplicate,
						...admit,
					],
					"advice.updated": [
						stale,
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
								tell(({ event }) => ({ type: "note.closed", note: event.target, outcome: event.outcome })),
							],
						},
						{ actions: reply({ verdict: "notOpen" }) },
					],
					"advice.listed": [stale, { actions: reply({ verdict: "listed" }) }],
				},
			},
		},
	});
