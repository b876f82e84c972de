/** The working tree at one moment: a commit, and a copy in memory of each file that differs from it. */
import { createReadStream } from "node:fs";
import { lstat, readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import { text as streamed } from "node:stream/consumers";
import type { Protection } from "../base/protected.ts";
import type { FileVersion, TreeScan } from "../model/memory.ts";
import { type Git, outputOf } from "./git.ts";

const LARGEST_FILE_BYTES = 256 * 1024;
const MOST_KEPT_BYTES = 16 * 1024 * 1024;
const MOST_FILES = 5000;
/** As much as git reads to tell a binary file. */
const START_BYTES = 8000;
/** A host may keep its sessions in the project. They hold all the output and reasoning that the digest leaves out. */
const SESSION_FILE = /^(\{.*\n)?\{"type":"session",/;
/** How many fields stand before the path, in each kind of line that `git status --porcelain=v2` prints. */
const FIELDS: Record<string, number> = { "1": 8, u: 10, "?": 1 };
const ABSENT: FileVersion = { kind: "absent" };

/** Git may convert line ends on checkout, so they count as no change. */
export function plain(text: string): string {
	return text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
}

function versionOf(text: string): FileVersion {
	const binary = text.includes("\0") || text.startsWith("version https://git-lfs.");
	return binary || SESSION_FILE.test(text) ? { kind: "hidden" } : { kind: "text", text: plain(text) };
}

/** The stamp changes whenever the file is written. A missing file has none. */
export async function statOf(root: string, path: string): Promise<{ stamp?: string; size?: number }> {
	const stat = await lstat(join(root, path)).catch(() => undefined);
	if (!stat) return {};
	return {
		stamp: `${stat.ino} ${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}`,
		size: stat.isFile() ? stat.size : undefined,
	};
}

/** Of a file that is not to be kept, the start is read to tell whether it may be named. */
async function read(root: string, path: string, keep: boolean): Promise<FileVersion> {
	const full = join(root, path);
	try {
		// A folder on the way may have become a link to somewhere else.
		if ((await realpath(full)) !== full) return { kind: "hidden" };
		if (keep) return versionOf(await readFile(full, "utf8"));
		const { kind } = versionOf(await streamed(createReadStream(full, { end: START_BYTES })));
		return { kind: kind === "hidden" ? kind : "unread" };
	} catch {
		return { kind: "unread" };
	}
}

/** False in a folder that a repository further up ignores, since git sees nothing there. */
export async function isInGit(git: Git): Promise<boolean> {
	const { code, stdout } = await git("rev-parse", "--is-inside-work-tree", "--show-prefix");
	const [inside, prefix] = stdout.split("\n");
	return code === 0 && inside === "true" && (!prefix || (await git("check-ignore", "-q", ".")).code !== 0);
}

/** Files that have not been written since the `earlier` scan are not read again. */
export async function scan(git: Git, cwd: string, isProtected: Protection, earlier?: TreeScan): Promise<TreeScan> {
	const options = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=all"];
	const [root, prefix, status] = await Promise.all([
		realpath(cwd),
		earlier?.prefix ?? outputOf(git, "rev-parse", "--show-prefix").then((line) => line.replace(/\n$/, "")),
		outputOf(git, "status", ...options, "--untracked-files=all", "--", "."),
	]);
	const lines = status.split("\0", MOST_FILES + 10);
	const paths = lines.flatMap((line) => {
		const fields = FIELDS[line.charAt(0)];
		return fields ? line.split(" ").slice(fields).join(" ").slice(prefix.length) : [];
	});
	if (paths.length > MOST_FILES) throw new Error(`more than ${MOST_FILES} files are changed or untracked`);
	const files = new Map<string, FileVersion>();
	let room = MOST_KEPT_BYTES;
	const stats = await Promise.all(paths.map((path) => statOf(root, path)));
	for (const [index, path] of paths.entries()) {
		const { stamp, size } = stats[index] ?? {};
		const known = earlier?.files.get(path);
		let version: FileVersion;
		if (!stamp) version = ABSENT;
		else if (known?.stamp === stamp) version = known;
		else if (size === undefined || isProtected(join(cwd, path))) version = { kind: "hidden" };
		else version = await read(root, path, size <= Math.min(room, LARGEST_FILE_BYTES));
		room -= version.text?.length ?? 0;
		files.set(path, { ...version, stamp });
	}
	return { root, prefix, head: /^# branch\.oid ([\da-f]+)\0/.exec(status)?.[1], files };
}

/** Where the scan has no copy of a file, the file was as in its commit. */
export function versionIn({ files, head, prefix }: TreeScan, path: string): FileVersion {
	return files.get(path) ?? (head ? { kind: "committed", object: `${head}:${prefix}${path}` } : ABSENT);
}

/** Fetches the text of a committed version. */
export async function loaded(git: Git, version: FileVersion): Promise<FileVersion> {
	if (!version.object) return version;
	const colon = version.object.indexOf(":");
	const [commit, path] = [version.object.slice(0, colon), version.object.slice(colon + 1)];
	const entry = await outputOf(git, "--literal-pathspecs", "ls-tree", "-l", "--full-tree", commit, "--", path);
	const [mode = "", , id = "", size] = entry.split(/\s+/, 4);
	if (!mode) return ABSENT;
	if (!mode.startsWith("100")) return { kind: "hidden" };
	return Number(size) <= LARGEST_FILE_BYTES
		? versionOf(await outputOf(git, "cat-file", "blob", id))
		: { kind: "unread" };
}

/** The files that may differ between two scans. A commit alone changes none. */
export async function touchedBetween(git: Git, before: TreeScan, after: TreeScan): Promise<string[]> {
	const paths = new Set([...after.files.keys(), ...before.files.keys()]);
	if (after.head && after.head !== before.head) {
		const listing = before.head ? ["diff-tree", "--relative", "--no-renames"] : ["ls-tree"];
		const commits = before.head ? [before.head, after.head] : [after.head];
		const names = await outputOf(git, ...listing, "-r", "-z", "--name-only", ...commits);
		for (const path of names.split("\0")) if (path) paths.add(path);
	}
	const touched: string[] = [];
	for (const path of paths) {
		const old = before.files.get(path);
		const now = old && (after.files.get(path) ?? (await statOf(after.root, path)));
		if (!old || old.stamp !== now?.stamp) touched.push(path);
	}
	return touched;
}
