import { expect, test } from "vitest";
import { call, say } from "../../support/models.ts";
import { inTier } from "../../support/roles.ts";
import { startTerminal } from "../../support/start.ts";

const LONG = Array.from({ length: 80 }, (_, index) => `finding ${index}.`).join("\n");

test("the workspace shows a run, scrolls, inspects and acknowledges, and typing still goes to Main", async (context) => {
	const { terminal, P, model } = await startTerminal(context, inTier());
	await terminal.submit("go");
	await P.replies(call("search", { task: "找到 the callers", background: true }), say("started"));
	await terminal.shows(/s1 running in the background.*started.*Tasks: 1 running/s);
	await model("second").replies(call("read", { path: "README.md" }));
	await terminal.submit("/subagents expand");
	await terminal.shows(/s1 search · running read \{"path"/);
	await model("second").replies(say(LONG));
	await terminal.shows(/s1 completed finding 0.*Tasks: 1 unread/s);

	await terminal.press("M-n");
	expect(await terminal.shows("The inbox is empty")).not.toContain("INSPECTING");
	await terminal.press("M-Down");
	await terminal.shows(/finding 79[\s\S]*INSPECTING search · completed · unread ── input → main/);
	await terminal.press("PPage");
	await terminal.shows(/^finding 30\./m);
	await terminal.press("C-u", "C-u", "C-u");
	await terminal.shows("找到 the callers");
	await terminal.press("M-i");
	await terminal.shows(/model: scripted\/second[\s\S]*files: .*README.md[\s\S]*artifacts:/);
	await terminal.press("M-a");
	await terminal.shows("INSPECTING search · completed ──");

	await terminal.submit("for the primary");
	expect((await P.replies(say("done"))).last).toContain("for the primary");
	await terminal.press("M-Up");
	await terminal.hides("INSPECTING");
	expect(await terminal.shows("Told the agent: Background run s1 (search) has completed.")).not.toContain("Tasks:");
});

test("the dashboard groups runs by attention and opens one, and a running card takes two rows", async (context) => {
	const { terminal, P, model } = await startTerminal(context, inTier());
	await terminal.submit("go");
	await P.replies(call("search", { task: "first", background: true }));
	await model("second").replies(say("the first answer"));
	await terminal.shows("1 unread");
	await P.replies(call("advisor", { task: "a long task ".repeat(40) }));
	await terminal.shows(/advisor a long task.*…\s*\n\s*s\d+ running thinking\s*\n\s*\n/);
	await terminal.press("M-s");
	await terminal.shows(/→ Unread › s1 search · completed +the first answer.*\n.*Working › s\d+ advisor · running/);
	await terminal.press("Down", "Enter");
	await terminal.shows("INSPECTING advisor · running");
	await terminal.press("Escape");
	await terminal.hides("INSPECTING");
	await model("expert").replies(say("still alive"));
	expect((await P.next()).last).toContain("still alive");
});

test("the dashboard's cursor stays on its run when the rows move", async (context) => {
	const { terminal, P, model } = await startTerminal(context, inTier());
	await terminal.submit("go");
	for (const [index, task] of ["first", "second"].entries()) {
		await P.replies(call("search", { task, background: true }));
		await terminal.shows(`Tasks: ${index + 1} running`);
	}
	await terminal.press("M-s");
	await terminal.shows("→ Working › s3");
	await model("second").replies(say("an answer"));
	await terminal.shows(/Unread › s1.*\n.*→ Working › s3/);
	await terminal.press("x");
	await terminal.shows("→ Earlier › s3 search · aborted");
});

test("alt+up stays pi's dequeue key while a message is queued", async (context) => {
	const { terminal, P, model } = await startTerminal(context, inTier());
	await terminal.submit("/subagent search first");
	await model("second").next();
	await terminal.submit("go");
	await P.next();
	await terminal.submit("a queued steer");
	await terminal.shows(/Steering: a queued steer/);
	await terminal.press("M-Up");
	await terminal.hides("Steering:");
	expect(await terminal.shows("a queued steer")).not.toContain("INSPECTING");
});
