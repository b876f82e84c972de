/** The notes that the user marked wrong in a project. Each is a file of its own, so two processes need no lock. */
import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { lazy } from "../base/lazy.ts";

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

async function read(folder: string, name: string): Promise<Lesson[]> {
	try {
		const { version, markedAt, note, reason } = JSON.parse(await readFile(join(folder, name), "utf8"));
		if (version !== LESSON_VERSION || typeof note !== "string" || !Number.isFinite(markedAt)) return [];
		return [{ key: name.slice(0, -".json".length), markedAt, note, ...(typeof reason === "string" && { reason }) }];
	} catch {
		return [];
	}
}

export function createLessons(agentDir: string, project: () => string): Lessons {
	const folder = (): string => join(agentDir, "pi-advisor", "lessons", project());
	const lessons: Lessons = {
		async add({ key, ...lesson }) {
			await mkdir(folder(), { recursive: true, mode: 0o700 });
			const text = JSON.stringify({ version: LESSON_VERSION, ...lesson });
			const { default: writeFileAtomic } = await lazy(() => import("write-file-atomic"));
			await writeFileAtomic(join(folder(), `${key}.json`), text, { mode: 0o600 });
			for (const old of (await lessons.list()).slice(LESSONS_KEPT)) await lessons.remove(old.key);
		},
		async list() {
			const names = (await readdir(folder()).catch(() => [])).filter((name) => name.endsWith(".json"));
			const found = await Promise.all(names.map((name) => read(folder(), name)));
			return found.flat().sort((a, b) => b.markedAt - a.markedAt);
		},
		remove: (key) => rm(join(folder(), `${key}.json`), { force: true }),
	};
	return lessons;
}
