import { expect, test } from "vitest";
import { advise, inOrder, say, silence, step } from "../support/models.ts";
import { runPrint } from "../support/rpc.ts";
import { EVERY_TURN, NO_HOLD, sandbox, startIn } from "../support/start.ts";
import { until } from "../support/until.ts";

test("print mode gives up on a review that never ends", async () => {
	const box = await sandbox();
	box.P.answers(say("the answer"));
	expect(await runPrint(box, "-p", "go")).toMatchObject({ stdout: "the answer\n", code: 0 });
	expect(await until(() => box.A.requests[0]?.dropped)).toBe(true);
});

test("print mode waits for a review that outlasts the answer, and saves its note", async () => {
	const box = await sandbox();
	box.P.answers(say("the answer"));
	const printed = runPrint(box, "-p", "go");
	await box.A.replies(advise("concern", "late but kept"), silence);
	expect(await printed).toMatchObject({
		stdout: "the answer\n",
		stderr: expect.stringContaining("late but kept"),
		code: 0,
	});
	await (await startIn(box, ["--continue"])).reaches({ inbox: 1 });
});

test("JSON mode delivers mid-run, and stdout holds only pi's events", async () => {
	const box = await sandbox({ watchdog: `${EVERY_TURN}syncBacklog: strict`, json: NO_HOLD });
	box.P.answers(inOrder(step(), say("the answer")));
	box.A.answers(inOrder(advise("concern", "mid-run"), silence, advise("blocker", "too late"), silence));
	const { stdout, stderr } = await runPrint(box, "--mode", "json", "go");
	expect(box.P.requests.map((request) => request.last.includes("mid-run"))).toEqual([false, true]);
	for (const line of stdout.trim().split("\n")) expect(JSON.parse(line)).toHaveProperty("type");
	expect(stderr).toContain("too late");
});

test("in print mode a failure goes to stderr", async () => {
	const box = await sandbox();
	box.P.answers(say("the answer"));
	box.A.answers({ status: 403, error: "forbidden" });
	expect(await runPrint(box, "-p", "go")).toEqual({
		stdout: "the answer\n",
		stderr: expect.stringMatching(/failed: 403.*forbidden/),
		code: 0,
	});
});

test("print mode answers on stderr", async () => {
	expect(await runPrint(await sandbox(), "-p", "/advisor status")).toEqual({
		stdout: "",
		stderr: expect.stringContaining("The advisor is on"),
		code: 0,
	});
});
