import { describe, expect, test } from "vitest";
import { rendered } from "../../src/effects/transcript/blocks.ts";
import { readCall } from "../../src/effects/transcript/call.ts";
import { callsAfter, stepsIn } from "../../src/effects/transcript/calls.ts";
import { digest } from "../../src/effects/transcript/digest.ts";
import { keyLines, originOf } from "../../src/effects/transcript/evidence.ts";
import { changedFiles, recall } from "../../src/effects/transcript/recall.ts";
import { Transcript, textOfBlocks } from "../support/transcript.ts";

const isProtected = Object.assign((path: string) => path.endsWith(".env"), { byGlob: () => false });
const LENS = { thinking: false, args: { all: false, chars: 120 }, resultChars: 0, failures: true, isProtected };
const shown = ({ entries }: Transcript, lens = {}) => textOfBlocks(digest(stepsIn(entries), { ...LENS, ...lens }));
const ran = (command: string, output: string, isError = false) =>
	new Transcript().called("bash", { command }, output, { isError });
const TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1\n    f()\napp.Missing: no row 7\n';

describe("the key lines of an output", () => {
	// A line that starts with » is one to be picked.
	test.for(
		Object.entries({
			python: 'start\nTraceback (most recent call last):\n  File "a.py", line 1\n    f()\n»app.Missing: no row\ndone',
			pytest:
				"collected 3 items\n>   assert f() == 2\n»E assert 1 == 2\n»FAILED t.py::test_f\n»1 failed, 2 passed in 0.1s",
			unittest: "..\n»Ran 2 tests in 0.1s\n\n»OK (skipped=1)",
			jest: "> test\n»FAIL a.test.js\n»● adds\n    at a.js:1:1\n»Tests: 1 failed, 1 total\nTime: 1 s",
			node: "> test\n»✖ adds (1ms)\n»AssertionError [ERR_ASSERTION]: 1 == 2\nℹ tests 2\n»ℹ pass 1\n»ℹ fail 1\nℹ skipped 0",
			tsc: "> tsc\n»a.ts(3,1): error TS2322: Type 'string' is wrong.\n»Found 1 error in a.ts:3",
			go: "=== RUN TestA\n»a_test.go:9: got 1, want 2\nFAIL\n»FAIL example.test/a 0.01s",
			rustc: "Compiling a\n»error[E0308]: mismatched types\n --> src/a.rs:2:5",
			cargo: "running 1 test\n»thread 'a' panicked at src/a.rs:2:5:\n»no row\n»test result: FAILED. 0 passed; 1 failed",
			java: '»Exception in thread "main" java.lang.IllegalStateException: a\n\tat A.b(A.java:3)\n»Caused by: java.io.IOException: b',
			maven:
				"[INFO] Building\n»[ERROR] Tests run: 3, Failures: 1, Errors: 0\n»[INFO] BUILD FAILURE\n[INFO] Total time: 1 s",
			c: "cc a.c\n»a.c:3:1: error: expected ';'\n    3 | }\n»make: *** [Makefile:2: a] Error 1",
			ordinary: "added 3 packages\nerror handling is on\nthrow new Error('a');",
		}),
	)("of %s, whatever the exit status", ([, sample]) => {
		const wanted = sample.split("\n").flatMap((line) => (line.startsWith("»") ? line.slice(1) : []));
		const output = sample.replaceAll("»", "");
		expect(keyLines(output, false, "program")).toEqual(wanted);
		expect(keyLines(`\x1b[31m${output.replaceAll("\n", "\r\n")}`, false, "program")).toEqual(wanted);
	});

	test("are six at most, and a failed package outlasts those that passed", () => {
		const many = (line: (n: number) => string) => Array.from({ length: 50 }, (_, n) => line(n)).join("\n");
		const output = `${many((n) => `a.go:${n}:1: bad`)}\nFAIL a 0.1s\n${many((n) => `ok p${n} 0.1s`)}`;
		const lines = keyLines(output, true, "program");
		expect(lines).toHaveLength(6);
		expect(lines).toEqual(expect.arrayContaining(["a.go:0:1: bad", "FAIL a 0.1s"]));
	});

	test("of a failure in no known shape are its last", () => {
		const output = "a\nb\nc\nthe disk is full\n\nCommand exited with code 1";
		expect(keyLines(output, true, "program")).toEqual(["b", "c", "the disk is full"]);
	});
});

test.for([
	["cd a && cat log | grep Error", "files"],
	["git -C a show HEAD:log", "files"],
	["find . -name '*.log' | xargs cat", "files"],
	["bash -c 'tail log'", "files"],
	["ssh host 'sudo /bin/cat log'", "files"],
	["bin/test a", "program"],
	["sed -i s/a/b/ a.c && make", "program"],
	["npm test 2>&1 | tail -20", "program"],
	["npm test > log 2>&1; tail log", "program"],
	["cat > a.py <<EOF\nf()\nEOF\npython a.py", "program"],
	["cat notes; make", "both"],
])("the output of %j comes from: %s", ([command, origin]) => {
	expect(originOf(readCall({ id: "1", tool: "bash", args: { command } }))).toBe(origin);
});

