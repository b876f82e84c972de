/**
 * What a review gets beyond its update when a whole change is to be checked: at the finish, or for `/advisor review`.
 * The method goes here and not into the system prompt, so that other reviews do not pay for it.
 */
import { relative, resolve } from "node:path";
import type { CheckView } from "../../../machines/named-views.ts";
import type { ChangeFacts } from "../../../machines/vocabulary.ts";
import { absolute } from "../../base/paths.ts";
import { count, cut, oneLine } from "../../base/text.ts";
import type { Advisor } from "../../config/resolve.ts";
import { redactorOf } from "../../model/loop.ts";
import { type Block, compose, inert, literal, tagged } from "../../transcript/blocks.ts";
import { type Call, changesMadeBy, onlyReads, withNested } from "../../transcript/call.ts";
import { callBlocks, type Lens } from "../../transcript/call-blocks.ts";
import { callsAfter, stepsAfter } from "../../transcript/calls.ts";
import { LINES_PER_DIFF, outgrows } from "../../transcript/diff.ts";
import { promptIn } from "../../transcript/prompt.ts";
import { type TestStatus, testStatus } from "../../transcript/signals.ts";
import { keptChanges } from "../../transcript/work.ts";
import type { NetChange } from "../../tree/net-change.ts";
import { NO_ROOM } from "../../tree/report.ts";
import type { TreeChanges } from "../../tree/trees.ts";
import { writtenFiles } from "../../tree/written-files.ts";
import type { Run } from "../kind.ts";
import { advisorOf, type Lenses, type WatcherParts } from "../watcher.ts";

const REQUEST_CHARS = 4000;
/** The user waits for a check that they asked for, and expects all of it to be read. The other kind comes at each prompt. */
const SIZES = {
	finish: { limits: { files: 30, lines: 600 }, chars: 16_000 },
	asked: { limits: { files: 100, lines: 3000 }, chars: 80_000 },
};
const SHORTEST_DIFF_CHARS = 600;
const FILES_NAMED = 40;

const OCCASIONS = {
	finish: "The agent has finished. Check the whole change now, as nobody else will.",
	asked: "The user asks you to check this change, which they may have written themselves.",
};

function method(canRead: boolean): string {
	const reading = canRead ? " Read the code around the change where the diff is not enough." : "";
	return (
		"1. Work out what the request requires, and what it plainly implies.\n" +
		"2. Try to show that the work falls short: on the request's own examples, on neighbouring inputs, in sibling code " +
		`with the same fault, in something that worked before, or by a change that has nothing to do with it.${reading}\n` +
		"3. A symptom that is patched while its cause can still be reached is a concern, not a nit.\n" +
		'4. A concern names the input that fails. A false alarm can make correct code worse, so if you find none, answer "ok".'
	);
}

export interface Check {
	facts: ChangeFacts;
	blocks: Block[];
}

function testsOf({ last, isThisPrompts, untested }: TestStatus): ChangeFacts["tests"] {
	if (!last) return undefined;
	if (untested.length > 0) return "stale";
	return isThisPrompts ? last.outcome : undefined;
}

function testsLine({ last, isThisPrompts }: TestStatus): Block {
	if (!last || !isThisPrompts) return literal("No tests were run for this request.");
	const endings = { passed: "passed", failed: "failed", unfinished: "has not ended" };
	return literal(`The last test run ${endings[last.outcome]}.`);
}

/** A path from a call, as a scan of the working tree names it. */
function asScanned(cwd: string, path: string): string {
	return relative(resolve(cwd), absolute(cwd, path));
}

/** Where git cannot compare, the agent's own calls are the change. */
function changeFromCalls(calls: Call[], lens: Lens, folders: { root: string; cwd: string }): NetChange {
	const kept = new Set(keptChanges(calls, folders));
	const changes = calls.flatMap((call) => {
		const path = changesMadeBy(call).find((change) => kept.has(change.path))?.path;
		if (path === undefined) return [];
		const spelled = call.kind === "edit" ? [] : writtenFiles(call, lens.isProtected, () => false);
		const blocks = [...callBlocks(call, { ...lens, failures: false, resultChars: 0 }), ...spelled];
		return blocks.map((block) => ({ path: asScanned(folders.cwd, path), block }));
	});
	return { files: [...new Set([...kept].map((path) => asScanned(folders.cwd, path)))], changes, rest: [] };
}

/** The calls stand in for the diff of a file that is too large to compare. */
function completed(compared: NetChange, fromCalls: NetChange): NetChange {
	const { files, tooLarge = [] } = compared;
	const standIns = fromCalls.files.filter((path) => tooLarge.includes(path));
	const standsIn = ({ path }: { path: string }): boolean => standIns.includes(path);
	return {
		files,
		changes: [...fromCalls.changes.filter(standsIn), ...compared.changes.filter((change) => !standsIn(change))],
		rest: compared.rest,
		tooLarge: tooLarge.filter((path) => !standIns.includes(path)),
	};
}

/** The files that nothing but the file tools of this very update has changed. Their diffs stand just above. */
function shownAbove(all: Call[], fresh: Call[], cwd: string): Set<string> {
	const freshIds = new Set(fresh.map(({ id }) => id));
	const pathsOf = (calls: Call[]): string[] => calls.flatMap(changesMadeBy).map(({ path }) => asScanned(cwd, path));
	const isShown = (call: Call): boolean => call.kind === "edit" && freshIds.has(call.id);
	const others = new Set(pathsOf(all.filter((call) => !isShown(call))));
	return new Set(pathsOf(all.filter(isShown)).filter((path) => !others.has(path)));
}

