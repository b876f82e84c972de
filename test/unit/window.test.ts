import * as fc from "fast-check";
import { expect, test } from "vitest";
import { fitInto, tokensOf, withoutRereads } from "../../src/effects/model/window.ts";
import { compose, tagged } from "../../src/effects/transcript/blocks.ts";

const text = fc
	.tuple(fc.constantFrom("a ", "字", "😀", "x\n"), fc.nat(6000))
	.map(([unit, length]) => unit.repeat(length));
const content = (words) => [{ type: "text", text: words }];
const exchange = fc.array(text, { minLength: 1, maxLength: 3 }).map((results) => [
	{
		role: "assistant",
		content: results.map((_, id) => ({ type: "toolCall", id: `c${id}`, name: "read", arguments: { path: "a" } })),
	},
	...results.map((result, id) => ({
		role: "toolResult",
		toolCallId: `c${id}`,
		toolName: "read",
		content: content(result),
	})),
]);
const prompt = text.map((words) => [{ role: "user", content: content(words) }]);
const conversation = fc.array(fc.oneof(prompt, exchange), { minLength: 1, maxLength: 8 }).map((parts) => parts.flat());

test("no request exceeds its budget or splits a tool exchange", async () => {
	const reached = { whole: 0, shortened: 0, refused: 0 };
	const shape = (message) => (message.role === "assistant" ? message : [message.role, message.toolCallId]);
	await fc.assert(
		fc.property(conversation, fc.integer({ min: 20, max: 12_000 }), (messages, room) => {
			const whole = withoutRereads(messages);
			const request = fitInto(whole, room);
			reached[!request ? "refused" : request === whole ? "whole" : "shortened"]++;
			if (!request) return;
			expect(tokensOf(request)).toBeLessThanOrEqual(room);
			expect(request.map(shape)).toEqual(messages.map(shape));
			for (const [index, { content }] of request.entries()) {
				if (content !== whole[index].content) expect(content[0].text).toContain("the agent saw all of it");
			}
		}),
		{ seed: 1, numRuns: 400 },
	);
	expect(Math.min(...Object.values(reached))).toBeGreaterThan(0);
});

test("a prompt is never longer than asked, and is well-formed text", async () => {
	await fc.assert(
		fc.asyncProperty(fc.array(text, { maxLength: 30 }), fc.integer({ min: 300, max: 50_000 }), async (texts, chars) => {
			const composed = await compose(
				texts.map((words) => tagged("agent", words)),
				async (same) => same,
				chars,
			);
			expect(composed.length).toBeLessThanOrEqual(chars);
			expect(composed.isWellFormed()).toBe(true);
		}),
		{ seed: 1, numRuns: 200 },
	);
});

const user = (words) => ({ role: "user", content: content(words) });
const textsOf = (messages) => messages.flatMap((message) => message.content[0].text ?? []);
const reading = (id, path, result, more = {}) => [
	{ role: "assistant", content: [{ type: "toolCall", id, name: "read", arguments: { path } }] },
	{ role: "toolResult", toolCallId: id, toolName: "read", content: content(result), ...more },
];

test("only a second reading of the same file with the same content is replaced", () => {
	const failed = { isError: true };
	const messages = [
		reading("1", "a", "old"),
		reading("2", "b", "old"),
		reading("3", "a", "old"),
		reading("4", "a", "new"),
		reading("5", "c", "missing", failed),
		reading("6", "c", "missing", failed),
	].flat();
	const unchanged = "Unchanged since you read it above.";
	expect(textsOf(withoutRereads(messages))).toEqual(["old", "old", unchanged, "new", "missing", "missing"]);
	// Once the first reading has expired, the second is whole again.
	expect(textsOf(withoutRereads(messages.slice(4)))[0]).toBe("old");
});

test("the longest text gives way first, and keeps both its ends", () => {
	const short = "short ".repeat(50);
	const [first, second] = textsOf(fitInto([user(short), ...reading("1", "a", `START${"x".repeat(9000)}END`)], 500));
	expect(first).toBe(short);
	expect(second).toMatch(/^STARTx+\n.*left out.*\nx+END$/);
});

test("what the model said is never shortened, so a request that it fills is refused", () => {
	expect(fitInto([user("go"), { role: "assistant", content: content("x".repeat(4000)) }], 500)).toBeUndefined();
});
