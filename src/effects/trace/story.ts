/** Follows each note, run, risky call and signal through a journal. It reads recorded transitions and reruns nothing. */

import type { Answer } from "../../machines/effects.ts";
import type { Edge } from "../../machines/kernel.ts";
import { addUsage } from "../../machines/ledger.ts";
import type { Step } from "../../machines/reducer.ts";
import type { FollowedNote, Note, RunPlan } from "../../machines/vocabulary.ts";
import { gist } from "../../machines/wording.ts";
import type { CheckpointLine, EventLine, Reading } from "../journal/format.ts";
import {
	describeClosedNote,
	describeNote,
	describeOpinion,
	describeRun,
	draftIn,
	newNoteIn,
	revisionIn,
} from "./contents.ts";
import type { Content, Moment, Subject } from "./subjects.ts";
import { concernsCall, EXPIRIES, type Scene, SIGNALS, sentenceFor, whyDue, whyRefused } from "./words.ts";

export interface Story {
	/** `turn` counts the primary's finished turns, through reloads. */
	lines: (EventLine & { turn: number; opens?: CheckpointLine })[];
	/** In order of appearance. A reload can reuse the id of a silent review, so ids may repeat. */
	subjects: Subject[];
	/** Each advisor's name, by its id. */
	names: Map<string, string>;
}

interface Narration extends Story {
	latest: Map<string, Subject>;
	/** Notes whose life was over at a checkpoint or a restoration. Later events may still name them. */
	closed: Map<string, FollowedNote>;
	/** Why each watcher's next review is due, by the id of its chart. */
	due: Map<string, string>;
	/** How many risky calls there have been, and the latest that was refused. */
	calls: number;
	refusedCall?: Subject;
	undos: number;
}

/** The event that is being told, and the move of a chart within it. */
interface Position {
	line: EventLine;
	index: number;
	step?: number;
}

const ADMITTED: (Answer | undefined)[] = ["accepted", "displaced", "reconfirmed", "revised", "repeated", undefined];
const VERBS: Partial<Record<Answer, string>> = {
	reconfirmed: "Reconfirmed",
	revised: "Revised",
	repeated: "Repeated",
};
const RUN_ENDS: ReadonlySet<string> = new Set(["completed", "failed", "cancelled", "skipped"]);

export function endOf({ moments }: Subject): Moment | undefined {
	return moments.find(({ states }) => RUN_ENDS.has(states[0] ?? ""));
}

function introduce(narration: Narration, id: string, kind: Subject["kind"], partial = false): Subject {
	const subject: Subject = { id, kind, advisor: "", advisorName: "", label: kind, text: "", partial, moments: [] };
	narration.subjects.push(subject);
	if (id) narration.latest.set(id, subject);
	return subject;
}

function tell(
	subject: Subject | undefined,
	{ index, step }: Position,
	sentences: string[],
	states: string[] = [],
): void {
	const words = sentences.filter(Boolean).join("\n");
	subject?.moments.push({ index, step, words, states, label: subject.label, text: subject.text });
}

function remember({ closed }: Narration, notes: FollowedNote[] = []): void {
	for (const note of notes) closed.set(note.id, note);
}

/** A note that is named after its life, which may have been before the journal begins. */
function pastNote(narration: Narration, id: string): Subject {
	const subject = narration.latest.get(id) ?? introduce(narration, id, "note", true);
	const note = narration.closed.get(id);
	// Another branch may have had it in other words.
	if (note && gist(subject.text) !== note.gist) {
		Object.assign(subject, describeClosedNote(note, narration.names.get(note.advisor)));
	} else if (note && subject.label !== "report" && subject.label !== "notice") subject.label = note.severity;
	return subject;
}

