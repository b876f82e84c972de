import {
	appendFileSync,
	mkdirSync,
	readdirSync,
	readFileSync,
	rmSync,
	truncateSync,
	utimesSync,
	writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SEGMENT_EVENTS } from "../../src/effects/journal/format.ts";
import {
	createAppender,
	FILE_BYTES,
	FOLDER_BYTES,
	OLDEST_MS,
	readJournalFile,
} from "../../src/effects/journal/store.ts";
import { modeOf, scratch } from "./scratch.ts";

const batch = (name: string, events = 1) => ({ text: `${name}\n`, events, checkpoint: () => `before-${name}\n` });
const linesOf = (path: string) => readFileSync(path, "utf8").split("\n").filter(Boolean);

function journal() {
	const folder = scratch();
	const path = join(folder, "a.jsonl");
	return { folder, path, append: createAppender(path) };
}

test("a full segment is followed by a checkpoint", async () => {
	const { path, append } = journal();
	for (const next of [batch("a", SEGMENT_EVENTS - 1), batch("b"), batch("c")]) await append(next);
	expect(linesOf(path)).toEqual(["before-a", "a", "b", "before-c", "c"]);
});

test("a full file takes the place of the one before it, and is read with the new one", async () => {
	const { folder, path, append } = journal();
	for (const name of ["a", "b", "c"]) await append({ ...batch(name), text: `${name.repeat(FILE_BYTES)}\n` });
	await append(batch("d"));
	expect(readdirSync(folder).sort()).toEqual(["a.jsonl", "a.jsonl.1"]);
	expect([modeOf(path), modeOf(`${path}.1`)]).toEqual(["600", "600"]);
	expect((await readJournalFile(path)).match(/before-\w/g)).toEqual(["before-c", "before-d"]);
});

test("two processes on one session each write whole segments", async () => {
	const { path, append } = journal();
	await append(batch("a"));
	await createAppender(path)(batch("other"));
	await append(batch("b"));
	expect(linesOf(path)).toEqual(["before-a", "a", "before-other", "other", "before-b", "b"]);
});

test("half a line does not swallow the next checkpoint", async () => {
	const { path, append } = journal();
	appendFileSync(path, "torn");
	await append(batch("a"));
	expect(linesOf(path)).toEqual(["torn", "before-a", "a"]);
});

test("writing resumes with a checkpoint after a lost write, and after its folder is deleted", async () => {
	const { folder, path, append } = journal();
	mkdirSync(path);
	await expect(append(batch("lost"))).rejects.toThrow();
	rmSync(path, { recursive: true });
	await append(batch("a"));
	expect(linesOf(path)).toEqual(["before-a", "a"]);
	rmSync(folder, { recursive: true });
	await append(batch("b"));
	expect(linesOf(path)).toEqual(["before-b", "b"]);
});

test("journals and traces go when they are old or the folder is full, oldest first, and nothing else does", async () => {
	const { folder, append } = journal();
	const file = (name: string, ageMs: number, bytes = 1) => {
		const [path, time] = [join(folder, name), new Date(Date.now() - ageMs)];
		writeFileSync(path, "");
		truncateSync(path, bytes);
		utimesSync(path, time, time);
	};
	for (const name of ["old.jsonl", "old.jsonl.1", "old.html", "notes.txt"]) file(name, OLDEST_MS + 60_000);
	await append(batch("a"));
	expect(readdirSync(folder).sort()).toEqual(["a.jsonl", "notes.txt"]);

	file("newer.jsonl", 60_000, FOLDER_BYTES * 0.6);
	file("older.jsonl", 120_000, FOLDER_BYTES * 0.6);
	await createAppender(join(folder, "b.jsonl"))(batch("b"));
	expect(readdirSync(folder).sort()).toEqual(["a.jsonl", "b.jsonl", "newer.jsonl", "notes.txt"]);
});
