/** Reads a session file of pi or Oh My Pi, in any of their formats. It never writes to it. */
import { readFile, stat } from "node:fs/promises";
import { migrateSessionEntries, parseSessionEntries, type SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Recording } from "../advisors/audit/audit.ts";
import { ADVICE_MESSAGE, STOP_MESSAGE } from "../transcript/advisory.ts";
import { isSound } from "./sound-entry.ts";

const LARGEST_BYTES = 200 * 1024 * 1024;
/** The entries that an advisor is shown. */
const SHOWN: ReadonlySet<string> = new Set(["message", "custom_message", "compaction", "branch_summary"]);

/** Where an entry's parent is lost, the line before it stands in. */
function lastBranch(entries: SessionEntry[]): SessionEntry[] {
	const positions = new Map(entries.map(({ id }, position) => [id, position]));
	const branch: SessionEntry[] = [];
	for (let position = entries.length - 1; position >= 0; ) {
		const entry = entries[position] as SessionEntry;
		branch.push(entry);
		position = entry.parentId === null ? -1 : Math.min(positions.get(entry.parentId) ?? position, position - 1);
	}
	return branch.reverse();
}

/** An audited model must not be told what the advisor said at the time. */
function withoutAdvice(entry: SessionEntry): SessionEntry[] {
	if (entry.type === "custom_message" && [ADVICE_MESSAGE, STOP_MESSAGE].includes(entry.customType)) return [];
	if (entry.type !== "message" || entry.message.role !== "toolResult" || !entry.message.isError) return [entry];
	const content = entry.message.content.map((block) =>
		block.type === "text" ? { ...block, text: block.text.split("\n<advisory advisor=", 1).join("") } : block,
	);
	return [{ ...entry, message: { ...entry.message, content } }];
}

export async function readRecording(path: string): Promise<Recording> {
	const stats = await stat(path).catch(() => undefined);
	if (!stats) throw new Error(`There is no file ${path}.`);
	if (!stats.isFile()) throw new Error(`${path} is not a regular file. Name a session's .jsonl file.`);
	if (stats.size > LARGEST_BYTES)
		throw new Error(`${path} is larger than the limit of ${LARGEST_BYTES / 1024 ** 2} MB.`);
	const text = new TextDecoder().decode(await readFile(path));
	const lines = text.split("\n").filter((line) => line.trim());
	const parsed = parseSessionEntries(text);
	const sound = parsed.filter(isSound);
	const header = sound.find((entry) => entry.type === "session");
	if (!header) {
		const json = parsed.length > 0 ? 'no line of it has "type": "session"' : "no line of it is JSON in UTF-8";
		throw new Error(`${path} is not a session of pi or Oh My Pi: ${lines.length === 0 ? "it is empty" : json}.`);
	}
	// A version that is no number would have the entries migrated as the first format, or not at all.
	if (typeof header.version !== "number") header.version = sound.some((entry) => "parentId" in entry) ? 2 : 1;
	migrateSessionEntries(sound);
	const entries = lastBranch(sound.slice(sound.indexOf(header) + 1).filter((entry) => entry.type !== "session"))
		.filter(({ type }) => SHOWN.has(type))
		.flatMap(withoutAdvice)
		.map((entry, position) => ({
			...entry,
			id: String(position),
			parentId: position > 0 ? String(position - 1) : null,
		}));
	const turns = entries.filter((entry) => entry.type === "message" && entry.message.role === "assistant").length;
	if (turns === 0) throw new Error(`${path} holds no reply of an agent, so there is nothing to review.`);
	const cwd = typeof header.cwd === "string" ? header.cwd : "/";
	return {
		path,
		cwd,
		entries,
		turns,
		skippedLines: Math.max(0, lines.length - parsed.length) + parsed.length - sound.length,
	};
}
