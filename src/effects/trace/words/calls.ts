/** Words for a risky call, a commit and an undo. */
import type { Edge } from "../../../machines/kernel.ts";
import { count } from "../../base/text.ts";
import type { EventLine } from "../../journal/format.ts";
import { asSentence, because, failureOf, type Phrases, type Scene } from "./scene.ts";

function savedIn(event: EventLine["event"]): string {
	if (event.type !== "call.saved") return "";
	if (event.copy) return `${event.fellShort ? "Some of its" : "Its"} targets were saved as copy ${event.copy}.`;
	return event.fellShort ? "Its targets could not be saved." : "It had no target in the project to save.";
}

function previewIn({ event }: EventLine): string {
	if (event.type !== "copy.previewed") return "";
	return `It had ${count(event.missing, "file")} to bring back, and ${event.changed} to overwrite.`;
}

function causeIn({ effects }: EventLine, lead: string): string {
	const cause = effects.find(({ type }) => type === "settleCall")?.cause;
	return cause ? `${lead}${cause}` : "";
}

function passedBy({ run, refusedBlocker }: Scene): string {
	if (!refusedBlocker) return `Review ${run} saw it, and raised no blocker.`;
	return `Review ${run} saw it. Its blocker did not count, and was refused because ${refusedBlocker}.`;
}

function objection({ objector, wasQueued }: Scene): string {
	return `Blocker ${objector}${wasQueued ? ", which was already waiting to be sent," : ""} stood against it.`;
}

/** The transitions of `commit-gate`, which are told of the commit that it holds. */
export const GATE: Phrases = {
	"[mustWait]": ({ why }) => `It could not run yet${because(why)}.`,
	"open commit.proposed": "It had no note or review to wait for.",
	"refused commit.proposed": "It did not wait, because the commit before it had been refused, which happens only once.",
	"after risky": "Its wait reached delivery.riskyWaitMs.",
	"attempt.failed [checker]": ({ setback }) => `${failureOf(setback)}.`,
	"run.completed [checker]": ({ run }) => `Review ${run} completed.`,
	"[callIsGone]": "",
	"[nothingToWaitFor]": "",
	"[noteStands]": "",
	waited: ({ why }) =>
		why ? `It was let through without its review, because ${why}.` : "Nothing held it back any longer.",
	"user.prompted": "",
};

export const CALL: Phrases = {
	"[itsTurnToCommit]": "",
	"waiting.settling call.objected": ({ objector }) => `It did not run, because note ${objector} still stood.`,
	"[onlyCommits]": "It ran.",
	"commit.passed": "",
	"[itsTurn]": "",
	"[switchedOff]": ({ leave = "the watchers or delivery.beforeRisky were off" }) =>
		`It needed no review, because ${leave}.`,
	"[onSafeList]": "It needed no review, because it matches delivery.safeCommands.",
	"[hasPass]": "It needed no review, because you had allowed it.",
	"waiting.screened": "",
	"[losesNothing]": "It needed no review, because the files and git showed that it could lose nothing.",
	"call.weighed": "It was weighed, and could lose something.",
	"after weighing": "Weighing it took too long.",
	"[nobodyCanReview]": ({ why }) => `No watcher could review it, because ${why}.`,
	"waiting.weighed": "",
	"[checker]": ({ newRun }) => `It was made to wait for review ${newRun}.`,
	"[passesIt]": passedBy,
	"run.completed [ownReview]": ({ run }) => `Review ${run} ended without an answer.`,
	"attempt.failed [ownReview]": ({ why }) => asSentence(why),
	"[noReviewToCome]": ({ why }) => `No review was left to wait for${because(why)}.`,
	"[allHaveAnswered]": "",
	"[somePassedIt]": "It did not wait any longer for the other watchers.",
	"after risky": "No review had passed it within delivery.riskyWaitMs.",
	"call.objected": objection,
	"running call.objected": ({ objector }) => `Blocker ${objector} came after it had run.`,
	"[asksUser]": "You were asked, because delivery.beforeRisky is ask.",
	"waiting.objected": "It did not run.",
	"[nobodyToAsk]": ({ line }) => `It did not run, because there was nobody to ask${causeIn(line, ", and ")}.`,
	"waiting.undecided": "It was let run unreviewed, because delivery.beforeRisky is review.",
	"[userAllows]": "You let it run.",
	"user.decidedCall": "You refused it, so it did not run.",
	"after answer": "It did not run, because you gave no answer.",
	"[noReviewLeft]": "",
	"[copiesTargets]": "",
	"waiting.cleared": "It ran.",
	"call.saved": ({ line: { event } }) => savedIn(event),
	"after saving": "Copying its targets took too long.",
	"[unsavedUnderAsk]": "With ask, that is for you to decide.",
	"waiting.saved": "It ran.",
	"[hasRefused]": "You allowed it for the next time.",
	"[refusedTooOften]": "The limit of three refusals for one prompt was reached, so the agent was stopped.",
	"primary.aborted": "It did not run, because the agent was stopped.",
	"primary.settled": "It did not run, because the agent's run ended.",
	"session.left": "It did not run, because the session moved to another branch.",
	"session.closed": "It did not run, because the session closed.",
	// In older journals, `catch-up-backoff` decided these.
	"[allowedByUser]": "It ran at once, because you had allowed it.",
	"[nobodyChecks]": "It ran at once, because no watcher could review it, or the settings say not to wait.",
	"call.proposed": ({ wasQueued }) => (wasQueued ? "The agent proposed it." : "It was made to wait for a review."),
	"[sawCall]": passedBy,
	"checking.reviewing.seen [caughtUp]": "It ran.",
	"[reviewed]": "It ran without waiting any longer for the other watchers.",
	"checking.reviewing.unseen [caughtUp]": "No review of it completed.",
	"checking.objected": "It did not run.",
	"checking.undecided": "It ran unreviewed.",
	"[userRefuses]": "You refused it, so it did not run.",
};

export const UNDO: Phrases = {
	"user.askedToUndo": "You asked to bring it back.",
	"preparing [primaryBusy]": "Nothing was restored, because the agent began to work.",
	"session.left": "Nothing was restored, because the session moved to another branch.",
	"session.closed": "Nothing was restored, because the session closed.",
	"[nothingToRestore]":
		"Nothing was restored, because no file was missing or had changed, or the copy could not be read.",
	"[nobodyToAsk]": ({ line }) => `${previewIn(line)} With nobody to ask, only what was missing could be restored.`,
	"copy.previewed": ({ line }) => `${previewIn(line)} You were asked.`,
	"[userAgrees]": "You agreed.",
	"user.decidedUndo": "You declined, so nothing was restored.",
	"[restoredSome]": "Files were restored, and a note was left for the agent.",
	"copy.restored": "No file was restored.",
};

/** Whether a transition of `refusals`, or of `catch-up-backoff` in an older journal, is about a risky call. */
export function concernsCall({ from, on, guard = "" }: Edge): boolean {
	return from.startsWith("checking") || on === "call.proposed" || ["hasRefused", "refusedTooOften"].includes(guard);
}
