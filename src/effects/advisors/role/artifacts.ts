/** The files that a run leaves. They are private, and hold only redacted text. */
import { hash, randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Usage } from "../../../machines/vocabulary.ts";
import { realPath } from "../../base/paths.ts";
import { slug } from "../../config/read-layer.ts";
import type { Settings } from "../../config/settings.ts";
import type { Feed, FeedItem } from "../../model/feed.ts";
import type { Assessment } from "../kind.ts";
import type { Assignment } from "./assignment.ts";

export const ARTIFACTS_VERSION = 1;
export const WRITER = "pi-advisor";
const PRIVATE = { mode: 0o600 };

export interface Answer extends Assessment {
	text: string;
	error?: string;
	files: string[];
	usage?: Usage;
}

/** It has a folder for each project that sets no `artifactsDir`. */
export function sharedBase({ agentDir }: Settings): string {
	return join(agentDir, "subagent-runs");
}

export function artifactsBase(settings: Settings): string {
	const { values, root, cwd } = settings.config;
	if (values.artifactsDir) return realPath(cwd, values.artifactsDir);
	return join(sharedBase(settings), `${slug(basename(root))}-${hash("sha1", root).slice(0, 8)}`);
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

function writeOpening(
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

function writeEvent(folder: string, { kind, text }: FeedItem): void {
	appendFileSync(join(folder, "events.jsonl"), `${JSON.stringify({ at: Date.now(), kind, text })}\n`);
	appendFileSync(join(folder, "transcript.md"), `## ${kind}\n\n${text.replace(/^/gm, "    ")}\n\n`);
}

export interface Recorder {
	open(): void;
	/** Takes the item that was just added to the feed. */
	event(item: FeedItem): void;
	result(status: string, result: Answer): void;
}

/** Retention, here or in another process, may take the folder of a task that goes on. It is then written anew. */
export function createRecorder(folder: string, id: string, assignment: Assignment, task: string, feed: Feed): Recorder {
	const isThere = (): boolean => existsSync(join(folder, "profile.json"));
	function open(): void {
		writeOpening(folder, id, assignment, task);
		for (const item of feed.items) writeEvent(folder, item);
	}
	return {
		open,
		event: (item) => (isThere() ? writeEvent(folder, item) : open()),
		result(status, result) {
			if (!isThere()) open();
			writeJson(folder, "result.json", { status, ...result });
		},
	};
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
