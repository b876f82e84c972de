/** The working tree at one moment: a commit, and a copy in memory of each file that differs from it. */
import { readdir, realpath } from "node:fs/promises";
import { join, resolve } from "node:path";
import { filtersIn, type Git, isOff, listOf, outputOf } from "./git.ts";
import { ABSENT, type FileVersion, LARGEST_FILE_BYTES, readVersion, statOf } from "./version.ts";
import type { Withheld } from "./withheld.ts";

const MOST_KEPT_BYTES = 16 * 1024 * 1024;
const MOST_FILES = 5000;
/** Protected files are looked for among this many ignored files and as many tracked ones, from the top down. */
const MOST_SEARCHED = 1000;
/** How many fields stand before the path, in each kind of line that `git status --porcelain=v2` prints. */
const FIELDS: Record<string, number> = { "1": 8, u: 10, "?": 1, "!": 1 };

export interface Scan {
	/** The real path of the folder that was scanned, and the way to it from the top of its repository. */
	root: string;
	prefix: string;
	/** There is none before the first commit. */
	head?: string;
	branch?: string;
	startedAt: number;
	/** The files that differ from `head`, by their path from `root`. */
	files: Map<string, FileVersion>;
	/** Those among them that git does not track. */
	untracked: Set<string>;
	/** Set where the user's git lists no untracked files, to the files that it does track. */
	only?: Set<string>;
	index: Index;
}

/** What a scan keeps of git's index. Listing a large one is slow, so that is done again only once it has changed. */
interface Index {
	file: string;
	stamp?: string;
	/** The tracked files nearest the top. */
	topmost: string[];
	/** All of them, if they were asked for. */
	tracked?: Set<string>;
}

async function lineOf(git: Git, ...args: string[]): Promise<string> {
	return (await outputOf(git, ...args)).replace(/\n$/, "");
}

function nearestTheTop(paths: string[]): string[] {
	if (paths.length <= MOST_SEARCHED) return paths;
	const byDepth = Object.groupBy(paths, (path) => path.split("/").length);
	return Object.values(byDepth)
		.flatMap((level = []) => level)
		.slice(0, MOST_SEARCHED);
}

/** Tells `withheld` of the files that the user has told git not to look at, and those that it stores through a filter. */
async function readIndex(git: Git, root: string, withheld: Withheld, whole: boolean, earlier?: Index): Promise<Index> {
	const file = earlier?.file ?? resolve(root, await lineOf(git, "rev-parse", "--git-path", "index"));
	const { stamp } = await statOf(file);
	if (stamp && earlier?.stamp === stamp && (earlier.tracked || !whole)) return earlier;
	const [entries, filtered] = await Promise.all([
		listOf(git, "ls-files", "-z", "-v"),
		filtersIn(git.config).length > 0 ? listOf(git, "ls-files", "-z", "--", ".", ":(exclude,attr:!filter)") : [],
	]);
	// A sparse checkout marks the files that are merely not there in the same way.
	const overlooked = isOff(git.config.get("core.sparsecheckout") ?? "off") ? /^[a-zS]/ : /^[a-z]/;
	for (const entry of entries) if (overlooked.test(entry)) withheld.ignore(join(root, entry.slice(2)));
	for (const path of filtered) withheld.add(join(root, path), "filtered");
	const tracked = entries.map((entry) => entry.slice(2));
	return { file, stamp, topmost: nearestTheTop(tracked), tracked: whole ? new Set(tracked) : undefined };
}

async function copiesOf(root: string, paths: string[], earlier?: Scan): Promise<Scan["files"]> {
	const files = new Map<string, FileVersion>();
	let room = MOST_KEPT_BYTES;
	const stats = await Promise.all(paths.map((path) => statOf(join(root, path))));
	for (const [index, path] of paths.entries()) {
		const { stamp, size, changedAt } = stats[index] ?? {};
		const known = earlier?.files.get(path);
		let version: FileVersion;
		if (!stamp) version = ABSENT;
		else if (known?.stamp === stamp) version = known;
		else if (size === undefined) version = { kind: "hidden" };
		else version = await readVersion(join(root, path), size <= Math.min(room, LARGEST_FILE_BYTES));
		room -= version.text?.length ?? 0;
		files.set(path, { ...version, stamp, changedAt });
	}
	return files;
}

/**
 * Scans a folder in a repository, and tells `withheld` what is private there. Files that have not been written since
 * the `earlier` scan are not read again.
 */
export async function scan(git: Git, cwd: string, withheld: Withheld, earlier?: Scan): Promise<Scan> {
	const startedAt = Date.now();
	const hidesUntracked = earlier?.only !== undefined || isOff(git.config.get("status.showuntrackedfiles"));
	const options = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=all"];
	const others = hidesUntracked ? ["--untracked-files=no"] : ["--untracked-files=all", "--ignored=matching"];
	const root = await realpath(cwd);
	const [top, prefix, status, index] = await Promise.all([
		readdir(cwd),
		earlier?.prefix ?? lineOf(git, "rev-parse", "--show-prefix"),
		listOf(git, "status", ...options, ...others, "--", "."),
		readIndex(git, root, withheld, hidesUntracked, earlier?.index),
	]);
	const header = (name: string): string | undefined =>
		status.find((line) => line.startsWith(`# branch.${name} `))?.split(" ")[2];
	const listed = (kinds: string): string[] =>
		status
			.filter((line) => kinds.includes(line.charAt(0)))
			.map((line) => line.split(" ").slice(FIELDS[line.charAt(0)]).join(" ").slice(prefix.length));
	const inRoot = (path: string): string => join(root, path);

	const ignored = listed("!").filter(Boolean);
	for (const path of ignored) withheld.ignore(inRoot(path));
	const differing = listed("1u?").filter((path) => !withheld.isIgnored(inRoot(path)));
	if (differing.length > MOST_FILES) throw new Error(`more than ${MOST_FILES} files are changed or untracked`);
	await withheld.study([...top, ...differing, ...nearestTheTop(ignored), ...index.topmost].map(inRoot));
	const open = differing.filter((path) => !withheld.isProtected(inRoot(path)));

	const files = await copiesOf(root, open, earlier);
	const [head, branch] = [header("oid"), header("head")];
	return {
		root,
		prefix,
		head: head === "(initial)" ? undefined : head,
		branch: branch === "(detached)" ? undefined : branch,
		startedAt,
		files,
		untracked: new Set(listed("?").filter((path) => files.has(path))),
		only: index.tracked,
		index,
	};
}

/** The same folder as a commit has it, to compare a scan with. */
export function atCommit(like: Scan, commit: string | undefined): Scan {
	return { ...like, head: commit, files: new Map(), untracked: new Set() };
}

/** Where the scan has no copy of a file, the file was as in its commit. */
export function versionIn({ files, head }: Scan, path: string): FileVersion {
	return files.get(path) ?? (head ? { kind: "committed", commit: head } : ABSENT);
}
