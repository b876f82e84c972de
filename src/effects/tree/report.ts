/** Words the difference between two scans, within its limits. */
import { basename } from "node:path";
import { setImmediate } from "node:timers/promises";
import { count, cut, oneLine } from "../base/text.ts";
import type { FileEdit, FileVersion, TreeScan } from "../model/memory.ts";
import { type Block, inert, literal } from "../transcript/blocks.ts";
import { diffBlock } from "../transcript/diff.ts";
import type { Git } from "./git.ts";
import { loaded, statOf, versionIn } from "./scan.ts";
import { unshown } from "./unshown.ts";

const MOST_COMPARED = 30;
const MOST_NAMED = 20;
/** Once the diffs have come to this, further files are only named. One diff is cut at 200 lines. */
const MOST_LINES = 400;
const GENERATED_PATH =
	/(^|\/)(dist|vendor|node_modules|coverage|__generated__)\/|(\.lockb?|[-.]lock\.(json|yaml|hcl)|shrinkwrap\.json|go\.sum|\.min\.(js|css)|\.(js|css|ts)\.map|\.pb\.go|_pb2\.py)$/;
const GENERATED_TEXT = /@generated\b|\b(auto-?)?generated\b.*\bdo not (edit|modify)\b/i;
const BINARY_PATH =
	/\.(png|jpe?g|gif|webp|ico|pdf|zip|gz|tgz|jar|woff2?|ttf|mp[34]|wasm|so|dll|exe|pyc|[oa]|db|sqlite3?)$/i;
const HEADING =
	"[Other changes in the working tree since the last review. The user may have made them, and not the agent.]";

export interface Comparison {
	before: TreeScan;
	after: TreeScan;
	paths: string[];
	edits: FileEdit[];
	/** The commands that name a protected file. Another file that one of them names may now hold its contents. */
	guarded: string[];
}

function line(path: string, what: string): Block {
	return { texts: [path], render: ([name = ""]) => `${inert(cut(oneLine(name), 200))}: ${what}` };
}

function withDiff(path: string, what: string, patch: string): Block[] {
	const [title, diff] = [line(path, what), diffBlock(patch)];
	if (!diff) return [];
	const render = ([name = "", ...rest]: string[]): string => `${title.render([name])}\n${diff.render(rest)}`;
	return [{ texts: [path, ...diff.texts], render }];
}

function isGenerated(path: string, { text = "" }: FileVersion): boolean {
	return GENERATED_PATH.test(path) || GENERATED_TEXT.test(text.slice(0, 500));
}

/** Whether a command names a file, or a folder above it. */
function names(command: string, path: string): boolean {
	const folders = command.split(/[\s"';&|<>()]+/).map((word) => word.replace(/^\.\/|\/\.?$/g, ""));
	return command.includes(basename(path)) || folders.some((folder) => path.startsWith(`${folder}/`));
}

export async function report(git: Git, { before, after, paths, edits, guarded }: Comparison): Promise<Block[]> {
	const last = (path: string): number => Number(GENERATED_PATH.test(path));
	const isHidden = (path: string): boolean => BINARY_PATH.test(path) || after.files.get(path)?.kind === "hidden";
	const ordered = paths.filter((path) => !isHidden(path)).sort((a, b) => last(a) - last(b));
	const [removals, changes]: [Block[], Block[]] = [[], []];
	let room = MOST_LINES;
	for (const path of ordered.slice(0, MOST_COMPARED)) {
		await setImmediate();
		const [old, now] = await Promise.all([loaded(git, versionIn(before, path)), loaded(git, versionIn(after, path))]);
		if (old.kind === "hidden" || now.kind === "hidden") continue;
		// A file that git does not list, and that is there all the same, is ignored.
		if (now.kind === "absent" && !after.files.has(path) && (await statOf(after.root, path)).stamp) continue;
		const own = edits.filter((edit) => edit.path === path);
		const what = now.kind === "absent" ? "deleted" : old.kind === "absent" && own.length === 0 ? "created" : "changed";
		if (old.kind === "unread" || now.kind === "unread") {
			changes.push(line(path, `${what}, too large to compare`));
			continue;
		}
		const { removed, changed } = unshown(old.text ?? "", now.text ?? "", own);
		let withheld = room <= 0 ? "no room for its diff" : "";
		if (isGenerated(path, now.kind === "absent" ? old : now)) withheld = "generated";
		if (guarded.some((command) => names(command, path))) withheld = "named with a protected file, not shown";
		const show = (title: string, patch: string): Block[] => {
			if (withheld) return [line(path, `${title} (${withheld})`)];
			room -= Math.min(200, patch.split("\n").length);
			return withDiff(path, title, patch);
		};
		if (removed) removals.push(...show("the write removed lines", removed));
		if (changed) changes.push(...show(what, changed));
		else if (old.kind !== now.kind && own.length === 0) changes.push(line(path, `${what}, empty`));
	}
	const rest = ordered.slice(MOST_COMPARED).filter((path) => !edits.some((edit) => edit.path === path));
	changes.push(...rest.slice(0, MOST_NAMED).map((path) => line(path, "touched, not compared")));
	if (rest.length > MOST_NAMED) changes.push(literal(`[and ${count(rest.length - MOST_NAMED, "more file")}]`));
	return [...removals, ...(changes.length > 0 ? [literal(HEADING), ...changes] : [])];
}
