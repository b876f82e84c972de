/** The text of `/advisor report`: what each advisor cost in this project, beside what came of it. */
import { tallyStates } from "../../machines/note-states.ts";
import { SEVERITIES } from "../../machines/vocabulary.ts";
import { showDollars } from "../base/amounts.ts";
import { count, oneLine } from "../base/text.ts";
import type { Figure } from "./figures.ts";

type NoteFigure = Extract<Figure, { kind: "note" }>;

const JUDGES = { advisor: "says the advisor", user: "you say" };

function spent(figures: Figure[]): number {
	return figures.reduce((sum, figure) => sum + (figure.kind === "spend" ? figure.usd : 0), 0);
}

function notesIn(figures: Figure[]): NoteFigure[] {
	return figures.filter((figure) => figure.kind === "note");
}

function section(figures: Figure[]): string[] {
	const times = (kind: Figure["kind"]): number => figures.filter((figure) => figure.kind === kind).length;
	const notes = notesIn(figures);
	const fixes = notes.filter(({ state }) => state === "fixed").length;
	const facts = [
		showDollars(spent(figures)),
		times("review") > 0 ? count(times("review"), "review") : count(times("spend"), "request"),
		times("stop") > 0 && `${count(times("stop"), "call")} stopped`,
		times("review") > 0 && (fixes > 0 ? `${showDollars(spent(figures) / fixes)} for each fix` : "no fix yet"),
	];
	const bySeverity = SEVERITIES.toReversed().flatMap((severity) => {
		const alike = notes.filter((note) => note.severity === severity);
		const states = alike.map(({ state, by }) => ({ state: by ? `${state} (${JUDGES[by]})` : state }));
		return alike.length > 0 ? `  ${count(alike.length, severity)}: ${oneLine(tallyStates(states))}` : [];
	});
	return [`  ${facts.filter(Boolean).join(" · ")}`, ...bySeverity];
}

function rescues(figures: Figure[]): string[] {
	const stopped = figures.filter(({ kind }) => kind === "stop").length;
	const restored = figures.filter(({ kind }) => kind === "restore").length;
	if (stopped + restored === 0) return [];
	return [`Risky calls stopped: ${stopped}. Rescue copies restored: ${restored}.`];
}

export function describeFigures(all: Figure[], days: number, unread: number): string {
	const latest = new Map(notesIn(all).map((note) => [note.key, note]));
	const figures = all.filter(
		(figure) => figure.advisor && (figure.kind !== "note" || latest.get(figure.key) === figure),
	);
	const period = days === 1 ? "the last day" : `the last ${days} days`;
	const groups = Map.groupBy(figures, ({ advisor, model }) => oneLine(`${advisor} on ${model.replace(/:off$/, "")}`));
	return [
		figures.length > 0
			? `In this project, advisors spent ${showDollars(spent(figures))} in ${period}.`
			: `No advisor has worked in this project in ${period}.`,
		...rescues(all),
		...[...groups].sort(([, a], [, b]) => spent(b) - spent(a)).flatMap(([name, own]) => ["", name, ...section(own)]),
		...(latest.size > 0 ? ["", "A fix is the advisor's own judgement of its note. Nothing has checked it."] : []),
		...(unread > 0
			? [`${count(unread, "line")} of the record could not be read: damaged, or from a newer version.`]
			: []),
	].join("\n");
}
