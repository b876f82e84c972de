/** Makes a copy in an unfinished folder, and publishes it by one rename. */
import { chmodSync, lstatSync } from "node:fs";
import { constants, copyFile, mkdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Counted, count, foldersAbove, type Target } from "./count.ts";
import {
	type CopyInfo,
	contentOf,
	ENTRIES,
	type Entry,
	FILES,
	HEADER,
	type Header,
	infoOf,
	PROTECTED,
	VERSION,
} from "./format.ts";
import { labelOf, type Name, pathOf } from "./names.ts";
import { discard, newId, openUnfinished, PRIVATE_FILE, PRIVATE_FOLDER, type Shelf } from "./shelf.ts";
import { causeOf, DISK_FULL, inTurns, NO_TIME, phrase } from "./work.ts";

/** The share of the time that may go into counting, and into counting and copying. The rest is for publishing. */
const COUNTING_SHARE = 0.5;
const COPYING_SHARE = 0.75;
/** A reflink where the file system has them. Never a hard link, which truncation would empty too. */
export const CLONE = constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL;

export interface Clock {
	startedAt: number;
	signal: AbortSignal;
}

export interface Made extends Omit<Counted, "targets"> {
	copy?: CopyInfo;
}

function isPast({ limits }: Shelf, { startedAt, signal }: Clock, share: number): boolean {
	return signal.aborted || performance.now() - startedAt >= limits.ms * share;
}

export function countInTime(shelf: Shelf, names: Name[], clock: Clock): Promise<Counted> {
	return count(shelf, names, () => isPast(shelf, clock, COUNTING_SHARE));
}

/** Gives the targets that were copied. One that time or the disk ran out on is taken out again, whole. */
async function copyInto(folder: string, shelf: Shelf, { targets, short }: Counted, clock: Clock): Promise<Target[]> {
	const files = targets.flatMap((target) =>
		target.entries.filter((entry) => entry.kind === "file").map((entry) => ({ target, entry })),
	);
	const givenUp = new Map<Target, string>();
	const failed = new Set<Entry>();
	const started: typeof files = [];
	await inTurns(files, async ({ target, entry }) => {
		if (isPast(shelf, clock, COPYING_SHARE) && !givenUp.has(target)) givenUp.set(target, NO_TIME);
		if (givenUp.has(target)) return;
		entry.number = started.push({ target, entry });
		const content = contentOf(folder, entry);
		try {
			await copyFile(pathOf(shelf.root, entry.name), content, CLONE);
			// On a file that was just written, these take less of the host's thread than handing them to another would.
			chmodSync(content, PRIVATE_FILE);
			// The file may have grown since it was counted.
			entry.bytes = lstatSync(content).size;
		} catch (error) {
			failed.add(entry);
			if (causeOf(error) === DISK_FULL) givenUp.set(target, DISK_FULL);
			else short.push(phrase(labelOf(entry.name), causeOf(error)));
		}
	});
	for (const [{ label }, why] of givenUp) short.push(phrase(label, why));
	const surplus = started.filter(({ target, entry }) => givenUp.has(target) || failed.has(entry));
	await inTurns(surplus, ({ entry }) => discard(contentOf(folder, entry)));
	return targets
		.filter((target) => !givenUp.has(target))
		.map(({ label, entries }) => ({ label, entries: entries.filter((entry) => !failed.has(entry)) }))
		.filter(({ entries }) => entries.length > 0);
}

export type About = Pick<CopyInfo, "command" | "commits">;

function headerOf({ root }: Shelf, { command, commits }: About, targets: Target[]): Header {
	const entries = targets.flatMap((target) => target.entries);
	const files = entries.filter((entry) => entry.kind === "file");
	return {
		version: VERSION,
		root,
		at: Date.now(),
		command,
		targets: targets.map(({ label }) => label),
		files: entries.filter(({ kind }) => kind !== "folder").length,
		bytes: files.reduce((sum, { bytes }) => sum + bytes, 0),
		contents: files.filter(({ isProtected }) => !isProtected).length,
		commits,
	};
}

/** If it throws, as it does when the clock's signal aborts, it has left nothing. */
export async function makeCopy(shelf: Shelf, names: Name[], about: About, clock: Clock): Promise<Made> {
	const counted = await countInTime(shelf, names, clock);
	const { short, special } = counted;
	const isEmpty = (targets: Target[]): boolean => targets.length === 0 && about.commits.length === 0;
	clock.signal.throwIfAborted();
	if (isEmpty(counted.targets)) return { short, special };
	let folder = await openUnfinished(shelf);
	try {
		for (const part of [FILES, PROTECTED]) await mkdir(join(folder, part), PRIVATE_FOLDER);
		const targets = await copyInto(folder, shelf, counted, clock);
		clock.signal.throwIfAborted();
		if (isEmpty(targets)) {
			await discard(folder);
			return { short, special };
		}
		const header = headerOf(shelf, about, targets);
		const entries = targets.flatMap((target) => target.entries);
		entries.push(...(await foldersAbove(shelf, entries)));
		await writeFile(join(folder, ENTRIES), JSON.stringify(entries), { mode: PRIVATE_FILE });
		await writeFile(join(folder, HEADER), JSON.stringify(header), { mode: PRIVATE_FILE });
		const id = newId();
		const published = join(shelf.folder, shelf.prefix + id);
		await rename(folder, published);
		folder = published;
		clock.signal.throwIfAborted();
		return { copy: infoOf(id, header), short, special };
	} catch (error) {
		await discard(folder);
		throw error;
	}
}
