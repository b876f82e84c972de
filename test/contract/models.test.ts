import { expect, test } from "vitest";
import { advise, say, silence, step } from "../support/models.ts";
import { EVERY_TURN, start } from "../support/start.ts";
import { until } from "../support/until.ts";

test("the implicit advisor follows the chat model and its thinking level, also when they change", async () => {
	const { pi, P, A, model } = await start();
	P.answers(say("done"));
	A.answers(silence);
	await pi.send("set_thinking_level", { level: "high" });
	await pi.reports(/scripted\/primary:high/);
	await pi.run("go");
	await pi.reaches({ reviews: 1 });
	expect(A.requests[0]?.body).toMatchObject({ model: "primary", reasoning_effort: "high" });
	await pi.send("set_model", { provider: "scripted", modelId: "second" });
	model("second").answers(silence);
	await pi.run("again");
	await pi.reaches({ reviews: 2 });
	await pi.reports(/scripted\/second/);
	expect(model("second").requests.map(({ tools }) => tools.includes("advise"))).toEqual([false, true]);
});

test("the prompt and tools fit 8,000 characters, and context files and the no-vision note come on top", async () => {
	const { pi, P, A } = await start({ project: { "AGENTS.md": "Use tabs in this project." } });
	P.answers(say("done"));
	await pi.run("go");
	const { system, body, tools } = await A.next();
	expect(system).toMatch(/<severity-calibration>.*sees images, and you do not.*Use tabs in this project/s);
	expect(system.length + JSON.stringify(body.tools).length).toBeLessThan(8000);
	expect(tools).toEqual([
		"advise",
		"update_advice",
		"revise_advice",
		"withdraw_advice",
		"close_advice",
		"pending_advice",
		"read",
		"grep",
		"find",
	]);
});

test("one review is in flight, the backlog joins the next, and each request starts with the one before", async () => {
	const { pi, P, A } = await start({ watchdog: EVERY_TURN });
	await pi.prompt("go");
	await P.replies(step("one"));
	const first = await A.next();
	await P.replies(step("two"), step("three"), say("done"));
	await pi.settled();
	expect(A.requests).toHaveLength(1);
	first.reply(silence);
	const second = await A.replies(silence);
	expect(second.last).toMatch(/^(?!.*echo one).*echo two.*echo three.*done/s);
	expect(JSON.stringify(second.body.messages).startsWith(JSON.stringify(first.body.messages).slice(0, -1))).toBe(true);
	expect(second.body.tools).toEqual(first.body.tools);
});

test("reports a clamped thinking level", async () => {
	const { pi } = await start({ watchdog: "model: scripted/expert:max" });
	await pi.says(/scripted\/expert does not offer thinking level "max" and runs at "high".*thinkingLevelMap/);
	await pi.reports(/scripted\/expert:high/);
});

test("usage is in pi's totals, survives a reload, and stops at limits.sessionUsd", async () => {
	const { pi, P, A } = await start({ json: { limits: { sessionUsd: "$0.15" } }, extensions: ["probe"] });
	P.answers({ text: "done", usage: { input: 0, output: 0 } });
	A.answers({ ...advise("nit", "costly"), usage: { input: 90_000, cached: 90_000, output: 200 } });
	await pi.run("go");
	await pi.says(/reached this session's spending limit of \$0.15/);
	await pi.reaches({ phases: ["out_of_budget"], inbox: 1 });
	expect(pi.state().spentUsd).toBeCloseTo(0.2);
	expect((await pi.send("get_session_stats")).cost).toBeCloseTo(0.2);
	await pi.prompt("/probe-reload");
	await pi.run("again");
	expect(await pi.command("/advisor status")).toMatch(/spent \$0.20 of \$0.15.*360k in, 400 out · 50% cache hits/s);
	expect(A.requests).toHaveLength(2);
	A.answers(silence);
	await pi.command("/advisor set limits.sessionUsd none");
	await pi.reaches({ watching: true, reviews: 1 });
});

test("a missing model gets a notice, and is used once it appears", async () => {
	const { pi, P, model, server } = await start({ watchdog: "model: plugin/late", extensions: ["probe"] });
	await pi.says(/"plugin\/late" is unknown or has no credentials/);
	await pi.reaches({ phases: ["no_model"] });
	P.answers(say("done"));
	await pi.run("before");
	await pi.prompt(`/probe-provider ${server.url}`);
	await pi.run("after");
	expect((await model("late").next()).last).toContain("before");
	expect(pi.notices()).toHaveLength(1);
});

test("a misspelt id on a known provider is not made up", async () => {
	const { pi } = await start({ watchdog: "model: scripted/nonesuch" });
	await pi.reaches({ phases: ["no_model"] });
	expect(pi.notices()).toEqual([expect.stringContaining("unknown")]);
});

test("a 429 backs off and recovers with the batch kept, and is reported and logged once", async () => {
	const { pi, P, A, read } = await start();
	P.answers(say("the work"));
	await pi.run("go");
	const limited = { status: 429, error: "Rate limit\u001b[31m for\nBearer abc123def456ghi789" };
	await A.replies(limited);
	await pi.reaches({ failing: true, phases: ["retrying"] });
	await pi.says(/failed: .*429.*Rate limit/);
	expect((await A.replies(limited, silence)).last).toContain("the work");
	await pi.reaches({ watching: true, reviews: 1 });
	expect(pi.notices()).toEqual([
		expect.stringMatching(
			/^A review by the advisor \(scripted\/primary:off\) failed: 429.*Rate limit.* for Bearer \[REDACTED\]$/,
		),
	]);
	const log = await until(() => read("pi-advisor/advisor-errors.jsonl"));
	expect(JSON.parse(log)).toMatchObject({
		advisor: "default",
		cause: expect.stringContaining("429"),
		timestamp: expect.any(String),
	});
	expect(await pi.command("/advisor status")).toMatch(/last failure.*429.*advisor-errors.jsonl/s);
});

test("an endpoint that hangs never stalls the primary, and times out with a notice", async () => {
	const { pi, P, A } = await start({ watchdog: EVERY_TURN, json: { limits: { reviewTimeoutMs: 2000 } } });
	await pi.prompt("go");
	await P.replies(step(), step(), say("done"));
	await pi.settled();
	await pi.says(/timed out after 2 s/);
	await until(() => A.requests[0]?.dropped);
});

test("an overflow is replayed once without history, and a second one fails the review", async () => {
	const { pi, P, A } = await start();
	const overflow = { status: 400, error: "This model's maximum context length is 8192 tokens." };
	P.answers(say("done"));
	await pi.run("one");
	await A.replies(say("first reply"));
	await pi.reaches({ reviews: 1 });
	await pi.run("two");
	const replay = await A.replies(overflow, silence);
	expect(replay.text).toMatch(/^<brief>(?!.*first reply).*one.*<update.*two/s);
	await pi.reaches({ reviews: 2 });
	await pi.run("three");
	await A.replies(overflow, overflow);
	await pi.reaches({ failing: true });
	expect(A.requests).toHaveLength(5);
});
