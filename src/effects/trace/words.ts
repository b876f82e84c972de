/** Plain words for the transitions of notes and runs. A transition with none is named as the chart names it. */
import type { Answer } from "../../machines/effects.ts";
import type { Edge } from "../../machines/kernel.ts";
import type { ExpiryReason, RiskyCall, SignalName } from "../../machines/vocabulary.ts";
import { count } from "../base/text.ts";
import type { EventLine } from "../journal/format.ts";

/** What a sentence may mention. */
export interface Scene {
	line: EventLine;
	severity: string;
	/** The run that the event came from, and the run whose start the chart has just heard of. */
	run: string;
	newRun: string;
	/** The blocker that stood against a risky call first. */
	objector: string;
	cause: string;
	/** The reason that the chart itself gave. */
	why?: string;
}

/** Keyed by `from event [guard]`. The most specific key wins, and an empty sentence says nothing. */
type Phrases = Record<string, string | ((scene: Scene) => string)>;

function immuneTurnsLeft({ event, facts }: EventLine): string {
	// The facts are from before the event, and the end of a turn uses one up.
	const left = facts.immuneTurns - (event.type === "turn.ended" ? 1 : 0);
	return `${count(left, "immune turn")} ${left === 1 ? "was" : "were"} left after the last interrupt`;
}

function whyNoWake({ facts }: EventLine): string {
	return facts.wakesLeft > 0
		? "advice may not add a turn here (print mode without --advisor-wait or past its answer, or interruptFrom: never)"
		: WAKES_SPENT;
}

function whyOnlyWaits(label: string): string {
	if (label === "notice") return "an undo wakes nobody";
	return label === "report" ? "you stopped the agent after asking" : "the after-run preset never interrupts";
}

function revised({ line, run, severity }: Scene): string {
	return line.reply.verdict === "reconfirmed"
		? `Reconfirmed by review ${run}, as a ${severity}.`
		: `Revised by review ${run}, as a ${severity}.`;
}

function riskIn({ effects }: EventLine): string {
	const call = effects.find(({ type }) => type === "settleCall" || type === "askAboutCall")?.call as
		| RiskyCall
		| undefined;
	return call ? ` (${call.risk})` : "";
}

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

const WAKES_SPENT = "advice had used up limits.wakesPerPrompt";
const INBOX = "Put in the inbox, because";

/** Transitions that only the journals of earlier releases hold, in which one chart did the work of both. */
const EARLIER_NOTE: Phrases = {
	"note.accepted [askedForByUser]": ({ run }) => `Written by consult ${run}. You asked for it, so no limit applies.`,
	"note.accepted [stoppedSinceAsked]": ({ run }) =>
		`Written by consult ${run}. ${INBOX} you stopped the agent after asking.`,
	"note.accepted [report]": ({ run }) => `Written by consult ${run}. A report is neither deferred nor held.`,
	"note.accepted [blocker]": ({ run }) => `Raised by review ${run}. A blocker does not wait for its review to end.`,
	"note.accepted [blockerToAnnounce]": ({ run }) => `Raised by review ${run}, and shown to you at once as a blocker.`,
	"pending.released": "Queued to steer, because the agent was working and nothing forbade an interrupt.",
	"note.revised [objects]": revised,
	"[objects]": ({ line }) => `As a blocker it stands against the risky call that was waiting${riskIn(line)}.`,
	"objecting [hazardous]": "The call was refused, but the note was not made its result.",
	"call.refused": "The call did not run, and the note was its result.",
	"call.overruled": "You let the call run all the same, which dismissed the note.",
	"pending.raisedAgain": "Its severity rose, so it is judged again.",
	"run.created": ({ newRun }) => `Offered to review ${newRun} to reconfirm.`,
	"run.failed": "The review failed, so it stays held for the next.",
	"[replacedBlocker]": ({ run }) => `Dropped, because review ${run} raised a new blocker in its place.`,
	"[stoppedAndReleasable]": "Sent unconfirmed with your next prompt, because the agent was stopped while it was held.",
	"pending.outbound [hazardous]": "Its new text orders a destructive command, so it is judged again.",
	"[afterRunPreset]": `${INBOX} the after-run preset never interrupts.`,
	"pending.outbound [atRest]": `${INBOX} the agent came to rest before it could be sent.`,
	"pending.outbound.aside boundary.reached": `${INBOX} that turn was the last, and an aside adds none.`,
	"pending.outbound.steer boundary.reached": ({ line }) => `${INBOX} that turn was the last, and ${whyNoWake(line)}.`,
};

