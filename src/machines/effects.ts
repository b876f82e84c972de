/** The work that the reducer hands back, as data. Effects are performed in order, after the state is committed. */
import type { Snapshot } from "./snapshot.ts";
import type {
	CallOutcome,
	Delivery,
	Mark,
	ModeChoice,
	Note,
	Notice,
	RiskyCall,
	RunOutcome,
	RunPlan,
	StopReceipt,
	Verdict,
} from "./vocabulary.ts";

export type Place = "deferred" | "held" | "aside" | "steer" | "hand" | "inbox" | "sent";

export interface PendingNote extends Note {
	place: Place;
	/** The review that raised it. */
	run?: string;
	/** Held, shown to the review in flight, and not reconfirmed by it so far. */
	awaitsReconfirm: boolean;
}

/**
 * `skip` passes over everything unseen, `pass` only over the last batch that was tried,
 * `rewind` goes back one turn, `rebase` follows the session to another branch,
 * and `forget` frees the advisor's memory. A completed review moves the cursor past its own batch.
 */
export type CursorMove = "skip" | "pass" | "rewind" | "rebase" | "forget";

/** How a risky call ends. */
export type Settlement = {
	outcome: CallOutcome;
	/** Why no review decided it. */
	cause?: string;
	/** A review passed it, but what it would destroy could not be saved. */
	isUnsaved?: boolean;
	/** It runs on the user's word: a Yes to the question, or `/advisor allow`. */
	allowedBy?: "answer" | "pass";
	/** It is a commit, and was stopped by a note on the work, not by one on the call. */
	atCommit?: boolean;
	/** The note that stopped it. */
	note?: Note;
	/**
	 * When the primary is told that note. `now`: as the call's result, and `receipts.checked` must follow. `again`: as its
	 * result too, but it has had the note before. `later`: the note takes the usual way.
	 */
	told?: "now" | "again" | "later";
};

export type Effect =
	/** Always first in its list: what is sent or aborted has been saved. */
	| { type: "saveSnapshot"; snapshot: Snapshot }
	| { type: "startTimer"; owner: string; delay: string; ms: number }
	| { type: "cancelTimer"; owner: string; delay: string }
	/** Must end in `run.ended` or `run.errored`, unless `endAttempt` or `finishRun` comes first. */
	| { type: "startRun"; run: string; plan: RunPlan; pending: PendingNote[] }
	/** Abort what the failed attempt still does. Another `startRun`, or `finishRun`, follows. */
	| { type: "endAttempt"; run: string; plan: RunPlan; cause: string }
	/** Abort whatever the run still does, and give its caller the outcome. */
	| { type: "finishRun"; run: string; plan: RunPlan; outcome: RunOutcome }
	| { type: "moveCursor"; advisor: string; move: CursorMove }
	/** Must be followed by `receipts.checked`. A delivery at a boundary is in the reply instead. */
	| { type: "deliver"; delivery: Delivery }
	/** Must end in `mode.switched`, or in `mode.switchFailed` with everything as it was. */
	| { type: "switchMode"; choice: ModeChoice; keepsSavedTier: boolean }
	/** Must end in `call.weighed`. */
	| { type: "weighCall"; call: RiskyCall }
	/** Must end in `call.saved`, unless `settleCall` comes first. A second one replaces the call's earlier copy. */
	| { type: "saveCall"; call: RiskyCall }
	| ({ type: "settleCall"; call: RiskyCall } & Settlement)
	/** Ends in `user.decidedCall`, unless `settleCall` or another question about the call comes first. */
	| { type: "askAboutCall"; call: RiskyCall; note?: Note; cause?: string; isUnsaved?: boolean }
	/** These three end in `copy.previewed`, `user.decidedUndo` and `copy.restored`, unless `endUndo` comes first. */
	| { type: "previewCopy"; copy: string }
	| { type: "askAboutCopy"; copy: string }
	| { type: "restoreCopy"; copy: string; overwrites: boolean }
	| { type: "endUndo"; copy: string; outcome: "restored" | "failed" | "nothingToRestore" | "declined" | "interrupted" }
	| { type: "holdPrimary" }
	| { type: "releasePrimary" }
	| { type: "abortPrimary" }
	| { type: "showStopReceipt"; receipt: StopReceipt }
	| { type: "showVerdict"; verdict: Verdict }
	/** An advisor has closed one of its notes. */
	| { type: "showOutcome"; gist: string; mark: Mark }
	| { type: "showReport"; text: string; model: string }
	| { type: "notify"; notice: Notice }
	| { type: "logFailure"; advisorName: string; model: string; build: string; cause: string };

export type Answer =
	| "accepted"
	| "displaced"
	| "reconfirmed"
	| "revised"
	| "repeated"
	| "withdrawn"
	| "listed"
	| "closed"
	| "notOpen"
	| "stale"
	| "noise"
	| "belowMinimum"
	| "duplicate"
	| "dismissed"
	| "allowanceSpent"
	| "queueFull"
	| "notPending"
	| "go"
	| "skipped"
	| "refused"
	| "steered"
	| "continued"
	| "stopRequested"
	| "notGranted"
	| "notSoleCall"
	| "wrongTarget"
	| "alreadyRequested";

/** The answer to whoever dispatched the event. */
export interface Reply {
	verdict?: Answer;
	/** The note or run that the event created or concerned. */
	id?: string;
	/** The words of a blocker against a risky call, which may not be the ones that the advisor wrote. */
	text?: string;
	/** The note that made room for it. */
	displaced?: string;
	/** For an advisor's tool call: its undelivered notes and its allowance, after the call took effect. */
	queue?: PendingNote[];
	allowance?: { used: number; of: number };
	calls?: { target: string; call: string; tool: string }[];
	/** This request is the first after the last investigating round. */
	finalizing?: boolean;
	delivery?: Delivery;
}
