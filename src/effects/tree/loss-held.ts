/**
 * Says of each doomed file whether git has it. `git status` can be told to overlook a file, so a file counts as held
 * only if its bytes hash to a blob that git keeps.
 */
import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import { readFile, readlink } from "node:fs/promises";
import { dirname, join, relative, sep } from "node:path";
import { type Git, listOf, outputOf } from "./git.ts";
import { commitOf } from "./loss-commits.ts";
import { DIFF, type Indexed, indexedOf, LIST_INDEX } from "./loss-git.ts";
import { filesUnder, statOf, UNDECODED } from "./loss-paths.ts";
import { type Doomed, leaveOut, MOST_FILES, nameOf, type Scale, type State, type Weighed } from "./loss-scale.ts";

const LARGEST_HASHED_BYTES = 16 * 2 ** 20;
/** With more paths than this, git is asked about the whole repository, so that the command stays short. */
const MOST_PATHSPECS = 200;
const FILES_AT_ONCE = 16;

interface Entry {
	file: Weighed;
	doomed: Doomed;
	stats?: Stats;
}

interface Records {
	head: Map<string, string>;
	/** The files as the last merge left them, conflict markers included. */
	merged: Map<string, string>;
	index: Map<string, Indexed[]>;
	untracked: Set<string>;
	linesFromHead: Map<string, Weighed["lines"]>;
	linesFromIndex: Map<string, Weighed["lines"]>;
}

async function inBatches<Item>(items: Item[], signal: AbortSignal, act: (item: Item) => Promise<void>): Promise<void> {
	for (let at = 0; at < items.length; at += FILES_AT_ONCE) {
		signal.throwIfAborted();
		await Promise.all(items.slice(at, at + FILES_AT_ONCE).map(act));
	}
}

async function recordsOf(git: Git, names: string[]): Promise<Records> {
	const specs = names.length > MOST_PATHSPECS ? [] : names;
	const list = (...args: string[]): Promise<string[]> => listOf(git, "--literal-pathspecs", ...args, "--", ...specs);
	const blobsIn = async (tree: string): Promise<Map<string, string>> => {
		const lines = await list("ls-tree", "-z", "-r", tree);
		return new Map(lines.map((line) => [line.slice(line.indexOf("\t") + 1), line.split(/[ \t]/)[2] ?? ""]));
	};
	const linesFrom = async (...base: string[]): Promise<Records["linesFromHead"]> => {
		const rows = (await list(...DIFF, "--numstat", ...base)).map((line) => line.split("\t"));
		return new Map(
			rows.map(([added, removed, ...name]) => [
				name.join("\t"),
				added === "-" ? undefined : { added: Number(added), removed: Number(removed) },
			]),
		);
	};
	const [commit, indexed, untracked, linesFromIndex] = await Promise.all([
		commitOf(git, "HEAD"),
		list(...LIST_INDEX).then((lines) => lines.map(indexedOf)),
		list("ls-files", "-z", "--others", "--exclude-standard"),
		linesFrom(),
	]);
	const [head, linesFromHead, merged] = await Promise.all([
		commit ? blobsIn(commit) : new Map(),
		commit ? linesFrom(commit) : new Map(),
		// Only newer versions of git write it, and without it a conflicted file counts as changed.
		indexed.some(({ isConflicted }) => isConflicted) ? blobsIn("AUTO_MERGE").catch(() => new Map()) : new Map(),
	]);
	const index = Map.groupBy(indexed, ({ name }) => name);
	return { head, merged, index, untracked: new Set(untracked), linesFromHead, linesFromIndex };
}

