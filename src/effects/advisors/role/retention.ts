/** Deletes the folders of runs that are too old or too many. */
import type { Stats } from "node:fs";
import { readdir, readFile, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { having, number, oneOf, parseChecked } from "../../base/checks.ts";
import { DAY_MS, prune } from "../../base/prune.ts";
import type { Settings } from "../../config/settings.ts";
import { artifactsBase, sharedBase, WRITER } from "./artifacts.ts";

const PROFILE = having({ writer: oneOf(WRITER), startedAt: number });

interface Limits {
	retentionDays: number;
	maxRuns?: number;
}

async function foldersIn(base: string): Promise<string[]> {
	// It may not exist yet, or another process may just have emptied and removed it.
	const entries = await readdir(base, { withFileTypes: true }).catch(() => []);
	return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(base, name));
}

/** A folder is ours only if its profile.json says so, since `artifactsDir` may hold anything. */
async function startOf(folder: string, stats: Stats): Promise<number | undefined> {
	if (!stats.isDirectory()) return undefined;
	const profile = await readFile(join(folder, "profile.json"), "utf8").catch(() => "");
	return parseChecked<{ startedAt: number }>(profile, PROFILE)?.startedAt;
}

function removeRuns(
	base: string,
	{ retentionDays, maxRuns }: Limits,
	isInUse: (folder: string) => boolean,
): Promise<void> {
	const oldestMs = retentionDays > 0 ? retentionDays * DAY_MS : undefined;
	return prune(base, { mostEntries: maxRuns, oldestMs, dateOf: startOf, isInUse });
}

/** A project that is never opened again would otherwise keep its runs for ever. */
async function expireOtherProjects(settings: Settings, isInUse: (folder: string) => boolean): Promise<void> {
	const { retentionDays } = settings.config.values;
	if (retentionDays === 0) return;
	const others = (await foldersIn(sharedBase(settings))).filter((base) => base !== artifactsBase(settings));
	for (const base of others) {
		await removeRuns(base, { retentionDays }, isInUse);
		// This fails unless the folder is empty.
		await rmdir(base).catch(() => {});
	}
}

/** Returns what to call as each run ends. The calls take turns, and only the first looks at other projects. */
export function createRetention(settings: Settings, isInUse: (folder: string) => boolean): () => Promise<void> {
	let previous: Promise<unknown> | undefined;
	return () => {
		const own = (): Promise<void> => removeRuns(artifactsBase(settings), settings.config.values, isInUse);
		const pass = previous ? previous.then(own) : own().then(() => expireOtherProjects(settings, isInUse));
		previous = pass.catch(() => {});
		return pass;
	};
}