function fileList(lead: string, files: string[]): Block[] {
	const more = files.length > FILES_NAMED ? ` and ${files.length - FILES_NAMED} more` : "";
	const render = (names: string[]): string =>
		`${lead}: ${inert(names.map((name) => cut(oneLine(name), 200)).join(", "))}${more}`;
	return files.length > 0 ? [{ texts: files.slice(0, FILES_NAMED), render, keep: true }] : [];
}

function scope(files: string[], above: Set<string>): Block[] {
	const lead = `It changes ${count(files.length, "file")}`;
	const [shown, others] = [files.filter((path) => above.has(path)), files.filter((path) => !above.has(path))];
	if (others.length === 0) return [literal(`${lead}, as the update above shows.`)];
	return fileList(
		shown.length > 0 ? `${lead}. The update above shows ${shown.length}, and the others are` : lead,
		others,
	);
}

/** Gives nothing for an ordinary review. */
export async function prepareCheck(
	parts: WatcherParts,
	run: Run,
	lenses: Lenses,
	tree: TreeChanges,
): Promise<Check | undefined> {
	const { check } = parts.core.view();
	if (!check) return undefined;
	const { advisor } = advisorOf(parts, run);
	if (check.isAsked && !advisor.values.workingTree) return undefined;
	return checkOf(parts, run, check, advisor, lenses(advisor, parts.settings.config.root), tree);
}

async function checkOf(
	{ branch, settings, trees }: WatcherParts,
	{ cursor, signal }: Run,
	{ isAsked, base }: CheckView,
	{ id, values, tools }: Advisor,
	lens: Lens,
	tree: TreeChanges,
): Promise<Check> {
	const occasion = isAsked ? "asked" : "finish";
	const { limits, chars } = SIZES[occasion];
	const wanted = { redact: redactorOf(settings), signal, limits };
	const { root, cwd } = settings.config;
	const start = trees.promptPosition() ?? cursor.position();
	const agents = (after: string | null): Call[] =>
		withNested(callsAfter(branch, after)).filter(({ by }) => by === "agent");
	const calls = isAsked ? [] : agents(start);
	// What changed beside a run that only read is the user's own work.
	if (!isAsked && calls.every(onlyReads)) return { facts: { isAsked, files: 0 }, blocks: [] };
	const status = testStatus(branch, { root, cwd });

	const wantsDiff = isAsked || values.finalCheck;
	const compared = !wantsDiff
		? undefined
		: await (isAsked ? trees.against(id, base, wanted) : trees.sincePrompt(id, wanted));
	const fromCalls = changeFromCalls(calls, lens, { root, cwd });
	const { files, changes, rest, tooLarge = [] } = compared ? completed(compared, fromCalls) : fromCalls;
	const facts = { isAsked, files: files.length, ...(!isAsked && { tests: testsOf(status) }) };
	if (files.length === 0) return { facts, blocks: [] };
	if (!wantsDiff) return { facts: { ...facts, isWhole: false }, blocks: [] };

	const above = shownAbove(calls, agents(cursor.position()), cwd);
	const inUpdate = new Set(tree.blocks.map(({ texts }) => texts.join("\0")));
	const isNew = ({ texts }: Block): boolean => texts.length === 0 || !inUpdate.has(texts.join("\0"));
	for (const { path, block } of changes) if (!isNew(block)) above.add(path);
	// An update cuts a long diff sooner than the comparison here does.
	for (const { path, block } of compared ? changes : []) if (outgrows(block, LINES_PER_DIFF)) above.delete(path);
	const diffs = [...changes.filter(({ path }) => !above.has(path)).map(({ block }) => block), ...rest.filter(isNew)];
	const whole = await compose(diffs, wanted.redact, Number.POSITIVE_INFINITY);
	const shown = whole.length <= chars ? whole : await compose(diffs, wanted.redact, chars, SHORTEST_DIFF_CHARS);
	const unseen = new Set(stepsAfter(branch, cursor.position()).map(({ entry }) => entry));
	const requests = (isAsked ? [] : stepsAfter(branch, start)).flatMap(({ entry }) =>
		unseen.has(entry) ? [] : (promptIn(entry)?.words ?? []),
	);
	const blocks = [
		literal(`<check>\n${OCCASIONS[occasion]}`),
		...requests.map((words) => ({ ...tagged("user", words, REQUEST_CHARS), keep: true })),
		...scope(files, above),
		...(shown ? [literal(shown)] : []),
		...(isAsked ? [] : [testsLine(status)]),
		literal(`${method(tools.includes("read"))}\n</check>`),
	];
	const lacksDiff = (path: string): boolean => !above.has(path) && !changes.some((change) => change.path === path);
	const isCut =
		shown !== whole ||
		whole.includes(NO_ROOM) ||
		tooLarge.length > 0 ||
		files.some(lacksDiff) ||
		changes.some(({ block }) => outgrows(block, compared ? limits.lines : LINES_PER_DIFF));
	return { facts: { ...facts, ...(isCut && { isWhole: false }) }, blocks };
}
