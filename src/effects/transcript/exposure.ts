/** Finds where a tool call or its output would expose a protected file. docs/guards.md says what it cannot see. */

import type { Protection } from "../base/protected.ts";
import { printable } from "../base/text.ts";
import { inFolder } from "../shell/files.ts";
import type { Call } from "./call.ts";

export interface Exposure {
	/** The protected paths that a call names. */
	paths: string[];
	/** Why its command could not be read, in which case it may name any file. */
	unread?: string;
}

/** A longer text is not taken for a path. */
const LONGEST_PATH_CHARS = 1024;
const LEFT_OUT = "[a protected file, not shown]";

/** Text repeats its words, and a match against every pattern costs more than a look-up. */
function remembering(isProtected: Protection): (path: string) => boolean {
	const known = new Map<string, boolean>();
	return (path) => {
		if (path === "" || path.length > LONGEST_PATH_CHARS) return false;
		if (!known.has(path)) known.set(path, isProtected(path));
		return known.get(path) === true;
	};
}

/** A program names its files in quotes. Its other words, such as `process.env`, are not paths. */
function quotedIn(code: string): string[] {
	return code.split("\n").flatMap((line) => ['"', "'", "`"].flatMap((quote) => line.split(quote).slice(1, -1)));
}

/** The smallest pieces come first, because the rest of a word may be what is written to the file. */
function pathsIn(word: string, test: (path: string) => boolean): string[] {
	const pieces = word.split(/[\s"'`<>|;&=:,(){}[\]*$\\]+/).filter(test);
	if (pieces.length > 0) return pieces;
	const spaced = [word.split(/[:="']/), [word], /^-\w/.test(word) ? [word.slice(2)] : []];
	return spaced.map((paths) => paths.filter(test)).find((paths) => paths.length > 0) ?? [];
}

function ownExposure({ line, code, folder, env, paths: named }: Call, isProtected: Protection): Exposure {
	const test = remembering(isProtected);
	const commands = line?.commands ?? [];
	const words = commands.flatMap(({ name, words, assignments, redirects, input }) => [
		name,
		...words,
		...assignments.flatMap(({ values }) => values),
		...redirects.map(({ target }) => target),
		// A short input may be a list of files, as for `xargs`.
		...input.flatMap((text) => (/\s/.test(text.trim()) ? [] : text.trim())),
	]);
	// After `cd .git`, the word `config` is a protected file too.
	const afterCd = commands.flatMap((command) =>
		folder || command.folder
			? [...command.words, ...command.redirects.map(({ target }) => target)]
					.filter((word) => !/\s/.test(word))
					.map((word) => inFolder(folder, inFolder(command.folder, word)))
			: [],
	);
	const literals = [code ?? "", ...commands.flatMap(({ input }) => input)].flatMap(quotedIn);
	const paths = [
		// A path may carry a line selector, or be a list.
		...[...named, ...named.flatMap((path) => path.split(/[:;,]/)), ...literals].filter(test),
		...[...new Set([...words, ...(line?.otherWords ?? []), ...Object.values(env)])].flatMap((word) =>
			pathsIn(word, test),
		),
		...[...new Set(line?.globs)].filter((glob) => glob.length <= LONGEST_PATH_CHARS && isProtected.byGlob(glob)),
	];
	return { paths: [...new Set(paths.length > 0 ? paths : afterCd.filter(test))], unread: line?.unread };
}

/** A call that makes other calls holds what it passes to them, and may return what they read. */
export function exposureOf(call: Call, isProtected: Protection): Exposure {
	const all = [call, ...call.nested].map((made) => ownExposure(made, isProtected));
	return {
		paths: [...new Set(all.flatMap(({ paths }) => paths))],
		unread: all.find(({ unread }) => unread)?.unread,
	};
}

export function exposes({ paths, unread }: Exposure): boolean {
	return paths.length > 0 || unread !== undefined;
}

/** A search hit starts with `path:`, a line of context with `path-`, and `git grep` may put `revision:` before both. */
function hitPaths(line: string): string[] {
	const start = line.slice(0, LONGEST_PATH_CHARS);
	const [first = "", second = ""] = start.split(":", 2);
	const fields = /\s/.test(first) || /^\s/.test(second) ? [first] : [first, second];
	return fields.flatMap((field, index) => {
		const ends = [...field.matchAll(/(?<=\S)-/g).take(20)].map((dash) => dash.index);
		const closed = start[first.length + index * (second.length + 1)] === ":";
		return [...ends, ...(closed ? [field.length] : [])].map((end) => field.slice(0, end).replaceAll('"', ""));
	});
}

/** The files of the diff that starts at this line, if one does. A new commit starts a section without any. */
function diffPaths(line: string, next: string): string[] | undefined {
	if (/^commit [\da-f]{7}/.test(line)) return [];
	if (line.startsWith("diff -")) return [...line.split(/ "?[ab]\//), ...line.split(" ")].slice(1);
	if (line.startsWith("--- ") && next.startsWith("+++ "))
		return [line, next].map((header) => header.slice(4).split("\t", 1).join(""));
	return undefined;
}

/** Leaves out search hits in protected files, and their sections in a diff or in the output of `head` and `tail`. */
export function withoutProtected(output: string, isProtected: Protection): string {
	const test = remembering(isProtected);
	const lines = output.split("\n");
	const plain = lines.map(printable);
	let section: "file" | "diff" | "hits" | undefined;
	return lines
		.flatMap((line, index) => {
			const text = plain[index] ?? "";
			const before = section;
			const file = /^==> (.+) <==$/.exec(text)?.[1];
			const diff = section === "file" ? undefined : diffPaths(text, plain[index + 1] ?? "");
			if (file) section = test(file) ? "file" : undefined;
			else if (diff) section = diff.some((path) => test(path.replaceAll('"', ""))) ? "diff" : undefined;
			else if (section === undefined || section === "hits") {
				// Some searches print a file's name once, above its numbered hits.
				const isHit = (hit = ""): boolean => /^(?:[ *]?\d+[:|-]|--$)/.test(hit);
				if (!isHit(text)) section = isHit(plain[index + 1]) && test(text.replace(/^#+ /, "")) ? "hits" : undefined;
			}
			if (section) return before ? [] : LEFT_OUT;
			return hitPaths(text).some(test) ? [] : line;
		})
		.join("\n");
}
