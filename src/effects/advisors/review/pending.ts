/** How a review is told of its advisor's notes that the agent does not have yet. */
import type { PendingNote } from "../../../machines/effects.ts";
import { cut, oneLine } from "../../base/text.ts";
import { type Block, inert, literal } from "../../transcript/blocks.ts";

const REMINDER_CHARS = 120;

/** The notes that need no answer. A line for each is enough to keep them from being raised again. */
export function reminders(pending: PendingNote[]): Block[] {
	const lines = pending
		.filter(({ place, awaitsReconfirm }) => place !== "sent" && !awaitsReconfirm)
		.map(
			({ id, severity, text }): Block => ({
				texts: [text],
				render: ([said = ""]) => `${id} ${severity}: ${inert(cut(oneLine(said), REMINDER_CHARS))}`,
				keep: true,
			}),
		);
	if (lines.length === 0) return [];
	return [
		literal("<pending>\nThese notes of yours are on their way. Do not raise them again."),
		...lines,
		literal("</pending>"),
	];
}

/** A held note, whole, with its question. The two are one block, so that neither is ever sent without the other. */
export function question({ id, severity, title = "", text }: PendingNote, stopped: boolean): Block {
	const otherwise = stopped ? "call withdraw_advice" : "do nothing, and it is dropped";
	return {
		texts: [title, text],
		render: (said) =>
			`<pending id="${id}" severity="${severity}">\n${inert(said.filter(Boolean).join("\n"))}\n</pending>\n` +
			`The agent has not seen your note ${id}. Does it still apply after this update? If so, call advise with ` +
			`{"reconfirms": "${id}"}, or update_advice to reword it. If not, ${otherwise}.`,
	};
}
