/** The files that a run leaves, and their retention. They are private, and hold only redacted text. */
import { hash, randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { readdir, readFile, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { realPath } from "../../base/paths.ts";
import { slug } from "../../config/read-layer.ts";
import type { Settings } from "../../config/settings.ts";
import type { FeedItem } from "../../model/feed.ts";
import type { Assignment } from "./assignment.ts";
import type { Answer } from "./dossier.ts";

export const ARTIFACTS_VERSION = 1;
const WRITER = "pi-advisor";
const PRIVATE = { mode: 0o600 };
const DAY_MS = 24 * 3_600_000;

export function artifactsBase(settings: Settings): string {
	const { values, root, cwd } = settings.config;
	if (values.artifactsDir) return realPath(cwd, values.artifactsDir);
	return join(settings.agentDir, "subagent-runs", `${slug(basename(root))}-${hash("sha1", root).slice(0, 8)}`);
}

export function newFolderName(): string {
	return `${new Date().toISOString().replace(/[:.]/g, "-")}-${randomUUID().slice(0, 8)}`;
}

function writeJson(folder: string, name: string, data: object): void {
	writeFileSync(
		join(folder, name),
		`${JSON.stringify({ version: ARTIFACTS_VERSION, ...data }, null, "\t")}\n`,
		PRIVATE,
	);
}

export function writeOpening(
	folder: string,
	id: string,
	{ card, route, settings, mode, cwd }: Assignment,
	task: string,
): void {
	mkdirSync(folder, { recursive: true, mode: 0o700 });
	const routing = { model: route?.id, runtime: settings.runtime, mode: mode.tier, configProfile: mode.profile };
	writeJson(folder, "profile.json", { writer: WRITER, id, startedAt: Date.now(), cwd, ...routing, card });
	for (const [name, text] of Object.entries({ "task.md": `${task}\n`, "events.jsonl": "", "transcript.md": "" })) {
		writeFileSync(join(folder, name), text, PRIVATE);
	}
}

export function writeEvent(folder: string, { kind, text }: FeedItem): void {
	appendFileSync(join(folder, "events.jsonl"), `${JSON.stringify({ at: Date.now(), kind, text })}\n`);
	appendFileSync(join(folder, "transcript.md"), `## ${kind}\n\n${text.replace(/^/gm, "    ")}\n\n`);
}

export function writeResult(folder: string, status: string, result: Answer): void {
	writeJson(folder, "result.json", { status, ...result });
}

/** What is left of a run from before a reload. Retention may have taken it. */
export function readBack(folder: string): { task: string; result: Partial<Answer>; events: FeedItem[] } {
	const read = <T>(name: string, parse: (text: string) => T, fallback: T): T => {
		try {
			return parse(readFileSync(join(folder, name), "utf8"));
		} catch {
			return fallback;
		}
	};
	const lines = (text: string): FeedItem[] =>
		text
			.split("\n")
			.slice(0, -1)
			.map((line) => JSON.parse(line));
	return {
		task: read("task.md", (text) => text.trim(), ""),
		result: read("result.json", JSON.parse, {}),
		events: read("events.jsonl", lines, []),
	};
}

/** A folder is ours only if its profile.json says so, since `artifactsDir` may hold anything. */
export async function prune(
	base: string,
	retentionDays: number,
	maxRuns: number,
	inUse: Set<string | undefined>,
): Promise<void> {
	const folders = (await readdir(base, { withFileTypes: true }))
		.filter((entry) => entry.isDirectory())
		.map(({ name }) => join(base, name));
	const runs: { folder: string; startedAt: number }[] = [];
	for (const folder of folders) {
		const profile = await readFile(join(folder, "profile.json"), "utf8")
			.then(JSON.parse)
			.catch(() => undefined);
		if (profile?.writer === WRITER) runs.push({ folder, startedAt: profile.startedAt });
	}
	for (const [index, { folder, startedAt }] of runs.sort((a, b) => b.startedAt - a.startedAt).entries()) {
		const expired = index >= maxRuns || (retentionDays > 0 && Date.now() - startedAt > retentionDays * DAY_MS);
		if (expired && !inUse.has(folder)) await rm(folder, { recursive: true, force: true });
	}
}
