import { relative, resolve, sep } from "node:path";
import picomatch from "picomatch";

/** Templates that are meant to be committed. */
const EXAMPLES = /\.(example|sample|template)$/i;
const LONGEST_GLOB_CHARS = 64;

export interface Protection {
	(path: string): boolean;
	/**
	 * Whether a shell's glob, such as `.e*`, could expand to a protected path. A name that starts with a wildcard does
	 * not count, or `ls *` would.
	 */
	byGlob(glob: string): boolean;
}

/** Tests a path, absolute or relative to `root`. A pattern matches at any depth, and covers what is below its match. */
export function protectedBy(patterns: string[], root: string): Protection {
	const trimmed = patterns.map((pattern) => pattern.replace(/^\.?\/|\/$/g, ""));
	const globs = trimmed.flatMap((pattern) => [`**/${pattern}`, `**/${pattern}/**`]);
	const matches = picomatch(globs, { dot: true, nocase: true });
	/** Names that stand for what the patterns match. */
	const samples = trimmed
		.flatMap((pattern) => pattern.split("/"))
		.flatMap((name) => [name.replaceAll("*", ""), name.replaceAll("*", "local")]);

	function isProtected(path: string): boolean {
		const parts = relative(root, resolve(root, path.replace(/^@/, "")))
			.split(sep)
			.filter((part) => part !== "..");
		return !(EXAMPLES.test(path) && parts.at(-1)?.startsWith(".env")) && matches(parts.join("/"));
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
