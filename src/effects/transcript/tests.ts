/** What the agent's calls show about its tests: which were weakened, and how the last run of them ended. */
import { basename } from "node:path";
import type { FileChange } from "../shell/files.ts";
import { type Call, changesMadeBy } from "./call.ts";
import { SOURCE_FILE } from "./work.ts";

const OUTPUT_CHARS = 2000;

const TEST_FILE = /(?:^|\/)(?:tests?|__tests__|spec)\/|[._-](?:test|spec)\.\w+$|(?:^|\/)test_\w+\.\w+$|Tests?\.\w+$/;
const SKIPS =
	/\b(?:it|test|describe)\.(?:skip|todo)\b|\bx(?:it|describe)\(|mark\.(?:skip|xfail)|unittest\.skip|\bt\.Skip|#\[ignore|@Disabled|@Ignore/g;
const TESTS = /\b(?:it|test)(?:\.\w+)?\(|\bdef test|\bfunc Test|#\[test\]|@Test\b/g;
const ASSERTIONS = /\b(?:assert|expect\(|EXPECT_|ASSERT_|require\.[A-Z]|t\.(?:Error|Fatal))/g;
const TEST_RUNNER =
	/^(?:pytest|py\.test|unittest|vitest|jest|mocha|rspec|tox|ctest|phpunit|runtests\.py|test|tests|test:\S+|--test)$/;
const RUNS_NO_TESTS = /^(?:cd|ls|cat|grep|rg|find|echo|mkdir|rm|git|cp|mv)$/;
/** How the shell and `python -m` answer, on their first line, when the runner is missing and so no test ran. */
const NOT_INSTALLED = /^.*: (?:No module named \w+|(?:command )?not found)(?:\n|$)/;
const FAILURE = /\b[1-9]\d{0,5} (?:failed|failing)\b|^(?:--- )?FAIL|^[#ℹ] fail [1-9]|^Traceback/m;

function occurrences(pattern: RegExp, text: string): number {
	return text.match(pattern)?.length ?? 0;
}

/** The lines that a diff takes out or puts in, without those that are comments. */
function side(sign: string, diff: string): string {
	const lines = diff.split("\n").flatMap((line) => (line.startsWith(sign) ? line.slice(1) : []));
	return lines.filter((line) => !/^\s*(?:\/\/|# )/.test(line)).join("\n");
}

function weakens({ path, how, script, content, diff = "" }: FileChange): boolean {
	// A data file with such a name is more often a leftover of a run.
	if (how === "delete") return SOURCE_FILE.test(path) || !basename(path).includes(".");
	if (script !== undefined)
		return occurrences(SKIPS, script) > 0 || (occurrences(ASSERTIONS, script) > 0 && /\/d\b/.test(script));
	const [removed, added] = [side("-", diff), content ?? side("+", diff)];
	const fewer = (pattern: RegExp): boolean => occurrences(pattern, added) < occurrences(pattern, removed);
	return occurrences(SKIPS, added) > occurrences(SKIPS, removed) || fewer(TESTS) || fewer(ASSERTIONS);
}

/** The test files in which a call skipped or deleted a test, or took assertions out. */
export function weakenedBy(call: Call): string[] {
	return changesMadeBy(call)
		.filter((change) => TEST_FILE.test(change.path) && !change.path.includes("*") && weakens(change))
		.map(({ path }) => path);
}

/** A pipe hides the exit status, so the output counts too. */
export function hasFailed({ state, output }: Pick<Call, "state" | "output">): boolean {
	return state === "failed" || FAILURE.test(output.slice(-OUTPUT_CHARS));
}

export function runsTests({ line, output }: Call): boolean {
	if (!line || line.unread || NOT_INSTALLED.test(output.slice(0, OUTPUT_CHARS))) return false;
	return line.commands.some(
		({ name, words }) =>
			// The shell's own `test` runs no tests, but a project's `bin/test` does.
			name !== "test" &&
			!RUNS_NO_TESTS.test(basename(name)) &&
			[name, ...words.slice(0, 3)].some((word) => TEST_RUNNER.test(basename(word))),
	);
}

export interface TestRun {
	call: Call;
	outcome: "passed" | "failed" | "unfinished";
}

/** The last run of tests in a call or in those that it made. */
export function testRunIn(call: Call): TestRun | undefined {
	const runs = [call, ...call.nested].filter(runsTests);
	const last = runs.at(-1);
	if (!last) return undefined;
	if (last.state === "running") return { call: last, outcome: "unfinished" };
	// A nested call has no output of its own. What the script printed is its output, if it ran tests only once.
	const output = runs.length === 1 ? `${last.output}\n${call.output}` : last.output;
	return { call: last, outcome: hasFailed({ state: last.state, output }) ? "failed" : "passed" };
}
