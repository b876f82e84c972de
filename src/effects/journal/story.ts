/** Follows each note and run through a journal. It reads recorded transitions and reruns nothing. */
import type { Verdict } from "../../machines/effects.ts";
import type { Step } from "../../machines/reducer.ts";
import { type Note, type RunPlan, rank, type Severity } from "../../machines/vocabulary.ts";
import { cut, oneLine } from "../base/text.ts";
import type { CheckpointLine, EventLine, Reading } from "./format.ts";
import { concernsCall, EXPIRIES, type Scene, sentenceFor, whyDue, whyRefused } from "./words.ts";

export interface Moment {
	/** Its position in `Story.lines`. */
	index: number;
	/** A line for each transition that is worth telling. */
	words: string;
	/** The innermost states that it led to. */
	states: string[];
}

export interface Subject {
	/** A refused note never got an id. */
	id: string;
	kind: "note" | "run" | "refusal" | "call";
	advisor: string;
	advisorName: string;
	/** A note's severity or `report`, or a run's purpose. */
	label: string;
	/** A note's latest text, or a run's model. */
	text: string;
	/** The role's task that a run worked on, which is the id that the user sees. */
	task?: string;
	/** It began before the oldest event that is kept. */
	partial: boolean;
	moments: Moment[];
}

export interface Story {
	/** `turn` counts the primary's finished turns, through reloads. */
	lines: (EventLine & { turn: number; opens?: CheckpointLine })[];
	/** In order of appearance. A reload can reuse the id of a silent review, so ids may repeat. */
	subjects: Subject[];
}

interface Telling extends Story {
	latest: Map<string, Subject>;
	/** Why each watcher's next review is due, by the id of its chart. */
	due: Map<string, string>;
	/** How many risky calls there have been, and the latest. */
	calls: number;
	call?: Subject;
}

const HEADING_CHARS = 300;
const ADMITTED: (Verdict | undefined)[] = ["accepted", "displaced", "reconfirmed", "revised", undefined];

export function headingOf({ id, kind, label, advisorName, text }: Subject): string {
	if (kind === "call") return `${id}, a risky call: ${oneLine(text)}`;
	const author = advisorName || "an advisor";
	const name = kind === "refusal" ? `A refused ${label}` : `${id}, a ${label}`;
	const heading = kind === "run" ? `${name} by ${author}${text && ` on ${text}`}` : `${name} from ${author}: ${text}`;
	return cut(oneLine(heading), HEADING_CHARS);
}

function introduce(telling: Telling, id: string, kind: Subject["kind"], partial = false): Subject {
	const subject: Subject = { id, kind, advisor: "", advisorName: "", label: kind, text: "", partial, moments: [] };
	telling.subjects.push(subject);
	if (id) telling.latest.set(id, subject);
	return subject;
}

function describeNote(subject: Subject, { advisor, advisorName, origin, severity, text }: Note): void {
	const label = origin === "review" || origin === "after-run" ? severity : "report";
	Object.assign(subject, { advisor, advisorName, label, text });
}

function describeRun(subject: Subject, { advisor, name, purpose, model, task }: RunPlan): void {
	Object.assign(subject, {
		advisor,
		advisorName: name,
		label: purpose === "role" ? "role run" : purpose === "after-run" ? "review" : purpose,
		text: model,
		task,
	});
}

/** The notes and runs that were alive at a checkpoint, and whose beginning is lost. */
function adopt(telling: Telling, { checkpoint, states }: CheckpointLine): void {
	for (const { id, chart, context } of checkpoint.instances) {
		const { note, plan }: { note?: Note; plan?: RunPlan } = context;
		if (telling.latest.has(id) || (chart !== "run" && chart !== "hold-reconfirm")) continue;
		const subject = introduce(telling, id, note ? "note" : "run", true);
		if (note) describeNote(subject, note);
		if (plan) describeRun(subject, plan);
		subject.moments.push({ index: telling.lines.length, words: "", states: states[id] ?? [] });
	}
}

function runOf({ event }: EventLine): string {
	return "run" in event ? event.run : "";
}

/** Takes a new or revised note's content from the event that brought it. */
function takeContent(telling: Telling, subject: Subject, line: EventLine): void {
	const { event } = line;
	const author = telling.latest.get(runOf(line));
	if (author) Object.assign(subject, { advisor: author.advisor, advisorName: author.advisorName });
	if (event.type === "run.ended") Object.assign(subject, { label: "report", text: event.report?.text ?? "" });
	if (!("draft" in event)) return;
	const before = rank(subject.label as Severity);
	const { text = "", severity = "nit" } = event.draft ?? {};
	subject.text = text;
	if (rank(severity) > before) subject.label = severity;
}

function subjectOf(telling: Telling, { id, chart, heard }: Step, line: EventLine): Subject {
	const { event, effects } = line;
	const kind = chart === "run" ? "run" : "note";
	const born = heard === (kind === "run" ? "run.created" : "note.accepted");
	const subject = (!born && telling.latest.get(id)) || introduce(telling, id, kind, !born);
	if (kind === "run") {
		const started = effects.find(({ type, run }) => type === "startRun" && run === id)?.plan as RunPlan | undefined;
		if (started) describeRun(subject, started);
		else if (born && event.type === "run.requested") describeRun(subject, event.plan);
		else if (born && event.type === "task.requested") describeRun(subject, { ...event.plan, task: line.reply.id });
	} else if (born || heard === "note.revised") takeContent(telling, subject, line);
	else if (event.type === "user.restored") describeNote(subject, event.content);
	else if (heard === "note.restored" && event.type === "session.restored") {
		const note = event.snapshot?.notes?.find((restored) => restored.id === id);
		if (note) describeNote(subject, note);
	}
	return subject;
}

