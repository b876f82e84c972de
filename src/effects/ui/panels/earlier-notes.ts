/** The notes that this project's other sessions left open or waiting, as rows of the list of notes. */
import { showAge } from "../../base/amounts.ts";
import { cut, oneLine } from "../../base/text.ts";
import type { Settling } from "../../record/record.ts";
import type { UnsettledNote } from "../../record/unsettled.ts";
import { wrap } from "../cards.ts";
import { checkedReason } from "../note-actions.ts";
import type { Parts, Screen } from "../parts.ts";
import { showPage } from "./pager.ts";
import { leave, type Row, stay } from "./rows.ts";

type Needs = Parts<"notices" | "record">;

const MEANINGS: Record<UnsettledNote["state"], string> = {
	open: "The agent had it in an earlier session, and was not seen to fix it.",
	waiting: "It was still waiting in an earlier session, so the agent never got it.",
};

function labelOf({ severity, state, raisedAt }: UnsettledNote): string {
	return `${showAge(Date.now() - raisedAt)} ago, ${severity} · left ${state}`;
}

export function earlierLines(notes: UnsettledNote[]): string[] {
	const lines = notes.map((note) => `${labelOf(note)}: ${cut(oneLine(note.text), 200)}`);
	return lines.length > 0 ? ["From earlier sessions in this project:", ...lines] : [];
}

/** Returns the way to get the rows, since a note that the user settles leaves the list. */
export function earlierRows(screen: Screen<Needs>, notes: UnsettledNote[]): () => Row[] {
	const { parts, ctx } = screen;
	let left = notes;

	async function settle(note: UnsettledNote, state: Settling, reason?: string): Promise<void> {
		await parts.record.settle(note, state, reason);
		left = left.filter((other) => other !== note);
	}

	async function markWrong(note: UnsettledNote): Promise<void> {
		const reason = await ctx.ui.input("Why is it wrong? Later advisors are told. You may leave it empty.");
		if (reason !== undefined) await settle(note, "wrong", checkedReason(reason));
	}

	function read(note: UnsettledNote): Promise<unknown> {
		const text = `${note.text}\n\n${MEANINGS[note.state]}`;
		return showPage(screen, { title: () => labelOf(note), lines: (width) => wrap(text, width), text: () => text });
	}

	const notHere = stay(() => {
		throw new Error("That works only in the note's own session, which /resume opens.");
	});
	const row = (note: UnsettledNote): Row => ({
		id: note.key,
		label: labelOf(note),
		value: cut(oneLine(note.text), 200),
		about: `${MEANINGS[note.state]}\n${oneLine(note.text)}`,
		enter: leave(() => read(note)),
		keys: {
			x: stay(() => settle(note, "dismissed")),
			u: stay(() => settle(note, "useful")),
			n: leave(() => markWrong(note)),
			d: notHere,
			r: notHere,
			w: notHere,
		},
	});
	return () => left.map(row);
}
