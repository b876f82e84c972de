/** How a review is told of the notes that are not over: its advisor's own, pending or open, and other advisors'. */
import type { PendingNote } from "../../../machines/effects.ts";
import type { NotesView } from "../../../machines/named-views.ts";
import type { View } from "../../../machines/views.ts";
import { type FollowedNote, rank } from "../../../machines/vocabulary.ts";
import { cut, oneLine } from "../../base/text.ts";
import { type Block, inert, literal } from "../../transcript/blocks.ts";

const REMINDER_CHARS = 120;
/** How many notes of other advisors are shown, of the pending ones and of the delivered ones. */
const OTHERS_SHOWN = 4;
/** Each open note costs a line in every update. An older one is shown again as later ones are closed. */
const OPEN_SHOWN = 8;

type Line = Pick<FollowedNote, "id" | "severity" | "gist">;

function listed(tag: string, heading: string, notes: Line[]): Block[] {
	if (notes.length === 0) return [];
	const lines = notes.map(
		({ id, severity, gist }): Block => ({
			texts: [gist],
			render: ([said = ""]) => `${id} ${severity}: ${inert(cut(oneLine(said), REMINDER_CHARS))}`,
			keep: true,
		}),
	);
	return [literal(`<${tag}>\n${heading}`), ...lines, literal(`</${tag}>`)];
}

function lineOf({ id, severity, text }: PendingNote): Line {
	return { id, severity, gist: text };
}

/** The notes that need no answer. A line for each is enough to keep them from being raised again. */
export function reminders(pending: PendingNote[]): Block[] {
	const notes = pending.filter(({ place, awaitsReconfirm }) => place !== "sent" && !awaitsReconfirm);
	return listed("pending", "These notes of yours are on their way. Do not raise them again.", notes.map(lineOf));
}

export function openNotes({ open }: NotesView, advisor: string): Block[] {
	return listed(
		"open",
		"The agent has these notes of yours. When its work settles one, call close_advice with the outcome: fixed, declined " +
			"(it gave a reason not to act: pass that on as reason) or wrong (your note was mistaken). Otherwise leave it " +
			"open. If the agent finishes and has ignored one, raise it again once, with update_advice on its id and in new words.",
		open.filter((note) => note.advisor === advisor).slice(-OPEN_SHOWN),
	);
}

/** What the other watchers have pending, and what they delivered last. */
export function othersNotes({ notes, watchers }: View, advisor: string): Line[] {
	const isOthers = (note: { advisor: string }): boolean =>
		note.advisor !== advisor && watchers.some(({ spec }) => spec.id === note.advisor);
	return [
		...notes.closed.filter((note) => note.fate === "delivered" && isOthers(note)).slice(-OTHERS_SHOWN),
		...notes.pending.filter(isOthers).slice(-OTHERS_SHOWN).map(lineOf),
	];
}

export function alreadyRaised(others: Line[]): Block[] {
	return listed("others", "Other advisors have raised these. Do not raise the same point in other words.", others);
}

/**
 * A held note, whole, with its question. The two are one block, so that neither is ever sent without the other. Where two
 * advisors hold the same point, only the later one is told to give way, or both would.
 */
export function question({ id, severity, title = "", text }: PendingNote, stopped: boolean, others: Line[]): Block {
	const otherwise = stopped ? "call withdraw_advice" : "do nothing, and it is dropped";
	const earlier = others.filter(
		(other) => Number(other.id.slice(1)) < Number(id.slice(1)) && rank(other.severity) >= rank(severity),
	);
	const twin =
		earlier.length > 0
			? ` If ${earlier.map((other) => other.id).join(" or ")} makes the same point, call withdraw_advice instead.`
			: "";
	return {
		texts: [title, text],
		render: (said) =>
			`<pending id="${id}" severity="${severity}">\n${inert(said.filter(Boolean).join("\n"))}\n</pending>\n` +
			`The agent has not seen your note ${id}. Does it still apply after this update? If so, call advise with ` +
			`{"reconfirms": "${id}"}, or update_advice to reword it. If not, ${otherwise}.${twin}`,
	};
}
