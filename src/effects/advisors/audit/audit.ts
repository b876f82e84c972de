/**
 * Theory of operation.
 *
 * An audit shows what the advisor would have said about a recorded session. The recording is a third host
 * (`host/recorded.ts`), on which `wiring/audit.ts` assembles the same charts and reviews as for a live one. `player.ts`
 * tells those charts what the agent did, one turn at a time, and waits for each review. `findings.ts` listens to them, and
 * `report.ts` words the result. This file has the shapes that they share.
 */
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Severity, Usage } from "../../../machines/vocabulary.ts";

/** The branch on which a recorded session ended, without what pi-advisor wrote into it. */
export interface Recording {
	path: string;
	cwd: string;
	/** Each is the parent of the next, and its id is its position. */
	entries: SessionEntry[];
	/** A turn is one reply of the agent's, with the results of its calls. */
	turns: number;
	/** Lines of the file that could not be read. */
	skippedLines: number;
}

export interface AuditedNote {
	id: string;
	advisor: string;
	severity: Severity;
	title?: string;
	text: string;
	/** The last turn that its review had seen. */
	turn: number;
	/** The call that names the same file or symbol as the note, or else the latest one. */
	step?: { turn: number; text: string };
	/** `agent` and `inbox` are where it would have gone. */
	end: "agent" | "inbox" | "dropped" | "withdrawn";
	/** What the advisor closed it as. */
	outcome?: string;
}

/** What one roster of advisors, or one model, made of the recording. */
export interface Audit {
	models: string[];
	/** Turns that were played. */
	turns: number;
	/** Why it did not cover the whole recording, if it did not. */
	incomplete?: string;
	reviews: number;
	requests: number;
	usage: Usage;
	notes: AuditedNote[];
	stoppedCalls: { turn: number; risk: string; command: string; note?: string }[];
	failures: { turn: number; advisor: string; cause: string }[];
}

export interface AuditOrder {
	recording: Recording;
	/** Each gets an audit of its own. With none, the user's roster gets one. */
	models: string[];
	signal: AbortSignal;
	/** Gets the share that is done, from 0 to 1. */
	onProgress(done: number): void;
}

export interface Auditor {
	/** Throws the reason if the file is no session. */
	read(path: string): Promise<Recording>;
	/** Plays the recording to a stand-in that stays silent. It sends nothing, and its usage is an estimate. */
	rehearse(order: AuditOrder): Promise<Audit[]>;
	perform(order: AuditOrder): Promise<Audit[]>;
	/** The end of the session stops an audit, and then waits for this work, which saves what was paid for. */
	holdExit<Result>(work: Promise<Result>): Promise<Result>;
	/** Makes the process end with a failing code. */
	failProcess(): void;
}
