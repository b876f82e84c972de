/** The notes that the user marked wrong in a project. */
import { join } from "node:path";
import { having, number, oneOf, parseChecked, text } from "../base/checks.ts";
import { type KeyedFiles, keyedFiles } from "./keyed-files.ts";

const LESSON_VERSION = 1;
const LESSONS_KEPT = 20;

export interface Lesson {
	key: string;
	markedAt: number;
	note: string;
	reason?: string;
}

export type Lessons = KeyedFiles<Lesson>;

const LESSON = having({ version: oneOf(LESSON_VERSION), markedAt: number, note: text });

function parse(json: string, key: string): Lesson | undefined {
	const stored = parseChecked<Lesson>(json, LESSON);
	if (!stored) return undefined;
	const { markedAt, note, reason } = stored;
	return { key, markedAt, note, ...(text(reason) && { reason }) };
}

export function createLessons(agentDir: string, project: () => string): Lessons {
	return keyedFiles(() => join(agentDir, "pi-advisor", "lessons", project()), {
		version: LESSON_VERSION,
		mostKept: LESSONS_KEPT,
		parse,
		dateOf: ({ markedAt }) => markedAt,
	});
}
