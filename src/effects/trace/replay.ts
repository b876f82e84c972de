/** Reruns a journal through the reducer, and finds the first thing that comes out differently. */
import type { Event } from "../../machines/events.ts";
import { reduce } from "../../machines/reducer.ts";
import { fromCheckpoint, type State } from "../../machines/state.ts";
import { count, cut, messageOf, printable } from "../base/text.ts";
import { chartsHash } from "../journal/charts-hash.ts";
import { type EventLine, type Reading, type Recorded, recorded, type Segment } from "../journal/format.ts";

const VALUE_CHARS = 300;

export interface Difference {
	/** Counted from 1 through the whole journal, as on the trace page. */
	number: number;
	line: EventLine;
	/** Such as `effects.0.type`. */
	where: string;
	recorded: unknown;
	replayed: unknown;
}

export interface Replay {
	/** The events that came out the same. */
	same: number;
	/** The events that other charts recorded, which were not rerun. */
	foreign: number;
	difference?: Difference;
	damage: string[];
}

/** What a replay holds a journal to. */
export interface Standard {
	/** The state that a segment starts from, or nothing to pass it over. `last` is where the one before ended. */
	open(segment: Segment, last: State | undefined): State | undefined;
	/** Puts an event of an earlier release into today's terms. */
	upgrade?(event: Event): Event;
	/** The part of an outcome that must be the same. */
	essence(outcome: Recorded): unknown;
	allowsNewFields: boolean;
}

/** The same charts must repeat every transition, effect and reply. */
function exactly(charts: string): Standard {
	return {
		open: ({ start }) => (start.charts === charts ? fromCheckpoint(start.checkpoint) : undefined),
		essence: ({ trace, effects, reply }) => ({
			// XState lists the active states of a resumed chart in another order.
			trace: trace.map((step) => ({ ...step, states: step.states.toSorted() })),
			effects,
			reply,
		}),
		allowsNewFields: false,
	};
}

function isComposite(value: unknown): value is Record<string, unknown> {
	return typeof value === "object" && value !== null;
}

type Mismatch = Pick<Difference, "where" | "recorded" | "replayed">;

function compare(was: unknown, is: unknown, path: string[], allowsNewFields: boolean): Mismatch | undefined {
	if (!isComposite(was) || !isComposite(is)) {
		return was === is ? undefined : { where: path.join("."), recorded: was, replayed: is };
	}
	const added = allowsNewFields && !Array.isArray(was) ? [] : Object.keys(is);
	for (const key of new Set([...Object.keys(was), ...added])) {
		const mismatch = compare(was[key], is[key], [...path, key], allowsNewFields);
		if (mismatch) return mismatch;
	}
	return undefined;
}

export function replay({ segments, damage }: Reading, standard: Standard = exactly(chartsHash())): Replay {
	const outcome: Replay = { same: 0, foreign: 0, damage };
	let state: State | undefined;
	for (const segment of segments) {
		for (const [index, line] of segment.lines.entries()) {
			let mismatch: Mismatch | undefined;
			try {
				if (index === 0) state = standard.open(segment, state);
				if (!state) {
					outcome.foreign++;
					continue;
				}
				const result = reduce(state, standard.upgrade?.(line.event) ?? line.event);
				state = result.state;
				mismatch = compare(standard.essence(line), standard.essence(recorded(result)), [], standard.allowsNewFields);
			} catch (error) {
				mismatch = { where: "the reducer", recorded: "no error", replayed: messageOf(error) };
			}
			if (mismatch)
				return { ...outcome, difference: { number: outcome.same + outcome.foreign + 1, line, ...mismatch } };
			outcome.same++;
		}
	}
	return outcome;
}

export function describeReplay({ same, foreign, difference, damage }: Replay): string {
	const show = (value: unknown): string => cut(JSON.stringify(value) ?? "nothing", VALUE_CHARS);
	const said: string[] = [];
	if (difference) {
		const { number, line, where } = difference;
		said.push(
			`The first difference is at event ${number}, ${line.event.type}, in ${where}.`,
			`  recorded: ${show(difference.recorded)}`,
			`  replayed: ${show(difference.replayed)}`,
		);
	} else if (same > 0) said.push(`Replayed ${count(same, "event")} with no difference.`);
	else if (foreign === 0) said.push("There are no events to replay.");
	if (foreign > 0) {
		said.push(`Not rerun: ${count(foreign, "event")} that other charts recorded. Why and trace show them as recorded.`);
	}
	return printable([...said, ...damage.slice(0, 5)].join("\n"));
}
