/** The data of a review cycle, and the actions that its transitions name. */
import { edit, type Heard, notify, perform, type Signal, tell } from "./chart.ts";
import type { CursorMove, Effect } from "./effects.ts";
import type { Event, Message } from "./events.ts";
import { pairReplacements } from "./replacement.ts";
import type { AdvisorSpec, Failure } from "./vocabulary.ts";
import { count } from "./wording.ts";

const SPARE_REQUESTS = 5;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 60_000;
const LONGEST_ASKED_WAIT_MS = 300_000;

export interface ReviewContext {
	spec: AdvisorSpec;
	/** Turns that no review has taken, and turns in the review in flight. */
	unseen: number;
	inReview: number;
	/** Those of the unseen turns that only read, and so do not bring a review nearer. */
	unseenReads?: number;
	/** The primary's runs that have settled since the last review, where several are gathered into one. */
	unseenRuns?: number;
	run?: string;
	/** Position in the fallback chain. */
	modelIndex: number;
	retries: number;
	/** What the provider asked for at the last failure. */
	waitMs?: number;
	reviews: number;
	resets?: number;
	/** How often the batch that it holds has been refused. */
	refusals?: number;
	/** Reviews in a row in which the provider sent nothing at all. */
	hollowReviews?: number;
	/** The failure that the user was last told of. A completed review clears it. */
	failure?: Failure;
}

export type Cycle = Heard<ReviewContext>;

export function modelOf({ spec, modelIndex }: ReviewContext): string | undefined {
	return spec.models[modelIndex] ?? spec.models[0];
}

/** The pause before the next attempt: twice the last one, or what the provider asked for if that is longer. */
export function retryMsOf({ retries, waitMs = 0 }: ReviewContext): number {
	const backoff = Math.min(FIRST_RETRY_MS * 2 ** (retries - 1), LONGEST_RETRY_MS);
	return Math.max(backoff, Math.min(waitMs, LONGEST_ASKED_WAIT_MS));
}

export function requestReview({ context, event }: Cycle): Event {
	const { id: advisor, name, maxToolRounds: rounds, afterRun } = context.spec;
	const timeoutMs = event.world.policy.reviewTimeoutMs;
	const model = modelOf(context) ?? "";
	const purpose = afterRun ? "after-run" : "review";
	const plan = { purpose, advisor, name, model, rounds, spareRequests: SPARE_REQUESTS, timeoutMs } as const;
	return { type: "run.requested", plan };
}

export function announceCompletion({
	event,
}: Heard<ReviewContext, Extract<Signal, { type: "run.completed" }>>): Message {
	const { advisor, run, capped, unshown, world } = event;
	const shown = world.notes.filter(({ id }) => !unshown.includes(id));
	const replacements = capped ? {} : pairReplacements(shown, advisor, run);
	return { type: "review.completed", advisor, capped, unshown, replacements };
}

export function cursor(move: CursorMove) {
	return perform(({ context }: Cycle): Effect => ({ type: "moveCursor", advisor: context.spec.id, move }));
}

export const cancelReview = tell(({ context }: Cycle) => ({ type: "run.cancelled", run: context.run ?? "" }));
export const forgetTurns = edit<ReviewContext, Signal>((cycle) =>
	Object.assign(cycle, { unseen: 0, unseenReads: 0, unseenRuns: 0, inReview: 0, refusals: 0, run: undefined }),
);
/** How many runs had settled is not stored, so the next one to settle completes the batch. */
export const takeUpBacklog = edit<ReviewContext, Extract<Signal, { type: "backlog.restored" }>>((cycle, { turns }) =>
	Object.assign(cycle, { unseen: turns, unseenRuns: (cycle.spec.runsPerReview ?? 1) - 1 }),
);
export const keepBatch = edit<ReviewContext, Signal>((cycle) => {
	cycle.unseen += cycle.inReview;
	cycle.inReview = 0;
});
export const startAfresh = edit<ReviewContext, Signal>((cycle) => Object.assign(cycle, { modelIndex: 0, retries: 0 }));

export const clearFailure = edit<ReviewContext, Signal>((cycle) => (cycle.failure = undefined));
export const configure = edit<ReviewContext, Extract<Signal, { type: "advisor.configured" }>>(
	(cycle, event) => (cycle.spec = event.spec),
);

type Failed = Heard<ReviewContext, Extract<Signal, { type: "run.failed" }>>;

export const sayFailed = notify(
	"error",
	({ context, event }: Failed) => `Review by ${context.spec.name} (${event.model}) failed: ${event.failure.cause}`,
);
export const logFailure = perform(({ context: { spec }, event }: Failed) => ({
	type: "logFailure",
	advisorName: spec.name,
	model: event.model,
	build: spec.build,
	cause: event.failure.cause,
}));
export const sayDropped = notify(
	"warning",
	({ context: { spec, retries, unseen, inReview } }: Cycle) =>
		`${spec.name} failed ${count(retries + 1, "time")} in a row, so its backlog of ${count(unseen + inReview, "turn")} goes unreviewed.`,
);
export const sayRefused = notify(
	"warning",
	({ context: { spec, inReview } }: Cycle) =>
		`The same review by ${spec.name} failed twice, so it skips ${count(inReview, "turn")} and goes on with newer work.`,
);
export const warnOfHollowReplies = notify(
	"warning",
	({ context }: Cycle) =>
		`${modelOf(context)} keeps answering with no content and no usage, so ${context.spec.name} is not really reviewing. ` +
		"Check that model's server, or choose another model.",
);
export const sayCarriedOver = notify(
	"note",
	({ context: { spec, unseen } }: Cycle) =>
		`${spec.name} had not finished reviewing the last ${count(unseen, "turn")}, and catches up after your next prompt.`,
);
export const sayCapped = notify(
	"warning",
	({ context: { spec } }: Cycle) =>
		`A review by ${spec.name} was ended at its limit of ${spec.maxToolRounds + SPARE_REQUESTS} requests.`,
);
export const warnOfProse = notify(
	"warning",
	({ context }: Cycle) =>
		`${context.spec.name} writes prose and never calls a tool, so it delivers no notes. ${modelOf(context)} may not ` +
		"support tools. Choose another model, or set preset: after-run, which needs none.",
);
