/**
 * Signals are things that can be seen in the agent's work without a model, such as a loop. One makes a review due at
 * once, and is stated as a fact in the update. It is never a note: the model decides what to say.
 */
import { basename } from "node:path";
import { SIGNAL_NAMES, type SignalName, type TurnAssessment } from "../../machines/vocabulary.ts";
import { once } from "../base/lazy.ts";
import { cut, oneLine } from "../base/text.ts";
import { type Block, inert } from "./blocks.ts";
import { type Branch, backwards, findLast, isReply } from "./branch.ts";
import { type Call, changesMadeBy, onlyReads, withNested } from "./call.ts";
import { callsEndedAt, stepsAfter } from "./calls.ts";
import { isPrompt } from "./prompt.ts";
import { hasFailed, type TestRun, testRunIn, weakenedBy } from "./tests.ts";
import { codeChangedBy, createdBy, isInProject, keptChanges, type ProjectFolders } from "./work.ts";

const LOOP_REPEATS = 3;
/** A loop is still the same episode after this many other calls. */
const EPISODE_GAP = 3;
const COMPARED_CHARS = 2000;
/** How far a signal looks back. The limits keep the cost of a long prompt linear. */
const EARLIER_ENTRIES = 200;
const EARLIER_CALLS = 100;
const ENTRIES_SEARCHED_FOR_TESTS = 2000;
const FILES_NAMED = 5;

/** A call of the agent's that has ended. */
interface Attempt {
	call: Call;
	/** It is among the entries of interest, and not before them. */
	fresh: boolean;
	/** The start of its output, without the durations that differ from run to run. */
	result: () => string;
}

/** One list for each prompt of the user's that has work after the entry `after`. */
function attemptsAfter(branch: Branch, after: string | null): Attempt[][] {
	const before = [...backwards(branch, after).take(EARLIER_ENTRIES)];
	const reach = before.findIndex(isPrompt);
	const earlier = reach < 0 ? before : before.slice(0, reach);
	const prompts: Attempt[][] = [[]];
	const start = earlier.at(-1) ? (earlier.at(-1)?.parentId ?? null) : after;
	for (const [index, { entry, calls }] of stepsAfter(branch, start).entries()) {
		if (isPrompt(entry)) prompts.push([]);
		for (const call of calls.filter(({ by, state }) => by === "agent" && state !== "running")) {
			const result = once(() =>
				call.output.slice(0, COMPARED_CHARS).replace(/\b\d{1,9}(?:\.\d{1,9})? ?(?:ms|s|seconds)\b/g, ""),
			);
			prompts.at(-1)?.push({ call, result, fresh: index >= earlier.length });
		}
	}
	return prompts;
}

function same(a: Attempt | undefined, b: Attempt | undefined): boolean {
	if (!a || !b) return false;
	return a.call.tool === b.call.tool && a.call.json === b.call.json && a.result() === b.result();
}

function recent(attempts: Attempt[], before: number): Attempt[] {
	return attempts.slice(Math.max(0, before - EARLIER_CALLS), before);
}

function changesFiles({ call }: Attempt): boolean {
	return withNested([call]).some((made) => changesMadeBy(made).length > 0);
}

/** How often the call has given this result. A run that passes again after a change is progress, and counts anew. */
function repeats(attempts: Attempt[], at: number): number {
	const attempt = attempts[at];
	const past = recent(attempts, at + 1);
	const count = (among: Attempt[]): number => among.filter((other) => same(other, attempt)).length;
	if (!attempt || count(past) === 1 || hasFailed(attempt.call)) return count(past);
	return count(past.slice(past.findLastIndex((other) => !same(other, attempt) && changesFiles(other)) + 1));
}

function alternates(attempts: Attempt[], at: number): boolean {
	const [last, second, third, fourth] = [0, 1, 2, 3].map((back) => attempts[at - back]);
	return !same(last, second) && same(last, third) && same(second, fourth);
}

function startsLoop(attempts: Attempt[], at: number): boolean {
	const loops = (index: number): boolean =>
		index >= 0 && (alternates(attempts, index) || repeats(attempts, index) >= LOOP_REPEATS);
	return loops(at) && !Array.from({ length: EPISODE_GAP }, (_, back) => at - 1 - back).some(loops);
}

/** Each file counts once. A scratch test that the agent wrote itself does not count. */
function newlyWeakened(attempts: Attempt[], at: number, folders?: ProjectFolders): string[] {
	const own = withNested(attempts.slice(at, at + 1).map(({ call }) => call));
	const files = own.flatMap(weakenedBy).filter((path) => isInProject(path, folders));
	if (files.length === 0) return [];
	const earlier = withNested(recent(attempts, at).map(({ call }) => call));
	const known = new Set([
		...createdBy(earlier),
		// One command can write a scratch test, run it and delete it.
		...[...createdBy(own)].filter((name) => own.some((call) => deletes(call, name))),
		...earlier.flatMap(weakenedBy).map((path) => basename(path)),
	]);
	return [...new Set(files)].filter((path) => !known.has(basename(path)));
}