const NOTE: Phrases = {
	...EARLIER_NOTE,
	"new note.accepted": ({ line, run, severity }) =>
		line.event.type === "user.sentOpinion"
			? "You were shown it, and sent it on."
			: severity === "notice"
				? "Written when you restored a rescue copy."
				: `${severity === "report" ? "Written by consult" : "Raised by review"} ${run}.`,
	"note.released": "",
	"note.recalled": ({ line }) => ("draft" in line.event ? "It is judged again." : ""),
	"raised [blocker]": "A blocker does not wait for its review to end.",
	raised: "Deferred until that review completes.",
	"[askedForByUser]": ({ severity }) => (severity === "report" ? "You asked for it, so no limit applies." : ""),
	"[unconfirmed]": "",
	"[mayOnlyWait]": ({ severity }) => `${INBOX} ${whyOnlyWaits(severity)}.`,
	"[stoppedIt]": "The call did not run.",
	"[followsScript]": "Queued as an aside, because a script had made the call and may hide its result.",
	"[noLongerFits]": "",
	"pending.outbound boundary.reached": ({ line }) =>
		`${INBOX} that turn was the last, and it could not add one${line.facts.wakesLeft > 0 ? "" : `: ${WAKES_SPENT}`}.`,
	"attempt.started": ({ newRun }) => `Offered to review ${newRun} to reconfirm.`,
	"attempt.failed": "The review failed, so it stays held for the next attempt.",
	"note.restored": "Restored to the inbox, because this branch has no receipt for it.",
	"note.revised": revised,
	"note.withdrawn": ({ run }) => `Withdrawn by its advisor, in review ${run}.`,
	"note.displaced": ({ line }) => `Dropped, because the review's allowance was full and ${line.reply.id} outranks it.`,
	"session.left": "Left behind on its branch, when the session moved to another.",
	"review.completed": ({ run }) => `Review ${run} completed.`,
	"[rewordsHeldNote]": ({ run }) => `Review ${run} completed. It rewords a held note, so it is not held again.`,
	"[blockerFromReview]": "A risky call came before it was sent.",
	"[objectsInTime]": ({ line }) => `It stands against the risky call that was waiting${riskIn(line)}.`,
	"[objectsTooLate]": "It objects to a risky call that had already run.",
	"note.aimed": ({ run }) => `Raised again by review ${run}, as a blocker.`,
	"[isResult]": "The note was that call's result.",
	"note.overruled": "You let the call run all the same, which dismissed the note.",
	"[unheeded]": "It did not become the result of that call, so it is judged like any other.",
	"[mustHold]": "Held until the next review confirms it, because it would interrupt the working agent.",
	"pending.assessed": "",
	"run.abandoned": "The review was cancelled, so it stays held for the next.",
	"[reviewCapped]": ({ run }) => `Still held, because review ${run} reached its request limit before reconfirming it.`,
	"[replaced]": ({ run }) => `Dropped, because review ${run} raised a new note in its place.`,
	"[notShownWhole]": ({ run }) => `Still held, because review ${run} had no room to show it whole.`,
	"[stoppedByUser]": "Put in the inbox unconfirmed, because the agent was stopped while it was held.",
	"pending.held.offered review.completed": ({ run }) => `Dropped, because review ${run} did not reconfirm it.`,
	"pending.held.reconfirmed [blocker]": "A blocker does not wait for the review to end.",
	"hold.lastChance": "Released unconfirmed, because the agent's last turn could not wait longer for a review.",
	"[stranded]": ({ why = "no review was running or due" }) =>
		`Put in the inbox unconfirmed, because the agent was at rest and ${why}.`,
	"[hazardous]": "Kept back for you, because it orders a destructive command that the agent never mentioned.",
	"[pausedOrOff]": `${INBOX} the advisor was paused or off.`,
	"[primaryStopped]": `${INBOX} the agent had been stopped, had failed, or was not running.`,
	"[wakesFinishedPrimary]": "Set to wake the agent, which had finished by itself.",
	"[primaryFinished]": ({ line, severity }) =>
		`${INBOX} the agent had finished, and ${severity === "blocker" || severity === "report" ? whyNoWake(line) : `a ${severity} does not wake it`}.`,
	"[reportPastWakeLimit]": `${INBOX} ${WAKES_SPENT}.`,
	"[doesNotInterrupt]": ({ severity }) =>
		`Queued as an aside, because delivery.interruptFrom lets no ${severity} interrupt.`,
	"[immune]": ({ line }) => `Queued as an aside, because ${immuneTurnsLeft(line)}.`,
	released: "Queued to steer, because the agent was working and nothing forbade an interrupt.",
	"pending.outbound.aside [midRun]": "Sent as an aside, between two turns.",
	"pending.outbound.steer [midRun]": "Sent as a steer, between two turns.",
	"[mayWake]": "Sent after the agent's last turn, which gives it one more.",
	"[nobodyElseWillAct]": "Sent after the agent's last turn, which gives it one more, because nobody attends this run.",
	"[sawLastTurn]": "Released, because the review that raised it had seen the agent's last turn.",
	"[mayWakeNow]": "Sent, which woke the agent.",
	"[releasable]": "Sent with your next prompt.",
	"user.delivered": "You delivered it.",
	"user.dismissed": "You dismissed it, so no advisor may raise it again.",
	"[markedWrong]": "You rejected it before delivery, which dismissed it.",
	"note.returned": "You restored it to the inbox.",
	"[itsTurn]": "Sent at the end of a turn.",
	"hand [atRest]": "Sent at once, because the agent was at rest.",
	"primary.aborted": `${INBOX} you stopped the agent before it was sent.`,
	"[onBranch]": "Delivered: its message is on the session's branch.",
	"[neverArrived]": "Back in the inbox, because its message never reached the session.",
};

