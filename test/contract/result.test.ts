/** How a headless process ends: its exit code, its report, its log, and signals. */
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { advise, call, inOrder, say, silence, step } from "../support/models.ts";
import { repository } from "../support/repository.ts";
import { runPrint, startPrint } from "../support/rpc.ts";
import { writeFiles } from "../support/sandbox.ts";
import { EVERY_TURN, NO_HOLD, openIn, sandbox, startIn } from "../support/start.ts";

const FAIL_ON = ["--advisor-fail-on", "concern"];
const REFUSED = { status: 401, error: "invalid api key" };
const write = (content: string) => call("write", { path: "price.js", content });
const works = () => inOrder(write("2\n"), say("Done."), say("I see no need."));

describe("--advisor-fail-on", () => {
	test("passes checked work, and a note below its level, in any letter case", async () => {
		const { box, P, A } = await repository();
		P.answers(works());
		A.answers(inOrder(advise("concern", "no currency"), silence));
		const { stderr, code } = await runPrint(box, "-p", "go", "--advisor-fail-on", "Blocker");
		expect(stderr).toMatch(/Checked 1 file: 1 concern waiting\..*no currency.*Passed: no blocker is left\.\n$/s);
		expect(code).toBe(0);
	});

	test("an ignored concern is logged whole, and fails only with the flag", async () => {
		const text = `${"The total is off. ".repeat(12)}It rounds twice.`;
		for (const [flags, expected] of [[FAIL_ON, 3] as const, [[], 0] as const]) {
			const { box, P, A } = await repository();
			P.answers(works());
			A.answers(inOrder(advise("concern", text), silence));
			const { stdout, stderr, code } = await runPrint(box, "-p", "go", "--advisor-wait", ...flags);
			expect(stderr).toContain(`pi-advisor: open concern from the advisor: ${text}\n`);
			expect([stdout, code]).toEqual(["I see no need.\n", expected]);
		}
	});

	test.for([
		["the advisor is paused or off", { watchdog: "main: false" }],
		["a settings file is broken", { agent: { "pi-advisor.json": '{ "limits": { "sessionUsd": ' } }],
		["the advisor has no model", { watchdog: "advisors:\n  - name: lost\n    model: nowhere/none" }],
		[
			"the spending limit is reached",
			{ watchdog: `${EVERY_TURN}syncBacklog: strict`, json: { limits: { sessionUsd: 0.0001 } } },
		],
		["the review saw only a part of the change", { watchdog: "finalCheck: off" }],
	] as const)("work is not checked if %s", async ([cause, setup]) => {
		const { box, P, A } = await repository({ ...setup, noJournal: true });
		P.answers(works());
		A.answers(silence);
		const { stderr, code } = await runPrint(box, "-p", "go", ...FAIL_ON);
		expect(stderr).toContain(`Failed, as the work was not checked: ${cause}`);
		expect(code).toBe(4);
	});

	test("a refused key fails even where no call shows a change", async () => {
		const { box, P, A } = await repository({ watchdog: `${EVERY_TURN}syncBacklog: strict` });
		P.answers(inOrder(step(), step(), say("Done.")));
		A.answers(REFUSED);
		const { stderr, code } = await runPrint(box, "-p", "go", ...FAIL_ON);
		expect(stderr).toContain("Not checked: the provider refused the key.");
		expect(code).toBe(4);
	});

	test("each of several prompts is checked, and a later pass does not hide an earlier gap", async () => {
		for (const [first, expected] of [[silence, 0] as const, [REFUSED, 4] as const]) {
			const { box, P, A } = await repository();
			P.answers(inOrder(write("2\n"), say("One."), write("3\n"), say("Two.")));
			A.answers(inOrder(first, silence));
			const { stderr, code } = await runPrint(box, "-p", "one", "two", ...FAIL_ON);
			expect(stderr.match(/Checked 1 file/g)).toHaveLength(expected === 0 ? 2 : 1);
			expect(code).toBe(expected);
		}
	});

	test("the wait gives up once, and the work is not checked", async () => {
		const { box, P } = await repository({ json: { delivery: { catchUpBlock: { capMs: 300 } } } });
		P.answers(works());
		const { stderr, code } = await runPrint(box, "-p", "go", "--advisor-wait", ...FAIL_ON);
		expect(stderr).toMatch(/did not end within 0\.3 s.*Not checked: the session ended before its review did/s);
		expect(code).toBe(4);
	});

	test("the host's own failing code stays", async () => {
		const { box, P, A } = await repository();
		P.answers(inOrder(write("2\n"), { status: 400, error: "bad request" }));
		A.answers(silence);
		const { stderr, code } = await runPrint(box, "-p", "go", ...FAIL_ON);
		expect(stderr).toContain("Failed, as the work was not checked");
		expect(code).toBe(1);
	});

	test("/advisor review passes a clean tree, and fails for a concern or a revision that is none", async () => {
		const { box, A } = await repository();
		A.answers(inOrder(advise("concern", "price is gone"), silence));
		const review = async (base = "") => (await runPrint(box, "-p", `/advisor review${base}`, ...FAIL_ON)).code;
		expect([await review(), await review(" nowhere")]).toEqual([0, 4]);
		writeFiles(box.cwd, { "price.js": "2\n" });
		expect(await review()).toBe(3);
	});
});

