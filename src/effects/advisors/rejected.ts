/** How a watcher is told what the user turned down: in this session, and in the project's earlier ones. */
import type { NotesView } from "../../machines/named-views.ts";
import { cut, oneLine } from "../base/text.ts";
import type { Lesson } from "../record/lessons.ts";
import type { ProjectRecord } from "../record/record.ts";
import { type Block, inert, literal } from "../transcript/blocks.ts";
import { settledNote } from "../transcript/brief.ts";

/** Together about 400 tokens at most. */
export const LESSONS_TOLD = 5;
const PART_CHARS = 160;

function lessonBlock({ note, reason = "" }: Pick<Lesson, "note" | "reason">, lead: string): Block {
	const short = (text: string): string => inert(cut(oneLine(text), PART_CHARS));
	return {
		texts: [note, reason],
		render: ([said = "", why = ""]) => `${lead}${short(said)}${why && ` The user's reason: ${short(why)}`}`,
	};
}

export async function lessonsFor(record: Pick<ProjectRecord, "lessons">): Promise<Block[]> {
	const lessons = ((await (await record.lessons())?.list()) ?? []).slice(0, LESSONS_TOLD);
	if (lessons.length === 0) return [];
	return [
		literal("<lessons>\nThe user marked these earlier notes in this project as wrong. Do not raise their like."),
		...lessons.map((lesson) => lessonBlock(lesson, "- ")),
		literal("</lessons>"),
	];
}

/** Each note of this session that the user dismissed or marked wrong, under a key that changes with what they did. */
export function rejections({ closed, marks }: NotesView): Map<string, Block> {
	const wrong = new Map(
		marks.flatMap((mark) => (mark.by === "user" && mark.outcome === "wrong" ? [[mark.id, mark]] : [])),
	);
	return new Map(
		closed.flatMap((note): [string, Block][] => {
			const mark = wrong.get(note.id);
			const lead = `Note ${note.id}, marked wrong by the user: `;
			if (mark) return [[`${note.id} wrong`, lessonBlock({ note: note.gist, reason: mark.reason }, lead)]];
			return note.fate === "dismissed" ? [[note.id, settledNote(note)]] : [];
		}),
	);
}