async function isOneOf(path: string, stats: Stats, ids: string[]): Promise<boolean> {
	if (ids.length === 0 || !(stats.isFile() || stats.isSymbolicLink())) return false;
	const bytes = stats.isSymbolicLink() ? await readlink(path, "buffer") : await readFile(path);
	const isKnown = (content: Buffer): boolean => {
		const hash = createHash(ids[0]?.length === 64 ? "sha256" : "sha1");
		return ids.includes(hash.update(`blob ${content.length}\0`).update(content).digest("hex"));
	};
	// Git may have converted the line ends on the way out.
	return isKnown(bytes) || isKnown(Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1"));
}

async function stateOf({ file, doomed, stats }: Entry, name: string, records: Records, git: Git): Promise<State> {
	const stages = records.index.get(name) ?? [];
	const [indexed] = stages;
	const committed = records.head.get(name);
	const isStaged = doomed.index === "lost" && indexed !== undefined && indexed.id !== committed;
	if (!stats && (!doomed.mayBeMissing || name.includes(UNDECODED))) return "unknown";
	if (!stats) return isStaged ? "staged" : "held";
	if (!indexed && !committed) return records.untracked.has(name) ? "untracked" : "ignored";
	if (stats.size > LARGEST_HASHED_BYTES) return "unknown";
	if (indexed?.isConflicted) {
		const ids = [...stages.map(({ id }) => id), records.merged.get(name) ?? ""];
		return (await isOneOf(file.path, stats, ids)) ? "conflicted" : "changed";
	}
	const keepsIndex = doomed.index === "kept" && indexed !== undefined;
	const base = keepsIndex ? indexed.id : committed;
	if (await isOneOf(file.path, stats, base ? [base] : [])) return isStaged ? "staged" : "held";
	const lines = keepsIndex ? records.linesFromIndex : records.linesFromHead;
	if (base && indexed && !indexed.isHidden && !lines.has(name)) return "filtered";
	if (!indexed?.isHidden) file.lines = lines.get(name);
	if (stats.isFile()) file.readBase = async () => (base ? outputOf(git, "cat-file", "blob", base) : "");
	return "changed";
}

/** Finds the repository that a folder is in, by the nearest `.git`. */
function topFinder(): (folder: string) => Promise<string | undefined> {
	const known = new Map<string, Promise<string | undefined>>();
	async function look(folder: string): Promise<string | undefined> {
		if (await statOf(join(folder, ".git"))) return folder;
		return dirname(folder) === folder ? undefined : topOf(dirname(folder));
	}
	function topOf(folder: string): Promise<string | undefined> {
		const top = known.get(folder) ?? look(folder);
		known.set(folder, top);
		return top;
	}
	return topOf;
}

function isWithinAnother(path: string, doomed: Scale["doomed"]): boolean {
	const parent = dirname(path);
	return parent !== path && (doomed.has(parent) || isWithinAnother(parent, doomed));
}

/** Leaves of the doomed paths those that lie in no other. */
export function keepOutermost(scale: Scale): Doomed[] {
	const outermost = [...scale.doomed.values()].filter(({ path }) => !isWithinAnother(path, scale.doomed));
	scale.doomed = new Map(outermost.map((doomed) => [doomed.path, doomed]));
	return outermost;
}

/** Lists the doomed files, and takes off the list each target that is too large or cannot be read. */
async function entriesOf(scale: Scale): Promise<Entry[]> {
	const entries: Entry[] = [];
	const outermost = keepOutermost(scale);
	const found = await Promise.all(outermost.map(({ path }) => statOf(path)));
	for (const [at, { path }] of outermost.entries()) if (!found[at]) scale.doomed.delete(path);
	for (const [at, doomed] of outermost.entries()) {
		const { path: target } = doomed;
		const room = MOST_FILES - entries.length;
		try {
			const paths = found[at]?.isDirectory() ? await filesUnder(target, room, scale.signal) : [target];
			if (!paths || paths.length > room) {
				scale.doomed.delete(target);
				leaveOut(scale, nameOf(scale, target), `too many files: over ${MOST_FILES.toLocaleString("en")} in all`);
				continue;
			}
			if (paths.length === 0) scale.said.push(`${nameOf(scale, target)}/ holds no files.`);
			for (const path of paths)
				entries.push({ doomed, file: { path, target, state: "unknown", bytes: 0, isOld: false, isUntouched: false } });
		} catch {
			scale.signal.throwIfAborted();
			scale.said.push(`Part of ${nameOf(scale, target)} cannot be read.`);
		}
	}
	return entries;
}

export async function weighFiles(scale: Scale): Promise<void> {
	const entries = await entriesOf(scale);
	const topOf = topFinder();
	const byTop = new Map<string, Entry[]>();
	await inBatches(entries, scale.signal, async (entry) => {
		const { file } = entry;
		const [stats, top] = await Promise.all([statOf(file.path), topOf(dirname(file.path))]);
		entry.stats = stats;
		file.bytes = stats?.size ?? 0;
		file.isUntouched = stats !== undefined && stats.mtimeMs < scale.promptedAt;
		// A file system that keeps no time of birth reports 0.
		file.isOld = file.isUntouched || (!!stats?.birthtimeMs && stats.birthtimeMs < scale.promptedAt);
		if (!top) file.state = "noGit";
		else if (relative(top, file.path).split(sep)[0] === ".git" || isWithinAnother(join(top, ".git"), scale.doomed))
			file.state = "repository";
		else if (byTop.has(top)) byTop.get(top)?.push(entry);
		else byTop.set(top, [entry]);
	});
	scale.files = entries.map(({ file }) => file);
	for (const [top, own] of byTop) {
		const git = await scale.gitIn(top);
		const nameIn = (path: string): string => relative(top, path).replaceAll(sep, "/");
		const records = await recordsOf(git, [...new Set(own.map(({ file }) => nameIn(file.target)))]);
		await inBatches(own, scale.signal, async (entry) => {
			entry.file.state = await stateOf(entry, nameIn(entry.file.path), records, git).catch((): State => "unknown");
		});
	}
	const isSpared = ({ file, doomed, stats }: Entry): boolean =>
		stats ? file.state === "ignored" && doomed.sparesIgnored === true : file.state === "held";
	scale.files = entries.filter((entry) => !isSpared(entry)).map(({ file }) => file);
}
