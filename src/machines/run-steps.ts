/** The data of a run, and the actions that its transitions name. */
import { edit, type Heard, notify, perform, reply, type Signal, tell } from "./chart.ts";
import type { Effect } from "./effects.ts";
import type { Message } from "./events.ts";
import { type Failure, isReview, type RunOutcome, type RunPlan } from "./vocabulary.ts";

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 60_000;
const LONGEST_ASKED_WAIT_MS = 300_000;
const NO_FAILURE: Failure = { cause: "", transient: false };

export interface RunContext {
	id: string;
	plan: RunPlan;
	requests: number;
	rounds: number;
	toolCalls: number;
	notesCharged: number;
	retries: number;
	/** Why its latest attempt failed. */
	failure?: Failure;
}

export type RunScope = Heard<RunContext>;

/** The pause before the next attempt: twice the last one, or what the provider asked for if that is longer. */
export function retryMsOf({ retries, failure }: RunContext): number {
	const backoff = Math.min(FIRST_RETRY_MS * 2 ** (retries - 1), LONGEST_RETRY_MS);
	return Math.max(backoff, Math.min(failure?.waitMs ?? 0, LONGEST_ASKED_WAIT_MS));
}

export function finish(outcome: (context: RunContext) => RunOutcome) {
	return perform(
		({ context }: RunScope): Effect => ({
			type: "finishRun",
			run: context.id,
			plan: context.plan,
			outcome: outcome(context),
		}),
	);
}

export function completion(capped: boolean) {
	const announce = ({ context: { id: run, plan, requests, toolCalls }, event }: RunScope): Message => {
		const { proseChars = 0, isEmpty = false, unshown = [] } = event.type === "run.ended" ? event : {};
		return {
			type: "run.completed",
			run,
			advisor: plan.advisor,
			capped,
			requests,
			toolCalls,
			proseChars,
			unshown,
			isEmpty,
		};
	};
	return [finish(() => ({ status: "completed", capped })), tell(announce)];
}

export function proposeReport({ context: { plan }, event }: RunScope): Message {
	if (event.type !== "run.ended" || !event.report || !plan.report || plan.report === "show") {
		throw new Error("Only a consult with a report for the primary proposes one.");
	}
	const content = { ...event.report, advisor: plan.advisor, advisorName: plan.name, origin: plan.report };
	return { type: "note.proposed", content, charged: false };
}

export const permit = [edit<RunContext, Signal>((run) => run.requests++), reply({ verdict: "go" })];

export const announceAttempt = tell(
	({ context: { id: run, plan } }: RunScope): Message => ({
		type: "attempt.started",
		run,
		advisor: plan.advisor,
		model: plan.model,
	}),
);

export function announceFailure(type: "attempt.failed" | "run.failed") {
	return tell(({ context: { id: run, plan, failure = NO_FAILURE } }: RunScope): Message => {
		return { type, run, advisor: plan.advisor, model: plan.model, failure };
	});
}

/** Only a review is tried again after a timeout. Somebody waits for the other kinds, and set that limit for a reason. */
export const timeOut = edit<RunContext, Signal>((run) => {
	run.failure = { cause: `timed out after ${run.plan.timeoutMs / 1000} s`, transient: isReview(run.plan) };
});

export const takeFallback = edit<RunContext, Signal>((run) => {
	run.plan.model = run.plan.fallbacks?.shift() ?? run.plan.model;
	Object.assign(run, { requests: 0, rounds: 0 });
});

/** A role goes on from its last reply, and so gets back only the request that failed. The others start over. */
export const countRetry = edit<RunContext, Signal>((run) => {
	run.retries++;
	if (run.plan.purpose === "role") run.requests = Math.max(0, run.requests - 1);
	else Object.assign(run, { requests: 0, rounds: 0 });
});

/** The failures of a review are told by `model-health`, and those of a run that has a caller by that caller. */
export const sayFallingBack = notify("warning", ({ context: { plan, failure } }: RunScope) =>
	isReview(plan) ? undefined : `${plan.model} failed, so ${plan.fallbacks?.[0]} is asked instead: ${failure?.cause}`,
);
export const sayFailed = notify(
	"error",
	({ context: { plan, failure } }: RunScope) => plan.report && `The second opinion failed: ${failure?.cause}`,
);