function sceneOf(line: EventLine, subject?: Subject): Scene {
	const ending = line.effects.find(({ type, run }) => type === "finishRun" && run === subject?.id);
	const newRun = line.trace.findLast(({ chart, heard }) => chart === "run" && heard === "run.created")?.id ?? "";
	const cause = (ending?.outcome as { cause?: string } | undefined)?.cause ?? "";
	return { line, severity: subject?.label ?? "", run: runOf(line), newRun, cause };
}

/** Risky calls are numbered c1, c2 and so on, in the order of the journal. */
function followCall(telling: Telling, step: Step, line: EventLine, index: number): void {
	const edges = step.edges.filter(concernsCall);
	if (edges.length === 0) return;
	if (step.heard === "call.proposed" && line.event.type === "call.proposed") {
		telling.call = Object.assign(introduce(telling, `c${++telling.calls}`, "call"), { text: line.event.call.risk });
	}
	const words = edges.map((edge) => sentenceFor("call", edge, sceneOf(line))).join("\n");
	telling.call?.moments.push({ index, words, states: step.states });
}

/** What became of a note after delivery goes on with that note's story. */
function followOutcome(telling: Telling, step: Step, line: EventLine, index: number): void {
	const id = step.id.slice("outcome:".length);
	const subject = telling.latest.get(id) ?? introduce(telling, id, "note", true);
	if (!subject.text && line.event.type === "session.restored") {
		const note = line.event.delivered?.find((delivered) => delivered.id === id);
		if (note)
			Object.assign(subject, {
				advisor: note.advisor,
				advisorName: note.advisor,
				label: note.severity,
				text: note.gist,
			});
	}
	const sentences = step.edges.map((edge) => sentenceFor("outcome", edge, sceneOf(line, subject)));
	subject.moments.push({ index, words: sentences.filter(Boolean).join("\n"), states: step.states });
}

function follow(telling: Telling, step: Step, line: EventLine, index: number): void {
	if (step.chart === "follow-through") followOutcome(telling, step, line, index);
	if (step.chart === "catch-up-backoff") followCall(telling, step, line, index);
	if (step.chart === "review-cycle") {
		const edge = step.edges.find(({ to }) => to.includes("active.backlog.due"));
		if (edge) telling.due.set(step.id, whyDue(edge, sceneOf(line)));
	}
	if (step.chart !== "run" && step.chart !== "hold-reconfirm") return;
	const subject = subjectOf(telling, step, line);
	const scene = sceneOf(line, subject);
	const sentences = step.edges.map((edge) => sentenceFor(step.chart === "run" ? "run" : "note", edge, scene));
	const due = step.chart === "run" && step.heard === "run.created" && telling.due.get(`review:${subject.advisor}`);
	const words = due ? `Started, because ${due}.` : sentences.filter(Boolean).join("\n");
	subject.moments.push({ index, words, states: step.states });
}

/** What an advisor's call came to, in the story of its review and, if it was refused, in one of its own. */
function judge(telling: Telling, line: EventLine, index: number): void {
	const { event, reply } = line;
	if (event.type !== "advice.raised" && event.type !== "advice.updated") return;
	const run = telling.latest.get(event.run);
	const tellRun = (words: string): unknown =>
		run?.moments.push({ index, words, states: run.moments.at(-1)?.states ?? [] });
	if (ADMITTED.includes(reply.verdict)) {
		const verb = reply.verdict === "reconfirmed" ? "Reconfirmed" : reply.verdict === "revised" ? "Revised" : "Raised";
		tellRun(`${verb} ${reply.id}.`);
		return;
	}
	const reason = whyRefused(reply.verdict as Verdict);
	const refusal = introduce(telling, "", "refusal");
	takeContent(telling, refusal, line);
	refusal.moments.push({ index, words: `Raised by review ${event.run}, and refused, because ${reason}.`, states: [] });
	tellRun(`Raised a ${refusal.label} that was refused, because ${reason}.`);
}

/** An expiry is told in the story of its advisor's latest run. */
function tellExpiry({ subjects }: Telling, { event }: EventLine, index: number): void {
	if (event.type !== "history.expired") return;
	const run = subjects.findLast(({ kind, advisor }) => kind === "run" && advisor === event.advisor);
	const words = `Its advisor's history was swapped for the brief, because ${EXPIRIES[event.reason] ?? event.reason}.`;
	run?.moments.push({ index, words, states: run.moments.at(-1)?.states ?? [] });
}

export function storyOf({ segments }: Reading): Story {
	const telling: Telling = { lines: [], subjects: [], latest: new Map(), due: new Map(), calls: 0 };
	let earlierTurns = 0;
	for (const { start, lines } of segments) {
		const [first] = lines;
		if (!first) continue;
		// Each process counts turns from zero.
		if (first.facts.turns === 0) earlierTurns = telling.lines.at(-1)?.turn ?? 0;
		adopt(telling, start);
		for (const line of lines) {
			const index = telling.lines.length;
			const turn = earlierTurns + line.facts.turns + (line.event.type === "turn.ended" ? 1 : 0);
			telling.lines.push({ ...line, turn, ...(line === first && { opens: start }) });
			judge(telling, line, index);
			tellExpiry(telling, line, index);
			for (const step of line.trace) follow(telling, step, line, index);
		}
	}
	return { lines: telling.lines, subjects: telling.subjects };
}
