import { expect, test } from "vitest";
import { protectedBy } from "../../src/effects/base/protected.ts";
import { brief } from "../../src/effects/transcript/brief.ts";
import { readCall } from "../../src/effects/transcript/call.ts";
import { stepsAfter } from "../../src/effects/transcript/calls.ts";
import { digest } from "../../src/effects/transcript/digest.ts";
import { Transcript, textOfBlocks } from "../support/transcript.ts";

const isProtected = protectedBy([".env"], "/project");
const LENS = { thinking: false, args: { all: false, chars: 120 }, resultChars: 0, failures: true, isProtected };
const shown = (work: Transcript, after = null, lens = {}) =>
	textOfBlocks(digest(stepsAfter(work.session, after), { ...LENS, ...lens }));
const changes = (tool: string, args: object) =>
	readCall({ id: "1", tool, args }).changes.map(({ how, from, path }) => [how, from, path].filter(Boolean).join(" "));

test.for([
	["edit", { path: "a", edits: [{ oldText: "1", newText: "2" }] }, ["edit a"]],
	["mcp__tools__Edit", { file_path: "a", old_string: "1", new_string: "2" }, ["edit a"]],
	["edit", { input: "[a#1A2B]\nPUT 1.=1:\n+x\nMV b\n[c#1A2B]\nREM" }, ["move a b", "delete c"]],
	["apply_patch", { input: "*** Update File: a\n@@\n-1\n+2\n*** Delete File: b" }, ["edit a", "delete b"]],
	["write", { path: "a", content: "" }, ["write a"]],
	["bash", { command: "echo 1 >> a 2>&1 | sudo tee b", cwd: "web" }, ["append web/a", "write web/b"]],
	[
		"bash",
		{ command: "cd web; cp a b lib/; git -C .. mv c d" },
		["write web/a web/lib/a", "write web/b web/lib/b", "move c d"],
	],
	["bash", { command: "sed -Ei s/1/2/ a; perl -pi -e s/1/2/ b; rm -f -- -c" }, ["edit a", "edit b", "delete -c"]],
	["bash", { command: "cat a | grep --fix b.c > /dev/null" }, []],
] as const)("the files that %s changes with %j", ([tool, args, expected]) => {
	expect(changes(tool, args)).toEqual(expected);
});

test("an unknown tool shows its arguments as JSON, unless one of them is a protected file", () => {
	expect(shown(new Transcript().called("todo", { items: [{ text: "ship" }] }))).toContain(
		'todo({"items":[{"text":"ship"}]})',
	);
	const files = [{ name: "app/.env", text: "PRIVATE" }];
	expect(shown(new Transcript().called("mcp__fs__save", { files }))).toBe(
		"mcp__fs__save(… app/.env …) ⇒ ok · 0 lines · protected, not shown",
	);
});

test("an edit of several files has a diff for each", () => {
	const perFileResults = [
		{ path: "a", diff: "-1|x\n+1|y" },
		{ path: "b", diff: "", op: "delete" },
	];
	expect(shown(new Transcript().called("edit", { input: "…" }, "", { details: { perFileResults } }))).toBe(
		"edit(a, b) ⇒ ok · 0 lines\na: changed\n```diff\n@@ +1 @@\n-x\n+y\n```\nb: deleted",
	);
});

test("a job's result is judged by the call that started it, in whichever update it arrives", () => {
	const started = (jobId: string) => ({ details: { async: { state: "running", jobId } } });
	const work = new Transcript()
		.called("bash", { command: "cat .env" }, "Backgrounded", started("bg_1"))
		.called("bash", { command: "make" }, "Backgrounded", started("bg_2"));
	const seen = work.leaf;
	const jobs = [
		{ id: "bg_1", status: "completed", resultText: "PRIVATE" },
		{ id: "bg_2", status: "failed", errorText: "a.c:1:1: error: no" },
	];
	work.called("hub", { op: "wait" }, "PRIVATE", { details: { jobs } });
	expect(shown(work, seen, { resultChars: 500 })).not.toContain("PRIVATE");
	expect(shown(work, seen)).toContain("bash(make) ⇒ error · 1 line\n<result>\na.c:1:1: error: no");
});

test("a nested command that failed gives its key lines, also when the script prints nothing", () => {
	const calls = [{ name: "bash", arguments: { command: "pytest" }, status: "error", error: "..F\n1 failed, 2 passed" }];
	const work = new Transcript().called("codemode", { code: "run()" }, "", { nestedCalls: { calls, complete: true } });
	expect(shown(work)).toContain("↳ bash(pytest) ⇒ error\n<result>\n..F\n1 failed, 2 passed");
});

test("of a skill, the brief keeps only what the user typed", () => {
	const work = new Transcript().user('<skill name="release" location="/s.md">\nAlways tag.\n</skill>\n\nversion 2');
	const text = textOfBlocks(brief(work.session, work.leaf, [], 5000, isProtected));
	expect(text).toContain("<user>\n/skill:release version 2\n</user>");
	expect(text).not.toContain("Always tag");
	expect(shown(work)).toContain("</user>\n[that skill, not the user, told the agent: Always tag.]");
});
