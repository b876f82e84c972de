/** Journals on disk: private, and bounded in size and age. */
import { appendFile, mkdir, readFile, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { DAY_MS, filesNamed, prune } from "../base/prune.ts";
import { SEGMENT_EVENTS } from "./format.ts";
import { rotate, rotatedPath, sizeOf } from "./rotation.ts";

/** A file that passes this is rotated. */
export const FILE_BYTES = 8 * 1024 * 1024;
export const FOLDER_BYTES = 200 * 1024 * 1024;
export const OLDEST_MS = 14 * DAY_MS;
/** Trace pages and audit reports are kept beside the journals. */
const RETENTION = { mostBytes: FOLDER_BYTES, oldestMs: OLDEST_MS, dateOf: filesNamed(/\.(jsonl|jsonl\.1|html|md)$/) };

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
	const older = await readFile(rotatedPath(path), "utf8").catch(() => "");
	return older + (await readFile(path, "utf8"));
}

/** Returns the way to append to one file. Each call must wait for the one before. */
export function createAppender(path: string): (batch: JournalBatch) => Promise<void> {
	/** How the last write left the file, if it succeeded. */
	let left: { bytes: number; events: number } | undefined;

	return async (batch) => {
		const before = left;
		left = undefined;
		let bytes = await rotate(path, FILE_BYTES);
		// Another size means that the file was deleted or rotated, or that a second pi has the same session open.
		const undisturbed = before?.bytes === bytes;
		if (!before || bytes === 0) {
			await mkdir(dirname(path), { recursive: true, mode: 0o700 });
			// A file that will not go must not stop the journal.
			await prune(dirname(path), RETENTION).catch(() => {});
			bytes = await sizeOf(path);
		}
		const continues = undisturbed && bytes > 0 && before.events < SEGMENT_EVENTS;
		// The newline ends the half line that a crash may have left.
		const text = continues ? batch.text : `\n${batch.checkpoint()}${batch.text}`;
		await appendFile(path, text, { mode: 0o600 });
		left = { bytes: bytes + Buffer.byteLength(text), events: (continues ? before.events : 0) + batch.events };
	};
}
