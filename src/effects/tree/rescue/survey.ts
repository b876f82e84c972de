/** Compares a copy with the project as it is now. It writes nothing. */
import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import { open, readlink } from "node:fs/promises";
import { contentOf, type Entry, type FileEntry } from "./format.ts";
import { bytesOf, labelOf, type Name, parentsOf, pathOf, repositoryOf, statsAt } from "./names.ts";
import { causeOf, inTurns } from "./work.ts";

const CHUNK_BYTES = 64 * 1024;

/** What is restored at one stroke: a file, a link or a folder without its contents, or a `.git` with all in it. */
export interface Piece {
	name: Name;
	label: string;
	entries: Entry[];
	state: "missing" | "changed" | "same" | "refused";
	why?: string;
	/** What was in its place. */
	found?: Stats;
	/** A folder that is not named to the user, since what is in it is. */
	isImplied: boolean;
}

type Verdict = Pick<Piece, "state" | "why" | "found">;

function refused(why: string): Verdict {
	return { state: "refused", why };
}

/** Why nothing may be written into what is in a folder's place, if so. */
export function obstacleOf(folder: Name, stats: Stats | undefined): string | undefined {
	if (!stats || stats.isDirectory()) return undefined;
	return `${labelOf(folder)} has become ${stats.isSymbolicLink() ? "a link" : "a file"}`;
}

/** Bun's read streams take no path as bytes, so it reads by hand. */
async function digestOf(path: string | Buffer): Promise<string> {
	const hash = createHash("sha256");
	const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
	const file = await open(path);
	try {
		for (;;) {
			const { bytesRead } = await file.read(chunk, 0, chunk.length, null);
			if (bytesRead === 0) return hash.digest("hex");
			hash.update(chunk.subarray(0, bytesRead));
		}
	} finally {
		await file.close();
	}
}

async function flawOf(copy: string, entry: FileEntry): Promise<string | undefined> {
	const stats = await statsAt(contentOf(copy, entry));
	return stats?.isFile() && stats.size === entry.bytes ? undefined : "its copy is damaged";
}

async function isSame(copy: string, entry: Entry, path: Buffer, found: Stats): Promise<boolean> {
	if (entry.kind === "folder") return true;
	if (entry.kind === "link") return found.isSymbolicLink() && bytesOf(entry.to).equals(await readlink(path, "buffer"));
	if (!found.isFile() || found.size !== entry.bytes || (found.mode & 0o7777) !== entry.mode) return false;
	const [now, then] = await Promise.all([digestOf(path), digestOf(contentOf(copy, entry))]);
	return now === then;
}

async function judgeEntry(root: string, copy: string, entry: Entry): Promise<Verdict> {
	const path = pathOf(root, entry.name);
	const found = await statsAt(path);
	const flaw = entry.kind === "file" && (await flawOf(copy, entry));
	const obstacle = entry.kind === "folder" && obstacleOf(entry.name, found);
	const why = flaw || obstacle;
	if (why) return refused(why);
	if (!found) return { state: "missing" };
	if (entry.kind !== "folder" && !found.isFile() && !found.isSymbolicLink())
		return refused(`${found.isDirectory() ? "a folder" : "a special file"} is in its place`);
	return { state: (await isSame(copy, entry, path, found)) ? "same" : "changed", found };
}

async function judgeRepository(root: string, copy: string, name: Name, entries: Entry[]): Promise<Verdict> {
	if (await statsAt(pathOf(root, name))) return refused("there is one already, and two repositories must not be mixed");
	if (!entries.some((entry) => entry.name === name)) return refused("the copy has only a part of it");
	const files = entries.filter((entry) => entry.kind === "file");
	const flaw = (await inTurns(files, (entry) => flawOf(copy, entry))).find(Boolean);
	return flaw ? refused(flaw) : { state: "missing" };
}

export async function survey(root: string, copy: string, all: Entry[]): Promise<Piece[]> {
	const protectedFiles = all.filter((entry) => entry.kind === "file").filter(({ isProtected }) => isProtected);
	const expired = new Set<Name>();
	await inTurns(protectedFiles, async (entry) => {
		if (!(await statsAt(contentOf(copy, entry)))) expired.add(entry.name);
	});
	const parents = new Set(all.flatMap(({ name }) => parentsOf(name)));
	const obstacles = new Map<Name, Promise<string | undefined>>();
	async function judge(name: Name, entries: Entry[]): Promise<Verdict> {
		if (expired.has(name)) return refused("a protected file is kept for one day only");
		for (const parent of parentsOf(name)) {
			const check = obstacles.get(parent) ?? statsAt(pathOf(root, parent)).then((stats) => obstacleOf(parent, stats));
			obstacles.set(parent, check);
			const obstacle = await check;
			if (obstacle) return refused(obstacle);
		}
		const [entry] = entries;
		return entry && !repositoryOf(name) ? judgeEntry(root, copy, entry) : judgeRepository(root, copy, name, entries);
	}
	// A repository's `config` is protected, and its history must not go with that.
	const groups = Map.groupBy(all, ({ name }) => (expired.has(name) ? name : (repositoryOf(name) ?? name)));
	return inTurns([...groups], async ([name, entries]) => {
		const verdict = await judge(name, entries).catch((error) => refused(causeOf(error)));
		const label = labelOf(name, parents.has(name) || entries[0]?.kind === "folder");
		return { name, label, entries, isImplied: parents.has(name) && !repositoryOf(name), ...verdict };
	});
}
