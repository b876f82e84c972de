/** The folder that holds the copies of every project, and how it is kept small. */
import { hash, randomBytes } from "node:crypto";
import type { Stats } from "node:fs";
import { mkdir, readdir, rename, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { realPath } from "../../base/paths.ts";
import { DAY_MS, prune } from "../../base/prune.ts";
import { type Header, PROTECTED, readHeader } from "./format.ts";
import { codeOf, inTurns, LIMITS, type Limits } from "./work.ts";

const COPY = /^[0-9a-f]{16}-[0-9a-f]{6}$/;
const UNFINISHED = /^[0-9a-f]{16}\.part$/;
const OLDEST_MS = 7 * DAY_MS;
/** Far longer than any process that is alive works on one. */
const ABANDONED_MS = 10 * 60_000;
export const PRIVATE_FOLDER = 0o700;
export const PRIVATE_FILE = 0o600;

export interface Options {
	agentDir: string;
	root: string;
	/** It is given absolute paths. */
	isProtected(path: string): boolean;
	limits?: Partial<Limits>;
}

export interface Shelf {
	/** Both with their links resolved. */
	folder: string;
	root: string;
	/** How the names of this project's copies start. */
	prefix: string;
	limits: Limits;
	isProtected(path: string): boolean;
}

export function shelfOf({ agentDir, root: given, isProtected, limits }: Options): Shelf {
	const root = realPath(given, ".");
	return {
		folder: realPath(agentDir, join("pi-advisor", "rescue")),
		root,
		prefix: `${hash("sha256", root).slice(0, 16)}-`,
		limits: { ...LIMITS, ...limits },
		isProtected,
	};
}

export function newId(): string {
	return randomBytes(3).toString("hex");
}

/** Nothing, if what the user typed cannot be an id. */
export function copyAt({ folder, prefix }: Shelf, id: string): string | undefined {
	return COPY.test(prefix + id) ? join(folder, prefix + id) : undefined;
}

function unfinishedAt({ folder }: Shelf): string {
	return join(folder, `${randomBytes(8).toString("hex")}.part`);
}

/** A folder to work in, which is never offered as a copy. */
export async function openUnfinished(shelf: Shelf): Promise<string> {
	const folder = unfinishedAt(shelf);
	await mkdir(folder, { recursive: true, mode: PRIVATE_FOLDER });
	return folder;
}

export function discard(path: string | Buffer): Promise<void> {
	return rm(path, { recursive: true, force: true });
}

/** It is renamed first, so that it is gone at one stroke. False if another process was first. */
export async function removeCopy(shelf: Shelf, copy: string): Promise<boolean> {
	const unfinished = unfinishedAt(shelf);
	try {
		await rename(copy, unfinished);
	} catch (error) {
		if (codeOf(error) === "ENOENT") return false;
		throw error;
	}
	await discard(unfinished);
	return true;
}

/** Every project's copies by their paths, except those of a newer format. */
export async function headersOn({ folder }: Shelf): Promise<Map<string, Header | "damaged">> {
	const names = (await readdir(folder).catch(() => [])).filter((name) => COPY.test(name));
	const headers = new Map<string, Header | "damaged">();
	await inTurns(names, async (name) => {
		const header = await readHeader(join(folder, name));
		if (header !== "newer") headers.set(join(folder, name), header);
	});
	return headers;
}

export function idOf({ prefix }: Shelf, copy: string): string | undefined {
	return basename(copy).startsWith(prefix) ? basename(copy).slice(prefix.length) : undefined;
}

/** It never throws: what will not go now is tried again the next time. */
export async function tidy(shelf: Shelf): Promise<void> {
	const { folder, limits } = shelf;
	const headers = await headersOn(shelf);
	function dateOf(path: string, stats: Stats): number | undefined {
		const header = headers.get(path);
		if (!stats.isDirectory()) return undefined;
		return header === "damaged" ? stats.mtimeMs : header?.at;
	}
	function sizeOf(path: string): number | undefined {
		const header = headers.get(path);
		return header === "damaged" ? undefined : header?.bytes;
	}
	async function expireProtected(): Promise<void> {
		const old = [...headers].filter(([, header]) => header === "damaged" || Date.now() - header.at > DAY_MS);
		await Promise.allSettled(old.map(([copy]) => discard(join(copy, PROTECTED))));
	}
	const steps = [
		expireProtected,
		() =>
			prune(folder, {
				oldestMs: ABANDONED_MS,
				dateOf: (path, stats) => (UNFINISHED.test(basename(path)) ? stats.mtimeMs : undefined),
			}),
		() =>
			prune(folder, {
				mostEntries: limits.copiesEach,
				dateOf: (path, stats) => (idOf(shelf, path) ? dateOf(path, stats) : undefined),
			}),
		() => prune(folder, { mostBytes: limits.bytesInAll, oldestMs: OLDEST_MS, dateOf, sizeOf }),
	];
	for (const step of steps) await step().catch(() => {});
}