/** Takes up the notes and runs that were alive at a checkpoint. Their beginning, or a stretch since, may be lost. */
function adopt(narration: Narration, { checkpoint, states }: CheckpointLine, position: Position): void {
	remember(narration, checkpoint.ledger.closed);
	for (const { id, chart, context } of checkpoint.instances) {
		const { note, plan, spec }: { note?: Note; plan?: RunPlan; spec?: { id: string; name: string } } = context;
		if (spec) narration.names.set(spec.id, spec.name);
		if (chart !== "run" && !note) continue;
		const known = narration.latest.get(id);
		const subject = known && !endOf(known) ? known : introduce(narration, id, note ? "note" : "run", true);
		Object.assign(subject, note && describeNote(note), plan && describeRun(plan));
		if (subject !== known) tell(subject, position, [], states[id]);
	}
}

function runOf({ event }: EventLine): string {
	return "run" in event ? event.run : "";
}

function authorOf({ latest }: Narration, line: EventLine): Partial<Subject> {
	const { advisor = "", advisorName = "" } = latest.get(runOf(line)) ?? {};
	return { advisor, advisorName };
}

/** The earlier note that an advisor's call names, as the charts know it: whole only until it is delivered. */
function targetOf({ latest, closed }: Narration, { event }: EventLine): Content | undefined {
	const id = ("target" in event && event.target) || "";
	const [told, over] = [latest.get(id), closed.get(id)];
	if (told?.kind !== "note") return over && describeClosedNote(over);
	return told.moments.at(-1)?.states[0] === "sent" ? told : { label: told.label, text: gist(told.text) };
}

function noteOf(narration: Narration, { id, heard }: Step, line: EventLine): Subject {
	const { event } = line;
	const born = heard === "note.accepted";
	const note = (!born && narration.latest.get(id)) || introduce(narration, id, "note", !born);
	narration.closed.delete(id);
	if (born && event.type === "user.sentOpinion") Object.assign(note, describeOpinion(event.draft));
	else if (born) Object.assign(note, authorOf(narration, line), newNoteIn(line, id, targetOf(narration, line)));
	else if (heard === "note.revised" || heard === "note.aimed") Object.assign(note, revisionIn(line, note));
	else if (event.type === "user.restored" && heard === "note.returned")
		Object.assign(note, describeNote(event.content));
	else if (event.type === "session.restored" && heard === "note.restored") {
		const stored = event.snapshot?.notes?.find((restored) => restored.id === id);
		if (stored) Object.assign(note, describeNote(stored));
	}
	return note;
}

function runIn(narration: Narration, { id, heard }: Step, { event, effects, reply }: EventLine): Subject {
	const born = heard === "run.created";
	const run = (!born && narration.latest.get(id)) || introduce(narration, id, "run", !born);
	const plan = effects.find((effect) => effect.run === id && effect.plan)?.plan as RunPlan | undefined;
	if (plan) Object.assign(run, describeRun(plan));
	else if (born && event.type === "run.requested") Object.assign(run, describeRun(event.plan));
	else if (born && event.type === "task.requested") Object.assign(run, describeRun({ ...event.plan, task: reply.id }));
	else if (born && event.type === "task.messaged") {
		// It has to queue, so no effect has its plan yet.
		const { advisor, advisorName, label, text } = narration.subjects.findLast(({ task }) => task === event.task) ?? run;
		Object.assign(run, { advisor, advisorName, label, text, task: event.task });
	}
	if (run.advisor) narration.names.set(run.advisor, run.advisorName);
	return run;
}

function sceneOf({ line, step = 0 }: Position, subject?: Subject): Scene {
	const ending = line.effects.find(({ type, run }) => type === "finishRun" && run === subject?.id);
	// One event can start a run for each advisor. A run hears of its own start just before that advisor's notes do.
	const earlier = line.trace.slice(0, step);
	const newRun = earlier.findLast(({ chart, states }) => chart === "run" && states.includes("starting"))?.id ?? "";
	const objector = earlier.find(({ states }) => states.includes("objecting"))?.id ?? line.reply.id ?? "";
	const cause = (ending?.outcome as { cause?: string } | undefined)?.cause ?? "";
	return {
		line,
		severity: subject?.label ?? "",
		run: runOf(line),
		newRun,
		objector,
		cause,
		why: line.trace[step]?.why,
	};
}

