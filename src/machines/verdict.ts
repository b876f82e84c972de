/**
 * Whether one change has been checked: the work for a prompt, or what the user asked `/advisor review` about. It always
 * ends in "checked" or in "not checked" with a cause, unless no file changed.
 */
import { chart, edit, explain, type Heard, perform, type Signal, tell } from "./chart.ts";
import { atRest, isSwitchedOff, type Situation, whyUnchecked } from "./situation.ts";
import { tallyOf } from "./verdict-view.ts";
import type { ChangeFacts, Verdict } from "./vocabulary.ts";
import { inWords } from "./wording.ts";

export interface VerdictContext {
	/** The user asked for it, about the change since the revision `base`, or else since HEAD. */
	isAsked: boolean;
	base?: string;
	/** The number in the id of the first note that it counts. */
	firstNote: number;
	/** The reviews that were given the change, and what the latest of them found of it. */
	reviews: string[];
	change?: ChangeFacts;
	/** The primary's calls say that they changed files. That is all that is known where no review comes. */
	wrote: boolean;
	isChecked: boolean;
	cause?: string;
}

type Scope = Heard<VerdictContext>;

function isOwnReview({ context, event }: Scope): boolean {
	return "run" in event && context.reviews.includes(event.run ?? "");
}

function isReviewing({ watchers }: Situation): boolean {
	return watchers.some(({ reviewing, retrying }) => reviewing || retrying);
}

function verdictOf({ context: { isAsked, change, isChecked, cause, firstNote }, event }: Scope): Verdict {
	const notes = tallyOf(event.world, firstNote);
	return { isAsked, ...change, ...notes, ...(!isChecked && { cause: cause ?? whyUnchecked(event.world) }) };
}

function because(cause: string) {
	return { target: "#ended", actions: edit<VerdictContext, Signal>((context) => (context.cause ??= cause)) };
}

const announce = [
	perform((scope: Scope) => ({ type: "showVerdict", verdict: verdictOf(scope) })),
	tell((scope: Scope) => ({ type: "verdict.reached", verdict: verdictOf(scope) })),
	explain((scope: Scope) => verdictOf(scope).cause ?? ""),
];

export const verdict = chart<VerdictContext>()
	.extend({
		guards: {
			asked: ({ context }) => context.isAsked,
			notWatching: ({ event }) => !event.world.policy.owesResult && (isSwitchedOff(event.world) || event.world.paused),
			lastTurn: ({ event }) => event.type === "turn.ended" && event.final && event.outcome === "completed",
			wrote: ({ event }) => event.type === "turn.ended" && event.wrote === true,
			finishedByItself: ({ event: { world } }) => world.primary === "working" && !world.stopped && !world.failing,
			givenIt: ({ context, event }) =>
				event.type === "run.prepared" && event.change !== undefined && event.change.isAsked === context.isAsked,
			answered: (scope) =>
				isOwnReview(scope) && scope.event.type === "run.completed" && !scope.event.isEmpty && !scope.event.capped,
			ownReview: isOwnReview,
			goesOn: ({ context }) => !context.isAsked,
			// A note of the last review may yet wake the primary, and then the work is not finished.
			allIsQuiet: ({ context, event: { world } }) => !isReviewing(world) && (context.isAsked || atRest(world)),
			ownReviewsEnded: ({ context, event }) => !event.world.runs.some(({ id }) => context.reviews.includes(id)),
			nothingChanged: ({ context: { isAsked, change, wrote }, event }) =>
				!isAsked && !event.world.policy.owesResult && (change ? change.files === 0 : !wrote),
			isChecked: ({ context }) => context.isChecked,
		},
	})
	.createMachine({
		id: "verdict",
		context: ({ input }) => input,
		initial: "new",
		on: { "session.left": ".needless", "session.closed": because("the session ended before its review did") },
		states: {
			new: {
				on: {
					"verdict.wanted": [
						{ guard: "asked", target: "checking" },
						{ guard: "notWatching", target: "needless" },
						{ target: "working" },
					],
				},
			},
			working: {
				entry: edit((context) =>
					Object.assign(context, { reviews: [], change: undefined, isChecked: false, cause: undefined }),
				),
				on: {
					"turn.ended": [
						{ guard: "lastTurn", target: "checking" },
						{ guard: "wrote", actions: edit((context) => (context.wrote = true)) },
					],
					// A tool can end the run without a final answer.
					"primary.settled": [{ guard: "finishedByItself", target: "checking" }, because("the agent did not finish")],
				},
			},
			checking: {
				initial: "awaited",
				on: {
					"run.prepared": [
						{
							guard: "givenIt",
							actions: edit((context, { run, change }) => {
								context.reviews.push(run);
								context.change = change;
								context.wrote ||= Boolean(change?.files);
							}),
						},
						// A retry that was given something else does not answer for this change.
						{
							guard: "ownReview",
							actions: edit((context, { run }) => (context.reviews = context.reviews.filter((other) => other !== run))),
						},
					],
					"run.completed": [
						{ guard: "answered", actions: edit((context) => (context.isChecked = true)) },
						{ guard: "ownReview", actions: edit((context) => (context.cause = "the review ended without an answer")) },
					],
					"attempt.failed": {
						guard: "ownReview",
						actions: edit((context, { failure }) => (context.cause = inWords(failure))),
					},
				},
				states: {
					awaited: {
						on: {
							"turn.started": { guard: "goesOn", target: "#verdict.working" },
							"user.prompted": { guard: "goesOn", target: "overtaken" },
							reconsider: { guard: "allIsQuiet", target: "#ended" },
						},
					},
					// The next prompt has a verdict of its own, and this one waits only for the reviews that have begun.
					overtaken: { on: { reconsider: { guard: "ownReviewsEnded", ...because("you sent the next prompt first") } } },
				},
			},
			ended: {
				id: "ended",
				always: [
					{ guard: "nothingChanged", target: "needless" },
					{ guard: "isChecked", target: "checked" },
					{ target: "notChecked" },
				],
			},
			checked: { type: "final", entry: announce },
			notChecked: { type: "final", entry: announce },
			needless: { type: "final" },
		},
	});
