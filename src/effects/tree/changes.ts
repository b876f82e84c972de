/**
 * What a review is told about files: the comparison with its watcher's baseline, and who may have made each change.
 *
 * The agent works on during a scan. A file that it edits meanwhile may be caught on either side of the edit, so that
 * file keeps its old baseline and waits for the next review.
 */
import { join } from "node:path";
import { isInside } from "../base/paths.ts";
import { messageOf } from "../base/text.ts";
import { type Block, literal } from "../transcript/blocks.ts";
import { type Call, changesMadeBy, onlyReads, withNested } from "../transcript/call.ts";
import { callsAfter } from "../transcript/calls.ts";
import { type Asking, type Baseline, type FileEdit, LONGEST_MS, type Looking, type Watch } from "./baseline.ts";
import { compare, touchedBetween } from "./compare.ts";
import { followCopies, locate, pathIn, withholdNamed } from "./copies.ts";
import { openGit } from "./git.ts";
import { followHead } from "./head.ts";
import { failureBlock, moveBlock, type Report, report } from "./report.ts";
import { type Scan, scan, versionIn } from "./scan.ts";
import { writtenFiles } from "./written-files.ts";

const LIMITS = { files: 30, lines: 400 };
const HEADINGS = {
	named: "[Changes in the working tree, to files that the agent's commands wrote to.]",
	possible: "[Other changes in the working tree since the last review. The agent's commands could have made them.]",
	notAgent:
		"[Other changes in the working tree since the last review. The agent ran no command that writes, so the user may have made them.]",
};

interface Found {
	blocks: Block[];
	files?: string[];
	/** The baseline from here on. One that is lost is taken anew when the agent next works. */
	next?: Baseline | "lost";
}

function editsOf(calls: Call[], { root }: Scan): FileEdit[] {
	return calls
		.flatMap(({ changes }) => changes.filter(({ by }) => by === "tool"))
		.map((change) => ({ ...change, path: locate(root, change.path) }))
		.filter(({ path }) => path !== root && isInside(root, path))
		.map((change) => ({ ...change, path: pathIn({ root }, change.path) }));
}

/** Puts the changes under headings that say what is known of their maker. */
function byMaker({ changes, rest }: Report, calls: Call[], { root }: Scan): Block[] {
	const commands = calls.filter((call) => call.by === "agent" && call.kind !== "edit" && call.kind !== "question");
	const targets = new Set(commands.flatMap(changesMadeBy).map(({ path }) => locate(root, path)));
	const { named = [], others = [] } = Object.groupBy(changes, ({ path }) =>
		targets.has(join(root, path)) ? "named" : "others",
	);
	const section = (heading: string, blocks: Block[]): Block[] =>
		blocks.length > 0 ? [literal(heading), ...blocks] : [];
	const blocksOf = (group: Report["changes"]): Block[] => group.map(({ block }) => block);
	return [
		...section(HEADINGS.named, blocksOf(named)),
		...section(commands.every(onlyReads) ? HEADINGS.notAgent : HEADINGS.possible, [...blocksOf(others), ...rest]),
	];
}

/** The writes that the agent's commands spell out, apart from those to files that the comparison covers. */
function spelledOut(
	{ branch, withheld }: Looking,
	cursor: string | null,
	isCovered: (typed: string) => boolean,
): Block[] {
	return withNested(callsAfter(branch, cursor))
		.filter(({ by, state }) => by === "agent" && state !== "running")
		.flatMap((call) => writtenFiles(call, withheld.protection(), isCovered));
}

async function compared(
	parts: Looking,
	{ scan: earlier, at, edits: waiting }: Baseline & { scan: Scan },
	cursor: string | null,
	{ redact, signal }: Asking,
): Promise<Found> {
	const { branch, project, withheld } = parts;
	const [cwd, leaf, calls] = [project.cwd(), branch.getLeafId(), withNested(callsAfter(branch, at))];
	const succeeded = calls.filter(({ state }) => state === "ok");
	const edits = [...waiting, ...editsOf(succeeded, earlier)];
	const git = await openGit(project, cwd, signal, LONGEST_MS);
	const after = await scan(git, cwd, withheld, earlier);
	const { before, move } = await followHead(git, earlier, after);
	const touched = await touchedBetween(git, before, after);
	const meanwhile = withNested(callsAfter(branch, leaf));
	const unsettled = new Set(editsOf(meanwhile, after).map(({ path }) => path));
	// An edited file that looks untouched has had its edit undone.
	const paths = [...new Set([...touched, ...edits.map(({ path }) => path)])].filter((path) => !unsettled.has(path));
	const comparison = await compare(git, [before, after], paths, withheld);
	await followCopies(parts, after);
	withholdNamed([...calls, ...meanwhile], touched, withheld, after);
	const editsTo = (path: string): FileEdit[] => edits.filter((edit) => edit.path === path);
	const worded = await report(comparison, { withheld, redact, limits: LIMITS, editsOf: editsTo });

	const files = comparison.differences.flatMap(({ path, from }) => (from ? [from, path] : path));
	const covered = new Set([...files, ...comparison.unread, ...unsettled]);
	const blocks = [
		...worded.removals,
		...(move ? [moveBlock(move, (path) => !withheld.isProtected(join(after.root, path)))] : []),
		...byMaker(worded, [...calls, ...meanwhile], after),
		...spelledOut(parts, cursor, (typed) => covered.has(pathIn(after, locate(after.root, typed)))),
	];
	for (const path of unsettled) after.files.set(path, { ...versionIn(before, path), stamp: "unsettled" });
	const next = { scan: after, at: leaf, edits: edits.filter(({ path }) => unsettled.has(path)) };
	return { blocks, files: [...files, ...comparison.unread], next };
}

/** A tool call may be waiting for the review. So late work is told to stop, and is not waited for: a disk can hang. */
async function inTime<Result>(signal: AbortSignal, work: (stop: AbortSignal) => Promise<Result>): Promise<Result> {
	const over = new AbortController();
	const late = Promise.withResolvers<never>();
	const timer = setTimeout(late.reject, LONGEST_MS, new Error(`it took more than ${LONGEST_MS / 1000} seconds`));
	timer.unref();
	try {
		return await Promise.race([work(AbortSignal.any([signal, over.signal])), late.promise]);
	} finally {
		clearTimeout(timer);
		over.abort();
	}
}

export async function changesSince(
	parts: Looking,
	watch: Watch | undefined,
	cursor: string | null,
	asking: Asking,
): Promise<Found> {
	const wroteAfter = (id: string | null): boolean =>
		callsAfter(parts.branch, id).some(({ kind, state }) => kind !== "read" && state !== "running");
	// A command that ended during the last scan was in that review, while its changes may not have been.
	if (!wroteAfter(cursor) && !(watch?.scannedAt && wroteAfter(watch.scannedAt))) return { blocks: [] };
	let baseline: Baseline | undefined;
	let failure: string | undefined;
	try {
		const found = await inTime(asking.signal, async (signal) => {
			baseline = await watch?.baseline;
			return baseline?.scan && compared(parts, { ...baseline, scan: baseline.scan }, cursor, { ...asking, signal });
		});
		if (found) return found;
		failure = baseline?.failure;
	} catch (error) {
		failure = messageOf(error);
	}
	asking.signal.throwIfAborted();
	const blocks = spelledOut(parts, cursor, () => false);
	if (failure) blocks.push(failureBlock("the working tree could not be compared", failure));
	return { blocks, next: baseline?.scan ? "lost" : undefined };
}
