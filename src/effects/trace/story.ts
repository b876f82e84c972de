/** Follows each note, run, risky call, verdict and signal through a journal. It reads recorded transitions and reruns nothing. */

import type { Answer } from "../../machines/effects.ts";
import type { Step } from "../../machines/reducer.ts";
import type { CallContext } from "../../machines/risky-call.ts";
import type { FollowedNote, Note, RunPlan } from "../../machines/vocabulary.ts";
import { gist } from "../../machines/wording.ts";
import { addRequest } from "../base/spend.ts";
import type { CheckpointLine, EventLine, Reading } from "../journal/format.ts";
import { observe, resumeAt } from "./circumstances.ts";
import {
	describeClosedNote,
	describeNote,
	describeOpinion,
	describeRun,
	draftIn,
	newNoteIn,
	revisionIn,
} from "./contents.ts";
import {
	introduce,
	type Narration,
	type Position,
	runOf,
	type Story,
	sceneOf,
	sentencesFor,
	tell,
} from "./narration.ts";
import {
	followCall,
	followEarlierCall,
	followGate,
	followRefusals,
	followUndo,
	followVerdict,
	introduceCall,
} from "./story-calls.ts";
import type { Content, Moment, Subject } from "./subjects.ts";
import { stillDeferred } from "./words/notes.ts";
import { CANCELLATIONS, EXPIRIES, SIGNALS, whyRefused } from "./words/runs.ts";
import type { Scene } from "./words/scene.ts";
import { whyDue } from "./words/sentences.ts";

export type { Story };

const ADMITTED: (Answer | undefined)[] = ["accepted", "displaced", "reconfirmed", "revised", "repeated", undefined];
const VERBS: Partial<Record<Answer, string>> = {
	reconfirmed: "Reconfirmed",
	revised: "Revised",
	repeated: "Repeated",
};
const DEFERRED = "pending.deferred";
const RUN_ENDS: ReadonlySet<string> = new Set(["completed", "failed", "cancelled", "skipped"]);

