/** What the two charts of a note share: its data, the rules of interrupting, and the ways in which it can end early. */
import { edit, type Heard, type Signal } from "./chart.ts";
import type { CarriedNote } from "./events.ts";
import type { Situation } from "./situation.ts";
import { isReport, type Note, rank } from "./vocabulary.ts";

export type NoteContext = CarriedNote;
export type NoteScope = Heard<NoteContext>;

export function mayInterrupt(note: Note, world: Situation): boolean {
	const { interruptFrom } = world.policy;
	return interruptFrom !== "never" && (isReport(note) || rank(note.severity) >= rank(interruptFrom));
}

export function isKeptOutByImmunity(note: Note, world: Situation): boolean {
	return world.immune && note.severity !== "blocker" && !isReport(note);
}

export const applyRevision = edit<NoteContext, Extract<Signal, { type: "note.revised" | "note.aimed" }>>(
	({ note }, { draft }) => {
		const { text, model, hazard, title = note.title, severity = note.severity } = draft;
		Object.assign(note, { text, model, hazard, title });
		if (rank(severity) > rank(note.severity)) note.severity = severity;
	},
);

export const NOTE_GUARDS = {
	becomesBlocker: ({ context, event }: NoteScope): boolean =>
		event.type === "note.revised" && event.draft.severity === "blocker" && context.note.severity !== "blocker",
	/** A gesture that names no note is meant for the whole inbox. */
	chosen: ({ context, event }: NoteScope): boolean =>
		("note" in event && event.note !== undefined) ||
		event.world.notes.some(({ id, place }) => id === context.note.id && place === "inbox"),
	markedWrong: ({ event }: NoteScope): boolean => event.type === "user.marked" && event.outcome === "wrong",
};

/** Until a note is sent, its advisor can change or withdraw it, and the user can dismiss it. */
export const WHILE_PENDING = {
	"note.revised": { actions: applyRevision },
	"note.withdrawn": "withdrawn",
	"note.displaced": "dropped",
	"user.dismissed": { guard: "chosen", target: "dismissed" },
	"user.marked": { guard: "markedWrong", target: "dismissed" },
} as const;

export const ENDINGS = {
	dismissed: { type: "final" },
	withdrawn: { type: "final" },
	dropped: { id: "dropped", type: "final" },
	// It stays in the snapshot of the branch that was left.
	left: { type: "final" },
} as const;
