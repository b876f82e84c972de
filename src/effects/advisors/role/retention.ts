/** Deletes the folders of runs that are too old or too many. */
import { readdir, readFile, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import type { Settings } from "../../config/settings.ts";
import { artifactsBase, sharedBase, WRITER } from "./artifacts.ts";

const DAY_MS = 24 * 3_600_000;

interface Limits {
	retentionDays: number;
	maxRuns: number;
}

async function foldersIn(base: string): Promise<string[]> {
	// It may not exist yet, or another process may just have emptied and removed it.
	const entries = await readdir(base, { withFileTypes: true }).catch(() => []);
	return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(base, name));
}

/** Newest first. A folder is ours only if its profile.json says so, since `artifactsDir` may hold anything. */
async function runsIn(base: string): Promise<{ folder: string; startedAt: number }[]> {
	const runs = [];
	for (const folder of await foldersIn(base)) {
		const profile = await readFile(join(folder, "profile.json"), "utf8")
			.then(JSON.parse)
			.catch(() => undefined);
		if (profile?.writer === WRITER) runs.push({ folder, startedAt: profile.startedAt });
	}
	return runs.sort((a, b) => b.startedAt - a.startedAt);
}

async function prune(base: string, limits: Limits, isInUse: (folder: string) => boolean): Promise<void> {
	for (const [index, { folder, startedAt }] of (await runsIn(base)).entries()) {
		const tooOld = limits.retentionDays > 0 && Date.now() - startedAt > limits.retentionDays * DAY_MS;
		if ((tooOld || index >= limits.maxRuns) && !isInUse(folder)) await rm(folder, { recursive: true, force: true });
	}
}

/** A project that is never opened again would otherwise keep its runs for ever. */
async function expireOtherProjects(settings: Settings, isInUse: (folder: string) => boolean): Promise<void> {
	const { retentionDays } = settings.config.values;
	if (retentionDays === 0) return;
	const others = (await foldersIn(sharedBase(settings))).filter((base) => base !== artifactsBase(settings));
	for (const base of others) {
		await prune(base, { retentionDays, maxRuns: Number.POSITIVE_INFINITY }, isInUse);
		// This fails unless the folder is empty.
		await rmdir(base).catch(() => {});
	}
}

/** Returns what to call as each run ends. The calls take turns, and only the first looks at other projects. */
export function createRetention(settings: Settings, isInUse: (folder: string) => boolean): () => Promise<void> {
	let previous: Promise<unknown> | undefined;
	return () => {
		const own = (): Promise<void> => prune(artifactsBase(settings), settings.config.values, isInUse);
		const pass = previous ? previous.then(own) : own().then(() => expireOtherProjects(settings, isInUse));
		previous = pass.catch(() => {});
		return pass;
	};
}