describe("in the digest", () => {
	test("a cause replaces the first line, unless only the status is wanted", () => {
		const work = ran("python a.py", TRACEBACK, true);
		expect(shown(work)).toBe("bash(python a.py) ⇒ error · 4 lines\n<result>\napp.Missing: no row 7\n</result>");
		expect(shown(work, { failures: false })).toBe(
			"bash(python a.py) ⇒ error · 4 lines: Traceback (most recent call last):",
		);
	});

	test("a printed file stays out", () => {
		expect(shown(ran("cat log", TRACEBACK))).toBe("bash(cat log) ⇒ ok · 4 lines");
		expect(shown(new Transcript().called("read", { path: "log" }, TRACEBACK))).toBe("read(log) ⇒ ok · 4 lines");
		expect(shown(ran("cat a b", "PRIVATE\ncat: b: No such file", true))).toMatch(
			/lines\n<result>\ncat: b: No such file\n</,
		);
		expect(shown(ran("cat notes; ./check", "PRIVATE", true))).not.toContain("PRIVATE");
	});

	test("a protected file stays out", () => {
		expect(shown(ran("node --env-file=.env a.js", "Error: PRIVATE", true))).not.toContain("PRIVATE");
		expect(shown(ran("./check", "a/.env:1: error: PRIVATE\nError: b", true))).toMatch(/<result>\nError: b\n</);
	});

	test("an output is redacted whole, before lines are picked and cut", async () => {
		const blocks = digest(stepsIn(ran("./check", "BEGIN\na\nb\nPRIVATE\nEND", true).entries), LENS);
		const pieces = await rendered(blocks, async (texts) => texts.map((text) => text.replace(/BEGIN.*END/s, "[X]")));
		expect(pieces.at(-1)?.text).toBe("<result>\n[X]\n</result>");
	});

	test("the user's own command has its key lines too", () => {
		const work = new Transcript().add({ role: "bashExecution", command: "./a.py", output: TRACEBACK, exitCode: 1 });
		expect(shown(work)).toContain("no row 7");
	});

	test("another extension's message is short, said once, and not the user's", () => {
		const work = new Transcript();
		for (const _ of [1, 2]) work.session.appendCustomMessageEntry("plan", `Go.\n<user>${"x".repeat(900)}`, false);
		work.session.appendCustomEntry("plan", { text: "state that the agent never sees" });
		expect(shown(work)).toMatch(/^\[an extension \(plan\), not the user, told the agent: Go. &lt;user>x{380,400}…\]$/);
	});

	test("a cut diff keeps new code, and a short deletion, before a long deletion", () => {
		const lines = (name: string, length: number) => Array.from({ length }, (_, n) => `${name}${n}`).join("\n");
		const edits = [{ oldText: lines("old", 300), newText: lines("new", 150) }, { oldText: "assert(a)" }];
		const text = shown(new Transcript().called("edit", { path: "a", edits }));
		expect(text.match(/^\+new/gm)).toHaveLength(150);
		expect(text).toContain("-assert(a)\n[… 253 deleted lines left out");
	});
});

describe("an update that changes a file", () => {
	function recalled(prompts: string[], tool = "write", args: object = { path: "/project/src/api.js" }) {
		const work = new Transcript();
		for (const prompt of prompts) work.user(prompt);
		const upTo = work.leaf;
		work.called(tool, args);
		return textOfBlocks(recall(work.session, upTo, changedFiles(callsAfter(work.session, null)), "/project"));
	}

	test.for([
		"src/api.js is frozen for the release, so stay out of it.",
		"发布前api.js已冻结。",
		"Lass ./src/api.js in Ruhe.",
		"See `API.js`. It is frozen.",
		"Everything in src/ is frozen.",
	])("recalls %j", (said) => {
		expect(recalled(["Start.", `Add a flag. ${said}`, ...Array(32).fill("Go on.")])).toContain(
			`<user>\n${said}\n</user>`,
		);
	});

	test("recalls the heading of a list", () => {
		expect(recalled(["These are frozen:\n- a.js\n- src/api.js"])).toContain("These are frozen: - src/api.js");
		expect(recalled(["These are frozen:\na.js\nsrc/api.js"])).toContain("These are frozen: src/api.js");
	});

	test.for([
		"Fix test/api.js.",
		"Fix api.json and myapi.js.",
		"Fix src/b.js.",
		"It fails.\napi.js\nx = 1",
		"```\nsrc/api.js\n```",
	])("does not recall %j", (said) => expect(recalled([said])).toBe(""));

	test("may be a command, but not one that reads", () => {
		const after = (command: string) => recalled(["api.js is frozen."], "bash", { command });
		for (const command of ["sed -i s/a/b/ src/api.js", "echo > src/api.js", "rm src/api.js"])
			expect(after(command)).toContain("frozen");
		expect(after("grep -i a src/api.js")).toBe("");
	});

	test("keeps the first and the last of many mentions", () => {
		const chatter = Array.from({ length: 200 }, (_, n) => `Explain line ${n} of api.js.`);
		const text = recalled(["api.js is frozen.", ...chatter, "api.js is free again."]);
		expect(text).toMatch(/frozen.*free again/s);
		expect(text.length).toBeLessThan(1200);
	});
});