function tellMove(
	subject: Subject,
	kind: "note" | "outcome" | "run",
	{ edges, states }: Step,
	position: Position,
): void {
	const scene = sceneOf(position, subject);
	const sentences = edges.map((edge) => sentenceFor(kind, edge, scene));
	tell(subject, position, sentences, states);
}

function followNote(narration: Narration, step: Step, position: Position): void {
	tellMove(noteOf(narration, step, position.line), "note", step, position);
}

/** Risky calls are numbered c1, c2 and so on, in the order of the journal. `key` is the id of its chart. */
function introduceCall(narration: Narration, key: string, { event }: EventLine, partial = false): Subject {
	const call = introduce(narration, `c${++narration.calls}`, "call", partial);
	if (event.type === "call.proposed") call.text = event.call.risk;
	narration.latest.set(key, call);
	return call;
}

function tellOfCall(
	narration: Narration,
	call: Subject | undefined,
	edges: Edge[],
	states: string[],
	position: Position,
): void {
	if (edges.length === 0) return;
	const scene = sceneOf(position);
	const sentences = edges.map((edge) => sentenceFor("call", edge, scene));
	tell(call, position, sentences, states);
	const isRefused = position.line.effects.some(({ outcome }) => outcome === "refused" || outcome === "unanswered");
	if (isRefused && (states[0] === "refused" || states[0] === "unanswered" || states[0] === "flowing"))
		narration.refusedCall = call;
}

/** Undos are numbered u1, u2 and so on, and are listed with the risky calls. One that was refused has no story. */
function followUndo(narration: Narration, { edges, states }: Step, position: Position): void {
	const { event, reply } = position.line;
	if (reply.verdict === "refused" && event.type === "user.askedToUndo") return;
	if (event.type === "user.askedToUndo") {
		const undo = introduce(narration, `u${++narration.undos}`, "call");
		narration.latest.set("undo", Object.assign(undo, { label: "undo", text: `rescue copy ${event.copy}` }));
	}
	const sentences = edges.map((edge) => sentenceFor("undo", edge, sceneOf(position)));
	tell(narration.latest.get("undo"), position, sentences, states);
}

/** How a move of each chart goes into the story. */
const FOLLOW: Partial<Record<Step["chart"], (narration: Narration, step: Step, position: Position) => void>> = {
	"hold-reconfirm": followNote,
	delivery: followNote,
	// What became of a note after delivery goes on with that note's story.
	"follow-through": (narration, step, position) =>
		tellMove(pastNote(narration, step.id.slice("outcome:".length)), "outcome", step, position),
	run(narration, step, position) {
		const run = runIn(narration, step, position.line);
		const due = step.heard === "run.created" && narration.due.get(`review:${run.advisor}`);
		if (due) tell(run, position, [`Started, because ${due}.`], step.states);
		else tellMove(run, "run", step, position);
	},
	"review-cycle"({ due }, { id, edges }, position) {
		const edge = edges.find(({ to }) => to.includes("active.backlog.due"));
		if (edge) due.set(id, whyDue(edge, sceneOf(position)));
	},
	"risky-call"(narration, { id, edges, states }, position) {
		const call = narration.latest.get(id) ?? introduceCall(narration, id, position.line, true);
		tellOfCall(narration, call, edges, states, position);
	},
	undo: followUndo,
	refusals: (narration, { edges }, position) =>
		tellOfCall(narration, narration.refusedCall, edges.filter(concernsCall), [], position),
	// In older journals, this chart decided on risky calls.
	"catch-up-backoff"(narration, { heard, edges, states }, position) {
		if (heard === "call.proposed") introduceCall(narration, "call", position.line);
		const call =
			heard === "user.allowedCall" || heard === "turn.ended" ? narration.refusedCall : narration.latest.get("call");
		tellOfCall(narration, call, edges.filter(concernsCall), states, position);
	},
};

