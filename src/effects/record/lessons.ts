/** The notes that the user marked wrong in a project. Each is a file of its own, so two processes need no lock. */
import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { having, number, oneOf, parseChecked, text } from "../base/checks.ts";
import { lazy } from "../base/lazy.ts";
import { prune } from "../base/prune.ts";

const LESSON_VERSION = 1;
const LESSONS_KEPT = 20;

export interface Lesson {
	key: string;
	markedAt: number;
	note: string;
	reason?: string;
}

export interface Lessons {
	add(lesson: Lesson): Promise<void>;
	/** Newest first. A file that is damaged, or of a newer format, is left out and left alone. */
	list(): Promise<Lesson[]>;
	remove(key: string): Promise<void>;
}

const LESSON = having({ version: oneOf(LESSON_VERSION), markedAt: number, note: text });

async function read(path: string): Promise<Lesson | undefined> {
	if (!path.endsWith(".json")) return undefined;
	const stored = parseChecked<Lesson>(await readFile(path, "utf8").catch(() => ""), LESSON);
	if (!stored) return undefined;
	const { markedAt, note, reason } = stored;
	return { key: basename(path, ".json"), markedAt, note, ...(text(reason) && { reason }) };
}

export function createLessons(agentDir: string, project: () => string): Lessons {
	const folder = (): string => join(agentDir, "pi-advisor", "lessons", project());
	return {
		async add({ key, ...lesson }) {
			await mkdir(folder(), { recursive: true, mode: 0o700 });
			const json = JSON.stringify({ version: LESSON_VERSION, ...lesson });
			const { default: writeFileAtomic } = await lazy(() => import("write-file-atomic"));
			await writeFileAtomic(join(folder(), `${key}.json`), json, { mode: 0o600 });
			await prune(folder(), { mostEntries: LESSONS_KEPT, dateOf: async (path) => (await read(path))?.markedAt });
		},
		async list() {
			const names = await readdir(folder()).catch(() => []);
			const found = await Promise.all(names.map((name) => read(join(folder(), name))));
			return found.filter((lesson) => lesson !== undefined).sort((a, b) => b.markedAt - a.markedAt);
		},
		remove: (key) => rm(join(folder(), `${key}.json`), { force: true }),
	};
}
