/** Chat-completions on a local server whose chat template is as strict as Mistral's. A template that raises is a 500. */
import { randomUUID } from "node:crypto";
import type { Wire } from "../driver.ts";
import { contentOf } from "../models.ts";
import { type Dialect, demand, type Message, openAiError } from "./dialect.ts";

const ALTERNATE =
	"After the optional system message, conversation roles must alternate user/assistant/user/assistant/...";

/** The template does not count tool calls and their results, so a user message may not follow a result. */
function check(messages: Message[]) {
	let counted = 0;
	let open: string[] = [];
	for (const message of messages.slice(/system|developer/.test(messages[0]?.role ?? "") ? 1 : 0)) {
		const { role, tool_calls = [], tool_call_id = "" } = message;
		if (role === "tool") {
			demand(open.includes(tool_call_id), `Unexpected tool call id ${tool_call_id} in tool results`);
			open = open.filter((id) => id !== tool_call_id);
			continue;
		}
		demand(open.length === 0, "Not the same number of function calls and responses");
		open = tool_calls.map(({ id }) => id);
		if (open.length > 0) continue;
		demand(contentOf(message), `A ${role} message must have content or tool calls`);
		demand(role === (counted++ % 2 === 0 ? "user" : "assistant"), ALTERNATE, 500);
	}
	demand(open.length === 0, "Not the same number of function calls and responses");
}

export const template: Dialect = {
	api: "openai-completions",
	basePath: "/v1",
	read({ model, messages, tools = [], max_tokens, max_completion_tokens }) {
		check(messages);
		const declared = tools.map((tool: Wire) => tool.function);
		return { model, messages, tools: declared, maxTokens: max_completion_tokens ?? max_tokens, retained: 0 };
	},
	tooLong: (tokens, window) => `request (${tokens} tokens) exceeds the available context size (${window} tokens)`,
	errorBody: openAiError,
	*events({ thinking, text = "", calls, cutOff, stall, usage }) {
		const chunk = (delta: object, finish_reason?: string) => ({ choices: [{ index: 0, delta, finish_reason }] });
		if (thinking) yield chunk({ reasoning_content: thinking });
		yield chunk({ role: "assistant", content: text });
		if (stall) return;
		for (const [index, [name, args]] of calls.entries()) {
			const id = randomUUID().replaceAll("-", "").slice(0, 9);
			yield chunk({
				tool_calls: [{ index, id, type: "function", function: { name, arguments: JSON.stringify(args) } }],
			});
		}
		const billed = {
			prompt_tokens: usage.input + usage.cached,
			completion_tokens: usage.output,
			prompt_tokens_details: { cached_tokens: usage.cached },
		};
		yield { ...chunk({}, cutOff ? "length" : calls.length > 0 ? "tool_calls" : "stop"), usage: billed };
		yield "[DONE]";
	},
};
