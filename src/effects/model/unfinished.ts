/** Follows an exchange message by message, so that it can go on from wherever it breaks off. */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { AssistantMessage, ToolResultMessage } from "@earendil-works/pi-ai";

const INTERRUPTED =
	"The run was interrupted, so this call may not have run, or only in part. Check before you repeat it.";

/** Providers refuse a call without a result, so each has this one until its own arrives. */
function interruptedCalls({ content }: AssistantMessage): ToolResultMessage[] {
	return content
		.filter((block) => block.type === "toolCall")
		.map(({ id, name }) => ({
			role: "toolResult",
			toolCallId: id,
			toolName: name,
			content: [{ type: "text", text: INTERRUPTED }],
			isError: true,
			timestamp: Date.now(),
		}));
}

/** The messages after one more has ended. They can always be sent as the next request. */
export function withEnded(messages: AgentMessage[], ended: AgentMessage): AgentMessage[] {
	if (ended.role === "toolResult") {
		const at = messages.findLastIndex((other) => other.role === "toolResult" && other.toolCallId === ended.toolCallId);
		return at < 0 ? messages : messages.with(at, ended);
	}
	if (ended.role !== "assistant" || ended.stopReason === "error" || ended.stopReason === "aborted") return messages;
	const results = interruptedCalls(ended);
	return results.length > 0 ? [...messages, ended, ...results] : messages;
}
