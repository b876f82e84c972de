/** What real providers demand and do, against servers that keep their rules. Anthropic's session is in the contract. */
import { describe, expect, test } from "vitest";
import { playMixedSession } from "../support/dialects/mixed-session.ts";
import { DIALECT_NAMES, type DialectName } from "../support/dialects/server.ts";
import { type DialectSetup, startOn } from "../support/dialects/start.ts";
import { advise, call, inOrder, say, silence, step } from "../support/models.ts";
import { inTier, ROUTES, read, submit, toolUser } from "../support/roles.ts";
import { NO_HOLD, start } from "../support/start.ts";

/** The advisor has a model of its own, and the primary answers at once. */
async function watched(name: DialectName, { watchdog = "", ...setup }: DialectSetup = {}, model = "scripted/advisor") {
	const session = await startOn(name, { watchdog: `model: ${model}\n${watchdog}`, ...setup });
	session.P.answers(say("done"));
	const review = async (prompt = "go") => {
		const reviews = session.pi.state().reviews + 1;
		await session.pi.run(prompt);
		await session.pi.reaches((state) => state.reviews >= reviews && state.unseen === 0 && !state.reviewing);
	};
	return { ...session, review };
}

test.for(["responses", "gemini", "template"] as const)("a long mixed session on %s has no refused request", (name) =>
	playMixedSession(name),
);

describe("room for the reply", () => {
	const project = { "big.txt": "a line of text\n".repeat(3000) };

	test.for([8192, 16_384])("a window of %i tokens reviews a long session, and reads on the way", async (size) => {
		const primary = { compat: { requiresAssistantAfterToolResult: true } };
		const models = { primary, advisor: { contextWindow: size, maxTokens: 4096, reasoning: false } };
		const { pi, P, A, review, refused } = await watched("template", { models, project });
		const big = call("read", { path: "big.txt" });
		P.answers((_request, index) => (index % 4 === 3 ? say("done") : { text: "I go on. ".repeat(60), ...read }));
		A.answers(({ body, last }) => {
			if (body.messages.at(-1)?.role === "user") return big;
			return last.includes("a line of") ? advise("nit", `Point ${A.requests.length}. ${"Why. ".repeat(60)}`) : silence;
		});
		for (let part = 0; part < 8; part++) await review(`Part ${part}. ${"Details. ".repeat(200)}`);
		expect([refused, A.requests.filter(({ cutOff }) => cutOff), pi.notices()]).toEqual([[], [], []]);
		expect(Math.min(...A.requests.map(({ maxTokens }) => maxTokens))).toBeGreaterThan(size / 10);
		expect(await pi.delivered()).not.toEqual([]);
	});

	test("a consult that fills a 128k window is answered whole", async () => {
		const { pi, P, E } = await startOn("template", {
			watchdog: "main: off\nconsult: { model: scripted/expert }",
			models: { expert: { contextWindow: 128_000, maxTokens: 8192 }, primary: { contextWindow: 1_000_000 } },
		});
		const work = { text: "I go on. ".repeat(2000), ...read };
		P.answers((_request, index) => (index < 32 ? work : index === 32 ? call("advisor") : say("done")));
		E.answers(say(`The plan is sound. ${"Because. ".repeat(500)}That is all.`));
		await pi.run("go");
		expect(E.requests[0]?.tokens).toBeGreaterThan(100_000);
		expect(P.requests.at(-1)?.last).toContain("That is all.");
	});

	test.for(DIALECT_NAMES)("a review that is cut off on %s is a failure", async (name) => {
		const { pi, A } = await watched(name, { models: { advisor: { maxTokens: 100, reasoning: false } } });
		A.answers({ text: "I found this.", ...advise("blocker", "It loses data. ".repeat(50)) });
		await pi.run("go");
		await pi.says(/failed: .*cut off/);
		expect(pi.state().reviews).toBe(0);
	});

	test("an answer that is cut off says so, from a consult and from a role", async () => {
		const watchdog = "main: off\nconsult: { model: scripted/second }";
		const { pi, P, model } = await startOn("gemini", { watchdog, json: ROUTES });
		model("second").answers({ text: "The", finish: "length" });
		expect(await toolUser(pi, P)("advisor")).toMatch(/The\n.*cut off/s);
		await pi.command("/mode medium");
		expect(await toolUser(pi, P)("search", { task: "Find it." })).toMatch(/The\n.*cut off/s);
	});
});

