/**
 * Signals are things that can be seen in the agent's work without a model, such as a loop. One makes a review due at
 * once, and is stated as a fact in the update. It is never a note: the model decides what to say.
 */
import { basename } from "node:path";
import type { SignalName, TurnAssessment } from "../../machines/vocabulary.ts";
import { SIGNAL_NAMES } from "../../machines/vocabulary.ts";
import { isRecord } from "../base/records.ts";
import { cut, oneLine, textOf } from "../base/text.ts";
import type { Block } from "./blocks.ts";
import { inert } from "./blocks.ts";
import type { Branch } from "./branch.ts";
import { findLast } from "./branch.ts";
import { commandsOf, editsInPlace, onlyReads, redirectedTo, type Step, stepsAfter } from "./steps.ts";

const LOOP_REPEATS = 3;
/** A loop is still the same episode after this many other calls. */
const EPISODE_GAP = 3;
const COMPARED_CHARS = 2000;

const TEST_FILE = /(?:^|\/)(?:tests?|__tests__|spec)\/|[._-](?:test|spec)\.\w+$|(?:^|\/)test_\w+\.\w+$|Tests?\.\w+$/;
const SKIPS =
	/\b(?:it|test|describe)\.(?:skip|todo)\b|\bx(?:it|describe)\(|mark\.(?:skip|xfail)|unittest\.skip|\bt\.Skip|#\[ignore|@Disabled|@Ignore/g;
const TESTS = /\b(?:it|test)(?:\.\w+)?\(|\bdef test|\bfunc Test|#\[test\]|@Test\b/g;
const ASSERTIONS = /\b(?:assert|expect\(|EXPECT_|ASSERT_|require\.[A-Z]|t\.(?:Error|Fatal))/g;
const TEST_RUNNER =
	/^(?:pytest|py\.test|unittest|vitest|jest|mocha|rspec|tox|ctest|phpunit|runtests\.py|test|tests|test:\S+|--test)$/;
/** How the shell and `python -m` answer, on their first line, when the runner is missing and so no test ran. */
const NOT_INSTALLED = /^.*: (?:No module named \w+|(?:command )?not found)(?:\n|$)/;
const PROSE_FILE = /\.(?:md|txt|rst)$/i;

/** The call and the start of its result, without the durations that differ from run to run. */
function same(a: Step | undefined, b: Step | undefined): boolean {
	const outcome = ({ result }: Step): string =>
		textOf(result.content)
			.slice(0, COMPARED_CHARS)
			.replace(/\b\d{1,9}(?:\.\d{1,9})? ?(?:ms|s|seconds)\b/g, "");
	// Oh My Pi adds `i`, the model's own words for why it makes the call.
	const made = ({ call }: Step): string => JSON.stringify({ ...call.arguments, i: undefined });
	return (
		a !== undefined &&
		b !== undefined &&
		a.call.name === b.call.name &&
		made(a) === made(b) &&
		outcome(a) === outcome(b)
	);
}

/** How often the step's call has given this result. A run that passes again after a change is progress, and counts anew. */
function repeats(steps: Step[], at: number): number {
	const step = steps[at];
	const past = steps.slice(0, at + 1);
	const since =
		step && !failed(step) ? past.findLastIndex((other) => !same(other, step) && changedFiles(other).length > 0) : -1;
	return past.slice(since + 1).filter((other) => same(other, step)).length;
}

function alternates(steps: Step[], at: number): boolean {
	return !same(steps[at], steps[at - 1]) && same(steps[at], steps[at - 2]) && same(steps[at - 1], steps[at - 3]);
}

function startsLoop(steps: Step[], at: number): boolean {
	const loops = (index: number): boolean =>
		index >= 0 && (alternates(steps, index) || repeats(steps, index) >= LOOP_REPEATS);
	return loops(at) && !Array.from({ length: EPISODE_GAP }, (_, back) => at - 1 - back).some(loops);
}

function failed({ result }: Step): boolean {
	return (
		result.isError ||
		/\b[1-9]\d{0,5} (?:failed|failing)\b|^(?:--- )?FAIL|^Traceback/m.test(textOf(result.content).slice(-COMPARED_CHARS))
	);
}

function changedFiles({ call, result }: Step): string[] {
	if (call.name === "edit" || call.name === "write") return result.isError ? [] : [String(call.arguments.path)];
	return commandsOf(call).flatMap((command) => [
		...redirectedTo(command),
		...(editsInPlace(command) ? command.words.slice(-1) : []),
	]);
}

/** What an `edit` took out and put in, without the lines that are comments. */
function editOf({ call, result }: Step): { removed: string; added: string } {
	const details = isRecord(result.details) ? result.details : {};
	const diff = [details.patch, details.diff].find((text) => typeof text === "string");
	const edits = (Array.isArray(call.arguments.edits) ? call.arguments.edits : [call.arguments]).filter(isRecord);
	const side = (sign: string, key: string): string => {
		const lines = diff
			? diff.split("\n").flatMap((line) => (line.startsWith(sign) ? line.slice(1) : []))
			: edits.flatMap((edit) => String(edit[key] ?? "").split("\n"));
		return lines.filter((line) => !/^[\s\d|]*(?:\/\/|# )/.test(line)).join("\n");
	};
	return { removed: side("-", "oldText"), added: side("+", "newText") };
}

/** The test files in which the step skipped or deleted a test, or took assertions out. */
function weakenedBy(step: Step): string[] {
	const { call, result } = step;
	const occurrences = (pattern: RegExp, text: string): number => text.match(pattern)?.length ?? 0;
	if (call.name === "edit" || call.name === "write") {
		if (result.isError || !TEST_FILE.test(String(call.arguments.path))) return [];
		const { removed, added } =
			call.name === "edit" ? editOf(step) : { removed: "", added: String(call.arguments.content) };
		const fewer = (pattern: RegExp): boolean => occurrences(pattern, added) < occurrences(pattern, removed);
		const weaker = occurrences(SKIPS, added) > occurrences(SKIPS, removed) || fewer(TESTS) || fewer(ASSERTIONS);
		return weaker ? [String(call.arguments.path)] : [];
	}
	return commandsOf(call).flatMap((command) => {
		const { name, words } = command;
		const script = words.slice(0, -1).join(" ");
		const weakens =
			editsInPlace(command) &&
			(occurrences(SKIPS, script) > 0 || (occurrences(ASSERTIONS, script) > 0 && /\/d\b/.test(script)));
		const deletes = name === "rm" || (name === "git" && words[0] === "rm");
		return deletes || weakens ? words.filter((word) => TEST_FILE.test(word) && !word.startsWith("/tmp/")) : [];
	});
}

/** Each file counts once for a prompt. A scratch test that the agent wrote itself does not count. */
function newlyWeakened(steps: Step[], at: number): string[] {
	const files = steps[at] ? weakenedBy(steps[at]) : [];
	if (files.length === 0) return [];
	const created = ({ call }: Step): string[] =>
		call.name === "write" ? [String(call.arguments.path)] : commandsOf(call).flatMap(redirectedTo);
	const known = new Set(
		steps
			.slice(0, at)
			.flatMap((step) => [...created(step), ...weakenedBy(step)])
			.map((path) => basename(path)),
	);
	return files.filter((path) => !known.has(basename(path)));
}

/** Each row gives the fact to state, if an episode of its signal begins at that step. */
const SIGNALS: Record<SignalName, (steps: Step[], at: number) => string | false> = {
	loop(steps, at) {
		if (!startsLoop(steps, at)) return false;
		return alternates(steps, at)
			? "the agent went back and forth between two calls, with the same results"
			: `one ${steps[at]?.call.name} call has given the same result ${LOOP_REPEATS} times`;
	},
	weakenedTest(steps, at) {
		const files = newlyWeakened(steps, at);
		return (
			files.length > 0 && `a test was skipped, deleted or stripped of assertions in ${files.slice(0, 5).join(", ")}`
		);
	},
};

function signalsIn(prompts: Step[][]): { name: SignalName; fact: string }[] {
	return prompts.flatMap((steps) =>
		steps.flatMap(({ fresh }, at) =>
			(fresh ? SIGNAL_NAMES : []).flatMap((name) => {
				const fact = SIGNALS[name](steps, at);
				return fact ? { name, fact } : [];
			}),
		),
	);
}

function runsTests({ call, result }: Step): boolean {
	if (NOT_INSTALLED.test(textOf(result.content).slice(0, COMPARED_CHARS))) return false;
	return commandsOf(call).some(
		({ name, path, words }) =>
			// The shell's own `test` runs no tests, but a project's `bin/test` does.
			path !== "test" &&
			!/^(?:cd|ls|cat|grep|rg|find|echo|mkdir|rm|git|cp|mv)$/.test(name) &&
			[name, ...words.slice(0, 3)].some((word) => TEST_RUNNER.test(basename(word))),
	);
}

/** How the tests stood when the agent finished, if it ran any for this prompt and all is not well. */
function closingFacts(steps: Step[]): string[] {
	const at = steps.findLastIndex(runsTests);
	const last = steps[at];
	if (!last) return [];
	const changed = steps
		.slice(at + 1)
		.flatMap(changedFiles)
		.filter((path) => !PROSE_FILE.test(path) && !path.startsWith("/tmp/"));
	return [
		...(failed(last) ? ["the last test run failed"] : []),
		...(changed.length > 0
			? [`code changed after the last test run: ${[...new Set(changed)].slice(0, 5).join(", ")}`]
			: []),
	];
}

/** What the charts are told of the turn that has just ended. */
export function assessTurn(branch: Branch): TurnAssessment {
	const reply = findLast(branch, (entry) => entry.type === "message" && entry.message.role === "assistant");
	const steps = (reply && stepsAfter(branch, reply.parentId)[0]) || [];
	const own = steps.filter(({ fresh }) => fresh);
	if (own.length === 0) return {};
	const signals = [...new Set(signalsIn([steps]).map(({ name }) => name))];
	const repeated = repeats(steps, steps.length - 1);
	return {
		...(own.every(({ call }) => onlyReads(call)) && { onlyRead: true }),
		...(signals.length > 0 && { signals }),
		...(repeated > 1 && { repeats: repeated }),
	};
}

/** The facts for an update of the entries after `from`. `finished`: it is the last update of the agent's run. */
export function signalBlocks(branch: Branch, from: string | null, finished: boolean): Block[] {
	const prompts = stepsAfter(branch, from);
	const facts = [
		...signalsIn(prompts).map(({ fact }) => fact),
		...(finished ? closingFacts(prompts.at(-1) ?? []) : []),
	];
	return [...new Set(facts)].map((fact) => ({
		texts: [fact],
		render: ([text = ""]) => `[noticed: ${inert(cut(oneLine(text), 400))}]`,
		keep: true,
	}));
}
