/** Gives a conversation the shape that every provider accepts. */
import { hash } from "node:crypto";
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { AssistantMessage } from "@earendil-works/pi-ai";
import { textOf } from "../base/text.ts";

const NO_TOKENS = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const UNCOUNTED = { ...NO_TOKENS, totalTokens: 0, cost: { ...NO_TOKENS, total: 0 } };
const OK = { type: "text", text: "ok" } as const;

export function userMessage(text: string): AgentMessage {
	return { role: "user", content: [{ type: "text", text }], timestamp: Date.now() };
}

/** A reply that only keeps a tool result and a user message apart. */
export function fillerLike(reply: AssistantMessage): AssistantMessage {
	return { ...reply, content: [OK], stopReason: "stop", usage: UNCOUNTED };
}

/**
 * Many chat templates refuse two user messages in a row, and one that follows a tool result. The host leaves out a reply
 * that says nothing, which would bring two together.
 */
function alternating(messages: AgentMessage[]): AgentMessage[] {
	const shaped: AgentMessage[] = [];
	for (const message of messages) {
		const last = shaped.at(-1);
		const reply = shaped.findLast((earlier) => earlier.role === "assistant");
		if (message.role === "user" && last?.role === "user") {
			const text = `${textOf(last.content)}\n\n${textOf(message.content)}`;
			shaped.splice(-1, 1, { ...message, content: [{ type: "text", text }] });
		} else if (message.role === "user" && last?.role === "toolResult" && reply) {
			shaped.push(fillerLike(reply), message);
		} else if (message.role === "assistant" && !message.content.some(isAudible)) {
			shaped.push({ ...message, content: [...message.content.filter(({ type }) => type !== "text"), OK] });
		} else shaped.push(message);
	}
	return shaped;
}

function isAudible(block: AssistantMessage["content"][number]): boolean {
	return block.type === "toolCall" || (block.type === "text" && block.text.trim() !== "");
}

/**
 * A reply as it must look after a prefix that it was not written for. Its thinking is signed for the old prefix, and its
 * usage counts the old prefix. Under another model's name, the host also drops the ids that tie its calls to that thinking.
 * Only the Responses protocols have such ids. Gemini signs the calls themselves, and refuses one whose signature is gone.
 */
function detached(reply: AssistantMessage): AssistantMessage {
	const content = reply.content.filter(({ type }) => type !== "thinking");
	const tied = content.length < reply.content.length && reply.api.includes("responses");
	return {
		...reply,
		content,
		usage: UNCOUNTED,
		...(tied && { model: `${reply.model}-earlier` }),
	};
}

export interface Shaped {
	messages: AgentMessage[];
	/** A hash of the whole request. */
	prefix: string;
}

/** Names a reply together with the request that it answered. */
export function replyKey(prefix: string, reply: AssistantMessage): string {
	return `${prefix} ${reply.timestamp}`;
}

/** `replyKeys` holds the key of each reply so far. A reply stays whole only behind the very request that it answered. */
export function shape(system: string, messages: AgentMessage[], replyKeys: ReadonlySet<string>): Shaped {
	let prefix = hash("sha1", system);
	const shaped = alternating(messages).map((message) => {
		const sent =
			message.role === "assistant" && !replyKeys.has(replyKey(prefix, message)) ? detached(message) : message;
		prefix = hash("sha1", prefix + JSON.stringify("content" in sent ? sent.content : ""));
		return sent;
	});
	return { messages: shaped, prefix };
}