describe("a note after a tool result, on a strict template", () => {
	async function advised(setup: DialectSetup, id = "primary") {
		const session = await watched("template", {
			watchdog: "maxBehind: 1\nsyncBacklog: strict",
			json: NO_HOLD,
			...setup,
		});
		const M = session.model(id);
		M.answers(inOrder(step(), step(), say("done")));
		session.A.answers(inOrder(advise("concern", "The migration is missing."), silence));
		await session.pi.run("go");
		await session.pi.run("again");
		expect(M.requests.at(-1)?.text).toMatch(/The migration is missing.*again/s);
		return session;
	}

	test("is never refused for a model of a known family", async () => {
		const setup = { models: { devstral: {} }, args: ["--model", "scripted/devstral"] };
		expect((await advised(setup, "devstral")).refused).toEqual([]);
	});

	test("is refused once for any other model, and the user is told the cause", async () => {
		const { pi, refused } = await advised({});
		expect(refused).toEqual([expect.stringMatching(/^primary: .*must alternate/)]);
		expect(pi.notices()).toEqual([expect.stringContaining("chat template")]);
	});
});

describe.for(["anthropic", "responses", "gemini"] as const)("thinking on %s", (name) => {
	test("counts toward contextTokens at its full length, and survives a swap of history in mid-review", async () => {
		const watchdog = "contextTokens: 16000\nmaxBehind: 1\nsyncBacklog: strict";
		const { pi, P, A, refused } = await watched(name, { watchdog }, "scripted/advisor:low");
		P.answers(inOrder(read, read, read, say("done")));
		const thought = { thinking: "Hm.", thoughtTokens: 3000 };
		A.answers((_request, index) => ({ ...thought, ...(index % 3 === 2 ? silence : read) }));
		await pi.run("go");
		await pi.reaches({ reviews: 4 });
		expect(refused).toEqual([]);
		const most = Math.max(...A.requests.map(({ tokens }) => tokens));
		expect(most).toBeGreaterThan(9000);
		expect(most).toBeLessThanOrEqual(16_000);
	});
});

