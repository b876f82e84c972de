/**
 * Theory of operation.
 *
 * A watcher is shown changes to files however they were made. Its memory holds a baseline: a scan of the working tree
 * (`scan.ts`), and the place in the session at which it was made. A review scans again, and reports the difference
 * (`report.ts`) less what the digest shows anyway (`unshown.ts`). The new scan becomes the baseline when the review
 * completes. `watch.ts` takes the first one. All of it is kept in memory, and git only reads (`git.ts`).
 *
 * The agent works on during a scan. A file that it edits meanwhile may be caught on either side of the edit, so that
 * file keeps its old baseline and waits for the next review.
 */
import { join, relative, sep } from "node:path";
import type { Run } from "../advisors/kind.ts";
import { NO_BASELINE } from "../advisors/runs.ts";
import { realPath } from "../base/paths.ts";
import type { Protection } from "../base/protected.ts";
import { cut, messageOf, oneLine } from "../base/text.ts";
import type { Baseline, FileEdit, Memory, TreeScan } from "../model/memory.ts";
import { type Block, inert } from "../transcript/blocks.ts";
import { type Branch, backwards, entriesAfter } from "../transcript/branch.ts";
import { readCall } from "../transcript/call.ts";
import { exposes, exposureOf } from "../transcript/exposure.ts";
import { writtenFiles } from "../transcript/written-files.ts";
import { LONGEST_MS, protectionOf, type TreeParts } from "./baseline.ts";
import { type Call, callsIn, callsOf, editedBy, mayHaveWritten } from "./calls.ts";
import { openGit } from "./git.ts";
import { report } from "./report.ts";
import { scan, touchedBetween, versionIn } from "./scan.ts";

export interface TreeChanges {
	blocks: Block[];
	/** The files that were found changed, relative to the working directory. */
	files?: string[];
	/** To remember along with the cursor. A baseline that is given up is taken anew when the agent next works. */
	remember: Pick<Memory, "baseline" | "scannedAt">;
}

/** The calls that have ended since that entry, and those that are running. */
function callsAfter(branch: Branch, id: string | null): Call[] {
	const answered = new Set<string>();
	const reply = backwards(branch, id).find((entry) => {
		const message = entry.type === "message" ? entry.message : undefined;
		if (message?.role === "toolResult") answered.add(message.toolCallId);
		return message?.role === "assistant" || message?.role === "user";
	});
	return callsOf(
		entriesAfter(branch, id),
		callsIn(reply).filter((call) => !answered.has(call.id)),
	);
}

function editsOf(calls: Call[], { root }: TreeScan): FileEdit[] {
	return calls.flatMap((call) =>
		editedBy(call).flatMap((typed) => {
			try {
				const path = relative(root, realPath(root, typed.replace(/^@/, ""))).replaceAll(sep, "/");
				return /^(\.\.\/|\w:|$)/.test(path) ? [] : { ...call, path };
			} catch {
				// A link that leads nowhere names no file in the tree.
				return [];
			}
		}),
	);
}

async function compare(
	{ branch, project }: TreeParts,
	{ tree: before, at, edits: waiting }: Baseline & { tree: TreeScan },
	isProtected: Protection,
	signal: AbortSignal,
): Promise<TreeChanges> {
	const [cwd, leaf, calls] = [project.cwd(), branch.getLeafId(), callsAfter(branch, at)];
	const succeeded = calls.filter(({ state }) => state === "ok");
	const edits = [...waiting, ...editsOf(succeeded, before)];
	const git = await openGit(project, cwd, signal, LONGEST_MS);
	const after = await scan(git, cwd, isProtected, before);
	const touched = await touchedBetween(git, before, after);
	const meanwhile = callsAfter(branch, leaf);
	const unsettled = new Set(editsOf(meanwhile, before).map(({ path }) => path));
	// An edited file that looks untouched has had its edit undone.
	const paths = [...new Set([...touched, ...edits.map(({ path }) => path)])];
	const guarded = [...calls, ...meanwhile].flatMap(({ args }) => {
		const program = args.command ?? args.code;
		return typeof program === "string" && exposes(exposureOf(readCall({ id: "", tool: "bash", args }), isProtected))
			? program
			: [];
	});
	const settled = paths.filter((path) => !unsettled.has(path) && !isProtected(join(cwd, path)));
	const blocks = await report(git, { before, after, paths: settled, edits, guarded });
	for (const path of unsettled) after.files.set(path, { ...versionIn(before, path), stamp: "unsettled" });
	const baseline = { tree: after, at: leaf, edits: edits.filter(({ path }) => unsettled.has(path)) };
	return { blocks, files: settled, remember: { baseline: Promise.resolve(baseline), scannedAt: leaf } };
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

/** What a watcher's update says about files, beyond the digest. */
export async function treeChanges(
	parts: TreeParts,
	{ plan, memory, signal }: Pick<Run, "plan" | "memory" | "signal">,
): Promise<TreeChanges> {
	const { branch } = parts;
	const unchanged = { blocks: [], remember: {} };
	const wroteAfter = (id: string | null): boolean => entriesAfter(branch, id).some(mayHaveWritten);
	// A command that ended during the last scan was in that review, while its changes may not have been.
	if (!wroteAfter(memory.cursor) && !(memory.scannedAt && wroteAfter(memory.scannedAt))) return unchanged;
	const isProtected = protectionOf(parts, plan.advisor);
	let baseline: Baseline | undefined;
	let failure: string | undefined;
	try {
		const changes = await inTime(signal, async (stop) => {
			baseline = await memory.baseline;
			return baseline?.tree && compare(parts, { ...baseline, tree: baseline.tree }, isProtected, stop);
		});
		if (changes) return changes;
		failure = baseline?.failure;
	} catch (error) {
		failure = messageOf(error);
	}
	signal.throwIfAborted();
	const blocks = callsAfter(branch, memory.cursor).flatMap(({ tool, args, state }) =>
		state === "running" || tool === "!" ? [] : writtenFiles(readCall({ id: "", tool, args }), isProtected),
	);
	if (failure) {
		const render = ([cause = ""]: string[]): string =>
			`[the working tree could not be compared: ${inert(cut(oneLine(cause), 200))}]`;
		blocks.push({ texts: [failure], render });
	}
	return { blocks, remember: baseline?.tree ? NO_BASELINE : {} };
}
