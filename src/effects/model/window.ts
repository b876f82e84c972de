/** Fits a conversation into a token budget. Messages are shortened but never dropped, so no tool exchange is split. */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { estimateTokens } from "@earendil-works/pi-coding-agent";
import { textOf } from "../base/text.ts";
import { shorten, waterLevel } from "../transcript/blocks.ts";

export const CHARS_PER_TOKEN = 4;
const SHORTEST_CHARS = 120;
const UNCHANGED = "Unchanged since you read it above.";

export function tokensOf(messages: AgentMessage[]): number {
	return messages.reduce((sum, message) => sum + estimateTokens(message), 0);
}

/**
 * The larger of our estimate and the provider's own count at its latest reply, less the `overhead` of the system prompt
 * and tools. The provider bills retained thinking in full, while we see only a summary of it or nothing.
 */
export function sizeOf(messages: AgentMessage[], overhead: number): number {
	const counts = messages.map((message) => {
		const usage = message.role === "assistant" ? message.usage : undefined;
		return usage ? usage.input + usage.cacheRead + usage.cacheWrite + usage.output : 0;
	});
	const latest = counts.findLastIndex((tokens) => tokens > 0);
	return Math.max(tokensOf(messages), (counts[latest] ?? 0) - overhead + tokensOf(messages.slice(latest + 1)));
}

/** What we wrote into the conversation, as opposed to what the model did. */
export function ourText(message: AgentMessage): string | undefined {
	return message.role === "user" || message.role === "toolResult" ? textOf(message.content) : undefined;
}

function withText(message: AgentMessage, text: string): AgentMessage {
	return { ...message, content: [{ type: "text", text }] } as AgentMessage;
}

/** Done for each request and not when the file is read, because the earlier copy may have expired by then. */
export function withoutRereads(messages: AgentMessage[]): AgentMessage[] {
	const paths = new Map<string, string>();
	const seen = new Set<string>();
	return messages.map((message) => {
		for (const block of message.role === "assistant" ? message.content : []) {
			if (block.type === "toolCall") paths.set(block.id, String(block.arguments.path));
		}
		if (message.role !== "toolResult" || message.toolName !== "read" || message.isError) return message;
		const key = `${paths.get(message.toolCallId)}\n${textOf(message.content)}`;
		if (seen.has(key)) return withText(message, UNCHANGED);
		seen.add(key);
		return message;
	});
}

/** The messages within `room` tokens, or nothing if even their shortest form is too long. */
export function fitInto(messages: AgentMessage[], room: number): AgentMessage[] | undefined {
	if (tokensOf(messages) <= room) return messages;
	const lengths = messages.flatMap((message) => ourText(message)?.length ?? []);
	const fixed = tokensOf(messages.filter((message) => ourText(message) === undefined));
	// Estimates round up, and a host may count by other means than characters, so the result is checked.
	let level = Math.min(Math.max(...lengths), waterLevel(lengths, (room - fixed - lengths.length) * CHARS_PER_TOKEN));
	for (; level >= SHORTEST_CHARS; level *= 0.8) {
		const shortened = messages.map((message) => {
			const text = ourText(message) ?? "";
			return text.length > level ? withText(message, shorten(text, level)) : message;
		});
		if (tokensOf(shortened) <= room) return shortened;
	}
	return undefined;
}