describe("limits and refusals", () => {
	const QUOTA = "You exceeded your current quota, please check your plan and billing details.";

	test.for([
		// Gemini names its wait in the body, and pi hands on none of its headers.
		...(["anthropic", "responses", "template"] as const).map(
			(name) => [name, { headers: { "retry-after": "12" } }, 12] as const,
		),
		["anthropic", { headers: { "retry-after": "9000" } }, 300],
		["gemini", { error: `${QUOTA} Please retry in 41.4s.` }, 42],
		["responses", { error: "You have hit your ChatGPT usage limit (plus plan). Try again in ~2 min." }, 120],
	] as const)("the wait that %s asks for with %j is shown as %i s", async ([name, limit, seconds]) => {
		const { pi, A } = await watched(name);
		A.answers({ status: 429, error: "Slow down.", ...limit });
		await pi.run("go");
		await pi.reaches({ phases: ["retrying"] });
		expect(pi.status()).toContain(`${seconds} s`);
		expect(A.requests).toHaveLength(1);
	});

	test.for([
		[{ status: 400, error: "Output blocked by content filtering policy" }, false],
		[{ status: 401, error: "invalid x-api-key" }, true],
		[{ status: 429, error: QUOTA }, true],
	] as const)("after %j twice, the batch is kept: %s", async ([refusal, kept]) => {
		const { pi, A } = await watched("anthropic");
		A.answers(inOrder(refusal, refusal, silence));
		await pi.run("first-prompt");
		await pi.reaches({ phases: ["blocked"] });
		await pi.run("second-prompt");
		await pi.reaches(({ reviewing }) => A.requests.length > 1 && !reviewing);
		await pi.run("third-prompt");
		await pi.reaches(({ reviews }) => reviews > 0);
		expect(/<update.*first-prompt/s.test(A.requests[2]?.last ?? "")).toBe(kept);
		expect(pi.notices().some((notice) => notice.includes("skips"))).toBe(!kept);
	});

	test.for([
		["no content and no usage", { usage: { input: 0, output: 0 } }, [/no content and no usage/]],
		["a finding in prose", say("The migration drops the column. ".repeat(5)), [/may not support tools/]],
		["thinking alone", { thinking: "All is well. ".repeat(40) }, []],
		["ok", silence, []],
	] as const)("a model that always answers with %s", async ([, reply, warnings]) => {
		const { pi, A, review } = await watched("template");
		A.answers(reply);
		for (let count = 0; count < 5; count++) await review();
		expect(pi.notices()).toEqual(warnings.map((warning) => expect.stringMatching(warning)));
	});

	test.for([
		[say("word ".repeat(100_000)), /reply was longer than 400000 characters/],
		[{ calls: Array(2000).fill(["read", { path: "README.md" }]) }, /reply made more than 100 tool calls/],
	] as const)("an outsized reply is refused, and blamed (%#)", async ([reply, cause]) => {
		// Only a server that ignores max_tokens sends one.
		const { pi, P, A } = await start();
		P.answers(say("done"));
		A.answers(reply);
		await pi.run("go");
		await pi.says(cause);
		expect(A.requests).toHaveLength(1);
	});

	test("a consult and a role go on to the next model of a chain", async () => {
		const chain = "scripted/advisor, scripted/expert";
		const { pi, P, A, E } = await startOn("responses", {
			...inTier({ json: { autoActivate: false, agents: { ...ROUTES.agents, advisor: { model: chain } } } }),
			watchdog: `main: off\nconsult: { model: "${chain}" }`,
		});
		A.answers({ status: 500 });
		E.answers(inOrder(say("A second opinion."), submit));
		expect(await toolUser(pi, P)("advisor")).toContain("A second opinion.");
		await pi.command("/mode medium");
		expect(await toolUser(pi, P)("advisor", { task: "Check it." })).toContain("It loses data.");
		expect(A.requests).toHaveLength(2);
	});
});

describe("pi's settings and hooks", () => {
	test.for(["anthropic", "responses", "template"] as const)("Copilot is told who asked, on %s", async (name) => {
		const setup = { alias: "github-copilot", watchdog: "consult: { model: github-copilot/expert }" };
		const { pi, A, E, review } = await watched(name, setup, "github-copilot/advisor");
		A.answers(silence);
		E.answers(say("An answer."));
		await review();
		await pi.command("/advisor is this safe?");
		await pi.says(/An answer/);
		expect([A, E].map(({ requests }) => requests[0]?.headers["x-initiator"])).toEqual(["agent", "user"]);
	});

	test.for([
		["scripted", "let-me-in"],
		["elsewhere", undefined],
	])("thinkingBudgets apply, and another extension's header reaches %s as %s", async ([provider, header]) => {
		const setup = { alias: "elsewhere", settings: { thinkingBudgets: { low: 3333 } }, extensions: ["gateway"] };
		const { A, review } = await watched("anthropic", setup, `${provider}/advisor:low`);
		A.answers(silence);
		await review();
		expect(A.requests[0]?.wire.thinking.budget_tokens).toBe(3333);
		expect(A.requests[0]?.headers["x-gateway"]).toBe(header);
	});

	test("retry.provider.timeoutMs replaces the ten minutes that the provider's library would wait", async () => {
		const settings = { retry: { enabled: false, provider: { timeoutMs: 3_600_000 } } };
		const { A, review } = await watched("anthropic", { settings }, "scripted/advisor");
		A.answers(silence);
		await review();
		expect(A.requests[0]?.headers["x-stainless-timeout"]).toBe("3600");
	});
});
