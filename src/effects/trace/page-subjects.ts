/** What the trace page lists for a whole session: its subjects, the filters over them, and what they cost. */

import { NO_USAGE } from "../../machines/ledger.ts";
import { NOTE_OUTCOMES } from "../../machines/vocabulary.ts";
import { describeUsage, showDollars } from "../base/amounts.ts";
import { sumOf, tokensIn } from "../base/spend.ts";
import { cut, oneLine } from "../base/text.ts";
import { describeCost, spendingOf } from "./costs.ts";
import type { Filter, PageSubject, Spending } from "./page/data.ts";
import { endOf, type Story } from "./story.ts";
import { hasAdvisor, type Moment, modelInWords, type Subject, titleOf } from "./subjects.ts";

const TEXT_CHARS = 120;
const OPTION_CHARS = 70;
const CALL_ENDS: Record<string, string> = {
	run: "ran",
	running: "ran",
	refused: "refused",
	unanswered: "unanswered",
	cancelled: "cancelled",
};
const VERDICT_ENDS: Record<string, string> = { checked: "checked", notChecked: "not checked", needless: "none" };
/** Where a note's way to the agent is chosen, or its life ends without one. */
const DECIDED_FROM: ReadonlySet<string> = new Set(["released", "pending.released"]);
const DECIDED_TO: ReadonlySet<string> = new Set(["pending.inbox", "hand", "dropped", "withdrawn", "dismissed"]);

export function filterKeys(subject: Subject): string[] {
	const { kind, id, advisor } = subject;
	if (!hasAdvisor(subject)) return [`${kind}s`];
	return [`advisor:${advisor}`, ...(kind === "note" ? [`note:${id}`] : [])];
}

export function nameOf({ names }: Story, advisor: string): string {
	return oneLine(names.get(advisor) || advisor.replace(/^@/, "") || "advisor");
}

/** One word for where a moment leaves a note. */
export function placeAt({ states: [state = ""] }: Moment): string {
	const path = state.split(".");
	return path.find((name) => name === "held" || name === "open") ?? path.at(-1) ?? "";
}

export function isOutcome(place: string): boolean {
	return NOTE_OUTCOMES.some((outcome) => outcome === place);
}

/** The event that ended a risky call's wait or an undo, and how. */
export function settlementOf({ moments }: Subject, { lines }: Story): { index: number; state: string } | undefined {
	for (const { index, step = -1 } of moments) {
		const { effects = [], trace = [] } = lines[index] ?? {};
		const end = trace[step]?.states[0] ?? "";
		if (Object.hasOwn(CALL_ENDS, end)) return { index, state: CALL_ENDS[end] ?? end };
		const undone = trace[step]?.chart === "undo" && effects.find(({ type }) => type === "endUndo");
		if (undone) return { index, state: undone.outcome === "restored" ? "restored" : "cancelled" };
		// In an older journal, only the effect says how it ended.
		const settled = trace[step]?.chart === "catch-up-backoff" && effects.find(({ type }) => type === "settleCall");
		if (settled) return { index, state: CALL_ENDS[String(settled.outcome)] ?? "settled" };
	}
	return undefined;
}

/** The event that ended a check, and how. */
export function verdictOf({ moments }: Subject): { index: number; state: string; words: string } | undefined {
	const { index = 0, states: [end = ""] = [], words = "" } = moments.at(-1) ?? {};
	const state = Object.hasOwn(VERDICT_ENDS, end) && VERDICT_ENDS[end];
	return state ? { index, state, words: words.split("\n").at(-1) ?? "" } : undefined;
}

function decisionOf({ moments }: Subject, { lines }: Story): Moment | undefined {
	return moments.findLast(({ index, step = -1, words }) => {
		const { edges = [], heard } = lines[index]?.trace[step] ?? {};
		// A reload puts it back where it was, and that explains nothing.
		if (!words || heard === "note.restored") return false;
		return edges.some(({ from, to }) => DECIDED_FROM.has(from) || DECIDED_TO.has(to[0] ?? ""));
	});
}