export function endOf({ moments }: Subject): Moment | undefined {
	return moments.find(({ states }) => RUN_ENDS.has(states[0] ?? ""));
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
	narration.deferred.clear();
	for (const { id, chart, context } of checkpoint.instances) {
		const { note, plan, spec }: { note?: Note; plan?: RunPlan; spec?: { id: string; name: string } } = context;
		if (spec) narration.names.set(spec.id, spec.name);
		if (chart === "risky-call") narration.adoptedCalls.set(id, (context as CallContext).call);
		if (states[id]?.includes("waiting.settling")) narration.commit = id;
		if (chart !== "run" && !note) continue;
		const known = narration.latest.get(id);
		const subject = known && !endOf(known) ? known : introduce(narration, id, note ? "note" : "run", true);
		Object.assign(subject, note && describeNote(note), plan && describeRun(plan));
		if (subject !== known) tell(subject, position, [], states[id]);
		if (states[id]?.includes(DEFERRED)) narration.deferred.add(subject);
	}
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

/** A review whose beginning is lost may have been given its change before the journal begins. */
function sourceOf({ latest, requested }: Narration, line: EventLine): Scene["source"] {
	const review = latest.get(runOf(line));
	if (review && requested.has(review)) return "request";
	return review?.partial ? undefined : "watch";
}

function noteOf(narration: Narration, { id, heard, states }: Step, { line }: Position): Subject {
	const { event } = line;
	const born = heard === "note.accepted";
	const note = (!born && narration.latest.get(id)) || introduce(narration, id, "note", !born);
	narration.closed.delete(id);
	if (states.includes(DEFERRED)) narration.deferred.add(note);
	else narration.deferred.delete(note);
	// A commit aims a note at itself as it stands, whatever else the event brought.
	const isRevised = heard === "note.revised" || (heard === "note.aimed" && !narration.standing.atCommit);
	if (born && event.type === "user.sentOpinion") Object.assign(note, describeOpinion(event.draft));
	else if (born) {
		Object.assign(note, authorOf(narration, line), newNoteIn(line, id, targetOf(narration, line)));
		narration.sources.set(note, sourceOf(narration, line));
	} else if (isRevised) Object.assign(note, revisionIn(line, note));
	else if (event.type === "user.restored" && heard === "note.returned")
		Object.assign(note, describeNote(event.content));
	else if (event.type === "session.restored" && heard === "note.restored") {
		const stored = event.snapshot?.notes?.find((restored) => restored.id === id);
		if (stored) Object.assign(note, describeNote(stored));
	}
	return note;
}

function runIn(narration: Narration, { id, heard, states }: Step, { event, effects, reply }: EventLine): Subject {
	const born = heard === "run.created";
	const run = (!born && narration.latest.get(id)) || introduce(narration, id, "run", !born);
	// The event in which it falls back names the model that failed, and then the next.
	const plans = effects.filter((effect) => effect.run === id && effect.plan);
	const plan = plans.at(states[0]?.startsWith("running") ? -1 : 0)?.plan as RunPlan | undefined;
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

function tellMove(
	narration: Narration,
	subject: Subject,
	topic: "note" | "outcome" | "run",
	{ edges, states }: Step,
	position: Position,
): void {
	tell(subject, position, sentencesFor(topic, edges, sceneOf(narration, position, subject)), states);
}

function followNote(narration: Narration, step: Step, position: Position): void {
	tellMove(narration, noteOf(narration, step, position), "note", step, position);
}

/** A review that fails or is cancelled leaves its advisor's deferred notes where they are, which is part of their story. */
function noteSetback(
	narration: Narration,
	run: Subject,
	{ edges, states, why, heard }: Step,
	{ line, index }: Position,
): void {
	const kind = edges.some(({ to }) => to.includes("failing")) ? "failed" : states[0] === "cancelled" && "cancelled";
	if (!kind) return;
	const setback = { run: run.id, reason: why ?? CANCELLATIONS[heard] };
	narration.setbacks.set(run.advisor, setback);
	narration.lastSetback = setback;
	if (heard === "session.left") return;
	for (const note of narration.deferred) {
		if (note.advisor === run.advisor) tell(note, { line, index }, [stillDeferred(kind, setback)], [DEFERRED]);
	}
}

function followRun(narration: Narration, step: Step, position: Position): void {
	const run = runIn(narration, step, position.line);
	const due = step.heard === "run.created" && narration.due.get(`review:${run.advisor}`);
	if (due) tell(run, position, [`Started, because ${due}.`], step.states);
	else tellMove(narration, run, "run", step, position);
	noteSetback(narration, run, step, position);
}

/** How a move of each chart goes into the story. */
const FOLLOW: Partial<Record<Step["chart"], (narration: Narration, step: Step, position: Position) => void>> = {
	"hold-reconfirm": followNote,
	delivery: followNote,
	// What became of a note after delivery goes on with that note's story.
	"follow-through": (narration, step, position) =>
		tellMove(narration, pastNote(narration, step.id.slice("outcome:".length)), "outcome", step, position),
	run: followRun,
	"review-cycle"(narration, { id, edges }, position) {
		const edge = edges.find(({ to }) => to.includes("active.backlog.due"));
		if (edge) narration.due.set(id, whyDue(edge, sceneOf(narration, position)));
	},
	"risky-call": followCall,
	"commit-gate": followGate,
	refusals: followRefusals,
	"catch-up-backoff": followEarlierCall,
	undo: followUndo,
	verdict: followVerdict,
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
	if (run && refusal.label === "blocker") narration.refusedBlockers.set(run, reason);
	tell(refusal, position, [`Raised by review ${event.run}, and refused, because ${reason}.`]);
	tell(run, position, [`Raised a ${refusal.label} that was refused, because ${reason}.`]);
}

/** What an event says by itself, whichever charts it moves. */
function hear(narration: Narration, position: Position): void {
	const { event } = position.line;
	if (event.type === "call.proposed" && position.line.reply.id?.startsWith("call:")) {
		tell(introduceCall(narration, position.line.reply.id, event.call), position, ["The agent proposed it."]);
	}
	if (event.type === "config.loaded") for (const { id, name } of event.advisors ?? []) narration.names.set(id, name);
	if (event.type === "session.restored") {
		for (const notes of [event.snapshot?.ended, event.delivered, event.snapshot?.dismissed]) remember(narration, notes);
	}
	if (event.type === "run.responded" && event.usage) {
		const run = narration.latest.get(event.run);
		if (run) run.cost = addRequest(run.cost, event.usage);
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
		standing: { states: {} },
		deferred: new Set(),
		setbacks: new Map(),
		requested: new Set(),
		sources: new Map(),
		refusedBlockers: new Map(),
		adoptedCalls: new Map(),
		callIds: new Map(),
		numbered: { c: 0, u: 0, v: 0 },
	};
	let earlierTurns = 0;
	for (const { start, lines } of segments) {
		const [first] = lines;
		if (!first) continue;
		// Each process counts turns from zero.
		if (first.facts.turns === 0) earlierTurns = narration.lines.at(-1)?.turn ?? 0;
		resumeAt(narration.standing, start);
		adopt(narration, start, { line: first, index: narration.lines.length });
		for (const line of lines) {
			const index = narration.lines.length;
			const turn = earlierTurns + line.facts.turns + (line.event.type === "turn.ended" ? 1 : 0);
			narration.lines.push({ ...line, turn, ...(line === first && { opens: start }) });
			hear(narration, { line, index });
			judge(narration, { line, index });
			for (const [step, move] of line.trace.entries()) {
				observe(narration.standing, move, line);
				if (Object.hasOwn(FOLLOW, move.chart)) FOLLOW[move.chart]?.(narration, move, { line, index, step });
			}
		}
	}
	return { lines: narration.lines, subjects: narration.subjects, names: narration.names };
}
