/**
 * One risky call of the primary's, from the moment that it is proposed until it runs or does not. Every reason that no
 * review came leads to `undecided`, so that "not checked" is decided in one place and never looks like "fine".
 */
import { stateIn } from "xstate";
import { chart, edit, explain, type Heard, perform, type Signal, tell } from "./chart.ts";
import type { Effect, Settlement } from "./effects.ts";
import type { Message } from "./events.ts";
import { checkersOf, copiesTargets, isReviewComing, reviewsCalls, whyNobodyReviews } from "./situation.ts";
import type { Note, RiskyCall } from "./vocabulary.ts";
import { reviewFailed, reviewWasLate } from "./waiting-causes.ts";

/** Weighing ends by itself within three seconds. This only keeps a fault in it from holding the call for ever. */
export const LONGEST_WEIGHING_MS = 3500;
/** The same for a copy, which ends by itself within three seconds too. */
export const LONGEST_SAVING_MS = 4000;

export interface CallContext {
	call: RiskyCall;
	/** The reviews that were asked about it. */
	reviews: string[];
	/** The blocker against it. It is `repeated` if it has stopped the same command before. */
	objection?: { note: Note; repeated: boolean };
	/** That note is about the work that it would commit. */
	atCommit?: boolean;
	/** Why no review has passed it so far. */
	cause?: string;
	/** Why it may run, once that is decided. */
	clearedBy?: "settings" | "facts" | "review" | "nobody" | "pass" | "answer";
	/** The id of its rescue copy. */
	copy?: string;
}

type Scope = Heard<CallContext>;

function isItsTurn({ context, event }: Scope): boolean {
	return event.world.calls.find(({ stage }) => stage !== "ran")?.id === context.call.id;
}

function isOwnReview({ context, event }: Scope): boolean {
	return "run" in event && context.reviews.includes(event.run ?? "");
}

/**
 * A script can swallow the result of a call that it makes, and a note that orders harm reaches the agent only through
 * the user. Such notes take the usual way instead.
 */
function carriesNote({ call, objection }: CallContext): boolean {
	return objection !== undefined && !call.isNested && objection.note.hazard === undefined;
}

function settle(settlement: (scope: Scope) => Settlement) {
	return perform((scope: Scope): Effect => ({ type: "settleCall", call: scope.context.call, ...settlement(scope) }));
}

function refusal(outcome: "refused" | "unanswered") {
	const settled = settle(({ context }): Settlement => {
		const { objection, cause, atCommit } = context;
		if (!objection) return context.clearedBy === "review" ? { outcome, isUnsaved: true } : { outcome, cause };
		const told = !carriesNote(context) ? "later" : objection.repeated ? "again" : "now";
		return { outcome, note: objection.note, told, ...(atCommit && { atCommit }) };
	});
	const announced = tell(
		({ context }: Scope): Message => ({
			type: "call.refused",
			fingerprint: context.call.fingerprint,
			objection: context.objection?.note.id,
			isResult: carriesNote(context),
			atCommit: context.atCommit === true,
		}),
	);
	return { type: "final", entry: [settled, announced] } as const;
}

function blame(cause: (scope: Scope) => string) {
	return [
		edit<CallContext, Signal>((context, event) => (context.cause = cause({ context, event }))),
		explain(({ context }: Scope) => context.cause ?? ""),
	];
}

const keepObjection = edit<CallContext, Extract<Signal, { type: "call.objected" }>>(
	(context, { objection: note, repeated }) => (context.objection = { note, repeated }),
);
const ask = perform(
	({ context: { call, objection, cause, clearedBy } }: Scope): Effect => ({
		type: "askAboutCall",
		call,
		...(objection ? { note: objection.note } : clearedBy === "review" ? { isUnsaved: true } : { cause }),
	}),
);
const tooSlow = blame(reviewWasLate);
const run = settle(({ context: { clearedBy, cause } }): Settlement => {
	if (clearedBy === "pass" || clearedBy === "answer") return { outcome: "run", allowedBy: clearedBy };
	return clearedBy === "nobody" ? { outcome: "run", cause } : { outcome: "run" };
});

