/**
 * `grep` and `find` with pi's output. Oh My Pi needs neither ripgrep nor fd, so they may be absent, and importing its
 * native search from an extension never resolves.
 */
import { execFile } from "node:child_process";
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import picomatch from "picomatch";

const MOST_MATCHES = 100;
const MOST_FILES = 1000;
const MOST_BYTES = 4_000_000;
const LINE_CHARS = 500;
const NEVER_WALKED = [".git", "node_modules"];

export interface Search {
	/** A real path. */
	path: string;
	pattern: string;
	glob?: string;
	ignoreCase?: boolean;
	context?: number;
}

async function* walk(base: string, folder: string): AsyncGenerator<string> {
	const entries = await readdir(join(base, folder), { withFileTypes: true }).catch(() => []);
	for (const entry of entries.sort((a, b) => a.name.localeCompare(b.name))) {
		if (entry.isFile()) yield folder + entry.name;
		else if (entry.isDirectory() && !NEVER_WALKED.includes(entry.name)) yield* walk(base, `${folder}${entry.name}/`);
	}
}

/** What git does not ignore. There is none outside a repository, or in a folder that is itself ignored. */
async function listedByGit(cwd: string, signal?: AbortSignal): Promise<string[]> {
	const args = ["-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--others", "--exclude-standard"];
	const listed = await promisify(execFile)("git", args, { cwd, signal, maxBuffer: 2 ** 28 }).catch(() => undefined);
	return [...new Set(listed?.stdout.split("\0").filter(Boolean))].sort();
}

/** The files under `base` that match, with no link on the way to them and a name that fits on one line. */
async function* filesIn(base: string, glob: string | undefined, signal?: AbortSignal): AsyncGenerator<string> {
	const wanted = glob ? picomatch(glob, { dot: true, basename: !glob.includes("/") }) : () => true;
	const listed = await listedByGit(base, signal);
	for await (const name of listed.length > 0 ? listed : walk(base, "")) {
		signal?.throwIfAborted();
		const path = join(base, name);
		if (wanted(name) && !/[\r\n]/.test(name) && (await realpath(path).catch(() => "")) === path) yield name;
	}
}

async function linesOf(path: string): Promise<string[]> {
	const stats = await stat(path);
	const text = stats.isFile() && stats.size <= MOST_BYTES ? await readFile(path, "utf8") : "";
	return text === "" || text.includes("\0") ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
}

function cutShort(lines: string[], most: number): string {
	return `${lines.join("\n")}\n\n[Only the first ${most} are shown. Narrow the search for more.]`;
}

export async function find({ path, pattern }: Search, signal?: AbortSignal): Promise<string> {
	const names: string[] = [];
	for await (const name of filesIn(path, pattern, signal)) {
		if (names.push(name) === MOST_FILES) return cutShort(names, MOST_FILES);
	}
	return names.join("\n") || "No files found matching pattern";
}

export async function grep(
	{ path, pattern, glob, ignoreCase, context }: Search,
	signal?: AbortSignal,
): Promise<string> {
	// Models write for ripgrep, which takes this flag inside the pattern.
	const source = pattern.replace(/^\(\?i\)/, "");
	const regex = new RegExp(source, ignoreCase || source !== pattern ? "i" : "");
	const around = Math.max(0, Math.floor(context ?? 0));
	const single = (await stat(path)).isFile();
	const output: string[] = [];
	let matches = 0;
	for await (const name of single ? [basename(path)] : filesIn(path, glob, signal)) {
		const lines = await linesOf(join(single ? dirname(path) : path, name)).catch(() => []);
		for (const [at, line] of lines.entries()) {
			if (!regex.test(line)) continue;
			for (let near = Math.max(0, at - around); near <= Math.min(lines.length - 1, at + around); near++) {
				const mark = near === at ? ":" : "-";
				output.push(`${name}${mark}${near + 1}${mark} ${lines[near]?.slice(0, LINE_CHARS)}`);
			}
			if (++matches === MOST_MATCHES) return cutShort(output, MOST_MATCHES);
		}
	}
	return output.join("\n") || "No matches found";
}
