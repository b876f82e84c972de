import { relative, resolve, sep } from "node:path";
import picomatch from "picomatch";

/** Templates that are meant to be committed. */
const EXAMPLES = /\.(example|sample|template)$/i;

/** Tests a path, absolute or relative to `root`. A pattern matches at any depth, and covers what is below its match. */
export function protectedBy(patterns: string[], root: string): (path: string) => boolean {
	const globs = patterns
		.map((pattern) => pattern.replace(/^\.?\/|\/$/g, ""))
		.flatMap((pattern) => [`**/${pattern}`, `**/${pattern}/**`]);
	const matches = picomatch(globs, { dot: true, nocase: true });
	return (path) => {
		const parts = relative(root, resolve(root, path.replace(/^@/, "")))
			.split(sep)
			.filter((part) => part !== "..");
		return !(EXAMPLES.test(path) && parts.at(-1)?.startsWith(".env")) && matches(parts.join("/"));
	};
}
