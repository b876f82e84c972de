/** Words for a run: why a review was due, what the run did, and why a note of it was refused. */
import type { Answer } from "../../../machines/effects.ts";
import type { ExpiryReason, SignalName } from "../../../machines/vocabulary.ts";
import { count } from "../../base/text.ts";
import type { EventLine } from "../../journal/format.ts";
import { asSentence, type Phrases, STOPPED } from "./scene.ts";

function causeIn({ effects }: EventLine, id: string): string {
	const ending = effects.find(({ type, run }) => type === "finishRun" && run === id);
	return (ending?.outcome as { cause?: string } | undefined)?.cause ?? "";
}

/** Why a run was cancelled, by the event that did it. */
export const CANCELLATIONS: Record<string, string> = {
	"session.switched": "the host moved to another session",
	"session.closed": "the session closed",
	"session.left": "the session moved to another branch",
};

export const RUN: Phrases = {
	"[mustQueue]": "Queued, because limits.concurrentRuns were already running.",
	"[slotFree]": "Started, once another run had ended.",
	"run.created": "Started.",
	"run.responded": ({ line: { event } }) =>
		event.type === "run.responded" && event.toolCalls > 0
			? `Made a request, and the model called ${count(event.toolCalls, "tool")}.`
			: "Made a request.",
	"[overBudget]": "Refused a request, because limits.sessionUsd was reached.",
	"[requestCapReached]": "Refused a request, because it had reached its request limit.",
	"[roundsSpent]": "It has no investigating rounds left, so it must answer.",
	"run.overflowed": "Its context overflowed, so it tried once more with less history.",
	"[reportsToUser]": "Completed. Its report was shown to you, and not sent to the agent.",
	"[reportsToPrimary]": ({ line }) => `Completed. Its report is note ${line.reply.id}.`,
	"run.ended": "Completed.",
	"[hasFallback]": ({ why }) =>
		`Its model failed${why ? ` (${why})` : ""}, so it started again on the next of its chain.`,
	"[mayRetry]": ({ why }) => `It failed (${why}), and paused before trying again.`,
	"after retry": "It tried again.",
	failing: ({ line, id }) => `Failed: ${causeIn(line, id)}`,
	"[automaticAndUnwanted]": ({ halt, stop }) =>
		`Cancelled, because ${halt ?? stop ?? "consult.model was no longer set"}.`,
	"[automatic]": "Cancelled, because you sent a new prompt.",
	"[wouldLiftStop]": ({ stop = STOPPED }) => asSentence(`${stop}, so its report will wait in the inbox`),
	"run.cancelled"({ line: { event }, why }) {
		if (why) return `Cancelled, because ${why}.`;
		const isWanted = event.type === "run.cancelled" || event.type === "task.aborted";
		return isWanted ? "Cancelled by whoever started it." : `Cancelled, as a result of ${event.type}.`;
	},
	...Object.fromEntries(
		Object.entries(CANCELLATIONS).map(([event, reason]) => [event, `Cancelled, because ${reason}.`]),
	),
	"starting reconsider": "",
	"[stillWanted]": "",
	"[nothingNew]": "Skipped, because the agent had done nothing that an advisor is shown.",
	"[shortRun]": "Skipped, because the after-run preset passes over a run in which the agent said so little.",
	"run.prepared": "",
	"run.requesting": "",
	"run.investigating": "",
	"run.errored": "",
	"after timeout": "",
	"note.accepted": "",
	"running.clock.starting": "",
	outOfBudget: "",
};

export const SIGNALS: Record<SignalName, string> = {
	loop: "the agent was in a loop",
	weakenedTest: "a test was skipped, deleted or stripped of assertions",
};

/** Why a review became due. */
export const DUE: Phrases = {
	"[cadenceReached]": "maxBehind turns were unseen",
	"[signalled]": ({ line: { event } }) =>
		`of a signal: ${(event.type === "turn.ended" ? (event.signals ?? []) : []).map((name) => SIGNALS[name] ?? name).join(", and ")}`,
	"[checksCalls]": "a risky call had been proposed",
	"[checksCommits]": "a commit was waiting for it",
	"[holdsNote]": "a held note awaited reconfirmation",
	"[onTurnEnd]": "unseen turns had waited for flushTimeoutMs",
	"[onSettled]": "the agent settled",
	"[onToolError]": "a tool failed",
	"[onToolResult]": "a tool returned",
	"[onInput]": "you sent a message",
	"[heedsDemand]": "the agent was waiting for it, or had gone quiet",
	"[hadBatch]": "the review before it was cancelled",
	"[aboutLastTurn]": "you asked for it",
	"user.askedForReview": "you asked for it",
	"run.failed": "the review before it failed",
};

const REFUSALS: Partial<Record<Answer, string>> = {
	stale: "its review had already ended or been cancelled",
	noise: "it only says that there is nothing to say",
	dismissed: "you dismissed a note with the same words",
	duplicate: "a note with the same words, and at least its severity, was pending or delivered",
	belowMinimum: "it is below delivery.minSeverity",
	allowanceSpent: "its review had used up maxNotesPerUpdate, and it outranked none of those notes",
	queueFull: "too many notes were undelivered",
	notPending: "the note that it revises was no longer pending",
};

export const EXPIRIES: Record<ExpiryReason, string> = {
	rebuilt: "its model, prompt, tools or privacy settings had changed",
	nearWindow: "it had passed context.compactAtPercent of the model's window",
	newPrompt: "you sent a new prompt, and the history was large",
	coldCache: "the provider's cache had gone cold, and the history was large",
	ceiling: "the next request would have passed contextTokens",
	refused: "the provider had refused the same review twice",
	overflow: "the model's window overflowed",
	otherBranch: "the session moved to a branch without the work that it remembered",
};

export function whyRefused(verdict: Answer): string {
	return REFUSALS[verdict] ?? `the verdict was ${verdict}`;
}
