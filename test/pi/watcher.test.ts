import { describe, expect, test } from "vitest";
import { advise, call, inOrder, say, silence, step } from "../support/models.ts";
import { writeFiles } from "../support/sandbox.ts";
import { EVERY_TURN, NO_HOLD, start } from "../support/start.ts";
import { until } from "../support/until.ts";

const TWO =
	"advisors:\n  - { name: One, model: scripted/advisor }\n  - { name: Two, model: scripted/second, tools: [] }\n";

describe("a roster", () => {
	test("runs advisors side by side, and one failing leaves the other alone", async () => {
		const { pi, P, A, model } = await start({ watchdog: TWO });
		P.answers(say("done"));
		A.answers({ status: 401, error: "bad key" });
		model("second").answers(inOrder(advise("nit", "from two"), silence));
		await pi.run("go");
		await pi.shows(/ERROR.*bad key.*1 queued/);
		expect(model("second").requests[0]?.tools).not.toContain("read");
	});

	test("a hand edit rebuilds only the advisor that it touches, and a removed advisor's note is kept", async () => {
		const three = `${TWO}  - { name: Three, model: scripted/third }\n`;
		const { pi, P, A, model, agentDir } = await start({ watchdog: `${EVERY_TURN}${three}` });
		for (const advisor of [A, model("second")]) advisor.answers(say("ok, remembered"));
		await pi.prompt("first");
		await P.replies(step());
		await model("third").replies(advise("concern", "orphan"), silence);
		await pi.shows(/3 reviews.*1 held/);
		await P.replies(say("done"));
		await pi.settled();
		await pi.shows(/5 reviews/);
		writeFiles(agentDir, { "WATCHDOG.yml": TWO.replace("tools: []", "tools: [], instructions: Be brief.") });
		P.answers(say("done"));
		await pi.run("second");
		await pi.shows(/6 reviews/);
		expect(A.requests.at(-1)?.text).toContain("remembered");
		expect(model("second").requests.at(-1)?.text).not.toContain("remembered");
		expect(await pi.delivered()).toEqual(["inbox concern: orphan"]);
	});

	test("grants edit, write and bash from the user's own file", async () => {
		const { pi, P, A, read } = await start({ watchdog: "tools: [edit, write, bash]" });
		P.answers(say("done"));
		await pi.run("go");
		const edit = call("edit", { path: "new.txt", edits: [{ oldText: "one", newText: "two" }] });
		const { last } = await A.replies(
			call("write", { path: "new.txt", content: "one" }),
			edit,
			call("bash", { command: "cat new.txt" }),
			silence,
		);
		expect([last, read("./new.txt")]).toEqual(["two", "two"]);
	});

	test("reports a clamped thinking level", async () => {
		const { pi } = await start({ watchdog: "model: scripted/expert:max" });
		await pi.says(/scripted\/expert does not offer thinking level "max" and runs at "high".*thinkingLevelMap/);
		await pi.shows(/expert · high/);
	});

	test("sends systemPrompt, instructions, excerpts, reasoning and a stable cache key when asked to", async () => {
		const { pi, P, A } = await start({
			watchdog: "systemPrompt: Custom prompt.\ntoolResults: excerpt\nincludePrimaryThinking: yes\ncacheRetention: long",
			project: { "WATCHDOG.md": "Mind @rules.md", "rules.md": "Rule seven." },
		});
		A.answers(silence);
		P.answers(inOrder({ thinking: "I wonder", ...call("bash", { command: "seq 1000 1999" }) }, say("done")));
		await pi.run("go");
		await pi.shows(/1 review/);
		await pi.run("again");
		await pi.shows(/2 reviews/);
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

	test("on the user's input, and not on another extension's or our own", async () => {
		const { pi, P, A } = await start({ watchdog: "triggers: [input]", extensions: ["probe"] });
		await pi.prompt("the plan");
		const request = await A.next();
		expect(request.last).toContain("the plan");
		P.answers(say("done"));
		await pi.settled();
		request.reply(advise("blocker", "bad plan"));
		await A.replies(silence);
		await pi.settled();
		await pi.run("/probe-say injected");
		expect(await pi.command("/advisor status")).toMatch(/default: watching.*1 review, 2 requests/s);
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
		await pi.shows(/1 review/);
		expect(await pi.command("/advisor review")).toBe("Reviewing.");
		await pi.shows(/2 reviews/);
		expect(A.requests[1]?.last).toContain("my answer");
	});
});

describe("syncBacklog", () => {
	test("pauses at one count and resumes at another", async () => {
		const { pi, P, A } = await start({ watchdog: `${EVERY_TURN}syncBacklog: { pauseAt: 3, resumeAt: 0 }` });
		await pi.prompt("go");
		await P.replies(step(), step(), step());
		await pi.shows(/agent waits/);
		await A.replies(silence);
		await pi.shows(/agent waits for review · 1 review/);
		expect(P.requests).toHaveLength(3);
		await A.replies(silence);
		await P.next();
	});

	test("stops waiting when the review fails, and on Escape", async () => {
		const { pi, P, A } = await start({ watchdog: `${EVERY_TURN}syncBacklog: strict` });
		await pi.prompt("go");
		await P.replies(step());
		await A.replies({ status: 503 });
		const resumed = await P.next();
		await A.next();
		resumed.reply(step());
		await pi.shows(/agent waits/);
		await pi.escape();
		await pi.settled();
		expect(P.requests).toHaveLength(2);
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
		await pi.shows(/1 review/);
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
		await pi.says(/Blocker from default: large/);
		await pi.shows(/1 queued · blocker×1/);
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
	await pi.shows(/2 queued · blocker×1 concern×1/);
	expect(model("second").requests.map(({ tools }) => tools)).toEqual([[]]);
	expect(P.requests).toHaveLength(6);
	await pi.run("third");
	expect(await pi.delivered()).toEqual(["inbox blocker: b", "inbox concern: c1"]);
});

describe("the emergency stop", () => {
	const watchdog = "tools: [request_stop]\nflushTimeoutMs: 200";

	async function during(calls: [string, object][], setup = {}) {
		const session = await start({ watchdog, extensions: ["probe"], ...setup });
		session.A.answers(({ text }) => (text.includes("still running") ? undefined : silence));
		await session.pi.prompt("go");
		await session.P.replies({ calls });
		return session;
	}

	test("aborts the sole call, shows the reason, leaves a receipt, and restarts nothing", async () => {
		const { pi, P, A } = await during([["bash", { command: "sleep 100" }]]);
		expect((await A.replies(call("current_tool"))).last).toContain("targetId t1: bash(sleep 100)");
		expect((await A.replies(call("request_stop", { targetId: "t0", reason: "x" }))).last).toContain("targetId t1");
		expect((await A.replies(call("request_stop", { targetId: "t1", reason: "It hangs." }))).last).toContain(
			"not the running call's",
		);
		await pi.says(/default asked to stop bash: It hangs/);
		await pi.settled();
		A.answers(
			inOrder(
				{ calls: ["nit", "concern", "blocker"].map((severity) => ["advise", { severity, note: `a ${severity}` }]) },
				silence,
			),
		);
		await pi.shows(/3 queued/);
		const receipts = (await pi.entries()).filter(({ customType }) => customType === "advisor-stop");
		expect(receipts.map(({ content }) => content)).toEqual([expect.stringMatching(/It hangs.*ended with an error/s)]);
		expect((await pi.snapshots()).at(-1)).toMatchObject({
			stopped: true,
			stops: [{ target: "t1", observed: "failed" }],
		});
		expect(P.requests).toHaveLength(1);
	});

	test("says so when the tool ignores the abort, and refuses a second request", async () => {
		const { pi, A, cwd } = await during([["stubborn", {}]]);
		const stop = call("request_stop", { targetId: "t1", reason: "Harmful." });
		expect((await A.replies(stop, stop, silence)).last).toContain("already requested");
		writeFiles(cwd, { release: "" });
		await pi.settled();
		expect(JSON.stringify(await pi.entries())).toContain("did not heed the abort and ran to its end");
	});

	test("is refused while two calls run", async () => {
		const sleep: [string, object] = ["bash", { command: "sleep 100" }];
		const { pi, A } = await during([sleep, sleep]);
		await pi.sees("tool_execution_start", 2);
		expect((await A.replies(call("request_stop", { targetId: "t1", reason: "x" }), silence)).last).toContain(
			"exactly one running call",
		);
		await pi.escape();
	});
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
		await pi.shows(/advisor: /);
		expect(pi.status()).toContain(`advisor: ${state}`);
	});

	test("status events are published once for each change, and never by a main session", async () => {
		for (const child of ["1", ""]) {
			const { pi, P, A } = await start({
				watchdog: "subagents: on",
				env: { PI_SUBAGENT_CHILD: child },
				extensions: ["probe"],
			});
			P.answers(say("done"));
			A.answers(silence);
			await pi.run("go");
			await pi.shows(/1 review/);
			await pi.quit();
			await until(() => !child || pi.stderr.includes("stopped"));
			const events = pi.stderr
				.split("\n")
				.filter(Boolean)
				.map((line) => JSON.parse(line));
			expect(events.map(({ state }) => state)).toEqual(
				child ? ["starting", "idle", "reviewing", "idle", "stopped"] : [],
			);
			if (child)
				expect(events.at(-1)).toMatchObject({
					models: ["scripted/primary"],
					reviews: 1,
					lastReviewAt: expect.any(Number),
				});
		}
	});
});
