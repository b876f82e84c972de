/** A role's run that starts again after a failure. The test ends each backoff by firing its timer. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fauxToolCall } from "@earendil-works/pi-ai";
import { expect, test } from "vitest";
import { assembled, calls, fails, says } from "../support/ports.ts";
import { until } from "../support/until.ts";

const REPORT = { verdict: "blocked", confidence: "high", report_markdown: "The report." };
const submits = calls("submit_result", REPORT);
const reads = (path: string) => calls("read", { path });

async function roleOn(replies, request = {}) {
	const parts = await assembled({ watchdog: "main: off\nconsult: { model: faux/model }" });
	parts.replies(...replies);
	const { core, project } = parts;
	for (const name of ["a", "b"]) writeFileSync(join(project.cwd(), name), `text of ${name}`);

	const executed: string[] = [];
	const { createTool } = project;
	project.createTool = (...given) => {
		const tool = createTool(...given);
		function execute(call, args, ...rest) {
			executed.push(args.path.split(/[/\\]/).at(-1));
			return executed.at(-1) === "endless" ? new Promise(() => {}) : tool.execute(call, args, ...rest);
		}
		return { ...tool, execute };
	};
	const backoffs: { owner: string; delay: string }[] = [];
	core.subscribe(({ effects }) => {
		backoffs.push(...effects.filter(({ type, delay }) => type === "startTimer" && delay === "retry"));
	});

	const roles = await parts.roles();
	const id = await roles.start({ agent: "advisor", task: "The task.", ...request });
	return {
		...parts,
		executed,
		send: (message: string) => roles.send(id, message, false),
		failed: (times = 1) => until(() => backoffs.length === times),
		startAgain: () => core.dispatch({ type: "timer.fired", owner: backoffs.at(-1).owner, delay: "retry" }),
		ended: () => roles.ended(id).then(() => roles.find(id)),
	};
}

test("it repeats only the request that failed, each time, and its artifacts and usage hold everything once", async () => {
	const role = await roleOn([reads("a"), reads("b"), fails("429 rate limit"), fails("529 overloaded"), submits]);
	const paid: number[] = [];
	role.core.subscribe(({ event }) => event.type === "run.responded" && paid.push(event.usage.output));
	for (const times of [1, 2]) {
		await role.failed(times);
		role.startAgain();
	}
	const { status, plan } = await role.ended();
	expect([status, role.executed]).toEqual(["completed", ["a", "b"]]);
	expect(role.requests[2]).toEqual([expect.stringContaining("The task."), "", "text of a", "", "text of b"]);
	expect(role.requests.slice(3)).toEqual([role.requests[2], role.requests[2]]);

	const artifact = (name: string) => readFileSync(join(plan.artifacts, name), "utf8");
	const result = JSON.parse(artifact("result.json"));
	expect(result).toMatchObject({ status: "completed", text: "The report.", verdict: "blocked" });
	expect([result.files.length, result.error, paid.length]).toEqual([2, undefined, 5]);
	expect(result.usage.output).toBe(paid.reduce((sum, tokens) => sum + tokens));
	expect(
		artifact("transcript.md")
			.match(/(?<=^## )\w+/gm)
			.join(" "),
	).toBe("system sent call result call result event event call result said");
});

test("a message that comes while it waits is sent once, after the work so far", async () => {
	const role = await roleOn([reads("a"), fails("429 rate limit"), submits]);
	await role.failed();
	await role.send("Also b.");
	role.startAgain();
	await role.ended();
	expect(role.requests[2]).toEqual([...role.requests[1], "ok", "Also b."]);
});

test("a follow-up whose first request fails is not lost", async () => {
	const role = await roleOn([says("First."), fails("529 overloaded"), says("Second.")]);
	await role.ended();
	await role.send("And then?");
	await role.failed();
	role.startAgain();
	expect((await role.ended()).result.text).toBe("Second.");
	expect(role.requests[2]).toEqual([role.requests[0][0], "First.", expect.stringContaining("And then?")]);
});

test("it is told only once to wrap up", async () => {
	const role = await roleOn([reads("a"), fails("429 rate limit"), submits], { maxTurns: 1 });
	await role.failed();
	role.startAgain();
	expect((await role.ended()).result.stoppedBy).toBe("turn_budget");
	expect(role.requests[2].join().match(/turns are used up/g)).toHaveLength(1);
});

test("cut off in a tool, it keeps the results that it has, and is told which call is in doubt", async () => {
	const both = ["a", "endless"].map((path) => fauxToolCall("read", { path }));
	const role = await roleOn([says(both, { stopReason: "toolUse" }), submits]);
	writeFileSync(join(role.project.cwd(), "endless"), "");
	await until(() => role.executed.length === 2);
	const [{ id: run }] = role.core.view().runs;
	role.core.dispatch({ type: "run.errored", run, failure: { cause: "cut off", transient: true } });
	role.startAgain();
	await role.ended();
	expect(role.executed).toEqual(["a", "endless"]);
	expect(role.requests[1].slice(2)).toEqual(["text of a", expect.stringContaining("may not have run")]);
});