function deletes({ changes }: Call, name: string): boolean {
	return changes.some(({ how, path }) => how === "delete" && basename(path) === name);
}

/** Each row gives the fact to state, if an episode of its signal begins at that call. */
const SIGNALS: Record<SignalName, (attempts: Attempt[], at: number, folders?: ProjectFolders) => string | false> = {
	loop(attempts, at) {
		if (!startsLoop(attempts, at)) return false;
		return alternates(attempts, at)
			? "the agent went back and forth between two calls, with the same results"
			: `one ${attempts[at]?.call.tool} call has given the same result ${LOOP_REPEATS} times`;
	},
	weakenedTest(attempts, at, folders) {
		const files = newlyWeakened(attempts, at, folders).slice(0, FILES_NAMED);
		return files.length > 0 && `a test was skipped, deleted or stripped of assertions in ${files.join(", ")}`;
	},
};

function signalsIn(attempts: Attempt[], folders?: ProjectFolders): { name: SignalName; fact: string }[] {
	return attempts.flatMap(({ fresh }, at) =>
		(fresh ? SIGNAL_NAMES : []).flatMap((name) => {
			const fact = SIGNALS[name](attempts, at, folders);
			return fact ? { name, fact } : [];
		}),
	);
}

export interface TestStatus {
	/** The session's last run of tests, by the agent or the user. */
	last?: TestRun;
	/** That run came after the latest prompt. */
	isThisPrompts: boolean;
	/** The code that the agent has changed since that run, for the latest prompt. */
	untested: string[];
}

export function testStatus(branch: Branch, folders: ProjectFolders): TestStatus {
	/** The calls for the latest prompt, the latest first. */
	const calls: Call[] = [];
	let isLatestPrompt = true;
	let found: Omit<TestStatus, "untested"> | undefined;
	for (const entry of backwards(branch).take(ENTRIES_SEARCHED_FOR_TESTS)) {
		if (isPrompt(entry)) isLatestPrompt = false;
		if (found && !isLatestPrompt) break;
		for (const call of callsEndedAt(branch, entry).reverse()) {
			const last = found || call.isPrivate ? undefined : testRunIn(call);
			if (last) found = { last, isThisPrompts: isLatestPrompt };
			if (isLatestPrompt) calls.push(call);
		}
	}
	const all = withNested(calls.reverse());
	const since = all.slice(found?.last ? all.indexOf(found.last.call) + 1 : 0).filter(({ by }) => by === "agent");
	return { isThisPrompts: false, ...found, untested: codeChangedBy(since, all, folders) };
}

/** How the tests stood when the agent finished, if the session has run any and all is not well. */
function closingFacts({ last, isThisPrompts, untested }: TestStatus): string[] {
	if (!last) return [];
	const ending = { passed: [], failed: ["the last test run failed"], unfinished: ["the last test run has not ended"] };
	const run = isThisPrompts ? "the last test run" : "the last test run, which was before this prompt";
	return [
		...(isThisPrompts ? ending[last.outcome] : []),
		...(untested.length > 0 ? [`code changed after ${run}: ${untested.slice(0, FILES_NAMED).join(", ")}`] : []),
	];
}

/** What the charts are told of the turn that has just ended. */
export function assessTurn(branch: Branch, folders?: ProjectFolders): TurnAssessment {
	const reply = findLast(branch, isReply);
	const attempts = (reply && attemptsAfter(branch, reply.parentId)[0]) || [];
	const own = attempts.filter(({ fresh }) => fresh);
	if (own.length === 0) return {};
	const signals = [...new Set(signalsIn(attempts, folders).map(({ name }) => name))];
	const repeated = repeats(attempts, attempts.length - 1);
	return {
		...(own.every(({ call }) => onlyReads(call)) && { onlyRead: true }),
		...(folders && keptChanges(withNested(own.map(({ call }) => call)), folders).length > 0 && { wrote: true }),
		...(signals.length > 0 && { signals }),
		...(repeated > 1 && { repeats: repeated }),
	};
}

/** The facts for an update of the entries after `from`. `finished`: it is the last update of the agent's run. */
export function signalBlocks(
	branch: Branch,
	from: string | null,
	{ finished, ...folders }: ProjectFolders & { finished: boolean },
): Block[] {
	const facts = [
		...attemptsAfter(branch, from).flatMap((attempts) => signalsIn(attempts, folders).map(({ fact }) => fact)),
		...(finished ? closingFacts(testStatus(branch, folders)) : []),
	];
	return [...new Set(facts)].map((fact) => ({
		texts: [fact],
		render: ([text = ""]) => `[noticed: ${inert(cut(oneLine(text), 400))}]`,
		keep: true,
	}));
}
