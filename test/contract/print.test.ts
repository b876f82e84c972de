import { describe, expect, test } from "vitest";
import { advise, inOrder, say, silence, step } from "../support/models.ts";
import { runPrint } from "../support/rpc.ts";
import { EVERY_TURN, NO_HOLD, sandbox, startIn } from "../support/start.ts";
import { until } from "../support/until.ts";

test("print mode gives up on a review that never ends", async () => {
	const box = await sandbox({ watchdog: EVERY_TURN, json: { delivery: { catchUpBlock: { capMs: 100 } } } });
	const printed = runPrint(box, "-p", "go");
	await box.P.replies(step());
	// The wait at the exit is short, so the review must be under way before the answer.
	const review = await box.A.next();
	await box.P.replies(say("the answer"));
	expect(await printed).toMatchObject({ stdout: "the answer\n", code: 0 });
	expect(await until(() => review.dropped)).toBe(true);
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

describe("with --advisor-wait", () => {
	test("the agent fixes a concern from a review that outlasts baseMs, and stdout is its last answer", async () => {
		const box = await sandbox({ json: { delivery: { catchUpBlock: { baseMs: 1 } } } });
		box.P.answers(inOrder(say("first answer"), step(), say("fixed answer")));
		box.A.answers(inOrder({ status: 503 }, advise("concern", "no migration"), silence));
		const { stdout, stderr, code } = await runPrint(box, "--advisor-wait", "-p", "go");
		expect([stdout, code]).toEqual(["fixed answer\n", 0]);
		// It was delivered, and this advisor never closes it.
		expect(stderr.match(/.*no migration/g)).toEqual(["pi-advisor: open concern from the advisor: no migration"]);
		expect(stderr).not.toContain("25 s");
		expect(JSON.stringify(box.P.requests[1].body)).toMatch(/blindly obey\W+nno migration/);
		expect(box.A.requests.at(-1).last).toContain("fixed answer");
	});

	test("the wake limit holds, and what is left goes to stderr", async () => {
		const box = await sandbox();
		box.P.answers(inOrder(say("one"), say("two"), say("three"), say("four")));
		const notes = [advise("blocker", "no migration"), advise("concern", "no test"), advise("blocker", "it fails")];
		box.A.answers(inOrder(...notes.flatMap((note) => [note, silence])));
		expect(await runPrint(box, "-p", "go", "--advisor-wait")).toEqual({
			stdout: "three\n",
			stderr: expect.stringMatching(/^pi-advisor: blocker from the advisor: it fails/m),
			code: 0,
		});
	});
});

test("the catch-up block works in JSON mode, where a nit adds no turn", async () => {
	const box = await sandbox({ json: { delivery: { catchUpBlock: { enabled: true } } } });
	box.P.answers(inOrder(say("first answer"), say("fixed answer")));
	box.A.answers(inOrder(advise("blocker", "no migration"), silence, advise("nit", "a typo"), silence));
	const { stdout, stderr } = await runPrint(box, "--mode", "json", "go");
	const events = stdout
		.trim()
		.split("\n")
		.map((line) => JSON.parse(line));
	const answers = events.filter(({ type, message }) => type === "message_end" && message.role === "assistant");
	expect(answers.map(({ message }) => message.content[0].text)).toEqual(["first answer", "fixed answer"]);
	expect(stderr).toContain("a typo");
});

test("a prompt right after --advisor-wait is never lost in silence", async () => {
	const box = await sandbox();
	box.P.answers(say("the answer"));
	box.A.answers(silence);
	const { stdout, stderr, code } = await runPrint(box, "-p", "--advisor-wait", "go");
	expect(`${code} ${stdout}${stderr}`).toMatch(/^0 the answer|^2 pi-advisor: --advisor-wait takes no value.*"go"/);
});
