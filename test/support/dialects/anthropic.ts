/** Anthropic Messages, as a gateway serves it: a thinking block whose prefix changed is refused, not dropped. */
import { randomUUID } from "node:crypto";
import type { Wire } from "../driver.ts";
import { type Dialect, demand, digest, type Message, seal, toolCall, unseal } from "./dialect.ts";

const ERRORS = { 400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error" };

const blocksOf = (content: string | Wire[] = []): Wire[] =>
	typeof content === "string" ? [{ type: "text", text: content }] : content;
const ofType = (blocks: Wire[], wanted: string) => blocks.filter(({ type }) => type === wanted);
const withoutMarks = (blocks: Wire[]) => blocks.map(({ cache_control: _, ...block }) => block);

/** The service joins neighbouring messages of one role into one turn. */
function turnsOf(messages: Wire[]) {
	const turns: { role: string; blocks: Wire[] }[] = [];
	for (const { role, content } of messages) {
		if (turns.at(-1)?.role !== role) turns.push({ role, blocks: [] });
		turns.at(-1)?.blocks.push(...withoutMarks(blocksOf(content)));
	}
	return turns;
}

/** What a signature is bound to. Cache marks may move, and earlier thinking may be left out. */
function prefixOf({ system, tools = [] }: Wire, turns: ReturnType<typeof turnsOf>) {
	const said = turns.map(({ blocks }) => blocks.filter(({ type }) => type !== "thinking"));
	return digest([withoutMarks(blocksOf(system)), withoutMarks(tools), said]);
}

function checkContent({ messages, max_tokens, thinking }: Wire) {
	demand(max_tokens >= 1, "max_tokens: must be greater than or equal to 1");
	if (thinking?.type === "enabled") {
		demand(thinking.budget_tokens >= 1024, "thinking.budget_tokens: Input should be greater than or equal to 1024");
		demand(max_tokens > thinking.budget_tokens, "`max_tokens` must be greater than `thinking.budget_tokens`");
	}
	for (const [at, { content }] of messages.entries()) {
		demand(content.length > 0, `messages.${at}: all messages must have non-empty content`);
		const blank = ofType(blocksOf(content), "text").some(({ text }) => !text.trim());
		demand(!blank, `messages.${at}: text content blocks must contain non-whitespace text`);
	}
	demand(messages.at(-1)?.role === "user", "The conversation must end with a user message.");
}

function checkPairs(turns: ReturnType<typeof turnsOf>) {
	for (const [at, { blocks }] of turns.entries()) {
		const asked = ofType(turns[at - 1]?.blocks ?? [], "tool_use").map(({ id }) => id);
		for (const { tool_use_id: id } of ofType(blocks, "tool_result")) {
			demand(asked.includes(id), `messages.${at}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${id}`);
		}
		const answered = blocks.slice(0, asked.length).map((block) => block.tool_use_id);
		demand(
			asked.every((id) => answered.includes(id)),
			`messages.${at - 1}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after`,
		);
	}
}

function asChat({ role, blocks }: { role: string; blocks: Wire[] }): Message[] {
	const results = ofType(blocks, "tool_result").map(({ tool_use_id, content }) => ({
		role: "tool",
		tool_call_id: tool_use_id,
		content: blocksOf(content),
	}));
	const content = ofType(blocks, "text");
	const tool_calls = ofType(blocks, "tool_use").map(({ id, name, input }) => toolCall(id, name, input));
	return results.length > 0 && content.length === 0 ? results : [...results, { role, content, tool_calls }];
}

export const anthropic: Dialect = {
	api: "anthropic-messages",
	basePath: "",
	read(wire) {
		checkContent(wire);
		const turns = turnsOf(wire.messages);
		checkPairs(turns);
		let retained = 0;
		for (const [at, { blocks }] of turns.entries()) {
			for (const { signature, thinking } of ofType(blocks, "thinking")) {
				const signed = unseal(signature);
				const invalid = `messages.${at}: Invalid \`signature\` in \`thinking\` block`;
				demand(signed?.summary === digest(thinking), invalid);
				demand(signed?.prefix === prefixOf(wire, turns.slice(0, at)), `${invalid}. It is bound to another prefix.`);
				retained += signed?.tokens;
			}
		}
		const messages = [{ role: "system", content: blocksOf(wire.system) }, ...turns.flatMap(asChat)];
		return { model: wire.model, messages, tools: wire.tools ?? [], maxTokens: wire.max_tokens, retained };
	},
	tooLong: (tokens, window) => `prompt is too long: ${tokens} tokens > ${window} maximum`,
	errorBody: (status, message) => ({ type: "error", error: { type: ERRORS[status] ?? "api_error", message } }),
	*events({ thinking, thoughtTokens, text, calls, cutOff, stall, usage }, wire) {
		// Input is reported before any content, so a request that is cut short has still been billed.
		const billed = { input_tokens: usage.input, cache_read_input_tokens: usage.cached, output_tokens: 0 };
		const message = { id: `msg_${randomUUID()}`, type: "message", role: "assistant", model: wire.model, content: [] };
		yield { type: "message_start", message: { ...message, usage: billed } };
		let index = 0;
		function* block(content_block: object, ...deltas: object[]) {
			yield { type: "content_block_start", index, content_block };
			for (const delta of deltas) yield { type: "content_block_delta", index, delta };
			yield { type: "content_block_stop", index: index++ };
		}
		if (thinking) {
			const prefix = prefixOf(wire, turnsOf(wire.messages));
			yield* block(
				{ type: "thinking", thinking: "" },
				{ type: "thinking_delta", thinking },
				{ type: "signature_delta", signature: seal({ prefix, summary: digest(thinking), tokens: thoughtTokens }) },
			);
		}
		if (text) yield* block({ type: "text", text: "" }, { type: "text_delta", text });
		if (stall) return;
		for (const [name, args] of calls) {
			yield* block(
				{ type: "tool_use", id: `toolu_${randomUUID()}`, name, input: {} },
				{ type: "input_json_delta", partial_json: JSON.stringify(args) },
			);
		}
		const stop_reason = cutOff ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn";
		yield { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output } };
		yield { type: "message_stop" };
	},
};
