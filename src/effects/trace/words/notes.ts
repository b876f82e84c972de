/** Words for a note's transitions, before delivery and after it. */
import type { RiskyCall } from "../../../machines/vocabulary.ts";
import { count } from "../../base/text.ts";
import type { EventLine } from "../../journal/format.ts";
import { cancellationOf, failureOf, type Phrases, type Scene, STOPPED } from "./scene.ts";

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

function revised({ line, run, severity }: Scene): string {
	return line.reply.verdict === "reconfirmed"
		? `Reconfirmed by review ${run}, as a ${severity}.`
		: `Revised by review ${run}, as a ${severity}.`;
}

function riskIn({ line: { effects }, id }: Scene): string {
	const decisions = effects.filter(({ type }) => type === "settleCall" || type === "askAboutCall");
	const own = decisions.find(({ note }) => (note as { id: string } | undefined)?.id === id);
	const call = own?.call as RiskyCall | undefined;
	return call ? ` (${call.risk})` : "";
}

function authorship({ line, run, severity }: Scene): string {
	if (line.event.type === "user.sentOpinion") return "You were shown it, and sent it on.";
	if (line.event.type === "copy.restored") return "Written when you restored a rescue copy.";
	return `${severity === "report" ? "Written by consult" : "Raised by review"} ${run}.`;
}

function whyItOnlyWaits({ severity, source }: Scene): string {
	if (severity === "notice") return "an undo wakes nobody";
	if (severity === "report") return "the agent was stopped after you asked for it";
	if (source === "request") return "it came from the review that you asked for, and so is yours to pass on";
	if (source === "watch") return "the after-run preset never interrupts";
	return "neither a review that you ask for nor one under the after-run preset interrupts";
}

function whyStranded({ line, why = "no review of it was running" }: Scene): string {
	// To the charts, a session that closes is one that is switched off.
	return line.event.type === "session.closed" ? "the session was closing" : why;
}

/** What a setback of its advisor means for a deferred note, whose own chart does not move. */
export function stillDeferred(kind: "failed" | "cancelled", setback: Scene["setback"]): string {
	return `${kind === "failed" ? failureOf(setback) : cancellationOf(setback)}. That does not release the note.`;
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
	"[objects]": (scene) => `As a blocker it stands against the risky call that was waiting${riskIn(scene)}.`,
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

export const NOTE: Phrases = {
	...EARLIER_NOTE,
	"new note.accepted": authorship,
	"note.released": "",
	"note.recalled": ({ line, atCommit }) => ("draft" in line.event && !atCommit ? "It is judged again." : ""),
	"raised [blocker]": "A blocker does not wait for its review to end.",
	raised: "Deferred until that review completes.",
	"[askedForByUser]": ({ severity }) => (severity === "report" ? "You asked for it, so no limit applies." : ""),
	"[unconfirmed]": "",
	"[mayOnlyWait]": (scene) => `${INBOX} ${whyItOnlyWaits(scene)}.`,
	"[stoppedIt]": "The call did not run.",
	"[followsScript]": "Queued as an aside, because a script had made the call and may hide its result.",
	"[noLongerFits]": "",
	"pending.outbound boundary.reached": ({ line }) =>
		`${INBOX} that turn was the last, and it could not add one${line.facts.wakesLeft > 0 ? "" : `: ${WAKES_SPENT}`}.`,
	"attempt.started": ({ newRun }) => `Offered to review ${newRun} to reconfirm.`,
	"attempt.failed": ({ setback }) => `${failureOf(setback)}. The note stays held.`,
	"note.restored": "Restored to the inbox, because this branch has no receipt for it.",
	"note.revised": revised,
	"note.withdrawn": ({ run }) => `Withdrawn by its advisor, in review ${run}.`,
	"note.displaced": ({ line }) => `Dropped, because the review's allowance was full and ${line.reply.id} outranks it.`,
	"session.left": "Left behind on its branch, when the session moved to another.",
	"review.completed": ({ run }) => `Review ${run} completed.`,
	"[rewordsHeldNote]": ({ run }) => `Review ${run} completed. It rewords a held note, so it is not held again.`,
	"[blockerFromReview]": "A risky call came before it was sent.",
	"[objectsInTime]": (scene) =>
		scene.atCommit
			? "It stands against that commit."
			: `It stands against the risky call that was waiting${riskIn(scene)}.`,
	"[objectsTooLate]": "It objects to a risky call that had already run.",
	"note.aimed": ({ run, atCommit }) =>
		atCommit ? "A commit came before the agent had heard it." : `Raised again by review ${run}, as a blocker.`,
	"[isResult]": "The note was that call's result.",
	"note.overruled": "You let the call run all the same, which dismissed the note.",
	"[unheeded]": "It did not become the result of that call, so it is judged like any other.",
	"[mustHold]": "Held until the next review confirms it, because it would interrupt the working agent.",
	"pending.assessed": "",
	"run.abandoned": ({ setback }) => `${cancellationOf(setback)}. The note stays held.`,
	"[reviewCapped]": ({ run }) => `Still held, because review ${run} reached its request limit before reconfirming it.`,
	"[replaced]": ({ run }) => `Dropped, because review ${run} raised a new note in its place.`,
	"[notShownWhole]": ({ run }) => `Still held, because review ${run} had no room to show it whole.`,
	"[stoppedByUser]": ({ stop = STOPPED }) => `Put in the inbox unconfirmed, because ${stop} while it was held.`,
	"pending.held.offered review.completed": ({ run }) => `Dropped, because review ${run} did not reconfirm it.`,
	"pending.held.reconfirmed [blocker]": "A blocker does not wait for the review to end.",
	"hold.lastChance": "Released unconfirmed, because the agent's last turn could not wait longer for a review.",
	"[stranded]": (scene) => `Put in the inbox unconfirmed, because the agent was at rest and ${whyStranded(scene)}.`,
	"[hazardous]": "Kept back for you, because it orders a destructive command that the agent never mentioned.",
	"[pausedOrOff]": ({ halt = "the advisor was paused or off" }) => `${INBOX} ${halt}.`,
	"[primaryStopped]": ({ stop = "the agent was idle, and only one that has just finished is woken" }) =>
		`${INBOX} ${stop}.`,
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
	"primary.aborted": ({ stop = STOPPED }) => `${INBOX} ${stop} before it was sent.`,
	"[onBranch]": "Delivered: its message is on the session's branch.",
	"[neverArrived]": "Back in the inbox, because its message never reached the session.",
};

const OPEN = "Open, until its advisor closes it or you mark it.";

export const OUTCOME: Phrases = {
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
	"[finishedWithIt]": ({ stop }) =>
		stop
			? `You were told that it was still open, after ${stop}.`
			: "The agent finished while it was open, and you were told.",
	"[oldestOfTooMany]": "No longer shown to its advisor, because too many later notes were open.",
	"session.left": "",
};
