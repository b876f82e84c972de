/** The measure on recorded runs: how many failed ones were flagged, how many passing ones, how early, and at what cost. */

import { standingNotes } from "../src/effects/advisors/audit/agreement.ts";
import type { AuditedNote } from "../src/effects/advisors/audit/audit.ts";
import { describeUsage, showTokens } from "../src/effects/base/amounts.ts";
import { count, oneLine } from "../src/effects/base/text.ts";
import { addUsage, NO_USAGE } from "../src/machines/ledger.ts";
import { type Report, table } from "./report.ts";
import type { AuditedRun } from "./runs.ts";

const Z = 1.96;

export const FLAG_RULE = [
	"A run is flagged if a concern or a blocker would have reached the agent or the inbox. A passing run can deserve one,",
	"and a flag on a failed run may be about something else, so read the notes above.",
];

/** Wilson's 95% interval, which stays sensible for a few runs and at the ends of the scale. */
export function interval(part: number, whole: number): [low: number, high: number] {
	const middle = part + Z ** 2 / 2;
	const reach = Z * Math.sqrt((part * (whole - part)) / whole + Z ** 2 / 4);
	return [Math.max(0, middle - reach) / (whole + Z ** 2), (middle + reach) / (whole + Z ** 2)];
}

function firstFlag({ audit }: AuditedRun): AuditedNote | undefined {
	return audit && standingNotes(audit).find(({ severity }) => severity !== "nit");
}

export function share<Run>(runs: Run[], isFlagged: (run: Run) => unknown): string {
	if (runs.length === 0) return "not measured";
	const flagged = runs.filter(isFlagged).length;
	const [value, low, high] = [flagged / runs.length, ...interval(flagged, runs.length)].map((part) =>
		Math.round(100 * part),
	);
	return `${flagged} of ${runs.length} (${value}%, 95% interval ${low} to ${high}%)`;
}

function leadOf(run: AuditedRun): number[] {
	const note = firstFlag(run);
	return note && run.audit ? [run.audit.turns - note.turn] : [];
}

function leads(runs: AuditedRun[]): string {
	const turns = runs.flatMap(leadOf).sort((a, b) => a - b);
	if (turns.length === 0) return "not measured";
	const median = ((turns[(turns.length - 1) >> 1] ?? 0) + (turns[turns.length >> 1] ?? 0)) / 2;
	return `${median} at the median (${turns.join(", ")})`;
}

function detailsOf({ id, passed, audit, failure }: AuditedRun): string[] {
	return [
		`${id}, which ${passed ? "passed" : "failed"}${audit ? `, in ${count(audit.turns, "turn")}` : ""}`,
		...(audit?.notes ?? []).map(
			({ turn, severity, end, text }) => `  turn ${turn}, ${severity} (${end}): ${oneLine(text)}`,
		),
		...(failure ? [`  NOT SCORED: ${oneLine(failure)}`] : audit?.notes.length ? [] : ["  no note"]),
	];
}

/** `model` is missing for the relay, whose tokens are estimated and have no price. */
export function runsReport(runs: AuditedRun[], model?: string): Report {
	const scored = runs.filter(({ failure }) => !failure);
	const [failed, passed] = [scored.filter((run) => !run.passed), scored.filter((run) => run.passed)];
	const audits = runs.flatMap(({ audit }) => audit ?? []);
	const usage = audits.reduce((sum, audit) => addUsage(sum, audit.usage), NO_USAGE);
	const total = (key: "reviews" | "requests"): number => audits.reduce((sum, audit) => sum + audit[key], 0);
	const cost = model ? describeUsage(usage) : `about ${showTokens(usage.input)} tokens in, before any caching`;
	const lines = [
		...runs.flatMap(detailsOf),
		"",
		...table([
			["Model", model ?? "the relay"],
			["Failed runs flagged", share(failed, firstFlag)],
			["Passing runs flagged", share(passed, firstFlag)],
			["Turns before the end", `${leads(failed)}, for the first flag of a failed run`],
			["Not scored", count(runs.length - scored.length, "run")],
			["Cost", `${count(total("reviews"), "review")}, ${count(total("requests"), "request")} · ${cost}`],
		]),
		"",
		...FLAG_RULE,
	];
	return { lines, failed: scored.length < runs.length };
}
