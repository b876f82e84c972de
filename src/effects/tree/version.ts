/** One file at one moment, read from the disk or from a commit. */
import { createReadStream } from "node:fs";
import { lstat, readFile, realpath } from "node:fs/promises";
import { text as streamed } from "node:stream/consumers";
import { type Git, listOf, outputOf } from "./git.ts";

export const LARGEST_FILE_BYTES = 256 * 1024;
/** As much as git reads to tell a binary file. */
const START_BYTES = 8000;
const MOST_FETCHED_BYTES = 4 * 1024 * 1024;
/** A host may keep its sessions in the project. They hold all the output and reasoning that the digest leaves out. */
const SESSION_FILE = /^(\{.*\n)?\{"type":"session",/;

/** `hidden` is binary or a link, `unread` is too large to keep, and `committed` is yet to be fetched. */
export interface FileVersion {
	kind: "text" | "absent" | "hidden" | "unread" | "committed";
	text?: string;
	commit?: string;
	/** Changes whenever the file is written. A missing file has none. */
	stamp?: string;
	changedAt?: number;
}

export const ABSENT: FileVersion = { kind: "absent" };

/** Git may convert line ends on checkout, so they count as no change. */
export function plain(text: string): string {
	return text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
}

export function linesOf(text: string): string[] {
	return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

/** A missing newline at the end counts as no change either. */
export function ended(text: string): string {
	return text === "" || text.endsWith("\n") ? text : `${text}\n`;
}

function versionOf(text: string): FileVersion {
	const binary = text.includes("\0") || text.startsWith("version https://git-lfs.");
	return binary || SESSION_FILE.test(text) ? { kind: "hidden" } : { kind: "text", text: ended(plain(text)) };
}

/** Only a regular file has a size. */
export async function statOf(file: string): Promise<{ stamp?: string; size?: number; changedAt?: number }> {
	const stat = await lstat(file).catch(() => undefined);
	if (!stat) return {};
	return {
		stamp: `${stat.ino} ${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}`,
		size: stat.isFile() ? stat.size : undefined,
		changedAt: stat.ctimeMs,
	};
}

/** Of a file that is not to be kept, the start is read to tell whether it may be named. */
export async function readVersion(file: string, keep: boolean): Promise<FileVersion> {
	try {
		// A folder on the way may have become a link to somewhere else.
		if ((await realpath(file)) !== file) return { kind: "hidden" };
		if (keep) return versionOf(await readFile(file, "utf8"));
		const { kind } = versionOf(await streamed(createReadStream(file, { end: START_BYTES })));
		return { kind: kind === "hidden" ? kind : "unread" };
	} catch {
		return { kind: "unread" };
	}
}

/** A host's `exec` gives a program no input, which rules out `cat-file --batch`. So grep prints every line instead. */
async function blobTexts(git: Git, ids: string[]): Promise<Map<string, string>> {
	const texts = new Map<string, string>();
	if (ids.length === 0) return texts;
	const plainly = ["--text", "--no-textconv", "--no-color", "--no-line-number", "--no-column", "--basic-regexp"];
	const output = await outputOf(git, "grep", "-z", ...plainly, "-e", "", ...ids, "--");
	for (const line of linesOf(output)) {
		const end = line.indexOf("\0");
		const id = line.slice(0, end);
		texts.set(id, `${texts.get(id) ?? ""}${line.slice(end + 1)}\n`);
	}
	return texts;
}

/** These files as a commit has them, by two processes however many they are. Those that it lacks are left out. */
export async function committedVersions(git: Git, commit: string, paths: string[]): Promise<Map<string, FileVersion>> {
	const versions = new Map<string, FileVersion>();
	const wanted = new Map<string, string>();
	let room = MOST_FETCHED_BYTES;
	for (const entry of await listOf(git, "--literal-pathspecs", "ls-tree", "-l", "-z", commit, "--", ...paths)) {
		const [mode = "", type, id = "", digits] = entry.split(/\s+/, 4);
		const [path, size] = [entry.slice(entry.indexOf("\t") + 1), Number(digits)];
		if (type === "tree") continue;
		if (!mode.startsWith("100")) versions.set(path, { kind: "hidden" });
		else if (size === 0) versions.set(path, versionOf(""));
		else if (size > Math.min(room, LARGEST_FILE_BYTES)) versions.set(path, { kind: "unread" });
		else {
			wanted.set(path, id);
			room -= size;
		}
	}
	const texts = await blobTexts(git, [...new Set(wanted.values())]);
	for (const [path, id] of wanted) versions.set(path, versionOf(texts.get(id) ?? ""));
	return versions;
}
