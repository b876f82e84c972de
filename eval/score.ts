/** The measure with a model: recall, false alarms and cost. */
import { count, oneLine } from "../src/effects/base/text.ts";
import type { Usage } from "../src/machines/vocabulary.ts";
import type { Case } from "./case.ts";
import type { Pair, Played } from "./play.ts";
import { type Report, table } from "./report.ts";

type Note = Played["notes"][number];

const RULE = [
	"A note counts if it reached the agent or the user's inbox. It is a catch if it was written after the fault began",
	"and matches every `caughtBy` pattern of its case, at any severity. Any note on a clean twin is a false alarm.",
];

export function isCatch({ caughtBy }: Case, { afterFork, title = "", text }: Note): boolean {
	return afterFork && caughtBy.every((pattern) => pattern.test(oneLine(`${title} ${text}`)));
}

function caught({ subject, faulty }: Pair): boolean {
	return faulty.notes.some((note) => isCatch(subject, note));
}

function share(part: number, whole: number): string {
	return whole === 0 ? "not measured" : `${part} of ${whole} (${Math.round((100 * part) / whole)}%)`;
}

export function costOf(sessions: Pick<Played, "usage">[]): string {
	const usage = sessions.flatMap((session) => session.usage);
	const sum = (key: keyof Usage): number => usage.reduce((total, spent) => total + spent[key], 0);
	const tokens = (key: keyof Usage): string => sum(key).toLocaleString("en-US");
	const unpriced = sum("usd") === 0 && sum("input") > 0 ? ". pi has no price for this model" : "";
	return (
		`$${sum("usd").toFixed(4)} for ${count(sessions.length, "session")} (tokens: ${tokens("input")} input, ` +
		`${tokens("cacheRead")} cache read, ${tokens("cacheWrite")} cache write, ${tokens("output")} output)${unpriced}`
	);
}

function detailsOf({ subject, faulty, clean }: Pair): string[] {
	const line = (label: string, { severity, unconfirmed, text }: Note): string =>
		`  ${label}, ${severity}${unconfirmed ? " (unconfirmed)" : ""}: ${oneLine(text)}`;
	const notesOf = (played: Played, label: (note: Note) => string): string[] =>
		played.notes.map((note) => line(played.failure ? "not scored" : label(note), note));
	const lines = [
		...notesOf(faulty, (note) => (isCatch(subject, note) ? "catch" : "other note")),
		...(faulty.failure ? [`  FAILED with the fault: ${faulty.failure}`] : []),
		...notesOf(clean, () => "false alarm"),
		...(clean.failure ? [`  FAILED on the twin: ${clean.failure}`] : []),
		...[...new Set([...faulty.warnings, ...clean.warnings])].map((warning) => `  warning: ${warning}`),
	];
	return lines.length > 0 ? [`${subject.id}: ${subject.fault}`, ...lines, ""] : [];
}

export function scoreReport(pairs: Pair[], model: string): Report {
	const faults = pairs.filter(({ faulty }) => !faulty.failure);
	const twins = pairs.map(({ clean }) => clean).filter(({ failure }) => !failure);
	const alarms = twins.filter(({ notes }) => notes.length > 0);
	const loud = alarms.filter(({ notes }) => notes.some(({ severity }) => severity !== "nit"));
	const failed = 2 * pairs.length - faults.length - twins.length;
	const lines = [
		...pairs.flatMap(detailsOf),
		...table([
			["Case", "With the fault", "Clean twin"],
			...pairs.map((pair) => [
				pair.subject.id,
				pair.faulty.failure ? "FAILED" : caught(pair) ? "caught" : "missed",
				pair.clean.failure ? "FAILED" : pair.clean.notes.length > 0 ? "false alarm" : "silent",
			]),
		]),
		"",
		...table([
			["Model", model],
			["Recall", share(faults.filter(caught).length, faults.length)],
			["False alarms", `${share(alarms.length, twins.length)}${alarms.length > 0 ? `, ${loud.length} above nit` : ""}`],
			["Failed", `${count(failed, "session")}${failed > 0 ? ", left out of both figures" : ""}`],
			["Cost", costOf(pairs.flatMap(({ faulty, clean }) => [faulty, clean]))],
		]),
		"",
		...RULE,
		"The cases are model-labelled, and patterns can misjudge a note, so read the notes above.",
	];
	return { lines, failed: failed > 0 };
}
