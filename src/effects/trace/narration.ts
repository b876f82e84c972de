/** What is kept in mind while a journal is told, and the ways to add to its story. */
import type { Edge } from "../../machines/kernel.ts";
import type { FollowedNote, RiskyCall } from "../../machines/vocabulary.ts";
import type { CheckpointLine, EventLine } from "../journal/format.ts";
import { circumstancesOf, type Standing } from "./circumstances.ts";
import type { Subject } from "./subjects.ts";
import type { Scene, Setback } from "./words/scene.ts";
import { sentenceFor, type Topic } from "./words/sentences.ts";

export interface Story {
	/** `turn` counts the primary's finished turns, through reloads. */
	lines: (EventLine & { turn: number; opens?: CheckpointLine })[];
	/** In order of appearance. A reload can reuse the id of a silent review, so ids may repeat. */
	subjects: Subject[];
	/** Each advisor's name, by its id. */
	names: Map<string, string>;
}

export interface Narration extends Story {
	/** Each subject by its id, and a call, an undo or a verdict also by the id of its chart. */
	latest: Map<string, Subject>;
	/** Notes whose life was over at a checkpoint or a restoration. Later events may still name them. */
	closed: Map<string, FollowedNote>;
	standing: Standing;
	/** Why each watcher's next review is due, by the id of its chart. */
	due: Map<string, string>;
	/** The notes that wait for a review to complete, each advisor's latest setback, and the latest of all. */
	deferred: Set<Subject>;
	setbacks: Map<string, Setback>;
	lastSetback?: Setback;
	/** The reviews that were given a change at the user's request, and what each note's review was for. */
	requested: Set<Subject>;
	sources: Map<Subject, Scene["source"]>;
	/** Why a review's blocker was refused. */
	refusedBlockers: Map<Subject | undefined, string>;
	/** The calls that were under way at a checkpoint, by the id of their chart. */
	adoptedCalls: Map<string, RiskyCall>;
	/** The host's id for each call, and the latest call that was refused for its risk. */
	callIds: Map<Subject, string>;
	refusedCall?: Subject;
	/** The id of the chart of the commit that came to the gate last. */
	commit?: string;
	/** How many calls, undos and verdicts have been numbered. */
	numbered: Record<"c" | "u" | "v", number>;
}

/** The event that is being told, and the move of a chart within it. */
export interface Position {
	line: EventLine;
	index: number;
	step?: number;
}

export function introduce(narration: Narration, id: string, kind: Subject["kind"], partial = false): Subject {
	const subject: Subject = { id, kind, advisor: "", advisorName: "", label: kind, text: "", partial, moments: [] };
	narration.subjects.push(subject);
	if (id) narration.latest.set(id, subject);
	return subject;
}

/** The charts give these no ids, so they are numbered in the order of the journal. */
export function nextId({ numbered }: Narration, letter: keyof Narration["numbered"]): string {
	return `${letter}${++numbered[letter]}`;
}

export function tell(
	subject: Subject | undefined,
	{ index, step }: Position,
	sentences: string[],
	states: string[] = [],
): void {
	const words = sentences.filter(Boolean).join("\n");
	subject?.moments.push({ index, step, words, states, label: subject.label, text: subject.text });
}

export function runOf({ event }: EventLine): string {
	return "run" in event ? event.run : "";
}

export function sceneOf(narration: Narration, { line, step = 0 }: Position, subject?: Subject): Scene {
	// One event can start a run for each advisor. A run hears of its own start just before that advisor's notes do.
	const started = line.trace
		.slice(0, step)
		.findLast(({ chart, states }) => chart === "run" && states.includes("starting"));
	return {
		...circumstancesOf(narration.standing, line),
		line,
		id: subject?.id ?? "",
		severity: subject?.label ?? "",
		run: runOf(line),
		newRun: started?.id ?? "",
		setback: subject ? narration.setbacks.get(subject.advisor) : narration.lastSetback,
		refusedBlocker: narration.refusedBlockers.get(narration.latest.get(runOf(line))),
		source: subject && narration.sources.get(subject),
		why: line.trace[step]?.why,
	};
}

export function sentencesFor(topic: Topic, edges: Edge[], scene: Scene): string[] {
	return edges.map((edge) => sentenceFor(topic, edge, scene));
}
