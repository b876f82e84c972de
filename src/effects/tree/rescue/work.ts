/** What counting, copying and restoring share: the limits, the pace, and the words for a fault. */
import { cut, messageOf, oneLine } from "../../base/text.ts";

export const MIB = 2 ** 20;

export const LIMITS = {
	/** Of one copy. */
	files: 5000,
	bytes: 256 * MIB,
	ms: 3000,
	/** Of the store. */
	copiesEach: 20,
	bytesInAll: 1024 * MIB,
	freeBytes: 2048 * MIB,
};
export type Limits = typeof LIMITS;

export const NO_TIME = "there was not enough time";
export const DISK_FULL = "the disk is full";
/** Enough to keep the file system's threads busy, and few enough for the host's own reads to get their turn. */
const AT_ONCE = 16;
const LONGEST_NAME_CHARS = 80;

const CAUSES: Record<string, string> = {
	ENOSPC: DISK_FULL,
	EDQUOT: DISK_FULL,
	EFBIG: "the disk takes no file of that size",
	EACCES: "permission denied",
	EPERM: "permission denied",
	EROFS: "the disk is read-only",
	ENOENT: "it has gone",
};

export function codeOf(error: unknown): string {
	return (error as NodeJS.ErrnoException | undefined)?.code ?? "";
}

export function causeOf(error: unknown): string {
	return CAUSES[codeOf(error)] ?? cut(oneLine(messageOf(error)), LONGEST_NAME_CHARS);
}

export function phrase(what: string, why: string): string {
	return `${cut(oneLine(what), LONGEST_NAME_CHARS)} (${why})`;
}

/** Maps a few items at a time. After a failure it starts no more, and throws once the rest have ended. */
export async function inTurns<Item, Result>(items: Item[], act: (item: Item) => Promise<Result>): Promise<Result[]> {
	const results: Result[] = [];
	const failures: unknown[] = [];
	const queue = items.entries();
	async function work(): Promise<void> {
		for (const [at, item] of queue) {
			if (failures.length > 0) return;
			results[at] = await act(item);
		}
	}
	const workers = Array.from({ length: Math.min(AT_ONCE, items.length) }, work);
	await Promise.all(workers.map((worker) => worker.catch((error) => failures.push(error))));
	if (failures.length > 0) throw failures[0];
	return results;
}

/** Gives up waiting after `ms`, since a call to a slow disk cannot be cut short. The work's signal then aborts. */
export function within<Result>(ms: number, work: (late: AbortSignal) => Promise<Result>): Promise<Result> {
	const clock = new AbortController();
	return new Promise((resolve, reject) => {
		const timer = setTimeout(() => {
			clock.abort();
			reject(new Error(NO_TIME));
		}, ms);
		work(clock.signal)
			.then(resolve, reject)
			.finally(() => clearTimeout(timer));
	});
}
