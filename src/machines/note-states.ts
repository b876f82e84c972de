/** One word for where each note of the session stands, for lists and reports. */
import type { Place } from "./effects.ts";
import type { NotesView } from "./named-views.ts";
import { byAge, type Fate, isUndoNotice, type Mark, type NoteOutcome, type Severity } from "./vocabulary.ts";

export type NoteState = "held" | "waiting" | "sending" | "open" | Fate | NoteOutcome;

export interface NoteSummary {
	id: string;
	advisor: string;
	severity: Severity;
	/** The whole text while it is undelivered, and its beginning afterwards. */
	words: string;
	state: NoteState;
	/** How its delivery ended, if it has. */
	fate?: Fate;
	mark?: Mark;
}

/** Until a review has confirmed a note, it makes no difference to the user which kind of wait it is in. */
const BY_PLACE: Record<Place, NoteState> = {
	deferred: "held",
	held: "held",
	inbox: "waiting",
	aside: "sending",
	steer: "sending",
	hand: "sending",
	sent: "sending",
};

/** The advice of the session, oldest first. */
export function noteSummaries({ pending, closed, marks, open }: NotesView): NoteSummary[] {
	const marked = new Map(marks.map((mark) => [mark.id, mark]));
	const summaries = new Map<string, NoteSummary>();
	for (const note of closed) {
		const { id, advisor, severity, gist, fate } = note;
		const mark = marked.get(id);
		const state = mark?.outcome ?? (open.some((followed) => followed.id === id) ? "open" : fate);
		summaries.set(id, { id, advisor, severity, words: gist, state, fate, mark });
	}
	for (const { id, advisor, severity, text, place } of pending)
		summaries.set(id, { id, advisor, severity, words: text, state: BY_PLACE[place], mark: marked.get(id) });
	return [...summaries.values()].filter((note) => !isUndoNotice(note)).sort(byAge);
}

/** The states whose names would tell a user nothing. */
const STATE_WORDS = new Map([
	["held", "being rechecked"],
	["sending", "being sent"],
]);

export function wordFor(state: string): string {
	return STATE_WORDS.get(state) ?? state;
}

/** Such as "2 open, 1 fixed". */
export function tallyStates(notes: { state: string }[]): string {
	return [...Map.groupBy(notes, ({ state }) => state)]
		.map(([state, alike]) => `${alike.length} ${wordFor(state)}`)
		.join(", ");
}
