/** Counts before anything is copied. A target that is over a limit is left out whole, and leaves its room to the others. */
import type { Stats } from "node:fs";
import { readlink, statfs } from "node:fs/promises";
import { dirname } from "node:path";
import { isInside } from "../../base/paths.ts";
import type { Entry } from "./format.ts";
import { labelOf, type Name, nameOf, parentsOf, pathOf, statsAt } from "./names.ts";
import type { Shelf } from "./shelf.ts";
import { namesIn } from "./targets.ts";
import { causeOf, inTurns, MIB, NO_TIME, phrase } from "./work.ts";

export interface Target {
	label: string;
	/** A folder comes before what is in it. */
	entries: Entry[];
}

export interface Counted {
	targets: Target[];
	/** A phrase for each thing that a limit or a fault leaves out. */
	short: string[];
	/** The same for what has no content to keep, such as a FIFO. */
	special: string[];
}

interface Room {
	files: number;
	folders: number;
	bytes: number;
	freeBytes: number;
}

/** An entry, or the phrase that says why there is none. Nothing at all means that it has gone. */
interface Found {
	entry?: Entry;
	short?: string;
	special?: string;
}

async function freeBytesAt(folder: string): Promise<number> {
	try {
		const { bavail, bsize } = await statfs(folder);
		return bavail * bsize;
	} catch (error) {
		if (dirname(folder) === folder) throw error;
		return freeBytesAt(dirname(folder));
	}
}

function specialOf(stats: Stats): string {
	if (stats.isFIFO()) return "a FIFO";
	return stats.isSocket() ? "a socket" : "a device";
}

async function look({ root, isProtected }: Shelf, name: Name): Promise<Found> {
	const path = pathOf(root, name);
	try {
		const stats = await statsAt(path);
		if (!stats) return {};
		const mode = stats.mode & 0o7777;
		if (stats.isDirectory()) return { entry: { kind: "folder", name, mode } };
		if (stats.isFile())
			return {
				entry: { kind: "file", name, mode, bytes: stats.size, isProtected: isProtected(path.toString()), number: 0 },
			};
		if (!stats.isSymbolicLink()) return { special: phrase(labelOf(name), `${specialOf(stats)}, not a file`) };
		return { entry: { kind: "link", name, to: Buffer.from(await readlink(path, "buffer")).toString("latin1") } };
	} catch (error) {
		return { short: phrase(labelOf(name), causeOf(error)) };
	}
}

/** Takes the entry's share of the room, and throws if there is not that much. */
function take({ limits }: Shelf, room: Room, entry: Entry): void {
	const kind = entry.kind === "folder" ? "folders" : "files";
	const bytes = entry.kind === "file" ? entry.bytes : 0;
	room[kind]--;
	room.bytes -= bytes;
	room.freeBytes -= bytes;
	if (room[kind] < 0) throw new Error(`over ${limits.files.toLocaleString("en")} ${kind} in all`);
	if (room.bytes < 0) throw new Error(`over ${limits.bytes / MIB} MiB in all`);
	if (bytes > 0 && room.freeBytes < 0)
		throw new Error(`it would leave under ${limits.freeBytes / MIB / 1024} GiB of the disk free`);
}

async function walk(shelf: Shelf, top: Entry, room: Room, checkTime: () => void): Promise<Found[]> {
	const store = nameOf(shelf.root, shelf.folder);
	const found: Found[] = [{ entry: top }];
	take(shelf, room, top);
	let folders = top.kind === "folder" ? [top.name] : [];
	while (folders.length > 0) {
		const names: Name[][] = [];
		let listed = 0;
		await inTurns([...folders.entries()], async ([at, folder]) => {
			checkTime();
			// What is listed already is sure to be over the limit.
			if (listed > room.files + room.folders + shelf.limits.files) return;
			const inner = await namesIn(shelf.root, folder).catch((error) => {
				found.push({ short: phrase(labelOf(folder, true), causeOf(error)) });
				return [];
			});
			names[at] = inner.filter((name) => name !== store);
			listed += inner.length;
		});
		const level = await inTurns(names.flat(), async (name) => {
			checkTime();
			const each = await look(shelf, name);
			// Each one uses room, so that a folder of sockets ends the count too.
			take(shelf, room, each.entry ?? { kind: "folder", name, mode: 0 });
			return each;
		});
		found.push(...level);
		folders = level.flatMap(({ entry }) => (entry?.kind === "folder" ? [entry.name] : []));
	}
	return found;
}

/** The folders that lead to the entries and are not among them. Git removes a folder with its last file. */
export async function foldersAbove(shelf: Shelf, entries: Entry[]): Promise<Entry[]> {
	const parents = new Set(entries.flatMap(({ name }) => parentsOf(name)));
	for (const { name } of entries) parents.delete(name);
	const found = await inTurns([...parents], (name) => look(shelf, name));
	return found.flatMap(({ entry }) => (entry?.kind === "folder" ? [entry] : []));
}

export async function count(shelf: Shelf, names: Name[], mustStop: () => boolean): Promise<Counted> {
	const { folder, root, limits } = shelf;
	const counted: Counted = { targets: [], short: [], special: [] };
	function checkTime(): void {
		if (mustStop()) throw new Error(NO_TIME);
	}
	function note({ short, special }: Found): void {
		if (short) counted.short.push(short);
		if (special) counted.special.push(special);
	}
	const freeBytes = (await freeBytesAt(folder)) - limits.freeBytes;
	let room: Room = { files: limits.files, folders: limits.files, bytes: limits.bytes, freeBytes };
	const tops = await inTurns(names, async (name): Promise<Found> => {
		const path = pathOf(root, name).toString();
		if (isInside(folder, path)) return { short: phrase(labelOf(name), "the store of copies itself") };
		if (isInside(path, folder))
			note({ short: phrase(labelOf(nameOf(root, folder), true), "the store itself: if it goes, so does this copy") });
		return mustStop() ? { short: phrase(labelOf(name), NO_TIME) } : look(shelf, name);
	});
	for (const top of tops) {
		note(top);
		if (!top.entry) continue;
		const label = labelOf(top.entry.name, top.entry.kind === "folder");
		const left = { ...room };
		try {
			const found = await walk(shelf, top.entry, left, checkTime);
			for (const each of found) note(each);
			// The root is no entry: a restore leaves its mode alone.
			counted.targets.push({ label, entries: found.flatMap(({ entry }) => (entry?.name ? [entry] : [])) });
			room = left;
		} catch (error) {
			note({ short: phrase(label, causeOf(error)) });
		}
	}
	return counted;
}
