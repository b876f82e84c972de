/** The journal's lines, and how a file of them is read. */
import type { Effect, Reply } from "../../machines/effects.ts";
import type { Event } from "../../machines/events.ts";
import type { Result, Step } from "../../machines/reducer.ts";
import type { Checkpoint } from "../../machines/state.ts";
import type { Facts } from "../../machines/views.ts";

export const JOURNAL_VERSION = 1;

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

export function recorded({ trace, effects, reply }: Result): Pick<EventLine, "trace" | "effects" | "reply"> {
	const short = effects.map((effect) =>
		effect.type === "saveSnapshot" || effect.type === "showReport" ? { type: effect.type } : effect,
	);
	return { trace, effects: slim<RecordedEffect[]>(short), reply: slim({ ...reply }) };
}

function parseLine(text: string): CheckpointLine | EventLine | undefined {
	try {
		const line = JSON.parse(text);
		const whole =
			line.checkpoint?.instances ||
			(line.event?.type && line.facts && line.reply && Array.isArray(line.trace) && Array.isArray(line.effects));
		return whole || line.journal > JOURNAL_VERSION ? line : undefined;
	} catch {
		return undefined;
	}
}

export function readJournal(text: string): Reading {
	const reading: Reading = { segments: [], damage: [] };
	let open: Segment | undefined;
	for (const [index, raw] of text.split("\n").entries()) {
		if (!raw.trim()) continue;
		const line = parseLine(raw);
		if (line && "journal" in line) {
			open = line.journal === JOURNAL_VERSION ? { start: line, lines: [] } : undefined;
			if (open) reading.segments.push(open);
			else
				reading.damage.push(
					`The segment at line ${index + 1} has format ${line.journal}, which this version does not read.`,
				);
		} else if (line) open?.lines.push(line);
		else if (open || reading.damage.length === 0) {
			reading.damage.push(`Line ${index + 1} is damaged, so the rest of its segment is skipped.`);
			open = undefined;
		}
	}
	return reading;
}
