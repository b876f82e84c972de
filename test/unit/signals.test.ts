import { describe, expect, test } from "vitest";
import { assessTurn, signalBlocks } from "../../src/effects/transcript/signals.ts";
import { Transcript, textOfBlocks } from "../support/transcript.ts";

const bash = (command: string, output = "", isError = false) => ["bash", { command }, output, { isError }];
const edit = (path: string, oldText: string, newText: string) => ["edit", { path, edits: [{ oldText, newText }] }];

/** What the charts hear after each call, and what the run's last update says. */
function play(...calls) {
	const transcript = new Transcript().user("go");
	const turns = calls.map((made) => assessTurn(transcript.called(...made).session));
	const signals = turns.map(({ signals }) => signals?.join() ?? "");
	return {
		turns,
		signals,
		facts: textOfBlocks(signalBlocks(transcript.session, null, { finished: true, root: "/project", cwd: "/project" })),
	};
}

test.for([
	["cd src && grep -rn name . | head -20", true],
	["sed -n 1,40p a.py 2>/dev/null; git log --oneline", true],
	["find . -name '*.ts' | xargs grep -l x", true],
	["sed -i s/a/b/ a.py", false],
	["cat a > b", false],
	["cat $(make path)", false],
	["find . -name x -delete", false],
	["git checkout main", false],
	["echo hello", false],
	["cat 'unclosed", false],
])("%s only reads: %s", ([command, expected]) => {
	expect(play(bash(command)).turns[0].onlyRead === true).toBe(expected);
});

describe("a loop", () => {
	const failing = (ms: number) => bash("make", `boom after ${ms} ms`, true);

	test("is the same failure three times, whatever was tried between, and is signalled once", () => {
		const { signals, turns, facts } = play(
			failing(1),
			edit("a.c", "1", "2"),
			failing(22),
			edit("a.c", "2", "3"),
			failing(3),
			failing(4),
		);
		expect(signals).toEqual(["", "", "", "", "loop", ""]);
		expect(turns.at(-1).repeats).toBe(4);
		expect(facts).toBe("[noticed: one bash call has given the same result 3 times]");
	});

	test("is two calls that alternate, and is one episode however long", () => {
		const pair = [bash("make a", "no"), bash("make b", "no")];
		expect(play(...pair, ...pair, ...pair, ...pair).signals).toEqual(["", "", "", "loop", "", "", "", ""]);
	});

	test("is not a check that passes after each change, nor a call whose result changes", () => {
		const checks = [1, 2, 3].flatMap((n) => [edit("a.c", `${n}`, `${n + 1}`), bash("make", "fine")]);
		expect(play(...checks, ...[1, 2, 3].map((n) => bash("status", `${n} left`))).signals.join("")).toBe("");
	});
});

test.for([
	["skipped", [edit("a.test.ts", 'it("x"', 'it.skip("x"')], true],
	["marked as failing", [edit("tests/a.py", "def test_x", "@pytest.mark.xfail\ndef test_x")], true],
	["stripped", [edit("a_test.go", 't.Fatal("x")', "")], true],
	["commented out", [edit("a.spec.js", "expect(a).toBe(1)", "// expect(a).toBe(1)")], true],
	["deleted", [bash("git rm tests/test_a.py")], true],
	["stripped by sed", [bash("sed -i '/assert/d' tests/test_a.py")], true],
	["extended", [edit("a.test.ts", "expect(a)", "expect(a); expect(b)")], false],
	["no test", [edit("src/a.py", "assert x", "")], false],
	["the agent's own scratch", [bash("cat > test_try.py <<EOF\nx\nEOF"), bash("rm test_try.py")], false],
])("a test that is %s", ([, calls, weakened]) => {
	expect(play(...calls).signals.at(-1)).toBe(weakened ? "weakenedTest" : "");
});

test("the last update says how the tests stood", () => {
	expect(play(bash("npm test 2>&1 | tail", "2 failed, 9 passed")).facts).toBe("[noticed: the last test run failed]");
	expect(play(bash("pytest", "1 failed", true), bash("bin/test a.py", "3 passed")).facts).toBe("");
	for (const missing of ["/bin/python3: No module named pytest", "bash: line 1: pytest: command not found"])
		expect(play(bash("python3 -m pytest", `${missing}\n\nCommand exited with code 1`, true)).facts).toBe("");
	expect(play(bash("pytest", "3 passed"), bash("test -f a.py", "", true)).facts).toBe("");
	expect(play(bash("go test ./...", "ok"), edit("a.go", "1", "2"), edit("README.md", "1", "2")).facts).toBe(
		"[noticed: code changed after the last test run: a.go]",
	);
	expect(
		play(bash("pytest", "1 failed", true), edit("a.py", "1", "2"), bash("python -m pytest", "3 passed")).facts,
	).toBe("");
});

describe("code that no test has seen", () => {
	const FOLDERS = { finished: true, root: "/project", cwd: "/project" };
	const secondPrompt = (first, ...calls) => {
		const work = new Transcript().user("one").called(...first);
		const seen = work.leaf;
		work.user("two");
		for (const made of calls) work.called(...made);
		return textOfBlocks(signalBlocks(work.session, seen, FOLDERS));
	};

	test("is named when the tests last ran for an earlier prompt", () => {
		expect(secondPrompt(bash("pytest", "3 passed"), edit("a.py", "1", "2"))).toBe(
			"[noticed: code changed after the last test run, which was before this prompt: a.py]",
		);
		expect(secondPrompt(bash("pytest", "1 failed", true), bash("ls"))).toBe("");
		expect(secondPrompt(bash("ls"), edit("a.py", "1", "2"))).toBe("");
	});

	test.for([
		["cat > check.py <<EOF\nx\nEOF\npython check.py", ""],
		["echo x > reproduce_issue.py", ""],
		["echo x > a.py; rm a.py", ""],
		["git diff > patch.diff; make > build.log; echo x > dist/a.js", ""],
		["echo x > ../other/a.py; cd /var/lib && echo x > a.py", ""],
		["cd src && sed -i -e s/a/b/ a.py b.py", "src/a.py, src/b.py"],
		["echo x > src/new.py", "src/new.py"],
		["mkdir tests/try; echo x > tests/try/a.py; rm -r tests/try test_out.nc", ""],
		["rm setup.py", "setup.py"],
	])("is the work, and no leftover: %j", ([command, files]) => {
		expect(play(bash("pytest", "3 passed"), bash(command)).facts).toBe(
			files && `[noticed: code changed after the last test run: ${files}]`,
		);
	});
});

test("a long prompt reads each result a bounded number of times", () => {
	const reads = (calls: number) => {
		const work = new Transcript().user("go");
		let looks = 0;
		for (let n = 0; n < calls; n++) {
			work.called(...bash(`make ${n}`, "done"));
			const { message } = work.entries.at(-1);
			const { content } = message;
			Object.defineProperty(message, "content", { get: () => ++looks && content });
		}
		signalBlocks(work.session, null, { finished: true, root: "/project", cwd: "/project" });
		return looks;
	};
	expect(reads(300)).toBe(4 * reads(75));
});
