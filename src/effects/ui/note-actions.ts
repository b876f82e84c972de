/** What the user can do to one note, by command or from the list. Each gives its answer, or throws the reason why not. */

import { type NoteSummary, noteSummaries, wordFor } from "../../machines/note-states.ts";
import { cut, oneLine } from "../base/text.ts";
import { heard } from "../runtime.ts";
import { storedNotes } from "../transcript/restoration.ts";
import type { Parts } from "./parts.ts";

type Needs = Parts<"branch" | "core" | "platform">;

const REASON_CHARS = 500;

export interface NoteAction {
	about: string;
	applies(note: NoteSummary): boolean;
	run(parts: Needs, note: NoteSummary, reason: string): string;
}

const isUndelivered = ({ fate }: NoteSummary): boolean => fate === undefined;
const isGone = ({ fate }: NoteSummary): boolean => fate !== undefined && fate !== "delivered";

export function checkedReason(typed: string): string | undefined {
	if (typed.length > REASON_CHARS) throw new Error(`A reason may have ${REASON_CHARS} characters at most.`);
	return oneLine(typed) || undefined;
}

export const NOTE_ACTIONS = {
	deliver: {
		about: "Send a note to the agent now",
		applies: isUndelivered,
		run({ core }, { id }) {
			core.dispatch({ type: "user.delivered", note: id });
			return `${id} goes to the agent.`;
		},
	},
	dismiss: {
		about: "Dismiss a note that the agent has not got",
		applies: isUndelivered,
		run({ core, platform }, { id }) {
			heard(core.dispatch({ type: "user.dismissed", note: id }));
			if (core.view().notes.pending.some((note) => note.id === id)) throw new Error(`${id} is already being sent.`);
			return `Dismissed ${id}. /${platform.command} restore ${id} undoes that.`;
		},
	},
	restore: {
		about: "Return a dismissed or dropped note to the inbox",
		applies: isGone,
		run({ core, branch }, { id }) {
			const content = storedNotes(branch.entries()).get(id);
			if (!content) throw new Error(`The text of ${id} is not in this session.`);
			if (!heard(core.dispatch({ type: "user.restored", content })).verdict)
				throw new Error(`The agent already has ${id}.`);
			return `${id} is back in the inbox.`;
		},
	},
	useful: {
		about: "Mark a note as useful",
		applies: () => true,
		run({ core }, { id }) {
			core.dispatch({ type: "user.marked", note: id, outcome: "useful" });
			return `Marked ${id} as useful.`;
		},
	},
	wrong: {
		about: "Mark a note as wrong, for later sessions too",
		applies: () => true,
		run({ core, branch, platform }, { id }, reason) {
			core.dispatch({ type: "user.marked", note: id, outcome: "wrong", reason: checkedReason(reason) });
			return branch.isStored()
				? `Marked ${id} as wrong. Later sessions in this project are told: see /${platform.command} lessons.`
				: `Marked ${id} as wrong, for this session only, since it is not stored.`;
		},
	},
} satisfies Record<string, NoteAction>;

export function stateInWords({ state, mark }: NoteSummary): string {
	return mark?.outcome === state ? `${state} (${mark.by === "user" ? "you say" : "says the advisor"})` : wordFor(state);
}

export function findNote({ core, platform }: Needs, typed: string): NoteSummary {
	const id = `n${typed.replace(/^n/i, "")}`;
	const note = noteSummaries(core.view().notes).find((summary) => summary.id === id);
	if (!note) throw new Error(`There is no note ${cut(oneLine(typed), 40)}. /${platform.command} notes lists them.`);
	return note;
}

export function act(parts: Needs, name: keyof typeof NOTE_ACTIONS, typedId: string, reason = ""): string {
	const action: NoteAction = NOTE_ACTIONS[name];
	const note = findNote(parts, typedId);
	if (action.applies(note)) return action.run(parts, note, reason);
	const wayOut = isGone(note) ? ` /${parts.platform.command} restore ${note.id} brings it back.` : "";
	throw new Error(`You cannot ${name} ${note.id}, because it is ${note.fate ?? wordFor(note.state)}.${wayOut}`);
}
