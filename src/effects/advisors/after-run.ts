/** The after-run preset takes its notes from a JSON array, so that it serves models that cannot call tools. */
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { parse } from "jsonc-parser";
import { rank, SEVERITIES, type Severity } from "../../machines/vocabulary.ts";
import type { App } from "../app.ts";
import { isRecord } from "../config/kinds.ts";
import { textOf } from "../base/text.ts";
import { toDraft } from "./review/advice-tools.ts";
import type { Run } from "./runs.ts";

export const AFTER_RUN_CHARS = 30_000;
const SHORT_RUN_CHARS = 200;

export function isShortRun(entries: SessionEntry[]): boolean {
	const said = entries.map((entry) =>
		entry.type === "message" && entry.message.role === "assistant" ? textOf(entry.message.content) : "",
	);
	return said.join("").length < SHORT_RUN_CHARS;
}

function notesAt(text: string): { severity: Severity; note: string }[] {
	const items: unknown[] = parse(text, [], { allowTrailingComma: true });
	return items.filter(isRecord).flatMap(({ severity: given, note }) => {
		const severity = SEVERITIES.find((level) => level === String(given).trim().toLowerCase());
		return severity && typeof note === "string" ? { severity, note } : [];
	});
}

/** The well-formed items of the first array that has any. The prose around it may quote other arrays. */
export function parseNotes(reply: string): ReturnType<typeof notesAt> | undefined {
	const answer = reply
		.split("</think>")
		.map((part, index, parts) => (index < parts.length - 1 ? part.split("<think>", 1)[0] : part))
		.join("");
	const arrays = [...answer.matchAll(/\[\s*[{\]]/g).take(50)].map(({ index }) => notesAt(answer.slice(index)));
	return arrays.find((notes) => notes.length > 0) ?? arrays[0];
}

export function raiseListed(app: App, run: Run, reply: string): void {
	const notes = reply ? parseNotes(reply) : [];
	if (!notes) throw new Error("the model's answer held no JSON array of notes");
	for (const { severity, note } of notes.sort((a, b) => rank(b.severity) - rank(a.severity)).slice(0, 50)) {
		app.runtime.dispatch({ type: "advice.raised", run: run.id, draft: { ...toDraft(app, run, note), severity } });
	}
}
