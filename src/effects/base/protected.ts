/** Which paths `privacy.protectedPaths` covers. Where an entry or a path can be read in several ways, each way counts. */
import { homedir } from "node:os";
import { posix } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import picomatch from "picomatch";
import { originalsOf } from "./backups.ts";
import { HOME, isInside, meaningsOf, realPath } from "./paths.ts";

/** Templates that are meant to be committed. */
const EXAMPLES = /\.(example|sample|template)$/i;
const LONGEST_GLOB_CHARS = 64;
const COPIED_NAMES = 8;

export interface Protection {
	(path: string): boolean;
	/**
	 * Whether a shell's glob, such as `.e*`, could expand to a protected path. A name that starts with a wildcard does
	 * not count, or `ls *` would.
	 */
	byGlob(glob: string): boolean;
}

/**
 * One spelling for all that a host may take for the same path. Its tools try other spaces, accents and apostrophes when
 * a file is missing. `C:\x`, `/mnt/c/x` and `/cygdrive/c/x` all become Git Bash's `/c/x`.
 */
function spelled(path: string): string {
	return path
		.normalize("NFC")
		.replace(/[^\S\n]/g, " ")
		.replaceAll("\u2019", "'")
		.replaceAll("\\", "/")
		.replace(/^(?:\/\/\?)?\/?([a-z]):(?=\/|$)|^\/(?:mnt|cygdrive)\/([a-z])(?=\/|$)/i, "/$1$2");
}

/** Spells a path, with the home directory or a file URL at its start written out. */
function expanded(typed: string): string {
	if (!typed.startsWith("file://")) return spelled(typed.replace(HOME, () => homedir()));
	return spelled(unescapeUrl(typed.replace(/^file:\/\/(?:localhost)?/, "")));
}

function placed(base: string, path: string): string {
	return posix.resolve("/", base, path);
}

/** The glob, and the same with its brackets as plain text, as in `app/(admin)` or `Program Files (x86)`. */
function globsOf(pattern: string): string[] {
	return [pattern, pattern.replace(/[()[\]{}]/g, "\\$&")];
}

/** The same place by its real path, which is how the project's files are tested. */
function throughLinks(pattern: string): string {
	const [fixed = ""] = /^(?:\/[^/*?]+(?=\/|$))*/.exec(pattern) ?? [];
	const native = process.platform === "win32" ? fixed.replace(/^\/([a-z])(?:\/|$)/i, "$1:/") : fixed;
	try {
		return fixed ? spelled(realPath("/", native)) + pattern.slice(fixed.length) : pattern;
	} catch {
		// A link that dangles, or a folder that we may not enter, leads to no file.
		return pattern;
	}
}

/** The places that an entry names, as absolute globs. Most entries name none. */
function placesOf(entry: string, root: string): string[] {
	const pattern = expanded(entry);
	if (!/^\/|^\.\/?$|(?:^|\/)\.\.(?:\/|$)/.test(pattern)) return [];
	const place = placed(root, pattern);
	return [place, throughLinks(place)].flatMap(globsOf);
}

/** The globs by which an entry matches at any depth. A backslash may part folders, or escape a wildcard. */
function namesOf(entry: string): string[] {
	if (HOME.test(entry)) return [];
	const trim = (pattern: string): string => posix.normalize(pattern).replace(/^\.?\/|\/$/g, "");
	const onlyEscapes = /\\[)\]}]/.test(entry);
	return [trim(entry), ...(onlyEscapes ? [] : globsOf(trim(spelled(entry))))].filter(Boolean);
}

/** A text that every match of a glob holds. Looking for it first spares most paths the glob, and its compilation. */
function clueOf(glob: string): string {
	const texts = /[()[{\\|"]|[^ -~]/.test(glob) ? [] : glob.toLowerCase().split(/[*?/]/);
	return texts.reduce((longest, text) => (text.length > longest.length ? text : longest), "");
}

/** Tests whether a path, or one of which it is a copy, matches a glob or lies below a match. */
function matcherOf(globs: string[]): (path: string) => boolean {
	const tests = [...new Set(globs)].map((glob) => {
		const clue = clueOf(glob);
		let matches: picomatch.Matcher | undefined;
		return (name: string): boolean => {
			if (!name.includes(clue)) return false;
			matches ??= picomatch([glob, `${glob.replace(/\/$/, "")}/**`], { dot: true, nocase: true, windows: false });
			return matches(name);
		};
	});
	return (path) =>
		tests.length > 0 &&
		withOriginals(path)
			.map((name) => name.toLowerCase())
			.some((name) => tests.some((test) => test(name)));
}

/** The path, and those of which it could be a copy: by its own name, or by that of one of the folders nearest to it. */
function withOriginals(path: string): string[] {
	const names = path.split("/");
	const copies = [...names.entries()].slice(-COPIED_NAMES).flatMap(([index, name]) =>
		originalsOf(name)
			.slice(1)
			.map((original) => names.with(index, original).join("/")),
	);
	return [path, ...copies];
}

/**
 * Tests a path, absolute or relative to `root`. A pattern covers what is below its match, and copies of it. It matches
 * at any depth, unless it names one place, as `~/x` and `../x` do. `/x` does both.
 */
export function protectedBy(patterns: string[], root: string): Protection {
	const top = placed("/", spelled(root));
	// The agent's commands start in the host's folder, which may lie below the root.
	const bases = [...new Set([top, isInside(root, process.cwd()) ? spelled(process.cwd()) : top])];
	const matchesName = matcherOf(patterns.flatMap(namesOf).map((glob) => `**/${glob}`));
	const matchesPlace = matcherOf(patterns.flatMap((entry) => placesOf(entry, top)));
	/** Names that stand for what the patterns match. */
	const samples = patterns
		.flatMap((pattern) => spelled(pattern).split("/"))
		.flatMap((name) => [name.replaceAll("*", ""), name.replaceAll("*", "local")]);

	function covers(place: string): boolean {
		const name = posix.basename(place);
		if (name.startsWith(".env") && EXAMPLES.test(name)) return false;
		// The folders above the project are no part of its files' names.
		const own = `${place}/`.startsWith(`${top}/`) ? place.slice(top.length + 1) : place.slice(1);
		return matchesName(own) || matchesPlace(place);
	}

	function isProtected(path: string): boolean {
		const places = meaningsOf(path).flatMap((meaning) => bases.map((base) => placed(base, expanded(meaning))));
		return [...new Set(places)].some(covers);
	}

	function byGlob(glob: string): boolean {
		const names = glob.split("/");
		return names.some((name, index) => {
			const wildcard = name.search(/[*?[]/);
			if (wildcard < 1) return false;
			const start = name.slice(0, wildcard).toLowerCase();
			const near = samples.filter((sample) => sample.toLowerCase().startsWith(start));
			if (near.length === 0) return false;
			if (name.length > LONGEST_GLOB_CHARS) return true;
			const fits = picomatch(name.replace(/\*+/g, "*"), { dot: true, nocase: true, noextglob: true, posix: true });
			return near.some((sample) => fits(sample) && isProtected(names.with(index, sample).join("/")));
		});
	}
	return Object.assign(isProtected, { byGlob });
}