const OPEN = "Open, until its advisor closes it or you mark it.";

const OUTCOME: Phrases = {
	"[newBlocker]": OPEN,
	"note.opened": ({ line }) =>
		line.event.type === "session.restored" ? "Still open, after the session was restored." : OPEN,
	"[isFixed]": ({ run }) => `Closed by review ${run} as fixed.`,
	"[isDeclined]": ({ run }) => `Closed by review ${run} as declined: the agent gave a reason.`,
	"note.closed": ({ run }) => `Closed by review ${run} as wrong.`,
	"[isUseful]": "You marked it useful.",
	"user.marked": ({ line: { event } }) =>
		`You marked it wrong${event.type === "user.marked" && event.reason ? `: ${event.reason}` : "."}`,
	"note.overruled": "Closed as declined, because you allowed the call that it had stopped.",
	"[finishedWithIt]": "The agent finished while it was open, and you were told.",
	"[oldestOfTooMany]": "No longer shown to its advisor, because too many later notes were open.",
	"session.left": "",
};

const RUN: Phrases = {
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
	failing: ({ cause }) => `Failed: ${cause}`,
	"[automaticAndUnwanted]": "Cancelled, because the agent was stopped, or the advisor paused or off.",
	"[automatic]": "Cancelled, because you sent a new prompt.",
	"[wouldLiftStop]": "You stopped the agent, so its report will wait in the inbox.",
	"run.cancelled"({ line: { event }, why }) {
		if (why) return `Cancelled, because ${why}.`;
		const isWanted = event.type === "run.cancelled" || event.type === "task.aborted";
		return isWanted ? "Cancelled by whoever started it." : `Cancelled, as a result of ${event.type}.`;
	},
	"session.switched": "Cancelled, because the host moved to another session.",
	"session.closed": "Cancelled, because the session closed.",
	"session.left": "Cancelled, because the session moved to another branch.",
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

const CALL: Phrases = {
	"[itsTurn]": "",
	"[switchedOff]": "It needed no review, because you had turned the check or the watchers off.",
	"[onSafeList]": "It needed no review, because it matches delivery.safeCommands.",
	"[hasPass]": "It needed no review, because you had allowed it.",
	"waiting.screened": "",
	"[losesNothing]": "It needed no review, because the files and git showed that it could lose nothing.",
	"call.weighed": "It was weighed, and could lose something.",
	"after weighing": "Weighing it took too long.",
	"[nobodyCanReview]": ({ why }) => `No watcher could review it, because ${why}.`,
	"waiting.weighed": "",
	"[checker]": ({ newRun }) => `It was made to wait for review ${newRun}.`,
	"[passesIt]": ({ run }) => `Review ${run} saw it, and raised no blocker.`,
	"run.completed [ownReview]": ({ run }) => `Review ${run} ended without an answer.`,
	"attempt.failed [ownReview]": ({ why }) => `It went on waiting, but ${why}.`,
	"[noReviewToCome]": "No further review of it was to come.",
	"[allHaveAnswered]": "",
	"[somePassedIt]": "It did not wait any longer for the other watchers.",
	"after risky": "No review of it completed within delivery.riskyWaitMs.",
	"call.objected": ({ objector }) => `Blocker ${objector} stood against it.`,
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
	"[refusedTooOften]": "That was the third refusal for one prompt, so the agent was stopped.",
	"primary.aborted": "It did not run, because the agent was stopped.",
	"primary.settled": "It did not run, because the agent's run ended.",
	"session.left": "It did not run, because the session moved to another branch.",
	"session.closed": "It did not run, because the session closed.",
	// In older journals, `catch-up-backoff` decided these.
	"[allowedByUser]": "It ran at once, because you had allowed it.",
	"[nobodyChecks]": "It ran at once, because no watcher could review it, or the settings say not to wait.",
	"call.proposed": "It was made to wait for a review.",
	"[sawCall]": ({ run }) => `Review ${run} saw it, and raised no blocker.`,
	"checking.reviewing.seen [caughtUp]": "It ran.",
	"[reviewed]": "It ran without waiting any longer for the other watchers.",
	"checking.reviewing.unseen [caughtUp]": "No review of it completed.",
	"checking.objected": "It did not run.",
	"checking.undecided": "It ran unreviewed.",
	"[userRefuses]": "You refused it, so it did not run.",
};

const UNDO: Phrases = {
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

/** Why a review became due. */
const DUE: Phrases = {
	"[cadenceReached]": "maxBehind turns were unseen",
	"[signalled]": ({ line: { event } }) =>
		`of a signal: ${(event.type === "turn.ended" ? (event.signals ?? []) : []).map((name) => SIGNALS[name] ?? name).join(", and ")}`,
	"[checksCalls]": "a risky call was waiting for it",
	"[holdsNote]": "a held note awaited reconfirmation",
	"[onTurnEnd]": "unseen turns had waited for flushTimeoutMs",
	"[onSettled]": "the agent settled",
	"[onToolError]": "a tool failed",
	"[onToolResult]": "a tool returned",
	"[onInput]": "you sent a message",
	"[heedsDemand]": "the agent was waiting for it, or had gone quiet",
	"[hadBatch]": "the review before it was cancelled",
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

function lookUp(phrases: Phrases, { from, on, guard }: Edge, scene: Scene): string | undefined {
	const guarded = guard ? [`${from} [${guard}]`, `${on} [${guard}]`, `[${guard}]`] : [];
	// An event's own words would misstate a guard that has none, unless they hold whichever guard it was.
	const general = !guard || GUARDS_WITHOUT_WORDS.has(guard) ? [`${from} ${on}`, on || from] : [];
	const key = [...guarded, ...general].find((candidate) => Object.hasOwn(phrases, candidate));
	const phrase = key === undefined ? undefined : phrases[key];
	return typeof phrase === "function" ? phrase(scene) : phrase;
}

const GUARDS_WITHOUT_WORDS: ReadonlySet<string> = new Set([
	"becomesBlocker",
	"severityRises",
	"blocker",
	"named",
	"chosen",
	"charged",
	"hasTimeLimit",
	"nobodyElseReports",
	"tiedToBranch",
]);

export function sentenceFor(kind: "note" | "outcome" | "run" | "call" | "undo", edge: Edge, scene: Scene): string {
	const { from, to, on, guard } = edge;
	const move = to.length > 0 ? `Moved to ${to.join(" and ")}` : `Stayed in ${from}`;
	const literal = `${move}${on && ` on ${on}`}${guard ? `, because ${guard} held` : ""}.`;
	return lookUp({ note: NOTE, outcome: OUTCOME, run: RUN, call: CALL, undo: UNDO }[kind], edge, scene) ?? literal;
}

export function whyDue(edge: Edge, scene: Scene): string {
	return lookUp(DUE, edge, scene) ?? (edge.guard ? `${edge.guard} held` : `of ${edge.on}`);
}

export function whyRefused(verdict: Answer): string {
	return REFUSALS[verdict] ?? `the verdict was ${verdict}`;
}