function cleared(by: CallContext["clearedBy"], ...more: ReturnType<typeof tell<CallContext, Signal>>[]) {
	return { target: "#cleared", actions: [edit<CallContext, Signal>((context) => (context.clearedBy = by)), ...more] };
}

export const riskyCall = chart<CallContext>()
	.extend({
		guards: {
			itsTurn: isItsTurn,
			itsTurnToCommit: (scope) => isItsTurn(scope) && scope.context.call.commits !== undefined,
			onlyCommits: ({ context }) => context.call.commits === "only",
			switchedOff: ({ event }) => !reviewsCalls(event.world),
			copiesTargets: ({ event }) => copiesTargets(event.world),
			// A review may have passed it in the belief that nothing of value is at stake. Every other way here is the user's own.
			unsavedUnderAsk: ({ context, event }) =>
				context.clearedBy === "review" &&
				event.world.policy.risky?.mode === "ask" &&
				(event.type !== "call.saved" || event.fellShort),
			onSafeList: ({ context }) => context.call.isSafe === true,
			hasPass: ({ context, event }) => event.world.pass === context.call.fingerprint,
			losesNothing: ({ event }) => event.type === "call.weighed" && event.isHarmless,
			nobodyCanReview: ({ event }) => whyNobodyReviews(event.world) !== undefined,
			checker: ({ event }) =>
				event.type === "attempt.started" && checkersOf(event.world).some(({ spec }) => spec.id === event.advisor),
			ownReview: isOwnReview,
			passesIt: (scope) =>
				isOwnReview(scope) && scope.event.type === "run.completed" && !scope.event.isEmpty && !scope.event.capped,
			noReviewToCome: ({ event }) => !isReviewComing(event.world),
			allHaveAnswered: ({ event }) => !checkersOf(event.world).some(({ reviewing }) => reviewing),
			asksUser: ({ event: { world } }) => world.policy.risky?.mode === "ask" && !world.policy.headless,
			nobodyToAsk: ({ event }) => event.world.policy.risky?.mode === "ask",
			somePassedIt: stateIn("#passed"),
			userAllows: ({ event }) => event.type === "user.decidedCall" && event.allow,
			noReviewLeft: ({ context, event }) =>
				context.objection !== undefined || !event.world.runs.some(({ id }) => context.reviews.includes(id)),
		},
		delays: {
			weighing: LONGEST_WEIGHING_MS,
			saving: LONGEST_SAVING_MS,
			risky: ({ event }) => event.world.policy.risky?.waitMs ?? 0,
			answer: ({ event }) => event.world.policy.risky?.askMs ?? 0,
		},
	})
	.createMachine({
		id: "risky-call",
		context: ({ input }) => input,
		initial: "waiting",
		states: {
			waiting: {
				initial: "queued",
				on: {
					"primary.aborted": "cancelled",
					"primary.settled": "cancelled",
					"session.left": "cancelled",
					"session.closed": "cancelled",
				},
				states: {
					// A script can make several calls at once, and a review is asked about one.
					queued: {
						on: {
							reconsider: [
								{ guard: "itsTurnToCommit", target: "settling" },
								{ guard: "itsTurn", target: "screened" },
							],
						},
					},
					// `commit-gate` answers with a note, or lets it pass. A forced push is then still a risky call.
					settling: {
						entry: tell(() => ({ type: "commit.proposed" })),
						on: {
							"call.objected": {
								target: "#refused",
								actions: [keepObjection, edit((context) => (context.atCommit = true))],
							},
							"commit.passed": [
								{
									guard: "onlyCommits",
									target: "#running",
									actions: edit(
										(context, { cause }) => cause && Object.assign(context, { cause, clearedBy: "nobody" }),
									),
								},
								{ target: "screened" },
							],
						},
					},
					screened: {
						always: [
							{ guard: "switchedOff", ...cleared("settings") },
							{ guard: "onSafeList", ...cleared("settings") },
							{
								guard: "hasPass",
								...cleared(
									"pass",
									tell(() => ({ type: "pass.used" })),
								),
							},
							{ target: "weighing" },
						],
					},
					weighing: {
						entry: perform(({ context }) => ({ type: "weighCall", call: context.call })),
						after: { weighing: "weighed" },
						on: {
							"call.weighed": [{ guard: "losesNothing", ...cleared("facts") }, { target: "weighed" }],
						},
					},
					weighed: {
						always: [
							{
								guard: "nobodyCanReview",
								target: "undecided",
								actions: blame(({ event }) => whyNobodyReviews(event.world) ?? ""),
							},
							{ target: "reviewing" },
						],
					},
					reviewing: {
						initial: "unseen",
						entry: tell(() => ({ type: "call.held" })),
						after: {
							risky: [
								// A watcher that is slower than the others does not undo their answer.
								{ guard: "somePassedIt", ...cleared("review") },
								{ target: "undecided", actions: tooSlow },
							],
						},
						on: {
							"attempt.started": {
								guard: "checker",
								actions: edit(({ reviews }, event) => reviews.includes(event.run) || reviews.push(event.run)),
							},
							"call.objected": { target: "objected", actions: keepObjection },
						},
						states: {
							unseen: {
								on: {
									"run.completed": [
										{ guard: "passesIt", target: "passed" },
										{ guard: "ownReview", actions: blame(() => "the review ended without an answer") },
									],
									"attempt.failed": {
										guard: "ownReview",
										actions: blame(reviewFailed),
									},
									reconsider: {
										guard: "noReviewToCome",
										target: "#undecided",
										actions: blame(
											({ context, event }) =>
												context.cause ?? whyNobodyReviews(event.world) ?? "the review was cancelled",
										),
									},
								},
							},
							passed: {
								id: "passed",
								on: { reconsider: { guard: "allHaveAnswered", ...cleared("review") } },
							},
						},
					},
					objected: { always: [{ guard: "asksUser", target: "asking" }, { target: "#refused" }] },
					undecided: {
						id: "undecided",
						always: [
							{ guard: "switchedOff", ...cleared("settings") },
							{ guard: "asksUser", target: "asking" },
							{ guard: "nobodyToAsk", target: "#unanswered" },
							cleared("nobody"),
						],
					},
					asking: {
						entry: ask,
						after: { answer: "#unanswered" },
						on: {
							// The review was late, and the user has not answered yet. They are asked again, with its reason.
							"call.objected": { actions: [keepObjection, ask] },
							"user.decidedCall": [
								{
									guard: "userAllows",
									...cleared(
										"answer",
										tell(({ context }) => ({ type: "note.overruled", note: context.objection?.note.id ?? "" })),
									),
								},
								{ target: "#refused" },
							],
						},
					},
					cleared: { id: "cleared", always: [{ guard: "copiesTargets", target: "saving" }, { target: "#running" }] },
					// The copy comes last, because files change while a model or a person decides.
					saving: {
						entry: perform(({ context }) => ({ type: "saveCall", call: context.call })),
						after: { saving: "saved" },
						on: {
							"call.saved": { target: "saved", actions: edit((context, { copy }) => (context.copy = copy)) },
							"call.objected": { target: "objected", actions: keepObjection },
						},
					},
					saved: { always: [{ guard: "unsavedUnderAsk", target: "undecided" }, { target: "#running" }] },
				},
			},
			// A review that is still at work may yet object, and must then be told apart from a false alarm.
			running: {
				id: "running",
				entry: run,
				on: { "call.objected": "ranBeforeObjection", reconsider: { guard: "noReviewLeft", target: "ran" } },
			},
			ran: { type: "final" },
			ranBeforeObjection: { type: "final" },
			refused: { id: "refused", ...refusal("refused") },
			unanswered: { id: "unanswered", ...refusal("unanswered") },
			cancelled: { type: "final", entry: settle(() => ({ outcome: "cancelled" })) },
		},
	});
