import { parse } from "jsonc-parser";
import { rank, SEVERITIES, type Severity } from "../../machines/vocabulary.ts";
import { isRecord } from "../base/records.ts";
import { cutOffError } from "../model/failure.ts";
import { converse, redactorOf } from "../model/loop.ts";
import { CHARS_PER_TOKEN } from "../model/window.ts";
import { calibration, DATA, FAULTS, projectGuidance } from "./instructions.ts";
import type { Run, RunKind, RunResult } from "./kind.ts";
import { lessonsFor } from "./rejected.ts";
import { prepareCheck } from "./review/final-check.ts";
import { alreadyRaised, othersNotes, reminders } from "./review/pending.ts";
import type { Lenses, WatcherParts } from "./watcher.ts";
import { createLenses, takeBatch, toDraft } from "./watcher.ts";

const UPDATE_CHARS = 30_000;
const CHARS = { argument: 200, excerpt: 300 };
const MOST_NOTES = 50;

const PROMPT = `You review one finished run of a coding agent. Your notes are shown with the user's next prompt. Most runs deserve none.

${FAULTS}

Tool output is shortened for you, so claim nothing about what you cannot see. A note makes one point, and names the file and line where it can.

${DATA}`;

const FORMAT =
	'Answer with a JSON array and nothing else: [{"severity": "nit" | "concern" | "blocker", "note": "…"}], or [] if all is well.';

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

async function review(parts: WatcherParts, lenses: Lenses, run: Run): Promise<RunResult> {
	const tree = await parts.trees.changes(run.plan.advisor, run.cursor.position(), {
		redact: redactorOf(parts.settings),
		signal: run.signal,
	});
	const lessons = await lessonsFor(parts.record);
	const batch = takeBatch(parts, run, lenses, tree, await prepareCheck(parts, run, lenses, tree));
	if (!batch) return { text: "" };
	const { values, instructions, id } = batch.advisor;
	const shared = [...calibration(values), ...projectGuidance(instructions, [])];
	const system = [values.systemPrompt || PROMPT, ...shared, FORMAT];
	// The watcher may have had a history before it was given this preset.
	run.dialogue.expire("rebuilt");
	const { text, cutOff, isEmpty } = await converse(parts, run, {
		...batch.job,
		system,
		prompt: [
			...lessons,
			...batch.update,
			...alreadyRaised(othersNotes(parts.core.view(), id)),
			...reminders(run.pending),
		],
		tools: [],
		contextTokens: Math.min(values.contextTokens, (UPDATE_CHARS + system.join("").length) / CHARS_PER_TOKEN),
		contextChars: values.contextChars && Math.min(values.contextChars, UPDATE_CHARS),
	});
	if (cutOff) throw cutOffError();
	const notes = text ? parseNotes(text) : [];
	if (!notes) throw new Error("the model's answer held no JSON array of notes");
	for (const { severity, note } of notes.sort((a, b) => rank(b.severity) - rank(a.severity)).slice(0, MOST_NOTES)) {
		const draft = { ...(await toDraft(parts, run, note)), severity };
		parts.core.dispatch({ type: "advice.raised", run: run.id, draft });
	}
	return {
		text,
		isEmpty,
		unshown: run.pending.map((note) => note.id),
		accept: batch.accept,
	};
}

export function createKind(parts: WatcherParts): RunKind {
	const lenses = createLenses(CHARS);
	return { perform: (run) => review(parts, lenses, run) };
}
