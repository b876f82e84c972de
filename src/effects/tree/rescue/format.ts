/**
 * A copy on disk is one folder, named `<project>-<id>`:
 *
 * - `copy.json` has the version, and what a list of copies shows.
 * - `entries.json` lists each file, link and folder, with its name and mode.
 * - `files/7` or `protected/7` is the content of the file with the number 7.
 *
 * Contents go by number, so the store holds no link to follow, and no `.git` or config file that a tool would pick up.
 */
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { amount, type Check, flag, having, listOf, oneOf, parseChecked, type Shape, text } from "../../base/checks.ts";
import type { Loss } from "../loss.ts";
import { isName, type Name, parentsOf } from "./names.ts";

export const VERSION = 1;
export const HEADER = "copy.json";
export const ENTRIES = "entries.json";
export const FILES = "files";
export const PROTECTED = "protected";

export interface CopyInfo {
	id: string;
	/** In milliseconds since 1970. */
	at: number;
	command: string;
	/** Relative to the project. A folder ends in a slash. */
	targets: string[];
	/** Links count as files. */
	files: number;
	bytes: number;
	commits: Loss["commits"];
}

export interface Header extends Omit<CopyInfo, "id"> {
	version: number;
	/** For whoever looks into the store by hand. A restore never goes by it. */
	root: string;
	/** How many are in `files/`, which tells a copy whose removal was cut short. */
	contents: number;
}

export interface FileEntry {
	kind: "file";
	name: Name;
	mode: number;
	bytes: number;
	isProtected: boolean;
	/** It names the content, and is 0 until that is copied. */
	number: number;
}

export type Entry = FileEntry | { kind: "folder"; name: Name; mode: number } | { kind: "link"; name: Name; to: Name };

const mode: Check = (value) => Number.isInteger(value) && amount(value) && (value as number) <= 0o7777;

const HEADER_SHAPE: Shape<Header> = {
	version: oneOf(VERSION),
	root: text,
	at: amount,
	command: text,
	targets: listOf(text),
	files: amount,
	bytes: amount,
	contents: amount,
	commits: listOf(having({ name: text, id: text, restore: text })),
};

const ENTRY_CHECKS = [
	having({ kind: oneOf("file"), name: isName, mode, bytes: amount, isProtected: flag, number: amount }),
	having({ kind: oneOf("folder"), name: isName, mode }),
	having({ kind: oneOf("link"), name: isName, to: text }),
];

export function contentOf(copy: string, { isProtected, number }: FileEntry): string {
	return join(copy, isProtected ? PROTECTED : FILES, String(number));
}

function textAt(path: string): Promise<string> {
	return readFile(path, "utf8").catch(() => "");
}

export async function readHeader(copy: string): Promise<Header | "newer" | "damaged"> {
	const json = await textAt(join(copy, HEADER));
	const header = parseChecked<Header>(json, having(HEADER_SHAPE));
	if (header) return header;
	const isNewer = having({ version: (value) => amount(value) && (value as number) > VERSION });
	return parseChecked(json, isNewer) ? "newer" : "damaged";
}

export async function isWhole(copy: string, { contents }: Header): Promise<boolean> {
	const [parts, files] = await Promise.all(
		[copy, join(copy, FILES)].map((folder) => readdir(folder).catch((): string[] => [])),
	);
	return parts?.includes(ENTRIES) === true && files?.length === contents;
}

/** Nothing, unless every name stays in the project, occurs once, and lies below no file or link of the same copy. */
export async function readEntries(copy: string): Promise<Entry[] | undefined> {
	const isEntry: Check = (value) => ENTRY_CHECKS.some((check) => check(value));
	const entries = parseChecked<Entry[]>(await textAt(join(copy, ENTRIES)), listOf(isEntry));
	if (!entries) return undefined;
	const kinds = new Map(entries.map(({ name, kind }) => [name, kind]));
	const isInFolders = ({ name }: Entry): boolean =>
		parentsOf(name).every((parent) => (kinds.get(parent) ?? "folder") === "folder");
	return kinds.size === entries.length && entries.every(isInFolders) ? entries : undefined;
}

export function infoOf(id: string, { at, command, targets, files, bytes, commits }: Header): CopyInfo {
	return { id, at, command, targets, files, bytes, commits };
}
