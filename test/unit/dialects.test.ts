/** The strict servers prove nothing unless they do refuse. pi-ai writes each request, and a test then breaks it. */
import { streamSimple } from "@earendil-works/pi-ai/compat";
import { describe, expect, onTestFinished, test } from "vitest";
import { DIALECT_NAMES, type DialectName, startDialect } from "../support/dialects/server.ts";
import type { Wire } from "../support/driver.ts";
import { call, say } from "../support/models.ts";

const user = (content: string) => ({ role: "user", content, timestamp: 0 });
const tools = [{ name: "read", description: "Reads.", parameters: { type: "object", properties: {} } }];

/** A model that has thought for 3,000 tokens and made a call, and the messages that carry its result back. */
async function afterOneCall(name: DialectName) {
	const server = await startDialect(name, { model: 10_000 });
	onTestFinished(server.close);
	const cost = { input: 1, output: 1, cacheRead: 1, cacheWrite: 1 };
	const limits = { contextWindow: 200_000, maxTokens: 8000, reasoning: true, input: ["text"], cost };
	const model = { id: "model", name: "model", provider: "scripted", api: server.api, baseUrl: server.url, ...limits };
	const ask = (messages: object[], options = {}) =>
		streamSimple(
			model,
			{ systemPrompt: "Review.", messages, tools },
			{ apiKey: "scripted", maxRetries: 0, ...options },
		).result();
	const M = server.model("model");
	M.answers({ thinking: "A summary.", thoughtTokens: 3000, ...call("read", { path: "a" }) });
	const reply = await ask([user("go")], { reasoning: "low" });
	const { id } = reply.content.find(({ type }) => type === "toolCall");
	const result = {
		role: "toolResult",
		toolCallId: id,
		toolName: "read",
		content: [{ type: "text", text: "the file" }],
	};
	M.answers(say("a whole answer"));
	return { ask, M, reply, refused: server.refused, messages: [user("go"), reply, result] };
}

describe.for(DIALECT_NAMES)("%s", (name) => {
	test("carries a tool exchange, and bills thinking at its full length", async () => {
		const { ask, M, reply, messages } = await afterOneCall(name);
		expect(reply.content).toMatchObject([{ thinking: "A summary." }, { name: "read", arguments: { path: "a" } }]);
		expect(reply.usage.output).toBeGreaterThan(3000);
		const { content, usage, stopReason } = await ask(messages);
		expect([stopReason, content]).toMatchObject(["stop", [{ text: "a whole answer" }]]);
		expect(M.requests[1]).toMatchObject({ system: "Review.", last: "the file", tools: ["read"], tokens: usage.input });
		expect(usage.input > 3000).toBe(name !== "template");
	});

	test("stops at max_tokens, and refuses input past the window", async () => {
		const { ask, M, refused } = await afterOneCall(name);
		M.answers(say("x".repeat(500)));
		const cut = await ask([user("go")], { maxTokens: 20 });
		expect(cut).toMatchObject({ stopReason: "length", content: [{ text: "x".repeat(70) }], usage: { output: 20 } });
		expect((await ask([user("word ".repeat(8000))])).errorMessage).toMatch(/too long|exceeds/);
		expect(refused).toHaveLength(1);
	});
});

const BREAKS: [DialectName, string, (body: Wire) => unknown, RegExp][] = [
	["anthropic", "a call without a result", ({ messages }) => (messages[2].content = "hi"), /without `tool_result`/],
	["anthropic", "a result without a call", ({ messages }) => messages[1].content.pop(), /unexpected `tool_use_id`/],
	["anthropic", "empty content", ({ messages }) => (messages[0].content = []), /non-empty/],
	["anthropic", "blank text", ({ messages }) => (messages[0].content = " "), /non-whitespace/],
	["anthropic", "a changed message before thinking", ({ messages }) => (messages[0].content = "hi"), /another prefix/],
	["anthropic", "changed tools before thinking", ({ tools }) => tools.pop(), /another prefix/],
	["anthropic", "changed thinking", ({ messages }) => (messages[1].content[0].thinking = "hi"), /Invalid `signature`/],
	["anthropic", "no room beside thinking", (body) => (body.max_tokens = 1024), /greater than `thinking/],
	["responses", "a call without a result", ({ input }) => input.pop(), /No tool output/],
	["responses", "a result without a call", ({ input }) => input.splice(2, 2), /No tool call/],
	["responses", "empty content", ({ input }) => (input[1].content = []), /empty/],
	["responses", "a call without its reasoning", ({ input }) => input.splice(2, 1), /required 'reasoning' item/],
	["responses", "reasoning without its call", ({ input }) => input.splice(3), /required following item/],
	["gemini", "a call without a result", ({ contents }) => (contents[2].parts = [{ text: "hi" }]), /number of function/],
	["gemini", "a call that no user turn precedes", ({ contents }) => contents.shift(), /immediately after a user/],
	["gemini", "empty content", ({ contents }) => (contents[0].parts = [{ text: "" }]), /text parameter/],
	["gemini", "an unsigned call", ({ contents }) => delete contents[1].parts[1].thoughtSignature, /thought_signature/],
	["template", "a call without a result", ({ messages }) => messages.pop(), /same number/],
	["template", "a result without a call", ({ messages }) => messages.splice(2, 1), /Unexpected tool call id/],
	["template", "empty content", ({ messages }) => (messages[1].content = ""), /must have content/],
	["template", "two user messages", ({ messages }) => messages.splice(1, 0, user("hi")), /500.*must alternate/],
	["template", "a user message after a result", ({ messages }) => messages.push(user("hi")), /500.*must alternate/],
];

test.for(BREAKS)("%s refuses %s", async ([name, , damage, why]) => {
	const { ask, M, messages, refused } = await afterOneCall(name);
	const onPayload = (body: Wire) => void damage(body);
	expect((await ask(messages, { reasoning: "low", onPayload })).errorMessage).toMatch(why);
	expect([refused.length, M.requests.length]).toEqual([1, 1]);
});
