/** The things that a journal tells of: notes, runs, refused notes, risky calls, verdicts and signals. */
import type { Cost } from "../base/spend.ts";
import { cut, oneLine } from "../base/text.ts";

/** What a subject is at one time. A revision changes a note's, and a fallback changes a run's. */
export interface Content {
	/** A note's severity or `report`, a run's purpose, or a signal's name. */
	label: string;
	/** A note's text, a run's model, or the harm that a risky call could do. */
	text: string;
}

/** One thing that happened to a subject, with its content at that time. */
export interface Moment extends Content {
	/** The event's position in `Story.lines`. */
	index: number;
	/** The position in that event's trace of the move behind it, if there is one. */
	step?: number;
	/** A line for each transition that is worth telling. */
	words: string;
	/** The innermost states that it led to. There are none if the subject's own chart did not move. */
	states: string[];
}

/** Its own content is the latest. */
export interface Subject extends Content {
	/** Refused notes and signals have none. */
	id: string;
	kind: "note" | "run" | "refusal" | "call" | "verdict" | "signal";
	/** Risky calls, verdicts and signals belong to no advisor. */
	advisor: string;
	advisorName: string;
	/** The role's task that a run worked on, which is the id that the user sees. */
	task?: string;
	/** What a run's requests cost. */
	cost?: Cost;
	/** It began before the oldest event that is kept. */
	partial: boolean;
	moments: Moment[];
}

const HEADING_CHARS = 300;
const CALLS: Record<string, string> = { undo: "an undo from", commit: "a call that commits:" };
/** A run's model ends in its thinking level. Other colons belong to the name, as in `llama3:8b`. */
const THINKING_SUFFIX = /:(off|minimal|low|medium|high|xhigh|max)$/;

export function hasAdvisor({ kind }: Subject): boolean {
	return kind === "note" || kind === "run" || kind === "refusal";
}

export function modelInWords(model: string): string {
	return model.replace(THINKING_SUFFIX, " with thinking $1");
}

export function headingOf(subject: Subject, { label, text }: Content = subject): string {
	const { id, kind } = subject;
	const author = subject.advisorName || "an advisor";
	const headings: Record<Subject["kind"], () => string> = {
		note: () => `${id}, a ${label} from ${author}${text && `: ${text}`}`,
		refusal: () => `A refused ${label} from ${author}: ${text}`,
		run: () => `${id}, a ${label} by ${author}${text && ` on ${modelInWords(text)}`}`,
		call: () => `${id}, ${CALLS[label] ?? "a risky call:"} ${text}`,
		verdict: () => `${id}, the verdict on ${text}`,
		signal: () => "A signal, found in the agent's work without a model",
	};
	return cut(oneLine(headings[kind]()), HEADING_CHARS);
}

/** Such as `n2 concern`, or `n2 nit → blocker` if its severity rose. */
export function titleOf({ id, label, moments }: Subject): string {
	const first = moments[0]?.label ?? label;
	return cut(oneLine(first === label ? `${id} ${label}` : `${id} ${first} → ${label}`), 40);
}
