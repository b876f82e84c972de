/** What is done with each reply: it is measured as it streams in, shown in the feed, and paid for. */
import type { AssistantMessage } from "@earendil-works/pi-ai";
import { toUsage } from "../transcript/restoration.ts";
import { INSIDE } from "./dialogue.ts";
import type { Feed } from "./feed.ts";
import type { Job, LoopParts, LoopRun } from "./job.ts";

const LONGEST_REPLY_CHARS = 400_000;
const MOST_CALLS = 100;

/** Why a reply, whole or partial, is past what any advisor has to say. Going through it would stall the host. */
export function excessOf({ content }: AssistantMessage): string | undefined {
	if (content.filter(({ type }) => type === "toolCall").length > MOST_CALLS)
		return `made more than ${MOST_CALLS} tool calls`;
	const texts = content.flatMap((block) =>
		block.type === "toolCall"
			? Object.values(block.arguments ?? {})
			: block.type === "text"
				? block.text
				: block.thinking,
	);
	const chars = texts.reduce<number>((sum, text) => sum + (typeof text === "string" ? text.length : 0), 0);
	return chars > LONGEST_REPLY_CHARS ? `was longer than ${LONGEST_REPLY_CHARS} characters` : undefined;
}

export function isEmptyReply({ content, usage }: AssistantMessage): boolean {
	const blank = content.every((block) => block.type === "text" && !block.text.trim());
	return blank && usage.input + usage.cacheRead + usage.cacheWrite + usage.output === 0;
}

export function show(feed: Feed, { content }: AssistantMessage): void {
	for (const block of content) {
		if (block.type === "toolCall") feed.add("call", `${block.name} ${JSON.stringify(block.arguments)}`);
		else if (block.type === "text") feed.add("said", block.text);
		else if (block.type === "thinking") feed.add("thought", block.thinking);
	}
}

/** Also for a request that timed out or was cancelled, since the provider bills what it had read by then. */
export function account(parts: LoopParts, run: LoopRun, { tools }: Job, reply: AssistantMessage): void {
	const inside = run.dialogue[INSIDE];
	const calls = reply.content.filter((block) => block.type === "toolCall");
	const usage = toUsage(reply.usage);
	inside.lastRequestAt = Date.now();
	inside.reportedTokens = usage.input + usage.cacheRead + usage.cacheWrite;
	const investigates = calls.some((call) => tools.find((tool) => tool.name === call.name)?.investigates);
	const { advisor } = run.plan;
	parts.core.dispatch({ type: "run.responded", run: run.id, advisor, usage, toolCalls: calls.length, investigates });
	if (inside.reportedTokens + usage.output > 0) parts.models.recordUsage(advisor, reply);
}
