/** The life of a note or a run, in plain words. */
import type { State } from "../../machines/state.ts";
import type { App } from "../app.ts";
import { cut, oneLine } from "../text.ts";
import { type Reading, readJournal } from "./format.ts";
import { headingOf, type Story, type Subject, tell } from "./story.ts";
import { whyNoReview } from "./why-no-review.ts";

const LISTED = 10;

function lifeOf(subject: Subject, { lines }: Story): string {
	const today = new Date().toDateString();
	const moments = subject.moments
		.filter(({ words }) => words)
		.map(({ index, words }) => {
			const { at = 0, turn = 0 } = lines[index] ?? {};
			const date = new Date(at);
			const day = date.toDateString() === today ? "" : `${date.toDateString().slice(4, 10)} `;
			const when = turn === 0 ? "before turn 1" : `after turn ${turn}`;
			return `  ${day}${date.toTimeString().slice(0, 8)}  ${when}  ${oneLine(words)}`;
		});
	const lost = subject.partial ? ["  Its beginning is not in this journal."] : [];
	return [headingOf(subject), ...lost, ...moments].join("\n");
}

/** `asked` is an id, `refused`, `review`, or empty for the latest note. */
export function answer(reading: Reading, state: State, command: string, asked: string): string {
	if (asked === "review") return whyNoReview(state, command);
	const story = tell(reading);
	const { subjects } = story;
	const refusals = subjects.filter(({ kind }) => kind === "refusal");
	if (asked === "refused") {
		const lives = refusals.slice(-LISTED).map((refusal) => lifeOf(refusal, story));
		return lives.join("\n\n") || "No note was refused.";
	}
	const others = subjects.filter(({ kind }) => kind === "note").map(({ id }) => id);
	if (asked === "") {
		const latest = subjects.findLast(({ kind }) => kind !== "run");
		const run = subjects.findLast(({ kind }) => kind === "run");
		const life = latest ? lifeOf(latest, story) : `No note has been raised.${run ? `\n\n${lifeOf(run, story)}` : ""}`;
		const more = [
			...others.filter((id) => id !== latest?.id).slice(-LISTED),
			...(refusals.length > 0 ? ["refused"] : []),
		];
		const hint = more.length > 0 ? `\nSee also /${command} why ${more.join(", ")}.` : "";
		return `${life}\n\n${whyNoReview(state, command)}${hint}`;
	}
	const subject = subjects.findLast(({ id }) => id === asked || id.slice(1) === asked);
	if (subject) return lifeOf(subject, story);
	// A fork has a journal of its own, and remembers only how earlier notes ended.
	const closed = state.ledger.closed.find(({ id }) => id === asked);
	if (closed) return oneLine(`${closed.id} was ${closed.fate}, but how is not in this journal: ${closed.gist}`);
	const known = others.length > 0 ? ` Its latest notes are ${others.slice(-LISTED).join(", ")}.` : "";
	const damage = reading.damage.length > 0 ? ` ${reading.damage[0]}` : "";
	return `The journal has no note or run ${cut(oneLine(asked), 40)}.${known}${damage}`;
}

export async function explain(app: App, id = ""): Promise<string> {
	const reading = readJournal(await app.journal.read());
	return answer(reading, app.runtime.state, app.host.command, id.trim().toLowerCase());
}
