/** The journal's lines: how they are made, and how a text of them is read. */
import type { Effect, Reply } from "../../machines/effects.ts";
import type { Event } from "../../machines/events.ts";
import { activeStates } from "../../machines/kernel.ts";
import type { Reduction, Step } from "../../machines/reducer.ts";
import { type Checkpoint, type State, toCheckpoint } from "../../machines/state.ts";
import { type Facts, factsOf } from "../../machines/views.ts";
import { type Check, having, listOf, number, parseChecked, text } from "../base/checks.ts";
import { isRecord } from "../base/records.ts";
import type { Commit } from "../ports.ts";

export const JOURNAL_VERSION = 1;
/** A segment is closed by the first write that finds this many events in it. */
export const SEGMENT_EVENTS = 500;

/** Opens a segment. Replay starts from its state, so a damaged segment costs no other. */
export interface CheckpointLine {
	journal: number;
	at: number;
	/** A hash of the charts. Other charts show the recorded steps instead of rerunning them. */
	charts: string;
	checkpoint: Checkpoint;
	/** The active states of each chart, which can be shown without resuming it. */
	states: Record<string, string[]>;
}

export interface EventLine {
	at: number;
	event: Event;
	/** As they stood when the event came. */
	facts: Facts;
	trace: Step[];
	effects: RecordedEffect[];
	reply: RecordedReply;
}

export interface Segment {
	start: CheckpointLine;
	lines: EventLine[];
}

export interface Reading {
	segments: Segment[];
	/** What could not be read, in words. */
	damage: string[];
}

export type RecordedEffect = { type: Effect["type"] } & Record<string, unknown>;
export type RecordedReply = Omit<Reply, "queue" | "delivery"> & Record<string, unknown>;

/** A note's text stands once, in the event that brought it. Elsewhere its id and place are enough. */
function slim<T>(value: T): T {
	const replacer = (_key: string, field: Record<string, unknown> | null): unknown =>
		field?.raisedAt !== undefined && field.id
			? { id: field.id, severity: field.severity, place: field.place, channel: field.channel }
			: field;
	return JSON.parse(JSON.stringify(value, replacer));
}

export type Recorded = Pick<EventLine, "trace" | "effects" | "reply">;

export function recorded({ trace, effects, reply }: Reduction): Recorded {
	const short = effects.map((effect) =>
		effect.type === "saveSnapshot" || effect.type === "showReport" ? { type: effect.type } : effect,
	);
	return { trace, effects: slim<RecordedEffect[]>(short), reply: slim({ ...reply }) };
}

export function checkpointLine(state: State, at: number, charts: string): CheckpointLine {
	const states = Object.values(state.instances).map(({ id, snapshot }) => [id, activeStates(snapshot)]);
	return { journal: JOURNAL_VERSION, at, charts, checkpoint: toCheckpoint(state), states: Object.fromEntries(states) };
}

export function eventLine(commit: Commit, at: number): EventLine {
	return { at, event: commit.event, facts: factsOf(commit.before), ...recorded(commit) };
}

export function toText(lines: (CheckpointLine | EventLine)[]): string {
	return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}

const INSTANCE = having({ id: text, chart: text, context: Boolean });
const CHECKPOINT_LINE = having({
	at: number,
	checkpoint: having({ ledger: Boolean, instances: listOf(INSTANCE) }),
	states: isRecord,
});
const EDGE = having({ from: text, on: text, to: listOf(text) });
const STEP = having({ id: text, chart: text, heard: text, states: listOf(text), edges: listOf(EDGE) });
const EVENT_LINE = having({
	at: number,
	event: having({ type: text }),
	facts: having({ turns: number }),
	trace: listOf(STEP),
	effects: listOf(having({ type: text })),
	reply: Boolean,
});

function namesEveryState({ checkpoint, states }: CheckpointLine): boolean {
	return checkpoint.instances.every(({ id }) => listOf(text)(states[id]));
}

const isWholeLine: Check = (line) => {
	if (!isRecord(line) || !("journal" in line)) return EVENT_LINE(line);
	// Of a newer format, only the version is read.
	if (Number(line.journal) > JOURNAL_VERSION) return true;
	return CHECKPOINT_LINE(line) && namesEveryState(line as unknown as CheckpointLine);
};

export function readJournal(journal: string): Reading {
	const reading: Reading = { segments: [], damage: [] };
	/** `skipped`: what is wrong with this segment has been said. */
	let open: Segment | "skipped" | undefined;
	const skip = (why: string): "skipped" => {
		reading.damage.push(why);
		return "skipped";
	};
	for (const [index, raw] of journal.split("\n").entries()) {
		if (!raw.trim()) continue;
		const line = parseChecked<CheckpointLine | EventLine>(raw, isWholeLine);
		if (line && "journal" in line) {
			if (line.journal === JOURNAL_VERSION) reading.segments.push((open = { start: line, lines: [] }));
			else
				open = skip(
					`The segment at line ${index + 1} has format ${Number(line.journal)}, which this version does not read.`,
				);
		} else if (open === "skipped") continue;
		else if (line && open) open.lines.push(line);
		else open = skip(`Line ${index + 1} is damaged, so the rest of its segment is skipped.`);
	}
	return reading;
}
