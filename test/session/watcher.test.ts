import { describe, expect, test } from "vitest";
import { advise, call, inOrder, say, silence, step } from "../support/models.ts";
import { writeFiles } from "../support/sandbox.ts";
import { EVERY_TURN, NO_HOLD, start } from "../support/start.ts";

const TWO =
	"advisors:\n  - { name: One, model: scripted/advisor }\n  - { name: Two, model: scripted/second, tools: [] }\n";

describe("a roster", () => {
	test("runs advisors side by side, and one failing leaves the other alone", async () => {
		const { pi, P, A, model } = await start({ watchdog: TWO });
		P.answers(say("done"));
		A.answers({ status: 401, error: "bad key" });
		model("second").answers(inOrder(advise("nit", "from two"), silence));
		await pi.run("go");
		await pi.reaches({ failing: true, inbox: 1 });
		await pi.says(/failed: .*bad key/);
		expect(model("second").requests[0]?.tools).not.toContain("read");
	});

	test("a hand edit rebuilds only the advisor that it touches, and a removed advisor's note is kept", async () => {
		const three = `${TWO}  - { name: Three, model: scripted/third }\n`;
		const { pi, P, A, model, agentDir } = await start({ watchdog: `${EVERY_TURN}${three}` });
		for (const advisor of [A, model("second")]) advisor.answers(say("ok, remembered"));
		await pi.prompt("first");
		await P.replies(step());
		await model("third").replies(advise("concern", "orphan"), silence);
		await pi.reaches({ reviews: 3, held: 1 });
		await P.replies(say("done"));
		await pi.settled();
		await pi.reaches({ reviews: 5 });
		writeFiles(agentDir, { "WATCHDOG.yml": TWO.replace("tools: []", "tools: [], instructions: Be brief.") });
		P.answers(say("done"));
		await pi.run("second");
		await pi.reaches({ reviews: 6 });
		expect(A.requests.at(-1)?.text).toContain("remembered");
		expect(model("second").requests.at(-1)?.text).not.toContain("remembered");
		expect(await pi.delivered()).toEqual(["inbox concern: orphan"]);
	});

	test("sends systemPrompt, instructions, excerpts, reasoning and a stable cache key when asked to", async () => {
		const { pi, P, A } = await start({
			watchdog: "systemPrompt: Custom prompt.\ntoolResults: excerpt\nincludePrimaryThinking: yes\ncacheRetention: long",
			project: { "WATCHDOG.md": "Mind @rules.md", "rules.md": "Rule seven." },
		});
		A.answers(silence);
		P.answers(inOrder({ thinking: "I wonder", ...call("bash", { command: "seq 1000 1999" }) }, say("done")));
		await pi.run("go");
		await pi.reaches({ reviews: 1 });
		await pi.run("again");
		await pi.reaches({ reviews: 2 });
		const [first, second] = A.requests;
		expect(first?.system).toMatch(/^Custom prompt.*Rule seven/s);
		expect(first?.text).toMatch(/I wonder.*1000\n1001.*the agent saw all of it.*1999/s);
		expect(first?.body).toMatchObject({ prompt_cache_retention: "24h", prompt_cache_key: expect.any(String) });
		expect(second?.body.prompt_cache_key).toBe(first?.body.prompt_cache_key);
	});
});

describe("a review starts", () => {
	test("after a failed tool, with tool_error", async () => {
		const { pi, P, A } = await start({ watchdog: "triggers: [tool_error]" });
		await pi.prompt("go");
		await P.replies(step(), call("bash", { command: "false" }));
		expect((await A.next()).last).toMatch(/echo working.*bash\(false\) ⇒ error/s);
	});

	test("after each tool, with tool_result", async () => {
		const { pi, P, A } = await start({ watchdog: "triggers: tool_result" });
		await pi.prompt("go");
		await P.replies(step());
		expect((await A.next()).last).toContain("bash(echo working) ⇒ ok");
	});

	test("once per prompt when the run goes quiet, with mid_pause", async () => {
		const { pi, P, A } = await start({ watchdog: "triggers: [mid_pause]\nmidPauseMs: 500" });
		await pi.prompt("go");
		await P.replies(call("bash", { command: "sleep 100" }));
		expect((await A.next()).last).toContain("go");
	});

	test("on /advisor review, also for a turn that was already reviewed", async () => {
		const { pi, P, A } = await start();
		P.answers(say("my answer"));
		A.answers(silence);
		await pi.run("go");
		await pi.reaches({ reviews: 1 });
		expect(await pi.command("/advisor review")).toContain("Reviewing the agent's latest turn");
		await pi.reaches({ reviews: 2 });
		expect(A.requests[1]?.last).toContain("my answer");
	});
});

