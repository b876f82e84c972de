/** Tells the files that nobody misses (temporary files, build output and caches) from all others, by name alone. */
import { posix } from "node:path";
import type { SimpleCommand } from "./parse.ts";

const LONGEST_PATH_CHARS = 4096;
const TEMPORARY = /^(?:\/private)?(?:\/var)?\/tmp\/[^/]|^(?:\/private)?\/var\/folders\/[^/]|^\/dev\/shm\/[^/]/;
/** These names mean the same wherever they stand. */
const CACHE =
	/^(?:node_modules|__pycache__|\.(?:cache|next|nuxt|turbo|vite|parcel-cache|svelte-kit|nyc_output|gradle|tox|nox|venv|eggs|DS_Store|coverage|(?:pytest|mypy|ruff)_cache)|.*\.(?:egg-info|tsbuildinfo|py[co]|o|class|tmp))$/;
/** These names mean build output only inside a project, so `/usr/bin/out` and `~/build` do not count. */
const OUTPUT = /^(?:dist|_?build|out|target|obj|coverage|htmlcov|venv|\.?te?mp|test-results|playwright-report)$/;
const MADE_TEMPORARY = /^(?:\$\(|`) ?mktemp\b[^)`]*[)`]/;

/** The values that a command line gives to each variable. */
export type Variables = ReadonlyMap<string, readonly string[]>;

export function variablesOf(commands: readonly SimpleCommand[], outer: Variables): Variables {
	const variables = new Map([...outer].map(([name, values]) => [name, [...values]]));
	const add = (name: string, values: string[]) => {
		if (!variables.get(name)?.push(...values)) variables.set(name, values);
	};
	for (const { name, words, assignments } of commands) {
		for (const assignment of assignments) add(assignment.name, [...assignment.values]);
		if (!/^(?:export|local|declare|readonly)$/.test(name)) continue;
		for (const word of words) {
			const [, variable, value = ""] = /^(\w+)=(.*)$/s.exec(word) ?? [];
			if (variable) add(variable, [value]);
		}
	}
	return variables;
}

/** A variable at the start of the path counts if the command line sets it, and only to disposable places. */
export function isDisposable(path: string, variables: Variables, hops = 2): boolean {
	if (path.length > LONGEST_PATH_CHARS) return false;
	const [start, name = ""] = /^\$\{?(\w+)(?::\?|:-\/tmp)?\}?/.exec(path) ?? [];
	const values = variables.get(name) ?? (/^(?:TMPDIR|TE?MP|RUNNER_TEMP)$/.test(name) ? ["/tmp"] : []);
	if (start && values.length > 0) {
		if (hops === 0 || values.length > 4) return false;
		return values.every((value) => isDisposable(value + path.slice(start.length), variables, hops - 1));
	}
	const normal = posix.normalize(path.replace(MADE_TEMPORARY, "/tmp/made"));
	const parts = normal.split("/");
	if (TEMPORARY.test(normal) || parts.some((part) => CACHE.test(part))) return true;
	if (/^(?:[/~$`]|\.\.)/.test(normal)) return false;
	return OUTPUT.test(parts[0] ?? "") || OUTPUT.test(parts.findLast((part) => part !== "" && part !== "*") ?? "");
}
