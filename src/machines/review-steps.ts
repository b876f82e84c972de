/** The data of a review cycle, and the actions that its transitions name. */
import { edit, type Heard, notify, perform, type Signal, tell } from "./chart.ts";
import type { CursorMove, Effect } from "./effects.ts";
import type { Event, Message } from "./events.ts";
import { pairReplacements } from "./replacement.ts";
import { whyNotReviewing } from "./situation.ts";
import type { AdvisorSpec, RunPlan } from "./vocabulary.ts";
import { count, TheAdvisor, theAdvisor } from "./wording.ts";

const SPARE_REQUESTS = 5;

/** The primary's work that a watcher has not finished reviewing. */
export interface Backlog {
	/** Turns that no review has taken, and those among them that bring the next review nearer. */
	unseen: number;
	counted: number;
	/** Prompts whose work has settled since the last review, where several are gathered into one. */
	settled: number;
	/** Turns in the review in flight. */
	inReview: number;
}

export const NO_BACKLOG: Backlog = { unseen: 0, counted: 0, settled: 0, inReview: 0 };

export interface ReviewContext {
	spec: AdvisorSpec;
	backlog: Backlog;
	/** Its latest review. */
	run?: string;
	/** The model that it last fell back to. Reviews start there until the user's next prompt. */
	model?: string;
	/** The provider has refused the batch that it holds. */
	refusals: number;
}

export type Cycle = Heard<ReviewContext>;
type On<Type> = Extract<Signal, { type: Type }>;

/** Its fallback chain, from the model that the next review starts on. */
export function modelsOf({ spec, model = "" }: ReviewContext): string[] {
	return spec.models.slice(Math.max(0, spec.models.indexOf(model)));
}

export function requestReview({ context, event }: Cycle): Event {
	const { id: advisor, name, kind: purpose, maxToolRounds: rounds, maxRetries } = context.spec;
	const [model = "", ...fallbacks] = modelsOf(context);
	const budget = { rounds, spareRequests: SPARE_REQUESTS, timeoutMs: event.world.policy.reviewTimeoutMs, maxRetries };
	const plan: RunPlan = { purpose, advisor, name, model, fallbacks, ...budget };
	return { type: "run.requested", plan };
}

export function announceCompletion({ event }: Heard<ReviewContext, On<"run.completed">>): Message {
	const { advisor, run, capped, unshown, world } = event;
	const shown = world.notes.filter(({ id }) => !unshown.includes(id));
	const replacements = capped ? {} : pairReplacements(shown, advisor, run);
	return { type: "review.completed", advisor, capped, unshown, replacements };
}

export function cursor(move: CursorMove) {
	return perform(({ context }: Cycle): Effect => ({ type: "moveCursor", advisor: context.spec.id, move }));
}

export function whySuspended({ context, event }: Cycle): string {
	return event.type === "advisor.removed"
		? "its advisor had been removed"
		: whyNotReviewing(event.world, context.spec.id);
}

export function cancelReview(why: string | ((cycle: Cycle) => string)) {
	return tell((cycle: Cycle): Event => {
		const reason = typeof why === "string" ? why : why(cycle);
		return { type: "run.cancelled", run: cycle.context.run ?? "", reason };
	});
}

export const countTurn = edit<ReviewContext, On<"turn.ended">>(({ backlog, spec }, { onlyRead }) => {
	backlog.unseen++;
	if (spec.reviewReads || !onlyRead) backlog.counted++;
});
/** Each attempt reads the branch anew, so a retry also takes the turns that have ended meanwhile. */
export const takeBatch = edit<ReviewContext, On<"attempt.started">>((cycle, { run, model }) => {
	const { unseen, inReview } = cycle.backlog;
	Object.assign(cycle, { run, model, backlog: { ...NO_BACKLOG, inReview: inReview + unseen } });
});
export const finishBatch = edit<ReviewContext, Signal>((cycle) => {
	cycle.backlog.inReview = 0;
	cycle.refusals = 0;
});
export const keepBatch = edit<ReviewContext, Signal>(({ backlog }) => {
	backlog.unseen += backlog.inReview;
	backlog.counted += backlog.inReview;
	backlog.inReview = 0;
});
export const forgetTurns = edit<ReviewContext, Signal>((cycle) =>
	Object.assign(cycle, { backlog: NO_BACKLOG, refusals: 0, run: undefined }),
);
/** How many prompts had settled is not stored, so the next one to settle completes the batch. */
export const takeUpBacklog = edit<ReviewContext, On<"backlog.restored">>((cycle, { turns }) => {
	cycle.backlog = { unseen: turns, counted: turns, settled: (cycle.spec.runsPerReview ?? 1) - 1, inReview: 0 };
});
export const useFirstModel = edit<ReviewContext, Signal>((cycle) => (cycle.model = undefined));
export const configure = edit<ReviewContext, On<"advisor.configured">>((cycle, { spec }) => {
	if (spec.build !== cycle.spec.build) cycle.model = undefined;
	cycle.spec = spec;
});

export const sayDropped = notify(
	"warning",
	({ context: { spec, backlog } }: Cycle) =>
		`${TheAdvisor(spec.name)} failed ${count(spec.maxRetries + 1, "time")} in a row, so ` +
		`${count(backlog.unseen + backlog.inReview, "turn")} of the agent's will not be reviewed.`,
);
export const sayRefused = notify(
	"warning",
	({ context: { spec, backlog } }: Cycle) =>
		`The same review by ${theAdvisor(spec.name)} failed twice, so it skips ${count(backlog.inReview, "turn")} and goes on with newer work.`,
);
export const sayCarriedOver = notify(
	"note",
	({ context: { spec, backlog } }: Cycle) =>
		`${TheAdvisor(spec.name)} had not finished reviewing the last ${count(backlog.unseen, "turn")}, and catches up after your next prompt.`,
);
