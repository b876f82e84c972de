/** What a sentence about a transition may mention, and the form of a table of such sentences. */
import type { Verdict } from "../../../machines/vocabulary.ts";
import type { EventLine } from "../../journal/format.ts";

/** How the session stood at a move. Each reason is a clause, such as "you had paused the advisor". */
export interface Circumstances {
	/** Who stopped the agent, while that stop holds. */
	stop?: string;
	/** Why nothing automatic may happen, while that is so. */
	halt?: string;
	/** The same, where it is the user's own choice and not a fault. */
	leave?: string;
	/** A commit is being refused, so the note that objects is about the work and not about a call. */
	atCommit?: boolean;
}

/** An attempt at a review that failed or was cancelled. Older journals give no reason. */
export interface Setback {
	run: string;
	reason?: string;
}

export interface Scene extends Circumstances {
	line: EventLine;
	/** The subject's id, and its label at this move. */
	id: string;
	severity: string;
	/** The run that the event came from, and the run whose start the chart has just heard of. */
	run: string;
	newRun: string;
	/** The latest setback of the note's advisor, or of any review for a commit or a verdict. */
	setback?: Setback;
	/** Why a blocker from `run` was refused, if one was. */
	refusedBlocker?: string;
	/** The note that stood against a call, and whether it was waiting to be sent before the call came. */
	objector?: string;
	wasQueued?: boolean;
	/** What the review that raised a note was for, if the journal says. */
	source?: "request" | "watch";
	/** The verdict that this move announced. */
	verdict?: Verdict;
	/** The reason that the chart itself gave. */
	why?: string;
}

/** Keyed by `from event [guard]`. The most specific key wins, and an empty sentence says nothing. */
export type Phrases = Record<string, string | ((scene: Scene) => string)>;

export const STOPPED = "the agent had been stopped";

export function because(reason: string | undefined): string {
	return reason ? `, because ${reason}` : "";
}

export function asSentence(clause = ""): string {
	return clause && `${clause.charAt(0).toUpperCase()}${clause.slice(1).replace(/\.$/, "")}.`;
}

export function failureOf({ run, reason }: Setback = { run: "" }): string {
	return `${run ? `Review ${run}` : "The review"} failed${reason ? ` (${reason})` : ""}`;
}

export function cancellationOf({ run, reason }: Setback = { run: "" }): string {
	return `${run ? `Review ${run}` : "The review"} was cancelled${because(reason)}`;
}