describe("delivery settings", () => {
	test.for([
		["nit", ["steer nit: n", "steer blocker: b"]],
		["blocker", ["aside nit: n", "steer blocker: b"]],
		["never", ["aside nit: n", "aside blocker: b"]],
	] as const)("interruptFrom %s", async ([interruptFrom, expected]) => {
		const { pi, P, A } = await start({
			watchdog: EVERY_TURN,
			json: { delivery: { ...NO_HOLD.delivery, interruptFrom } },
		});
		await pi.prompt("go");
		await P.replies(step());
		await A.replies(advise("nit", "n"), advise("blocker", "b"), silence);
		await pi.reaches({ reviews: 1 });
		await P.replies(step());
		await P.next();
		expect(await pi.delivered()).toEqual(expected);
	});

	test("minSeverity refuses, notifyBlockers warns, and never wakes nobody", async () => {
		const { pi, P, A } = await start({
			json: { delivery: { minSeverity: "concern", notifyBlockers: true, interruptFrom: "never" } },
		});
		P.answers(say("done"));
		await pi.run("go");
		await A.replies(advise("nit", "small"), advise("blocker", "large"), silence);
		await pi.says(/Blocker from the advisor: large/);
		await pi.reaches({ inbox: 1 });
		expect(await pi.undelivered()).toEqual(["blocker"]);
		expect(A.requests[1]?.last).toContain("no notes of that severity");
		expect(P.requests).toHaveLength(1);
	});
});

test("the after-run preset skips short runs, reads a JSON array out of prose, filters it, and adds no turn", async () => {
	const { pi, P, model } = await start({ watchdog: "preset: after-run\nmodel: scripted/second" });
	const notes = [
		["nit", "n"],
		["concern", "c1"],
		["CONCERN", "c2"],
		["blocker", "b"],
		["grave", "x"],
	].map(([severity, note]) => ({ severity, note }));
	model("second").answers(
		say(`It returns [] or [{}] [as asked]:\n\`\`\`json\n${JSON.stringify([...notes, 7])}\n\`\`\`\nDone [1].`),
	);
	P.answers(say("short"));
	await pi.run("first");
	P.answers(inOrder(step(), step(), step(), step(), say("long ".repeat(50))));
	await pi.run("second");
	await pi.reaches({ inbox: 2 });
	expect(await pi.undelivered()).toEqual(["blocker", "concern"]);
	expect(model("second").requests.map(({ tools }) => tools)).toEqual([[]]);
	expect(P.requests).toHaveLength(6);
	await pi.run("third");
	expect(await pi.delivered()).toEqual(["inbox blocker: b", "inbox concern: c1"]);
});

describe("in a subagent", () => {
	test.for([
		["", {}, "OFF"],
		["subagents: true\nmain: false", {}, "ON"],
		["subagents: true", { PI_ADVISOR_SUBAGENTS: "0" }, "OFF"],
		["", { PI_ADVISOR_SUBAGENTS: "1" }, "ON"],
		["main: false", { PI_SUBAGENT_CHILD: "", PI_ADVISOR_SUBAGENTS: "1" }, "OFF"],
	] as const)("%j with %j is %s", async ([watchdog, env, state]) => {
		const { pi } = await start({ watchdog, env: { PI_SUBAGENT_CHILD: "1", ...env } });
		expect(pi.state().watching).toBe(state === "ON");
	});
});
