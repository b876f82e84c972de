/** OpenAI Responses without server-side storage, as pi uses it. Reasoning travels encrypted, in an item of its own. */
import { randomUUID } from "node:crypto";
import type { Wire } from "../driver.ts";
import { type Dialect, demand, type Message, openAiError, seal, toolCall, unseal } from "./dialect.ts";

/** An item's id ends in that of its reply, and `r` marks a reply that reasoned. So the server needs no memory. */
const reasoningOf = (id = "") => /^(?:msg|fc)_\d+_(r\w+)$/.exec(id)?.[1];

function check(input: Wire[]) {
	const has = (items: Wire[], wanted: string, id: string) =>
		items.some(({ type, call_id }) => type === wanted && call_id === id);
	for (const [at, { type, id, call_id, content, encrypted_content }] of input.entries()) {
		const [before, after] = [input.slice(0, at), input.slice(at + 1)];
		demand(content?.length !== 0, `Invalid 'input[${at}].content': empty.`);
		demand(!id || !before.some((item) => item.id === id), `Duplicate item found with id ${id}.`);
		if (type === "function_call") {
			demand(has(after, "function_call_output", call_id), `No tool output found for function call ${call_id}.`);
		} else if (type === "function_call_output") {
			demand(has(before, "function_call", call_id), `No tool call found for function call output ${call_id}.`);
		} else if (type === "reasoning") {
			demand(unseal(encrypted_content), `The encrypted content for item ${id} could not be verified.`);
			demand(
				after[0]?.type === "function_call" || after[0]?.role === "assistant",
				`Item '${id}' of type 'reasoning' was provided without its required following item.`,
			);
		}
		const reasoning = reasoningOf(id);
		demand(
			!reasoning || before.some((item) => item.id === `rs_${reasoning}`),
			`Item '${id}' of type '${type}' was provided without its required 'reasoning' item: 'rs_${reasoning}'.`,
		);
	}
}

function asChat({ type, role, content, call_id, name, arguments: args, output }: Wire): Message[] {
	if (type === "function_call")
		return [{ role: "assistant", content: "", tool_calls: [toolCall(call_id, name, args)] }];
	if (type === "function_call_output") return [{ role: "tool", tool_call_id: call_id, content: output }];
	return content ? [{ role, content }] : [];
}

export const responses: Dialect = {
	api: "openai-responses",
	basePath: "/v1",
	read({ model, input, tools = [], max_output_tokens: maxTokens }) {
		demand(!(maxTokens < 16), "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16.");
		check(input);
		const retained = input.reduce((sum, item) => sum + (unseal(item.encrypted_content)?.tokens ?? 0), 0);
		return { model, messages: input.flatMap(asChat), tools, maxTokens, retained };
	},
	tooLong: () => "Your input exceeds the context window of this model. Please adjust your input and try again.",
	errorBody: openAiError,
	*events({ thinking, thoughtTokens, text, calls, cutOff, stall, usage }) {
		const reply = `${thinking ? "r" : "p"}${randomUUID().replaceAll("-", "")}`;
		const output: Wire[] = [];
		if (thinking) {
			const summary = [{ type: "summary_text", text: thinking }];
			output.push({
				type: "reasoning",
				id: `rs_${reply}`,
				summary,
				encrypted_content: seal({ tokens: thoughtTokens }),
			});
		}
		if (text) {
			output.push({
				type: "message",
				id: `msg_0_${reply}`,
				role: "assistant",
				content: [{ type: "output_text", text }],
			});
		}
		for (const [at, [name, args]] of calls.entries()) {
			const ids = { id: `fc_${at}_${reply}`, call_id: `call_${at}_${reply}` };
			output.push({ type: "function_call", ...ids, name, arguments: JSON.stringify(args) });
		}
		yield { type: "response.created", response: { id: `resp_${reply}` } };
		for (const [output_index, item] of output.entries()) {
			yield { type: "response.output_item.added", output_index, item: { ...item, arguments: "", content: [] } };
			if (item.type === "message") yield { type: "response.output_text.delta", output_index, delta: text };
			yield { type: "response.output_item.done", output_index, item };
		}
		if (stall) return;
		const status = cutOff ? "incomplete" : "completed";
		const billed = {
			input_tokens: usage.input + usage.cached,
			input_tokens_details: { cached_tokens: usage.cached },
			output_tokens: usage.output,
			output_tokens_details: { reasoning_tokens: thoughtTokens },
			total_tokens: usage.input + usage.cached + usage.output,
		};
		const incomplete_details = cutOff ? { reason: "max_output_tokens" } : null;
		yield { type: `response.${status}`, response: { status, incomplete_details, output, usage: billed } };
	},
};
