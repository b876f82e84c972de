/** Commands about what became of notes: in this session, and across the project's sessions. */
import { noteSummaries } from "../../../machines/note-states.ts";
import { LESSONS_TOLD } from "../../advisors/rejected.ts";
import { lazy } from "../../base/lazy.ts";
import { count, cut, oneLine } from "../../base/text.ts";
import { DAYS_KEPT } from "../../record/figures.ts";
import { reportOn } from "../../record/report.ts";
import { act, NOTE_ACTIONS, type NoteAction, stateInWords } from "../note-actions.ts";
import type { CommandParts } from "../parts.ts";
import { type Command, command, firstOnly, firstWord, isOneWord } from "./command.ts";

const USUAL_DAYS = 30;
const NOT_STORED = "This session is not stored, so the project's record is off.";

const notePanels = (): Promise<typeof import("../panels/notes.ts")> => lazy(() => import("../panels/notes.ts"));

function areIds(args: string): boolean {
	return args.split(/[\s,]+/).every((word) => /^n?\d+$/i.test(word));
}

function commandFor([name, action]: [keyof typeof NOTE_ACTIONS, NoteAction]): Command<CommandParts> {
	const takesReason = name === "wrong";
	return command({
		name,
		usage: takesReason ? "<id> [reason]" : "<id>",
		about: action.about,
		uses: ["branch", "core", "platform"],
		fits: (args) => areIds(takesReason ? firstWord(args)[0].replace(/[:,]$/, "") : args),
		options: ({ core }, typed) =>
			(typed.length > 0 ? [] : noteSummaries(core.view().notes))
				.filter((note) => action.applies(note))
				.reverse()
				.map((note) => ({ word: note.id, about: cut(oneLine(`${stateInWords(note)}: ${note.words}`), 60) })),
		run({ parts }, args) {
			if (!args) throw new Error(`Name a note, such as n2. /${parts.platform.command} notes lists them.`);
			const [first, rest] = firstWord(args);
			if (takesReason) return act(parts, name, first.replace(/[:,]$/, ""), rest);
			return args
				.split(/[\s,]+/)
				.map((id) => act(parts, name, id))
				.join("\n");
		},
	});
}

export const NOTE_COMMANDS: Command<CommandParts>[] = [
	command({
		name: "notes",
		usage: "[id]",
		about: "List the notes, and what became of each",
		uses: ["branch", "core", "journal", "notices", "platform", "record"],
		fits: (args) => isOneWord(args) && areIds(args),
		run: async (screen, id) =>
			id ? (await notePanels()).showNote(screen, id) : (await notePanels()).showNotes(screen),
	}),
	...(Object.entries(NOTE_ACTIONS) as [keyof typeof NOTE_ACTIONS, NoteAction][]).map(commandFor),
	command({
		name: "lessons",
		usage: "[remove <number>|clear]",
		about: "List what you marked wrong in this project",
		uses: ["notices", "platform", "record"],
		fits: (args) => /^(clear|remove(\s+\S+)?)$/i.test(args),
		options: firstOnly("remove", "clear"),
		async run({ parts }, args) {
			const store = await parts.record.lessons();
			if (!store) throw new Error(NOT_STORED);
			const lessons = await store.list();
			const slash = `/${parts.platform.command}`;
			if (lessons.length === 0) return `This project has no lessons. ${slash} wrong <id> [reason] adds one.`;
			const [verb, number] = firstWord(args);
			if (verb) {
				const chosen = lessons.filter((_, index) => verb === "clear" || String(index + 1) === number);
				if (chosen.length === 0)
					throw new Error(`Give a number from 1 to ${lessons.length}, as ${slash} lessons shows.`);
				for (const { key } of chosen) await store.remove(key);
				return `Removed ${count(chosen.length, "lesson")}.`;
			}
			const lines = lessons.flatMap(({ note, reason }, index) => [
				`${index + 1}. ${cut(oneLine(note), 200)}`,
				...(reason ? [`  Your reason: ${oneLine(reason)}`] : []),
			]);
			const heading = `You marked these notes wrong, newest first. Advisors are told of the first ${LESSONS_TOLD}.`;
			const text = [heading, ...lines, `${slash} lessons remove <number> forgets one.`].join("\n");
			return parts.notices.card({ level: "plain", text });
		},
	}),
	command({
		name: "report",
		usage: "[days]",
		about: "Show this project's cost beside its fixes",
		uses: ["notices", "platform", "record"],
		fits: (args) => /^-?[\d.]+\s*(d|days?)?$/i.test(args),
		async run({ parts }, typed) {
			const days = typed ? Number.parseFloat(typed) : USUAL_DAYS;
			if (!Number.isInteger(days) || days < 1 || days > DAYS_KEPT)
				throw new Error(`Give a whole number of days from 1 to ${DAYS_KEPT}, which is how long figures are kept.`);
			const store = await parts.record.figures();
			if (!store) throw new Error(NOT_STORED);
			const lines = [await reportOn(store, days)];
			if ((await parts.record.earlierNotes()).length > 0)
				lines.push(`/${parts.platform.command} notes lists what earlier sessions left open or waiting.`);
			parts.notices.card({ level: "plain", text: lines.join("\n") });
		},
	}),
];
