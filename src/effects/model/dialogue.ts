/** What one advisor, or one task of a role, has exchanged with its model. Only this folder sees the messages. */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ExpiryReason } from "../../machines/vocabulary.ts";
import type { Redact } from "../transcript/blocks.ts";

/** The way in for the loop and its helpers. No other folder imports it. */
export const INSIDE = Symbol("inside");

export interface Inside {
	/** The completed exchanges, already redacted. Each request starts with them, which keeps the provider's cache warm. */
	history: AgentMessage[];
	/** What a resumable job has added to the history so far, for when its run starts again. */
	unfinished?: { run: string; messages: AgentMessage[]; shortened: boolean };
	/** The build and model that the history belongs to. */
	setup: string;
	/** The keys of the facts that the history tells of. */
	told: ReadonlySet<string>;
	/** The system prompt before and after redaction, and the redactor and budget that were in force. */
	system?: { raw: string[]; sent: string; redact: Redact; budget: number };
	/** The estimated tokens of the system prompt and tools. */
	overhead: number;
	/** Which request each reply in the history answered. See `request.ts`. */
	replyKeys: Set<string>;
	/** The provider's own count of the last request, cached tokens included. */
	reportedTokens: number;
	lastRequestAt: number;
}

export interface Dialogue {
	/** Of the history. `tokens` is the provider's own count of the last request. */
	size(): { messages: number; replies: number; tokens: number };
	/** The system prompt that its messages were written under, if it has any. Another would break the cache. */
	systemPrompt(): string[] | undefined;
	/** Whether the history was kept with this key. See `Exchange.keep`. */
	wasTold(key: string): boolean;
	/** History goes all at once. Trimming its front would miss the cache on every request. */
	expire(reason: ExpiryReason): void;
	readonly [INSIDE]: Inside;
}

/** `onExpired` is called only when there was a history to lose. */
export function createDialogue(onExpired: (reason: ExpiryReason) => void): Dialogue {
	const inside: Inside = {
		history: [],
		setup: "",
		told: new Set(),
		overhead: 0,
		replyKeys: new Set(),
		reportedTokens: 0,
		lastRequestAt: 0,
	};
	return {
		[INSIDE]: inside,
		size: () => ({
			messages: inside.history.length,
			replies: inside.history.filter(({ role }) => role === "assistant").length,
			tokens: inside.reportedTokens,
		}),
		systemPrompt: () => (inside.history.length > 0 || inside.unfinished ? inside.system?.raw : undefined),
		wasTold: (key) => inside.told.has(key),
		expire(reason) {
			if (inside.history.length > 0) onExpired(reason);
			inside.history = [];
			inside.unfinished = undefined;
			inside.told = new Set();
			inside.replyKeys.clear();
			inside.reportedTokens = 0;
		},
	};
}
