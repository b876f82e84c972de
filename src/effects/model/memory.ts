/** What one advisor carries from run to run. */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { CursorMove } from "../../machines/effects.ts";
import { findLast, type Session } from "../transcript/branch.ts";
import type { Redact } from "../transcript/blocks.ts";
import type { View } from "../transcript/digest.ts";

export interface Memory {
	/** The last entry of the branch that it has reviewed or passed over. */
	cursor: string | null;
	/** Its completed exchanges, already redacted. Each request starts with them, which keeps the provider's cache warm. */
	history: AgentMessage[];
	/** The build and model that the history belongs to. */
	owner: string;
	/** Kept for as long as its build, since the patterns of protected paths are slow to compile. */
	view?: View & { build: string };
	/** The system prompt before and after redaction, and the redactor that was in force. */
	system?: { raw: string; sent: string; redact: Redact };
	/** The provider's own count of the last request, cached tokens included. */
	reportedTokens: number;
	lastRequestAt: number;
	lastReviewAt?: number;
	/** The id of the latest dismissed note that it knows of. */
	lastDismissal?: string;
	lastFailure?: { at: number; model: string; cause: string };
	resets: number;
	requests: number;
	toolCalls: number;
}

export function createMemory(): Memory {
	return {
		cursor: null,
		history: [],
		owner: "",
		reportedTokens: 0,
		lastRequestAt: 0,
		resets: 0,
		requests: 0,
		toolCalls: 0,
	};
}

/** History goes all at once. Trimming its front would miss the cache on every request. */
export function expire(memory: Memory): void {
	if (memory.history.length > 0) memory.resets++;
	memory.history = [];
	memory.reportedTokens = 0;
}

export function moveCursor(memory: Memory, move: Exclude<CursorMove, "forget">, session: Session): void {
	if (move === "skip") memory.cursor = session.getLeafId();
	else if (move === "rewind") {
		const reply = findLast(session, (entry) => entry.type === "message" && entry.message.role === "assistant");
		if (reply) memory.cursor = reply.parentId;
	} else if (memory.cursor !== null && !findLast(session, (entry) => entry.id === memory.cursor)) {
		// It remembers work that this branch never had.
		memory.cursor = session.getLeafId();
		expire(memory);
	}
}
