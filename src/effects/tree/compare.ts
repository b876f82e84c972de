/** What differs between two scans, file by file, and whether each file's text may be shown. */
import { basename, join } from "node:path";
import { type Git, outputOf } from "./git.ts";
import { pathsBetween } from "./head.ts";
import { type Scan, versionIn } from "./scan.ts";
import { ABSENT, committedVersions, type FileVersion, linesOf, statOf } from "./version.ts";
import type { Withheld } from "./withheld.ts";

/** Their paths must fit on one command line, also on Windows. */
const MOST_LOADED = 200;
/** Of the deleted and created files that are not the same, this many of each are tried as renames. */
const MOST_PAIRED = 20;
export const GENERATED_PATH =
	/(^|\/)(dist|vendor|node_modules|coverage|__generated__)\/|(\.lockb?|[-.]lock\.(json|yaml|hcl)|shrinkwrap\.json|go\.sum|\.min\.(js|css)|\.(js|css|ts)\.map|\.pb\.go|_pb2\.py)$/;
const BACKUP_SUFFIX = /(~|\.(bak|backup|orig|old|save))$/i;
const BINARY_PATH =
	/\.(png|jpe?g|gif|webp|ico|pdf|zip|gz|tgz|jar|woff2?|ttf|mp[34]|wasm|so|dll|exe|pyc|[oa]|db|sqlite3?)$/i;

/** Its texts are not redacted. `report.ts` makes them fit to send. */
export interface Difference {
	path: string;
	/** The path that a renamed file had. */
	from?: string;
	old: FileVersion;
	now: FileVersion;
}

export interface Comparison {
	root: string;
	differences: Difference[];
	/** The files that were touched, and were too many to read. */
	unread: string[];
}

/** The files that may differ between two scans. A commit alone changes none. */
export async function touchedBetween(git: Git, before: Scan, after: Scan): Promise<string[]> {
	const committed = await pathsBetween(git, before.head, after.head);
	const touched: string[] = [];
	for (const path of new Set([...after.files.keys(), ...before.files.keys(), ...committed])) {
		const old = before.files.get(path);
		const now = old && (after.files.get(path) ?? (await statOf(join(after.root, path))));
		if (!old || old.commit || old.stamp !== now?.stamp) touched.push(path);
	}
	return touched;
}

async function versionsIn(git: Git, scan: Scan, paths: string[]): Promise<Map<string, FileVersion>> {
	const versions = new Map(paths.map((path) => [path, versionIn(scan, path)]));
	for (const [commit, group] of Map.groupBy(paths, (path) => versions.get(path)?.commit)) {
		if (!commit) continue;
		const found = await committedVersions(git, commit, group);
		for (const path of group) versions.set(path, found.get(path) ?? ABSENT);
	}
	return versions;
}

/** The files whose text the user's own git would show only through a filter, or not at all. */
async function filteredAmong(git: Git, paths: string[]): Promise<string[]> {
	if (paths.length === 0) return [];
	const answers = await outputOf(git, "check-attr", "-z", "filter", "diff", "--", ...paths);
	return [...answers.matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/gy)].flatMap(([, path = "", name, value = ""]) => {
		const hides = name === "diff" ? value === "unset" : !["unset", "unspecified"].includes(value);
		return hides ? path : [];
	});
}

/** Whether at least half the lines of the longer text are in both. */
function isAlike(old: string, now: string): boolean {
	const [a, b] = [new Set(linesOf(old)), new Set(linesOf(now))];
	return 2 * [...a].filter((line) => b.has(line)).length >= Math.max(a.size, b.size);
}

function withRenames(differences: Difference[]): Difference[] {
	const deleted = new Set(differences.filter(({ old, now }) => old.text && now.kind === "absent"));
	const created = new Set(differences.filter(({ old, now }) => old.kind === "absent" && now.text));
	const sources = new Map<Difference, Difference>();
	function pair(most: number, fits: (old: string, now: string) => boolean): void {
		for (const target of [...created].slice(0, most)) {
			const source = [...deleted].slice(0, most).find(({ old }) => fits(old.text ?? "", target.now.text ?? ""));
			if (!source) continue;
			sources.set(target, source);
			deleted.delete(source);
			created.delete(target);
		}
	}
	pair(MOST_LOADED, (old, now) => old === now);
	pair(MOST_PAIRED, isAlike);
	const moved = new Set(sources.values());
	return differences.flatMap((difference) => {
		const source = sources.get(difference);
		if (source) return { ...difference, from: source.path, old: source.old };
		return moved.has(difference) ? [] : difference;
	});
}

/** Tells `withheld` of the files that something private has gone into or come out of. */
function screen(root: string, differences: Difference[], withheld: Withheld): void {
	for (const { path, old, now } of differences) {
		if (basename(path) === ".gitignore") withheld.keepRules(join(root, path), old.text ?? "", now.text ?? "");
	}
	for (const { path, from, old, now } of differences) {
		const file = join(root, path);
		const original = join(root, from ?? path.replace(BACKUP_SUFFIX, ""));
		const inherited = withheld.isIgnored(original) ? "private" : withheld.reasonFor(original);
		const [had, has] = [old, now].map(({ text = "" }) => withheld.privateLines(text).join("\n"));
		if (inherited) withheld.add(file, inherited);
		else if (had !== has) withheld.add(file, "private");
		else if (old.kind === "absent" && withheld.wasRuledOut(file)) withheld.add(file, "ignored");
	}
}

/** Ignore rules come first, as they bear on the other files, and generated files last. */
function rank(path: string): number {
	return basename(path) === ".gitignore" ? -1 : Number(GENERATED_PATH.test(path));
}

/** Reads both versions of these paths, which are usually those of `touchedBetween`. The two may prove to be the same. */
export async function compare(
	git: Git,
	[before, after]: [Scan, Scan],
	paths: string[],
	withheld: Withheld,
): Promise<Comparison> {
	const { root } = after;
	const mayBeNamed = (path: string): boolean =>
		!BINARY_PATH.test(path) &&
		after.files.get(path)?.kind !== "hidden" &&
		!withheld.isIgnored(join(root, path)) &&
		!withheld.isProtected(join(root, path));
	const ordered = paths.filter(mayBeNamed).sort((a, b) => rank(a) - rank(b));
	const loaded = ordered.slice(0, MOST_LOADED);
	const [olds, nows, filtered] = await Promise.all([
		versionsIn(git, before, loaded),
		versionsIn(git, after, loaded),
		filteredAmong(git, loaded),
	]);
	for (const path of filtered) withheld.add(join(root, path), "filtered");
	const found: Difference[] = [];
	for (const path of loaded) {
		const [old = ABSENT, now = ABSENT] = [olds.get(path), nows.get(path)];
		if (old.kind === "hidden" || now.kind === "hidden") continue;
		// A file that git does not list, and that is there all the same, is out of its sight.
		const isUnseen = now.kind === "absent" && !after.files.has(path) && (await statOf(join(root, path))).stamp;
		if (!isUnseen) found.push({ path, old, now });
	}
	const differences = withRenames(found);
	screen(root, differences, withheld);
	return { root, differences, unread: ordered.slice(MOST_LOADED) };
}
