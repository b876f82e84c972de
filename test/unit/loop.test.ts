/** The model loop on a faux model, under the real chart of a run. */
import { Type } from "typebox";
import { describe, expect, onTestFinished, test } from "vitest";
import { createDialogue, INSIDE } from "../../src/effects/model/dialogue.ts";
import { createFeed } from "../../src/effects/model/feed.ts";
import { converse } from "../../src/effects/model/loop.ts";
import { createRuntime } from "../../src/effects/runtime.ts";
import { literal, tagged } from "../../src/effects/transcript/blocks.ts";
import { calls, fails, fauxModels, says } from "../support/ports.ts";
import { SECRETS } from "../support/secrets.ts";

const PLAN = {
	purpose: "consult",
	advisor: "@test",
	name: "test",
	model: "faux/model",
	rounds: 2,
	spareRequests: 2,
	timeoutMs: 0,
};
const OVERFLOW = fails("This model's maximum context length is 8192 tokens.");
const tool = (run, more = {}) => ({ name: "look", description: "Looks.", parameters: Type.Object({}), run, ...more });
const earlier = (text: string) => [{ role: "user", content: [{ type: "text", text }] }, says("earlier reply")];

function loopOn(replies, { redact = true, history = [] } = {}) {
	const { models, model, requests, billed } = fauxModels(...replies);
	const core = createRuntime();
	const crashes: unknown[] = [];
	core.start({}, (error) => crashes.push(error));
	onTestFinished(() => {
		core.close();
		expect(crashes).toEqual([]);
	});
	const { id } = core.dispatch({ type: "run.requested", plan: PLAN });
	const controller = new AbortController();
	const dialogue = createDialogue(() => {});
	dialogue[INSIDE].history = history;
	const run = { id, plan: PLAN, signal: controller.signal, dialogue, feed: createFeed() };
	const settings = { config: { values: { "privacy.redact": redact } } };
	const parts = { core, models, settings, branch: { sessionId: () => "session" } };
	const usual = {
		route: { model, thinking: "off" },
		system: ["Be brief."],
		prompt: [literal("the prompt")],
		tools: [],
	};
	return { ...run, requests, billed, controller, go: (job = {}) => converse(parts, run, { ...usual, ...job }) };
}

test("it runs tools until the model answers, accounts for each reply, and leaves the history to its caller", async () => {
	const { go, requests, billed, dialogue, feed } = loopOn([calls("look"), says("the answer")]);
	const { text, keep, shortened } = await go({ tools: [tool(() => "seen")] });
	expect([text, shortened]).toEqual(["the answer", false]);
	expect(requests).toEqual([["the prompt"], ["the prompt", "", "seen"]]);
	expect(dialogue.size().messages).toBe(0);
	keep();
	expect(dialogue[INSIDE].history.map(({ role }) => role)).toEqual(["user", "assistant", "toolResult", "assistant"]);
	expect(dialogue.size().replies).toBe(2);
	expect(billed).toEqual(["@test", "@test"]);
	expect(feed.items.map(({ kind }) => kind)).toEqual(["system", "sent", "call", "result", "said"]);
});

test.for([true, false])("with privacy.redact %s, every way into a request is treated alike", async (redact) => {
	const key = SECRETS.github;
	const { go, requests, feed } = loopOn([calls("look"), calls("break"), says("ok")], { redact });
	const words = [`said ${key}`];
	await go({
		system: [`system ${key}`],
		brief: () => [tagged("user", `brief ${key}`)],
		prompt: [tagged("user", `prompt ${key}`)],
		questions: [tagged("pending", `question ${key}`)],
		interjections: () => words.splice(0),
		tools: [tool(() => `result ${key}`), tool(() => Promise.reject(new Error(`error ${key}`)), { name: "break" })],
	});
	const sent = [feed.items[0].text, ...requests[2]].join("\n");
	for (const way of ["system", "brief", "prompt", "question", "said", "result", "error"])
		expect(sent).toContain(`${way} ${redact ? "[REDACTED]" : key}`);
});