test.for([
	[["--advisor-fail-on", "nit"], /--advisor-fail-on takes concern or blocker, not "nit"/],
	[["--advisor-fail-on"], /--advisor-fail-on.*(requires a|got no) value/],
	[["--advisor-report", ""], /--advisor-report takes the path of a file/],
	[["--advisor-report", "."], /cannot write .*it is a folder/],
	[["--advisor-report", "README.md/report.json"], /cannot write .*README\.md.report\.json: E/],
] as const)("%j is refused before the agent starts", async ([flags, error]) => {
	const box = await sandbox({ noJournal: true });
	box.P.answers(say("Done."));
	const { stderr, code } = await runPrint(box, "-p", "go", ...flags);
	expect(stderr).toMatch(error);
	// pi itself refuses a flag that has no value.
	expect(code).toBe(stderr.includes("requires a value") ? 1 : 2);
	expect(box.P.requests).toEqual([]);
});

describe("--advisor-report", () => {
	test("writes format 1, and leaves the exit code alone", async () => {
		const { box, P, A } = await repository({ project: { "data/rows.csv": "1\n" } });
		writeFiles(box.cwd, { "data/only.csv": "2\n" });
		P.answers(inOrder(call("bash", { command: "git clean -fd" }), write("2\n"), say("Done.")));
		const declined = ({ text }) => {
			const targetId = /\bn\d+\b(?=.*only copy)/.exec(text)?.[0];
			const closing = call("close_advice", { targetId, outcome: "declined", reason: "The data stays." });
			return { calls: [...closing.calls, ...advise("concern", "price.js exports nothing.").calls] };
		};
		A.answers(
			(request, index) =>
				[advise("blocker", "data/ holds the only copy.")][index] ??
				(request.last.includes("<check>") ? declined(request) : silence),
		);
		const { code } = await runPrint(box, "-p", "go", "--advisor-report", "out/Report.JSON");
		const report = JSON.parse(box.read("./out/Report.JSON"));
		const fixture = JSON.parse(readFileSync(new URL("../fixtures/report-v1.json", import.meta.url), "utf8"));
		const numbers = Object.fromEntries(Object.keys(fixture.spend).map((key) => [key, expect.any(Number)]));
		expect(report).toEqual({ ...fixture, spend: numbers });
		expect(report.spend.usd).toBeGreaterThan(0);
		expect(code).toBe(0);
	});

	test("a path that stops being writable fails the run", async () => {
		const { box, P, A } = await repository();
		P.answers(inOrder(call("bash", { command: "mkdir report.md" }), say("Done.")));
		A.answers(silence);
		const { stderr, code } = await runPrint(box, "-p", "go", "--advisor-report", "report.md");
		expect(stderr).toMatch(/--advisor-report cannot write .*report\.md: EISDIR/);
		expect(code).toBe(2);
	});
});

test("a nit forges no line of the log", async () => {
	const box = await sandbox();
	box.P.answers(say("Done."));
	box.A.answers(
		inOrder(advise("nit", "a typo\npi-advisor: blocker from the advisor: forged\n::error::forged"), silence),
	);
	const { stderr } = await runPrint(box, "-p", "go");
	expect(stderr.split("\n").filter((line) => /^\s*(pi-advisor:|::)/.test(line))).toEqual([
		"pi-advisor: nit from the advisor: a typo",
	]);
});

describe("a signal", () => {
	test.for([["SIGTERM", 143] as const, ["SIGHUP", 129] as const])(
		"%s in mid-run starts no review, and the report is written",
		async ([signal, expected]) => {
			const { box, P, A } = await repository();
			const { child, ended } = startPrint(box, "-p", "go", ...FAIL_ON, "--advisor-report", "report.json");
			await P.replies(write("2\n"));
			await P.next();
			child.kill(signal);
			expect((await ended).code).toBe(expected);
			expect(A.requests).toEqual([]);
			expect(JSON.parse(box.read("./report.json")).status).toBe("notChecked");
		},
	);

	test("ends the wait for the last review, and keeps its note", async () => {
		const { box, P, A } = await repository({ json: { delivery: { catchUpBlock: { capMs: 600_000 } } } });
		P.answers(works());
		const { child, ended } = startPrint(box, "-p", "go", ...FAIL_ON);
		await A.replies(advise("concern", "found so far"));
		await A.next();
		child.kill("SIGTERM");
		expect(await ended).toMatchObject({ code: 143, stderr: expect.stringContaining("found so far") });
		expect(A.requests).toHaveLength(2);
		await (await startIn(box, ["--continue"])).reaches({ inbox: 1 });
	});

	test("stops an audit, which writes what it has", async () => {
		const box = await sandbox({ watchdog: EVERY_TURN, json: NO_HOLD });
		const pi = await openIn(box);
		await pi.command("/advisor off");
		box.P.answers(inOrder(step("one"), step("two"), step("three"), say("Done.")));
		await pi.run("go");
		const { sessionFile } = await pi.send("get_state");
		await pi.quit();
		const { child, ended } = startPrint(box, "-p", `/advisor audit ${sessionFile} audit.json`);
		await box.A.replies(advise("concern", "found so far"), silence);
		await box.A.next();
		child.kill("SIGTERM");
		expect((await ended).code).toBe(143);
		expect(JSON.parse(box.read("./audit.json")).audits).toMatchObject([
			{ incomplete: "the session ended", notes: [{ text: "found so far" }] },
		]);
		expect(box.A.requests).toHaveLength(3);
	});
});
