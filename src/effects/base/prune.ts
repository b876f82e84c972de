/** Keeps a store on disk within its limits. Its entries may be files or whole folders. */
import type { Stats } from "node:fs";
import { lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";

export const DAY_MS = 24 * 3_600_000;

/** A limit that is left out does not apply. */
export interface Retention {
	mostEntries?: number;
	/** For all entries together, with all that is in a folder. */
	mostBytes?: number;
	oldestMs?: number;
	/** When an entry was written. Nothing means that it is not the store's, and so is neither counted nor removed. */
	dateOf(path: string, stats: Stats): Promise<number | undefined> | number | undefined;
	/** An entry's bytes, where the store knows them, which spares a walk through its folder. */
	sizeOf?(path: string): number | undefined;
	/** Such an entry counts, but stays. */
	isInUse?(path: string): boolean;
}

/** For a store of files with such names, each as old as its last change. */
export function filesNamed(pattern: RegExp): Retention["dateOf"] {
	return (path, stats) => (!stats.isDirectory() && pattern.test(path) ? stats.mtimeMs : undefined);
}

/** Follows no link. Another process may be pruning too, so whatever has gone is left out. */
async function entriesIn(folder: string): Promise<{ path: string; stats: Stats }[]> {
	const paths = (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
	const found = await Promise.allSettled(paths.map(async (path) => ({ path, stats: await lstat(path) })));
	return found.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
}

async function bytesOf(path: string, stats: Stats): Promise<number> {
	if (!stats.isDirectory()) return stats.size;
	let bytes = 0;
	for (const entry of await entriesIn(path)) bytes += await bytesOf(entry.path, entry.stats);
	return bytes;
}

/** Removes the oldest entries, until the rest are within every limit. If some will not go, it throws after the others have. */
export async function prune(folder: string, retention: Retention): Promise<void> {
	const { mostEntries = Infinity, mostBytes = Infinity, oldestMs = Infinity, dateOf, sizeOf, isInUse } = retention;
	const dated = [];
	for (const { path, stats } of await entriesIn(folder)) {
		const date = await dateOf(path, stats);
		if (date !== undefined) dated.push({ path, stats, date });
	}
	const failures: unknown[] = [];
	let bytes = 0;
	for (const [index, { path, stats, date }] of dated.sort((a, b) => b.date - a.date).entries()) {
		if (mostBytes < Infinity) bytes += sizeOf?.(path) ?? (await bytesOf(path, stats));
		const isSurplus = index >= mostEntries || bytes > mostBytes || Date.now() - date > oldestMs;
		if (isSurplus && !isInUse?.(path))
			await rm(path, { recursive: true, force: true }).catch((error) => failures.push(error));
	}
	if (failures.length > 0) throw failures[0];
}