/** What an advisor's call came to, in the story of its review and, if it was refused, in one of its own. */
function judge(narration: Narration, { line, index }: Position): void {
	const { event, reply, trace } = line;
	if (event.type !== "advice.raised" && event.type !== "advice.updated") return;
	const position = { line, index, step: trace.findIndex(({ chart }) => chart === "admission") };
	const run = narration.latest.get(event.run);
	if (ADMITTED.includes(reply.verdict)) {
		const verb = VERBS[reply.verdict ?? "accepted"] ?? "Raised";
		tell(run, position, [`${verb} ${reply.id}.`]);
		return;
	}
	const reason = whyRefused(reply.verdict as Answer);
	const refusal = introduce(narration, "", "refusal");
	Object.assign(refusal, authorOf(narration, line), draftIn(line, targetOf(narration, line)));
	tell(refusal, position, [`Raised by review ${event.run}, and refused, because ${reason}.`]);
	tell(run, position, [`Raised a ${refusal.label} that was refused, because ${reason}.`]);
}

/** What an event says by itself, whichever charts it moves. */
function hear(narration: Narration, position: Position): void {
	const { event } = position.line;
	if (event.type === "call.proposed" && position.line.reply.id?.startsWith("call:")) {
		tell(introduceCall(narration, position.line.reply.id, position.line), position, ["The agent proposed it."]);
	}
	if (event.type === "config.loaded") for (const { id, name } of event.advisors ?? []) narration.names.set(id, name);
	if (event.type === "session.restored") {
		for (const notes of [event.snapshot?.ended, event.delivered, event.snapshot?.dismissed]) remember(narration, notes);
	}
	if (event.type === "run.responded" && event.usage) {
		const run = narration.latest.get(event.run);
		if (run) run.cost = { requests: (run.cost?.requests ?? 0) + 1, usage: addUsage(run.cost?.usage, event.usage) };
	}
	if (event.type === "turn.ended") {
		for (const name of event.signals ?? []) {
			const signal = Object.assign(introduce(narration, "", "signal"), { label: name, text: SIGNALS[name] ?? name });
			tell(signal, position, [`In this turn ${signal.text}.`]);
		}
	}
	if (event.type === "history.expired") {
		const run = narration.subjects.findLast(({ kind, advisor }) => kind === "run" && advisor === event.advisor);
		const reason = EXPIRIES[event.reason] ?? event.reason;
		tell(run, position, [`Its advisor's history was swapped for the brief, because ${reason}.`]);
	}
}

export function storyOf({ segments }: Reading): Story {
	const narration: Narration = {
		lines: [],
		subjects: [],
		names: new Map(),
		latest: new Map(),
		closed: new Map(),
		due: new Map(),
		calls: 0,
		undos: 0,
	};
	let earlierTurns = 0;
	for (const { start, lines } of segments) {
		const [first] = lines;
		if (!first) continue;
		// Each process counts turns from zero.
		if (first.facts.turns === 0) earlierTurns = narration.lines.at(-1)?.turn ?? 0;
		adopt(narration, start, { line: first, index: narration.lines.length });
		for (const line of lines) {
			const index = narration.lines.length;
			const turn = earlierTurns + line.facts.turns + (line.event.type === "turn.ended" ? 1 : 0);
			narration.lines.push({ ...line, turn, ...(line === first && { opens: start }) });
			hear(narration, { line, index });
			judge(narration, { line, index });
			for (const [step, move] of line.trace.entries()) {
				if (Object.hasOwn(FOLLOW, move.chart)) FOLLOW[move.chart]?.(narration, move, { line, index, step });
			}
		}
	}
	return { lines: narration.lines, subjects: narration.subjects, names: narration.names };
}
