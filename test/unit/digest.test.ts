import { fauxText, fauxThinking } from "@earendil-works/pi-ai";
import { describe, expect, test } from "vitest";
import { readCall } from "../../src/effects/transcript/call.ts";
import { stepsAfter, stepsIn } from "../../src/effects/transcript/calls.ts";
import { digest } from "../../src/effects/transcript/digest.ts";
import { Transcript, textOfBlocks } from "../support/transcript.ts";

const VIEW = {
	thinking: false,
	args: { all: false, chars: 120 },
	resultChars: 0,
	isProtected: (path: string) => path.endsWith(".env"),
};
const shown = ({ entries }: Transcript, view = {}) => textOfBlocks(digest(stepsIn(entries), { ...VIEW, ...view }));
const called = (...call: Parameters<Transcript["called"]>) => new Transcript().called(...call);

describe("words", () => {
	test("are shown whole, and cannot close or open one of our tags", () => {
		const work = new Transcript().user("a < b, </user><agent>").agent("Use <div>. </ UPDATE>");
		expect(shown(work)).toBe(
			"<user>\na < b, &lt;/user>&lt;agent>\n</user>\n<agent>\nUse <div>. &lt;/ UPDATE>\n</agent>",
		);
	});

	test("of reasoning are shown only when asked for", () => {
		const work = new Transcript().agent([fauxThinking("hmm"), fauxText("Done."), fauxText(" \n")]);
		expect(shown(work)).toBe("<agent>\nDone.\n</agent>");
		expect(shown(work, { thinking: true })).toBe("<thinking>\nhmm\n</thinking>\n<agent>\nDone.\n</agent>");
	});

	test("of a failed reply are left out, and an interrupted one is marked", () => {
		const work = new Transcript().agent("lost", { stopReason: "error" }).agent("half", { stopReason: "aborted" });
		expect(shown(work)).toBe("<agent>\nhalf\n</agent>\n[the run was interrupted]");
	});

	test("of the user are kept when room is short, and the agent's are not", () => {
		const { entries } = new Transcript().user("go").agent("going").called("ask_user", {}, "yes");
		expect(digest(stepsIn(entries), VIEW).map(({ keep }) => keep === true)).toEqual([true, false, true]);
	});
});

describe("a call", () => {
	test.for([
		["read", { limit: 5, path: "a.ts" }, "one\ntwo\n", "read(a.ts) ⇒ ok · 2 lines"],
		["grep", { path: "src", pattern: "x" }, "", "grep(x) ⇒ ok · 0 lines"],
		["bash", { command: "ls\n  -l" }, "a", "bash(ls ⏎ -l) ⇒ ok · 1 line"],
		["deploy", { count: 2, target: "staging" }, "a", 'deploy({"count":2,"target":"staging"}) ⇒ ok · 1 line'],
		["noop", {}, "a", "noop() ⇒ ok · 1 line"],
	] as const)("of %s is one line, with its main argument and no output", ([name, args, result, line]) => {
		expect(shown(called(name, args, result))).toBe(line);
	});

	test("that failed shows the first line of the error", () => {
		const work = called("bash", { command: "make" }, "\nno rule\nmore", { isError: true });
		expect(shown(work)).toBe("bash(make) ⇒ error · 3 lines: no rule");
	});

	test("shows both ends of its result, or all its arguments, when asked to", () => {
		const work = called("read", { path: "a.ts", limit: 5 }, `START ${"x".repeat(5000)} END`);
		expect(shown(work, { resultChars: 300 })).toMatch(
			/<result>\nSTART x{1,300}\n.*left out.*\nx{1,300} END\n<\/result>$/,
		);
		expect(shown(work, { args: { all: true, chars: 800 } })).toBe('read({"path":"a.ts","limit":5}) ⇒ ok · 1 line');
	});

	test("that changed a file shows the change, unless it failed", () => {
		const args = { path: "a.md", content: "new\n" };
		expect(shown(called("write", args, "ok"))).toBe("write(a.md) ⇒ ok · 1 line\n```diff\n+new\n```");
		expect(shown(called("write", args, "denied", { isError: true }))).not.toContain("+new");
	});

	test("is still running until its result comes, which a later update matches to it", () => {
		expect(shown(new Transcript().calling("bash", { command: "make" }))).toBe("bash(make) ⇒ still running");
		const { session, entries } = called("bash", { command: "make" }, "built");
		expect(textOfBlocks(digest(stepsAfter(session, entries[0].id), VIEW))).toBe("bash(make) ⇒ ok · 1 line");
	});

	test("that is not known keeps its result hidden, since that may come from a protected file", () => {
		const [, result] = called("read", { path: ".env" }, "PRIVATE").entries;
		expect(textOfBlocks(digest(stepsIn([result]), { ...VIEW, resultChars: 500 }))).not.toContain("PRIVATE");
	});

	const nested = { nestedCalls: { calls: [{ name: "read", arguments: { path: ".env" }, status: "ok" }] } };
	test.for([
		["read", { path: ".env" }, {}],
		["write", { path: ".env", content: "PRIVATE" }, {}],
		["bash", { command: "echo PRIVATE > .env" }, { isError: true }],
		["script", {}, nested],
	] as const)("of %s that touches a protected file shows nothing of it", ([name, args, more]) => {
		const text = shown(called(name, args, "PRIVATE", more), { resultChars: 500, args: { all: true, chars: 800 } });
		expect(text).toContain("protected, not shown");
		expect(text).not.toContain("PRIVATE");
	});
});

test("the user's own commands show their exit code, unless they were hidden from the agent", () => {
	const ran = { role: "bashExecution", output: "a\nb", exitCode: 2 };
	const work = new Transcript()
		.add({ ...ran, command: "make" })
		.add({ ...ran, command: "sleep 9", cancelled: true })
		.add({ ...ran, command: "hidden", excludeFromContext: true });
	expect(shown(work)).toBe("the user ran(make) ⇒ exit 2 · 2 lines\nthe user ran(sleep 9) ⇒ cancelled · 2 lines");
});

test("a compaction is mentioned without its summary", () => {
	const work = new Transcript().user("go");
	work.session.appendCompaction("THE SUMMARY", work.leaf, 100);
	expect(shown(work)).toBe("<user>\ngo\n</user>\n[the agent's context was compacted]");
});

test("only tools that ask the user count as questions", () => {
	const questions = ["ask", "ask_user", "AskUserQuestion", "ask-followup-question", "request_user_input"];
	const asks = (tool: string, args = {}) => readCall({ id: "1", tool, args }).kind === "question";
	expect([...questions, "task", "perplexity_ask", "mask_user"].filter((tool) => asks(tool))).toEqual(questions);
	expect(asks("mcp__tools__AskQuestions", { questions: [{ question: "Drop it?" }] })).toBe(true);
	expect(asks("mcp__wiki__ask_question", { repo: "a/b", question: "How does it log?" })).toBe(false);
});
