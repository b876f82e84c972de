/** Journals on disk: private, and bounded in size and age. */
import { appendFile, mkdir, readdir, readFile, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { SEGMENT_EVENTS } from "./format.ts";

/** A file that passes this becomes `<name>.1`, in place of the one before. */
export const FILE_BYTES = 8 * 1024 * 1024;
export const FOLDER_BYTES = 200 * 1024 * 1024;
export const OLDEST_MS = 14 * 24 * 3_600_000;

/** The lines of some events. The state before them is only serialized if they open a segment. */
export interface JournalBatch {
	text: string;
	events: number;
	checkpoint(): string;
}

export function journalFolder(agentDir: string): string {
	return join(agentDir, "pi-advisor", "journal");
}

/** A journal file, after the part of it that was rotated out. */
export async function readJournalFile(path: string): Promise<string> {
	const stats = await stat(path).catch(() => undefined);
	if (!stats?.isFile()) throw new Error(`There is no journal at ${path}.`);
	if (stats.size > FOLDER_BYTES) throw new Error(`${path} is too large to be a journal.`);
	const older = await readFile(`${path}.1`, "utf8").catch(() => "");
	return older + (await readFile(path, "utf8"));
}

/** Removes the oldest files, until the rest are within both limits. */
export async function prune(folder: string, mostBytes = FOLDER_BYTES, oldestMs = OLDEST_MS): Promise<void> {
	const paths = (await readdir(folder))
		.filter((name) => /\.(jsonl|jsonl\.1|html|md)$/.test(name))
		.map((name) => join(folder, name));
	// Another pi may be pruning too.
	const found = await Promise.allSettled(paths.map(async (path) => ({ path, stats: await stat(path) })));
	const files = found.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
	let bytes = 0;
	for (const { path, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
		bytes += stats.size;
		if (bytes > mostBytes || Date.now() - stats.mtimeMs > oldestMs) await rm(path).catch(() => {});
	}
}

async function sizeOf(path: string): Promise<number> {
	return (await stat(path).catch(() => undefined))?.size ?? 0;
}

/** Returns the way to append to one file. Each call must wait for the one before. */
export function createAppender(path: string): (batch: JournalBatch) => Promise<void> {
	/** How the last write left the file, if it succeeded. */
	let left: { bytes: number; events: number } | undefined;

	return async (batch) => {
		const before = left;
		left = undefined;
		let bytes = await sizeOf(path);
		// Another size means that the file was deleted, or that a second pi has the same session open.
		const undisturbed = before?.bytes === bytes;
		if (bytes > FILE_BYTES) await rename(path, `${path}.1`);
		if (!before || bytes === 0 || bytes > FILE_BYTES) {
			await mkdir(dirname(path), { recursive: true, mode: 0o700 });
			await prune(dirname(path));
			bytes = await sizeOf(path);
		}
		const continues = undisturbed && bytes > 0 && before.events < SEGMENT_EVENTS;
		// The newline ends the half line that a crash may have left.
		const text = continues ? batch.text : `\n${batch.checkpoint()}${batch.text}`;
		await appendFile(path, text, { mode: 0o600 });
		left = { bytes: bytes + Buffer.byteLength(text), events: (continues ? before.events : 0) + batch.events };
	};
}
