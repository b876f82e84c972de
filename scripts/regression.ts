/** Journals as regression cases, which outlive the charts that recorded them. */

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { abilitiesOf } from "../src/effects/config/to-core.ts";
import { chartsHash } from "../src/effects/journal/charts-hash.ts";
import { checkpointLine, eventLine, type Reading, type Segment, toText } from "../src/effects/journal/format.ts";
import type { Standard } from "../src/effects/trace/replay.ts";
import type { Event } from "../src/machines/events.ts";
import { reduce } from "../src/machines/reducer.ts";
import { fromCheckpoint, initialState, type State } from "../src/machines/state.ts";

export const FIXTURES = fileURLToPath(new URL("../test/fixtures/journals", import.meta.url));

export function fixturePaths(): string[] {
	return readdirSync(FIXTURES)
		.filter((name) => /\.jsonl(\.1)?$/.test(name))
		.map((name) => join(FIXTURES, name));
}

function open({ start: { checkpoint } }: Segment, last: State | undefined): State {
	const fresh = initialState();
	// Nothing has been saved before a process's first event.
	if (checkpoint.ledger.saved === "") return fresh;
	try {
		const { instances, ledger } = fromCheckpoint(checkpoint);
		return { instances: { ...fresh.instances, ...instances }, ledger: { ...fresh.ledger, ...ledger } };
	} catch (error) {
		// A state was renamed, so the only way here is through the events before.
		if (last) return last;
		throw error;
	}
}

/** Journals of the first release also say at which moment the host took a delivery, which nothing ever read. */
function whatLeaves(delivery: unknown): object {
	return { ...(delivery as object), via: undefined };
}

/** Earlier releases told the charts a watcher's preset, and not what it can do. */
function upgrade(event: Event): Event {
	if (event.type !== "config.loaded") return event;
	const advisors = event.advisors.map((spec) =>
		"afterRun" in spec ? { ...spec, ...abilitiesOf(spec.afterRun ? "after-run" : null) } : spec,
	);
	return { ...event, advisors };
}

/** What the host, the models and the user would notice. Charts, states, fields and wording are free to change. */
export const BEHAVIOUR: Standard = {
	open,
	upgrade,
	essence: ({ effects, reply }) => ({
		effects: effects
			.filter(({ type }) => type !== "saveSnapshot" && type !== "notify")
			.map((effect) => ("delivery" in effect ? { ...effect, delivery: whatLeaves(effect.delivery) } : effect)),
		// A notice that was given must still be given. Like a new field, a new one is no difference.
		...(effects.some(({ type }) => type === "notify") && { notifies: true }),
		// Named, so that their absence counts although new fields do not.
		reply: { ...reply, verdict: reply.verdict ?? null, delivery: reply.delivery ? whatLeaves(reply.delivery) : null },
	}),
	allowsNewFields: true,
};

/** The same events, with what today's charts make of them. */
export function rerecord({ segments }: Reading): string {
	const charts = chartsHash();
	let last: State | undefined;
	const lines = segments.flatMap((segment) => {
		let state = open(segment, last);
		const start = checkpointLine(state, segment.start.at, charts);
		const events = segment.lines.map(({ event: recorded, at }) => {
			const event = upgrade(recorded);
			const commit = { ...reduce(state, event), event, before: state };
			state = commit.state;
			return eventLine(commit, at);
		});
		last = state;
		return [start, ...events];
	});
	return toText(lines);
}
