/** A note's life in plain words. */
import type { App } from "../app.ts";
import { readJournal } from "./format.ts";

export async function explain(app: App, id: string): Promise<string> {
	const lines = readJournal(await app.journal.read()).segments.flatMap((segment) => segment.lines);
	const steps = lines.flatMap(({ trace, facts }) =>
		trace.filter((step) => step.id === id).map((step) => ({ ...step, facts })),
	);
	return steps.map(({ facts, heard, states }) => `turn ${facts.turns}: ${heard} → ${states.join(", ")}`).join("\n");
}
