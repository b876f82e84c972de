import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { textOf } from "../../src/effects/base/text.ts";
import { readRecording } from "../../src/effects/host/recording.ts";
import { answer, entry, HEADER, prompt, sessionOf, toLines } from "../support/recorded.ts";

const folder = mkdtempSync(join(tmpdir(), "pi-advisor-"));
afterAll(() => rmSync(folder, { recursive: true }));

async function read(content) {
	writeFileSync(join(folder, "run.jsonl"), content);
	const { entries, skippedLines } = await readRecording(join(folder, "run.jsonl"));
	return [entries.map(({ type, message }) => (message ? textOf(message.content) : type)).join(), skippedLines];
}

const PLAIN = sessionOf(prompt("go"), answer("done"));
const tree = (...entries) => toLines({ ...HEADER, version: 3 }, ...entries);
const at = (id, parentId) => ({ id, parentId });

test.for([
	["the first format", PLAIN, "go,done", 0],
	["a BOM and CRLF", `\ufeff${PLAIN.replaceAll("\n", "\r\n")}`, "go,done", 0],
	["a last line that was cut off", `${PLAIN}{"type":"mess`, "go,done", 1],
	["a title above the header, as Oh My Pi writes", toLines({ type: "title", title: "T" }) + PLAIN, "go,done", 0],
	["lines that are no entries", PLAIN + toLines(null, 7, entry({ role: "assistant" }), entry(null)), "go,done", 4],
	[
		"a compaction",
		sessionOf(prompt("go"), { type: "compaction", summary: "" }, answer("done")),
		"go,compaction,done",
		0,
	],
	[
		"only the last branch",
		tree(prompt("go", at("a", null)), answer("left", at("b", "a")), answer("kept", at("c", "a"))),
		"go,kept",
		0,
	],
	["a lost parent", tree(prompt("go", at("a", null)), answer("done", at("c", "lost"))), "go,done", 0],
	["parents in a circle", tree(prompt("go", at("a", "b")), answer("done", at("b", "a"))), "go,done", 0],
	["no earlier advice", PLAIN + toLines({ type: "custom_message", customType: "advisor", content: "x" }), "go,done", 0],
])("it reads %s", async ([, content, ...wanted]) => {
	expect(await read(content)).toEqual(wanted);
});

test.for([
	["", "it is empty"],
	["# Notes\n", "no line of it is JSON"],
	[Buffer.from(PLAIN, "utf16le"), "JSON in UTF-8"],
	[toLines({ id: "a", outcome: "resolved" }), 'no line of it has "type": "session"'],
	[sessionOf(prompt("go")), "holds no reply"],
])("file %# is refused with its cause", async ([content, cause]) => {
	await expect(read(content)).rejects.toThrow(cause);
});
