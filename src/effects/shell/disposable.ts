/** Tells the files that nobody misses (temporary files, build output and caches) from all others, by name alone. */
import { posix } from "node:path";
import { NO_VARIABLES, TEMPORARY_FOLDERS, type Variables, valuesOfWord } from "./variables.ts";

export const LONGEST_PATH_CHARS = 4096;
const TEMPORARY = /^(?:\/private)?(?:\/var)?\/tmp\/[^/]|^(?:\/private)?\/var\/folders\/[^/]|^\/dev\/shm\/[^/]/;
/** These names mean the same wherever they stand. */
const CACHE =
	/^(?:node_modules|__pycache__|\.(?:cache|next|nuxt|turbo|vite|parcel-cache|svelte-kit|nyc_output|gradle|tox|nox|venv|eggs|coverage|(?:pytest|mypy|ruff)_cache)|.*\.(?:egg-info|tsbuildinfo|py[co]|o|class|tmp))$/;
/** What macOS leaves beside files, and in the archives that it makes. */
const LITTER = /^(?:\._.+|\.DS_Store|\.AppleDouble|__MACOSX)$/;
/** These names mean build output only inside a project, so `/usr/bin/out` and `~/build` do not count. */
const OUTPUT = /^(?:dist|_?build|out|target|obj|coverage|htmlcov|venv|\.?te?mp|test-results|playwright-report)$/;
const MADE_TEMPORARY = /^(?:\$\(|`) ?mktemp\b[^)`]*[)`]/;

const DATABASE = /\.(?:db|db3|sqlite3?|duckdb|mdb|accdb|rdb|realm)(?:-wal)?$/i;

function isDisposableName(path: string): boolean {
	if (path.length > LONGEST_PATH_CHARS) return false;
	const normal = posix.normalize(path.replace(MADE_TEMPORARY, "/tmp/made"));
	const parts = normal.split("/");
	if (TEMPORARY.test(normal) || parts.some((part) => CACHE.test(part) || LITTER.test(part))) return true;
	if (/^(?:[/~$`]|\.\.|[a-zA-Z]:)/.test(normal)) return false;
	return OUTPUT.test(parts[0] ?? "") || OUTPUT.test(parts.findLast((part) => part !== "" && part !== "*") ?? "");
}

/**
 * A variable at the start of the path counts if every value that it may have there is disposable. `variables` are
 * those that the line has set so far, and `env` those that the shell started with.
 */
export function isDisposable(path: string, variables: Variables, env: Variables = NO_VARIABLES): boolean {
	return valuesOfWord(path, variables)
		.flatMap((value) => valuesOfWord(value, env))
		.flatMap((value) => valuesOfWord(value, TEMPORARY_FOLDERS))
		.every(isDisposableName);
}

export function isDatabase(path: string): boolean {
	return DATABASE.test(path);
}
