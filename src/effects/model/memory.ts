/** What one advisor, or one task of a role, carries from run to run. */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ExpiryReason } from "../../machines/vocabulary.ts";
import type { Core } from "../ports.ts";
import type { Redact } from "../transcript/blocks.ts";
import type { Lens } from "../transcript/call-blocks.ts";

export interface Memory {
	/** The last entry of the branch that it has reviewed or passed over. */
	cursor: string | null;
	/** The last entry that its latest run took on, whether or not that run completed. */
	attempted?: string | null;
	/** Its completed exchanges, already redacted. Each request starts with them, which keeps the provider's cache warm. */
	history: AgentMessage[];
	/** The build and model that the history belongs to. */
	owner: string;
	/** Kept for as long as its build, since the patterns of protected paths are slow to compile. */
	lens?: Lens & { build: string };
	/** The system prompt before and after redaction, and the redactor and budget that were in force. */
	system?: { raw: string[]; sent: string; redact: Redact; budget: number };
	/** The estimated tokens of the system prompt and tools. */
	overhead: number;
	/** Which request each reply in the history answered. See `request.ts`. */
	bonds: Set<string>;
	/** The provider's own count of the last request, cached tokens included. */
	reportedTokens: number;
	lastRequestAt: number;
	lastReviewAt?: number;
	/** The keys of the user's dismissals and marks that it knows of. */
	rejectionsTold?: Set<string>;
	lastFailure?: { at: number; model: string; cause: string };
	requests: number;
}

export function createMemory(): Memory {
	return {
		cursor: null,
		history: [],
		owner: "",
		overhead: 0,
		bonds: new Set(),
		reportedTokens: 0,
		lastRequestAt: 0,
		requests: 0,
	};
}

/** History goes all at once. Trimming its front would miss the cache on every request. */
export function expire(core: Core, advisor: string, memory: Memory, reason: ExpiryReason): void {
	if (memory.history.length > 0) core.dispatch({ type: "history.expired", advisor, reason });
	memory.history = [];
	memory.bonds.clear();
	memory.reportedTokens = 0;
}
