/** Plain words for a transition. One that has none is named as the chart names it. */
import type { Edge } from "../../../machines/kernel.ts";
import { CALL, GATE, UNDO } from "./calls.ts";
import { NOTE, OUTCOME } from "./notes.ts";
import { DUE, RUN } from "./runs.ts";
import type { Phrases, Scene } from "./scene.ts";
import { VERDICT } from "./verdicts.ts";

const PHRASES = { note: NOTE, outcome: OUTCOME, run: RUN, call: CALL, gate: GATE, undo: UNDO, verdict: VERDICT };
export type Topic = keyof typeof PHRASES;

function lookUp(phrases: Phrases, { from, on, guard }: Edge, scene: Scene): string | undefined {
	const guarded = guard ? [`${from} [${guard}]`, `${on} [${guard}]`, `[${guard}]`] : [];
	// An event's own words would misstate a guard that has none, unless they hold whichever guard it was.
	const general = !guard || GUARDS_WITHOUT_WORDS.has(guard) ? [`${from} ${on}`, on || from] : [];
	const key = [...guarded, ...general].find((candidate) => Object.hasOwn(phrases, candidate));
	const phrase = key === undefined ? undefined : phrases[key];
	return typeof phrase === "function" ? phrase(scene) : phrase;
}

const GUARDS_WITHOUT_WORDS: ReadonlySet<string> = new Set([
	"becomesBlocker",
	"severityRises",
	"blocker",
	"named",
	"chosen",
	"charged",
	"hasTimeLimit",
	"nobodyElseReports",
	"tiedToBranch",
]);

export function sentenceFor(topic: Topic, edge: Edge, scene: Scene): string {
	const { from, to, on, guard } = edge;
	const move = to.length > 0 ? `Moved to ${to.join(" and ")}` : `Stayed in ${from}`;
	const literal = `${move}${on && ` on ${on}`}${guard ? `, because ${guard} held` : ""}.`;
	return lookUp(PHRASES[topic], edge, scene) ?? literal;
}

export function whyDue(edge: Edge, scene: Scene): string {
	return lookUp(DUE, edge, scene) ?? (edge.guard ? `${edge.guard} held` : `of ${edge.on}`);
}