function answerOf(subject: Subject, story: Story): number | undefined {
	const latest = subject.moments.findLast(({ words }) => words);
	if (subject.kind === "note") return (decisionOf(subject, story) ?? latest)?.index;
	if (subject.kind === "run") return (endOf(subject) ?? latest)?.index;
	return (subject.kind === "call" ? (settlementOf(subject, story) ?? latest) : latest)?.index;
}

/** In the order of their first use. */
function modelsOf(runs: Subject[]): string {
	const models = new Set(runs.flatMap(({ moments }) => moments.map(({ text }) => text)));
	return oneLine([...models].filter(Boolean).map(modelInWords).join(", "));
}

function textOf(subject: Subject): string {
	if (subject.kind === "run") return modelsOf([subject]);
	const verdict = subject.kind === "verdict" ? verdictOf(subject)?.words : undefined;
	return verdict ? oneLine(verdict) : cut(oneLine(subject.text), TEXT_CHARS);
}

function stateOf(subject: Subject, story: Story): string {
	const { kind, moments } = subject;
	if (kind === "run") return endOf(subject)?.states[0] ?? "unfinished";
	if (kind === "call") return settlementOf(subject, story)?.state ?? "waiting";
	if (kind === "verdict") return verdictOf(subject)?.state ?? "waiting";
	if (kind !== "note") return kind === "refusal" ? "refused" : "";
	const last = moments.map(placeAt).at(-1) ?? "";
	// A note that is no longer followed has no outcome, and stays delivered.
	return last === "unfollowed" ? "delivered" : last;
}

export function subjectsOf(story: Story): PageSubject[] {
	return story.subjects.map((subject) => {
		const { id, kind, label, moments, cost } = subject;
		const first = (moments.find(({ words }) => words) ?? moments[0])?.index ?? 0;
		return {
			id,
			kind,
			title: kind === "signal" ? `after turn ${story.lines[first]?.turn}` : id ? titleOf(subject) : oneLine(label),
			state: stateOf(subject, story),
			text: textOf(subject),
			first,
			answer: answerOf(subject, story) ?? first,
			about: filterKeys(subject),
			...(cost && { cost: describeCost(cost) }),
		};
	});
}

/** The advisors that did anything, in order of appearance. */
export function advisorsOf({ subjects }: Story): string[] {
	return [...new Set(subjects.filter(hasAdvisor).map(({ advisor }) => advisor))];
}

export function filtersOf(story: Story): Filter[] {
	const kinds = Map.groupBy(story.subjects, ({ kind }) => kind);
	const notes = (kinds.get("note") ?? []).map((note): Filter => {
		return {
			key: `note:${note.id}`,
			label: cut(oneLine(`${titleOf(note)}: ${note.text}`), OPTION_CHARS),
			group: "Notes",
		};
	});
	const group = "Other";
	return [
		...advisorsOf(story).map((id): Filter => ({ key: `advisor:${id}`, label: nameOf(story, id), group: "Advisors" })),
		...(kinds.has("call") ? [{ key: "calls", label: "Risky calls", group } as const] : []),
		...(kinds.has("verdict") ? [{ key: "verdicts", label: "Verdicts", group } as const] : []),
		...(kinds.has("signal") ? [{ key: "signals", label: "Signals", group } as const] : []),
		...notes,
	];
}

export function spendingIn(story: Story): Spending {
	const totals = spendingOf(story);
	const runs = Map.groupBy(
		[...story.subjects.entries()].filter(([, { kind }]) => kind === "run"),
		([, { advisor }]) => advisor,
	);
	const advisors = [...new Set([...runs.keys(), ...totals.keys()])].map((id) => {
		const [total, own] = [totals.get(id) ?? NO_USAGE, runs.get(id) ?? []];
		const listed = sumOf(own.flatMap(([, { cost }]) => cost?.usage ?? []));
		return {
			name: nameOf(story, id),
			models: modelsOf(own.map(([, run]) => run)),
			total: describeUsage(total),
			...(tokensIn(total) > tokensIn(listed) && { unlisted: showDollars(Math.max(0, total.usd - listed.usd)) }),
			runs: own.map(([position]) => position),
		};
	});
	const total = sumOf([...totals.values()]);
	return { dollars: showDollars(total.usd), total: describeUsage(total), advisors };
}
