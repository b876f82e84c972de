/** Gemini's streamGenerateContent, with the thought signatures that Gemini 3 demands on the calls of the current turn. */
import type { Wire } from "../driver.ts";
import { type Dialect, demand, type Message, seal, toolCall, unseal } from "./dialect.ts";

const STATUSES = { 400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED" };

const partsWith = (content: Wire | undefined, key: string): Wire[] =>
	content?.parts.filter((part: Wire) => key in part) ?? [];

function check(contents: Wire[]) {
	const turnStart = contents.findLastIndex((content) => content.role === "user" && partsWith(content, "text").length);
	demand(contents.at(-1)?.role === "user", "Please ensure that multiturn requests end with a user role.");
	for (const [at, content] of contents.entries()) {
		demand(content.parts.length > 0, `contents[${at}].parts: contents.parts must not be empty.`);
		for (const { text, thoughtSignature } of content.parts) {
			demand(text !== "" || thoughtSignature, "Unable to submit request because it must have a text parameter.");
			demand(!thoughtSignature || unseal(thoughtSignature), "Corrupted thought signature.");
		}
		demand(
			partsWith(content, "functionResponse").length === partsWith(contents[at - 1], "functionCall").length,
			"Please ensure that the number of function response parts is equal to the number of function call parts.",
		);
		const [call] = partsWith(content, "functionCall");
		if (!call) continue;
		demand(
			contents[at - 1]?.role === "user",
			"Please ensure that function call turn comes immediately after a user turn or after a function response turn.",
		);
		demand(
			at < turnStart || call.thoughtSignature,
			"Function call is missing a thought_signature in functionCall parts.",
		);
	}
}

function asChat(turn: Wire): Message[] {
	const results = partsWith(turn, "functionResponse").map(({ functionResponse: { name, response } }) => ({
		role: "tool",
		tool_call_id: name,
		content: response.output ?? response.error,
	}));
	const content = partsWith(turn, "text").filter(({ thought }) => !thought);
	const tool_calls = partsWith(turn, "functionCall").map(({ functionCall: { name, args } }) =>
		toolCall(name, name, args),
	);
	if (results.length > 0 && content.length === 0) return results;
	return [...results, { role: turn.role === "model" ? "assistant" : "user", content, tool_calls }];
}

export const gemini: Dialect = {
	api: "google-generative-ai",
	basePath: "/v1beta",
	read({ contents, systemInstruction, tools = [], generationConfig }, url) {
		check(contents);
		const parts: Wire[] = contents.flatMap((content: Wire) => content.parts);
		return {
			model: /models\/([^:]+):/.exec(url)?.[1] ?? "",
			messages: [{ role: "system", content: systemInstruction?.parts ?? [] }, ...contents.flatMap(asChat)],
			tools: tools.flatMap((group: Wire) => group.functionDeclarations),
			maxTokens: generationConfig?.maxOutputTokens,
			retained: parts.reduce((sum, part) => sum + (unseal(part.thoughtSignature)?.tokens ?? 0), 0),
		};
	},
	tooLong: (tokens, window) =>
		`The input token count (${tokens}) exceeds the maximum number of tokens allowed (${window}).`,
	errorBody: (code, message) => ({ error: { code, message, status: STATUSES[code] ?? "INTERNAL" } }),
	*events({ thinking, thoughtTokens, text, calls, cutOff, stall, usage }) {
		const said: Wire[] = [
			...(text ? [{ text }] : []),
			...calls.map(([name, args]) => ({ functionCall: { name, args } })),
		];
		// The signature is on the first call, or else on the last part, and never on the summary.
		const signed = said.find((part) => part.functionCall) ?? said.at(-1);
		if (signed) signed.thoughtSignature = seal({ tokens: thoughtTokens });
		const prompt = { promptTokenCount: usage.input + usage.cached, cachedContentTokenCount: usage.cached };
		const parts = [...(thinking ? [{ thought: true, text: thinking }] : []), ...said];
		yield { candidates: [{ content: { role: "model", parts } }], usageMetadata: prompt };
		if (stall) return;
		const usageMetadata = {
			...prompt,
			candidatesTokenCount: usage.output - thoughtTokens,
			thoughtsTokenCount: thoughtTokens,
			totalTokenCount: prompt.promptTokenCount + usage.output,
		};
		yield { candidates: [{ finishReason: cutOff ? "MAX_TOKENS" : "STOP" }], usageMetadata };
	},
};
