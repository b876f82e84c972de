import { describe, expect, test } from "vitest";
import { call, inOrder, say, silence, step } from "../support/models.ts";
import { withConsultant } from "../support/roles.ts";
import { start } from "../support/start.ts";
import { until } from "../support/until.ts";

test("until a consult model is chosen there is no tool, and /advise sends nothing", async () => {
	const { pi, P, model } = await start({ watchdog: "main: off" });
	P.answers(say("done"));
	await pi.run("go");
	expect(await pi.command("/advise")).toMatch(/nothing was sent.*\/advisor model consult/);
	await pi.command("/advisor model consult scripted/expert");
	await pi.run("again");
	await pi.command("/advisor none user");
	await pi.run("once more");
	expect(P.requests.map(({ tools }) => tools.includes("advisor"))).toEqual([false, true, false]);
	expect(P.requests[1]?.system).toContain("Call advisor");
	expect(model("expert").requests).toEqual([]);
});

describe("the advisor tool", () => {
	test("sends the whole branch, shows progress, returns the answer and counts its cost", async () => {
		const { pi, P, C } = await withConsultant();
		P.answers(
			inOrder(
				{ thinking: "my reasoning", ...call("bash", { command: `seq 10000 10999 # ${"y".repeat(1000)}` }) },
				call("advisor"),
				say("done"),
			),
		);
		await pi.prompt("the request");
		const { text, body, tools } = await C.replies({ text: "**Check** the index.", usage: { input: 10_000 } });
		await pi.settled();
		expect(text).toMatch(/the request.*my reasoning.*y{700,800}….*10000.*left out.*10999/s);
		expect(text.length).toBeLessThan(3500);
		expect([body.reasoning_effort, tools]).toEqual(["high", []]);
		expect(P.requests[2]?.last).toBe("**Check** the index.");
		expect(JSON.stringify(pi.all("tool_execution_update"))).toContain("Asking scripted/expert");
		expect(await pi.command("/advisor status")).toMatch(/Second opinions: scripted\/expert:high.*\n {2}\$0.01/);
	});

	test("is cancelled by Escape", async () => {
		const { pi, P, C } = await withConsultant();
		await pi.prompt("go");
		await P.replies(call("advisor"));
		const request = await C.next();
		await pi.escape();
		await pi.settled();
		expect(await until(() => request.dropped)).toBe(true);
	});
});

describe("/advise", () => {
	test("show is labelled as not sent to the agent, and is not", async () => {
		const { pi, P, C } = await withConsultant();
		P.answers(say("done"));
		C.answers(say("private opinion"));
		await pi.run("go");
		await pi.command("/advise show");
		await pi.says(/not sent to the agent:\nprivate opinion/);
		await pi.run("again");
		expect(P.requests[1]?.text).not.toContain("private opinion");
	});

	test("when idle starts a turn, even after a stop and while paused, and is not cut like a note", async () => {
		const { pi, P, C } = await withConsultant();
		await pi.prompt("go");
		await P.next();
		await pi.escape();
		await pi.settled();
		await pi.command("/advisor pause");
		C.answers(say(`${"long ".repeat(1000)}END`));
		await pi.command("/advise");
		expect((await P.next()).last).toMatch(/<advisory advisor="consultant".*END/s);
	});

	test.for([
		["", [false, true, false]],
		["pipe", [false, false, true]],
	] as const)("%j while the primary works", async ([mode, expected]) => {
		const { pi, P, C } = await withConsultant();
		await pi.prompt("go");
		const first = await P.next();
		await pi.command(`/advise ${mode}`);
		await C.replies(say("an opinion"));
		await pi.reaches(({ consulting, spentUsd }) => !consulting && spentUsd > 0);
		first.reply(step());
		P.answers(say("done"));
		await pi.settled();
		expect([0, 1, 2].map((index) => P.requests[index]?.last.includes("an opinion") ?? false)).toEqual(expected);
	});
});

describe("onDone", () => {
	test("consults once and adds one turn for each prompt, beside the watcher", async () => {
		const { pi, P, A, C } = await withConsultant("onDone: yes");
		await pi.command("/advisor on");
		P.answers(say("done"));
		A.answers(silence);
		C.answers(say("you missed the docs"));
		for (const round of [1, 2]) {
			await pi.run("go");
			await pi.settled();
			expect(await pi.command("/advisor status")).toContain("0 being rechecked or sent");
			expect([P.requests.length, C.requests.length]).toEqual([2 * round, round]);
		}
		expect(await pi.delivered()).toEqual(Array(2).fill("wake concern: you missed the docs"));
	});
});
