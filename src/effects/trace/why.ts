import type { View } from "../../machines/views.ts";
import { cut, oneLine } from "../base/text.ts";
import { type Reading, readJournal } from "../journal/format.ts";
import type { Journal } from "../journal/journal.ts";
import { describeCost } from "./costs.ts";
import { type Story, storyOf } from "./story.ts";
import { type Content, hasAdvisor, headingOf, modelInWords, type Subject } from "./subjects.ts";
import { whyNoReview } from "./why-no-review.ts";

const LISTED = 10;
const QUOTED_CHARS = 300;
const NO_VERDICT = "This journal has no verdict yet. One is given when a run that changed files ends.";

function whenOf({ at, turn }: Story["lines"][number]): string {
	const date = new Date(at);
	const day = date.toDateString() === new Date().toDateString() ? "" : `${date.toDateString().slice(4, 10)} `;
	return `${day}${date.toTimeString().slice(0, 8)}, ${turn === 0 ? "before turn 1" : `after turn ${turn}`}`;
}

function isSame(a: Content, b: Content): boolean {
	return a.label === b.label && a.text === b.text;
}

/** The heading has the latest content. If that was not always so, each content is quoted where it begins. */
function lifeOf(subject: Subject, { lines }: Story): string {
	const said = [headingOf(subject), ...(subject.partial ? ["Its beginning is not in this journal."] : [])];
	let last = "";
	let content: Content = subject;
	for (const moment of subject.moments) {
		const { index, words, label, text } = moment;
		const line = lines[index];
		if (!line || !words) continue;
		const when = whenOf(line);
		if (when !== last) said.push(when);
		last = when;
		const quote =
			subject.kind === "run" ? `Its model was ${modelInWords(text)}.` : `At this point it was a ${label}: ${text}`;
		if (!isSame(moment, content)) said.push(`  ${cut(oneLine(quote), QUOTED_CHARS)}`);
		content = moment;
		said.push(...words.split("\n").map((sentence) => `  ${oneLine(sentence)}`));
	}
	if (subject.cost) said.push(`Cost: ${describeCost(subject.cost)}`);
	return said.join("\n");
}

/** `asked` is an id, `refused`, `review`, `verdict`, or empty for the latest note. */
export function answer(reading: Reading, view: View, command: string, asked: string): string {
	if (asked === "review") return whyNoReview(view, command);
	const story = storyOf(reading);
	const { subjects } = story;
	const refusals = subjects.filter(({ kind }) => kind === "refusal");
	if (asked === "refused") {
		const lives = refusals.slice(-LISTED).map((refusal) => lifeOf(refusal, story));
		return lives.join("\n\n") || "No note was refused.";
	}
	const verdict = subjects.findLast(({ kind }) => kind === "verdict");
	if (asked === "verdict") return verdict ? lifeOf(verdict, story) : NO_VERDICT;
	const others = subjects.filter(({ kind }) => kind === "note" || kind === "call").map(({ id }) => id);
	if (asked === "") {
		const latest = subjects.findLast(({ kind }) => kind === "note" || kind === "refusal");
		const run = subjects.findLast(({ kind }) => kind === "run");
		const life = latest ? lifeOf(latest, story) : `No note has been raised.${run ? `\n\n${lifeOf(run, story)}` : ""}`;
		const more = [
			...others.filter((id) => id !== latest?.id).slice(-LISTED),
			...(refusals.length > 0 ? ["refused"] : []),
			...(verdict ? ["verdict"] : []),
		];
		const hint = more.length > 0 ? `\nSee also /${command} why ${more.join(", ")}.` : "";
		return `${life}\n\n${whyNoReview(view, command)}${hint}`;
	}
	const subject = subjects.findLast((one) => one.id === asked || (one.id.slice(1) === asked && hasAdvisor(one)));
	if (subject) return lifeOf(subject, story);
	const runs = subjects.filter(({ task }) => task === asked);
	if (runs.length > 0) return runs.map((run) => lifeOf(run, story)).join("\n\n");
	// A fork has a journal of its own, and remembers only how earlier notes ended.
	const closed = view.notes.closed.find(({ id }) => id === asked);
	if (closed) return oneLine(`${closed.id} was ${closed.fate}, but how is not in this journal: ${closed.gist}`);
	const known = others.length > 0 ? ` Its latest notes are ${others.slice(-LISTED).join(", ")}.` : "";
	const damage = reading.damage.length > 0 ? ` ${reading.damage[0]}` : "";
	return `The journal has no note or run ${cut(oneLine(asked), 40)}.${known}${damage}`;
}

export async function explain(journal: Journal, view: View, command: string, id = ""): Promise<string> {
	return answer(readJournal(await journal.read()), view, command, id.trim().toLowerCase());
}