describe("it ends", () => {
	test("at the chart's limit, having refused tools once the rounds were spent", async () => {
		const { go, requests, billed } = loopOn(Array(9).fill(calls("look")));
		const finalizing: boolean[] = [];
		let looks = 0;
		const interjections = (now: boolean) => (finalizing.push(now) ? [] : []);
		await go({ tools: [tool(() => `look ${++looks}`, { investigates: true })], interjections });
		expect([requests.length, billed.length, looks]).toEqual([4, 4, 2]);
		expect(finalizing).toEqual([false, false, true, false]);
		expect(requests[3].at(-1)).toContain("No investigating rounds are left");
	});

	test("with no further request once a tool has taken the answer", async () => {
		const { go, requests } = loopOn([calls("look"), says("never asked for")]);
		let done = false;
		const { endedOnTool } = await go({ tools: [tool(() => String((done = true)))], isDone: () => done });
		expect([requests.length, endedOnTool]).toEqual([1, true]);
	});

	test("when it is aborted during a tool, and bills nothing more", async () => {
		const { go, controller, billed } = loopOn([calls("look"), says("too late")]);
		await expect(go({ tools: [tool(() => String(controller.abort()))] })).rejects.toThrow(/abort/);
		expect(billed).toHaveLength(1);
	});

	test("before any request when it was aborted already", async () => {
		const { go, controller, requests } = loopOn([says("never asked for")]);
		controller.abort();
		await expect(go()).rejects.toThrow(/abort/);
		expect(requests).toEqual([]);
	});

	test.for([
		["a provider's error", [fails("503 overloaded")], {}, /503 overloaded/, 1],
		["a second overflow", [OVERFLOW, OVERFLOW, says("never asked for")], {}, /maximum context length/, 2],
		["output that ran out", [says("", { stopReason: "length" })], {}, /cut off at its output limit/, 1],
		[
			"instructions that fill the budget",
			[],
			{ system: ["x".repeat(9000)], contextTokens: 2048 },
			/Raise contextTokens/,
			0,
		],
	] as const)("in failure on %s", async ([, replies, job, cause, count]) => {
		const { go, requests } = loopOn(replies);
		await expect(go(job)).rejects.toThrow(cause);
		expect(requests).toHaveLength(count);
	});
});

describe("history", () => {
	const brief = () => [literal("the brief")];

	test("opens the request while it fits", async () => {
		const { go, requests } = loopOn([says("ok")], { history: earlier("earlier") });
		await go({ brief });
		expect(requests).toEqual([["earlier", "earlier reply", "the prompt"]]);
	});

	test("gives way whole to the brief when it does not", async () => {
		const { go, requests, dialogue } = loopOn([says("ok")], { history: earlier("x".repeat(9000)) });
		await go({ brief, contextTokens: 2048 });
		expect([requests, dialogue.size().messages]).toEqual([[["the brief\n\nthe prompt"]], 0]);
	});

	test("is left out of the one replay after an overflow", async () => {
		const { go, requests } = loopOn([OVERFLOW, says("ok")], { history: earlier("earlier") });
		expect((await go({ brief })).text).toBe("ok");
		expect(requests[1]).toEqual(["the brief\n\nthe prompt"]);
	});
});

test("a long prompt is shortened, while each question is asked whole or not at all", async () => {
	const { go, requests } = loopOn([says("ok")]);
	const questions = [literal("LONG ".repeat(2000)), literal("a short question")];
	const exchange = await go({ prompt: [tagged("user", "x".repeat(20_000))], questions, contextTokens: 2048 });
	expect(exchange).toMatchObject({ shortened: true, asked: [false, true] });
	expect(requests[0][0]).toMatch(/^(?!.*LONG).*left out.*a short question$/s);
	expect(requests[0][0].length).toBeLessThanOrEqual(2048 * 4);
});
