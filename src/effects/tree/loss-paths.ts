/** Finds the files and folders that a command's words name, as the shell and `find` would. */
import type { Dirent, Stats } from "node:fs";
import { lstat, readdir, realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import picomatch from "picomatch";
import { isInside } from "../base/paths.ts";
import { COMPUTED, type Files, type FindTest, type Found, IS_COMPUTED } from "../shell/targets.ts";
import { doom, leaveOut, MOST_FILES, offLimits, type Scale } from "./loss-scale.ts";

/** It stands for the bytes of a name that are not UTF-8. Such a file cannot be opened by the name that we have. */
export const UNDECODED = "\ufffd";
const WILDCARD = /[*?[]|[+@!]\(/;
/** More of them could make a pattern slow to match. */
const MOST_STARS = 4;

function absent(error: NodeJS.ErrnoException): undefined {
	if (error.code === "ENOENT" || error.code === "ENOTDIR") return undefined;
	throw error;
}

export function statOf(path: string): Promise<Stats | undefined> {
	return lstat(path).catch(absent);
}

export function realOf(path: string): Promise<string | undefined> {
	return realpath(path).catch(absent);
}

/** It keeps `..`, since only the disk knows where that leads behind a link. */
function placed(folder: string, typed: string): string {
	const path = typed.replace(/^~(?=\/|$)/, () => homedir());
	return isAbsolute(path) ? path : `${folder}/${path}`;
}

function checkStars(pattern: string): void {
	if (pattern.split(/\*+/).length > MOST_STARS + 1) throw new Error("a pattern has too many wildcards");
}

/** The paths that a word stands for. A wildcard that matches nothing stays as it is, as in the shell. */
export async function expanded(scale: Scale, folder: string, word: string): Promise<string[]> {
	const whole = placed(folder, word);
	const parts = word.split("/");
	const first = parts.findIndex((part) => WILDCARD.test(part));
	if (first < 0) return [whole];
	const start = placed(folder, [...parts.slice(0, first), ""].join("/"));
	if (!isInside(scale.root, (await realOf(start)) ?? start)) return [whole];
	let paths = [start.replace(/\/$/, "")];
	for (const part of parts.slice(first)) {
		checkStars(part);
		const matches = WILDCARD.test(part) && picomatch(part, { nobrace: true, nonegate: true, dot: true, posix: true });
		const isShown = (name: string): boolean => part.startsWith(".") || !name.startsWith(".");
		const next: string[] = [];
		for (const path of paths) {
			scale.signal.throwIfAborted();
			const names = matches ? ((await readdir(`${path}/`).catch(absent)) ?? []) : [part];
			for (const name of names) if (!matches || (isShown(name) && matches(name))) next.push(`${path}/${name}`);
		}
		if (next.length > MOST_FILES) throw new Error("a wildcard matches too many files");
		paths = next;
	}
	const present = await Promise.all(paths.map(statOf));
	const found = paths.filter((path, at) => present[at] || path.includes(UNDECODED));
	// The same word may stand in quotes elsewhere in the line.
	return found.length === 0 || (await statOf(whole)) ? [...found, whole] : found;
}

/** `rm link` removes the link, and `rm -r link/` what it leads to. */
async function located(path: string, follows: boolean): Promise<string | undefined> {
	// It cannot be looked up, but the folder above can, and a rescue copy finds it from there.
	if (path.includes(UNDECODED) && !(await statOf(path))) {
		const lastDecoded = path.lastIndexOf("/", path.indexOf(UNDECODED));
		const above = await realOf(path.slice(0, lastDecoded + 1));
		return above && join(above, path.slice(lastDecoded + 1));
	}
	if (follows || /\/\.{0,2}$/.test(path)) return realOf(path);
	const parent = await realOf(dirname(path));
	return parent && (await statOf(path)) ? join(parent, basename(path)) : undefined;
}

async function pathsOf(scale: Scale, folder: string, word: string, isGlob: boolean): Promise<string[]> {
	if (!COMPUTED.test(word)) return isGlob ? expanded(scale, folder, word) : [placed(folder, word)];
	leaveOut(scale, word, IS_COMPUTED);
	return [];
}

export async function findFiles(scale: Scale, folder: string, { how, specs, from, isAtMost }: Files): Promise<void> {
	scale.isAtMost ||= isAtMost === true;
	for (const spec of specs) {
		scale.signal.throwIfAborted();
		const isFolder = from !== undefined && (await stat(placed(folder, spec)).catch(absent))?.isDirectory();
		const landsInside = isFolder && basename(from) !== basename(spec);
		const word = landsInside ? `${spec}/${basename(from)}` : spec;
		const paths = await pathsOf(scale, folder, word, scale.isGlob(spec) || scale.isGlob(from ?? ""));
		const places = await Promise.all(paths.map((path) => located(path, how === "overwrite")));
		for (const [at, path] of places.entries()) {
			const typed = paths[at] ?? "";
			const why = path ? undefined : offLimits(scale, (await realOf(dirname(typed))) ?? join(typed));
			// A folder that is copied over another one is merged into it.
			if (path && from !== undefined && (await statOf(path))?.isDirectory()) scale.isAtMost = true;
			if (path) doom(scale, { path });
			else if (how === "overwrite") scale.isInDoubt = true;
			else if (why) leaveOut(scale, word, "outside the project");
			else scale.missing.push(word);
		}
	}
}

interface Visited {
	/** As `find` would print it. */
	typed: string;
	depth: number;
	entry: Dirent | Stats;
}

function matcherOf({ test, value, isNegated }: FindTest): (visited: Visited) => boolean {
	if (test === "-mindepth") return ({ depth }) => depth >= Number(value);
	if (test === "-maxdepth") return () => true;
	if (test === "-type") {
		const typeOf = (entry: Visited["entry"]): string =>
			entry.isDirectory() ? "d" : entry.isSymbolicLink() ? "l" : entry.isFile() ? "f" : "";
		return ({ entry }) => typeOf(entry) === "" || (typeOf(entry) === value) !== isNegated;
	}
	checkStars(value);
	// Unlike the shell's, these wildcards also match a slash and a leading dot.
	const source = value
		.replace(/[.+^(){}|\]]/g, "\\$&")
		.replace(/\*+/g, ".*")
		.replaceAll("?", ".");
	const pattern = new RegExp(`^${source}$`, test === "-iname" ? "isu" : "su");
	return ({ typed }) => pattern.test(test === "-path" ? typed : basename(typed)) !== isNegated;
}

export async function findFound(scale: Scale, folder: string, found: Found): Promise<void> {
	scale.isAtMost ||= found.isAtMost;
	const matchers = found.tests.map(matcherOf);
	const deepest = Number(found.tests.findLast(({ test }) => test === "-maxdepth")?.value ?? Number.POSITIVE_INFINITY);
	let matched = 0;
	async function visit(path: string, visited: Visited): Promise<void> {
		scale.signal.throwIfAborted();
		const { typed, depth, entry } = visited;
		const goesWhole = !entry.isDirectory() || found.takesFolders || matchers.length === 0;
		if (goesWhole && matchers.every((matches) => matches(visited))) {
			if (++matched > MOST_FILES) throw new Error("find selects too many files");
			return doom(scale, { path });
		}
		if (!entry.isDirectory() || depth >= deepest) return;
		if (path.includes(UNDECODED)) {
			scale.isAtMost = true;
			return doom(scale, { path });
		}
		for (const inner of await readdir(path, { withFileTypes: true })) {
			const innerTyped = `${typed.replace(/\/$/, "")}/${inner.name}`;
			await visit(join(path, inner.name), { typed: innerTyped, depth: depth + 1, entry: inner });
		}
	}
	for (const spec of found.specs) {
		for (const start of await pathsOf(scale, folder, spec, scale.isGlob(spec))) {
			const path = await located(start, false);
			const why = path && offLimits(scale, path);
			const typed = start.startsWith(`${folder}/`) && !/^[~/]/.test(spec) ? start.slice(folder.length + 1) : start;
			if (!path) scale.missing.push(spec);
			else if (why) leaveOut(scale, path, why);
			else await visit(path, { typed, depth: 0, entry: await lstat(path) });
		}
	}
	if (matched === 0) scale.isInDoubt = true;
}

/** Everything in a folder that is no folder, without following links. Past `most`, there is no list. */
export async function filesUnder(folder: string, most: number, signal: AbortSignal): Promise<string[] | undefined> {
	const files: string[] = [];
	const folders = [folder];
	// The loop also visits the folders that it appends.
	for (const each of folders) {
		signal.throwIfAborted();
		for (const entry of await readdir(each, { withFileTypes: true }))
			(entry.isDirectory() ? folders : files).push(join(each, entry.name));
		if (files.length > most) return undefined;
	}
	return files;
}
