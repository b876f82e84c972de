import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { call, inOrder, say, step } from "../support/models.ts";
import { withConsultant } from "../support/roles.ts";
import { writeFiles } from "../support/sandbox.ts";
import { start } from "../support/start.ts";
import { until } from "../support/until.ts";

describe("the advisor tool", () => {
	test("drops the oldest work when the window demands it, and keeps the first request", async () => {
		const { pi, P, model } = await start({ watchdog: "main: off", env: { PI_ADVISOR_MODEL: "scripted/tiny" } });
		P.answers((_request, index) =>
			index < 30 ? { text: `step-${index}. ${"filler ".repeat(300)}`, ...step() } : call("advisor"),
		);
		await pi.prompt("the first request");
		const { text } = await model("tiny").next();
		expect(text).toMatch(/the first request.*earlier activity left out.*step-29\./s);
		expect(text).not.toContain("step-0.");
		expect(text.length / 4).toBeLessThan(11_000);
	});

	test("is refused past consult.maxPerPrompt, with a task too, until the next prompt", async () => {
		const { pi, P, C } = await withConsultant("maxPerPrompt: 2");
		C.answers(say("some advice"));
		const ask = call("advisor");
		P.answers(inOrder(ask, ask, ask, call("advisor", { task: "check" }), say("done"), ask, say("done")));
		await pi.run("go");
		expect(C.requests).toHaveLength(2);
		for (const { last } of P.requests.slice(3)) expect(last).toMatch(/limit of 2 consults.*consult.maxPerPrompt/);
		await pi.run("again");
		expect(P.requests.at(-1)?.last).toContain("some advice");
	});

	test.for([
		["an empty answer", say(""), /gave an empty answer/],
		["a provider error", { status: 500, error: "upstream broke" }, /upstream broke/],
		["a timeout", { text: "half", stall: true }, /timed out after 2 s/],
	] as const)("turns %s into an error result", async ([, reply, message]) => {
		const { pi, P, C } = await withConsultant("timeoutMs: 2000");
		P.answers(inOrder(call("advisor"), say("done")));
		C.answers(reply);
		await pi.run("go");
		expect(pi.all("tool_execution_end")[0]?.isError).toBe(true);
		expect(P.requests[1]?.last).toMatch(message);
	});
});

test("a question includes the git diff without protected files, or says why there is none", async () => {
	const { pi, C, cwd } = await withConsultant("", { project: { "a.txt": "old\n", ".env": "A=old\n" } });
	C.answers(say("an answer"));
	await pi.command("/advisor is this change safe?");
	await pi.says(/an answer/);
	expect(C.requests[0]?.text).toMatch(/no git diff is available.*is this change safe/s);

	const git = (...args: string[]) =>
		execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], {
			cwd,
			stdio: "ignore",
		});
	git("init");
	git("add", ".");
	git("commit", "-m", "start");
	writeFiles(cwd, { "a.txt": "changed\n", ".env": "A=private\n", "new.txt": "" });
	await pi.command("/advisor ask and now?");
	const { text } = await until(() => C.requests[1]);
	expect(text).toMatch(/\+changed.*Untracked: new.txt.*and now/s);
	expect(text).not.toContain("private");
});

describe("onDone", () => {
	test.for(["a stop", "/advisor off", "the wake limit"])("does not consult after %s", async (cause) => {
		const { pi, P, C } = await withConsultant(
			"onDone: yes",
			cause === "the wake limit" ? { json: { limits: { wakesPerPrompt: 0 } } } : {},
		);
		if (cause === "/advisor off") await pi.command(cause);
		await pi.prompt("go");
		await P.replies({ text: "done", stall: cause === "a stop" });
		if (cause === "a stop") await pi.escape();
		await pi.settled();
		await pi.command("/advisor status");
		expect(pi.states().filter(({ consulting }) => consulting)).toEqual([]);
		expect(C.requests).toEqual([]);
	});

	test.for([
		["off", "on"],
		["pause", "resume"],
		["none user", "model consult scripted/expert"],
	])("a finish during /advisor %s is not made up for by /advisor %s", async ([before, after]) => {
		const { pi, P, C } = await withConsultant("onDone: yes");
		P.answers(say("done"));
		await pi.command(`/advisor ${before}`);
		await pi.run("first");
		await pi.command(`/advisor ${after}`);
		await pi.command("/advisor status");
		expect(pi.states().filter(({ consulting }) => consulting)).toEqual([]);
		await pi.run("second");
		expect((await C.next()).text).toContain("second");
	});

	test("is cancelled by the next prompt", async () => {
		const { pi, P, C } = await withConsultant("onDone: yes");
		await pi.prompt("go");
		await P.replies(say("done"));
		const stale = await C.next();
		await pi.prompt("another task");
		expect(await until(() => stale.dropped)).toBe(true);
	});
});

test.for([
	["errors in a row", (index: number) => call("bash", { command: `exit ${index + 1}` })],
	["identical calls", () => step()],
] as const)("whenStuck fires after three %s, restarts its count, and stops at the wake limit", async ([, attempt]) => {
	const { pi, P, C } = await withConsultant("whenStuck: 3");
	C.answers(say("try another way"));
	P.answers(async (_request, index) => {
		await pi.send("get_state");
		await pi.reaches({ consulting: false });
		return index < 12 ? attempt(index) : say("done");
	});
	await pi.run("go");
	expect(P.requests.flatMap(({ last }, index) => (last.includes("try another way") ? index : []))).toEqual([4, 7]);
	expect(C.requests).toHaveLength(2);
});

test("/advise does not lift a stop that came after it", async () => {
	const { pi, P, C } = await withConsultant();
	await pi.prompt("go");
	await P.next();
	await pi.command("/advise");
	await pi.escape();
	await pi.settled();
	await C.replies(say("an opinion"));
	await pi.reaches({ inbox: 1 });
	expect(P.requests).toHaveLength(1);
});
