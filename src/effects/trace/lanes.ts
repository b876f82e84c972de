/** The timeline of the trace page: the primary's turns, signals, risky calls, verdicts, each advisor's runs, and each note. */
import type { Lane, Span } from "./page/data.ts";
import { advisorsOf, filterKeys, isOutcome, nameOf, placeAt, settlementOf, verdictOf } from "./page-subjects.ts";
import { endOf, type Story } from "./story.ts";
import { type Subject, titleOf } from "./subjects.ts";

/** A subject, with its index in `Story.subjects`. */
type Entry = [number, Subject];

const OVER: ReadonlySet<string> = new Set(["delivered", "dismissed", "withdrawn", "dropped", "left", "unfollowed"]);

function turnSpan(from: number, to: number, turn: number, tone = "turn"): Span {
	return { from, to, label: `turn ${turn}`, short: String(turn), tone };
}

function primaryLane({ lines }: Story): Lane {
	const spans: Span[] = [];
	let working = false;
	// The start of a turn changes no chart while the primary works, so the journal has only its end.
	let from: number | undefined;
	for (const [index, { event, trace, turn, opens }] of lines.entries()) {
		const states = trace.findLast(({ id }) => id === "primary")?.states ?? opens?.states.primary;
		working = states?.includes("activity.working") ?? working;
		if (event.type === "turn.ended") {
			spans.push(turnSpan(from ?? index, index + 1, turn, event.outcome === "completed" ? "turn" : "failed"));
			from = undefined;
		} else from = working ? (from ?? index) : undefined;
		if (event.type === "user.prompted") spans.push({ from: index, label: "prompt", tone: "user" });
		const stops = trace.some(({ edges }) => edges.some(({ from }) => from === "permission.allowed"));
		if (stops) spans.push({ from: index, label: "stopped", tone: "failed" });
	}
	const last = lines.at(-1);
	if (last && from !== undefined && from < lines.length - 1) spans.push(turnSpan(from, lines.length, last.turn + 1));
	return { title: "primary", kind: "primary", about: [], spans };
}

/** Where a process that was killed stopped, or else the end of the journal. */
function silenceAfter({ lines }: Story, index: number): number {
	let end = index + 1;
	while (end < lines.length && lines[end]?.opens?.checkpoint.ledger.saved !== "") end++;
	return end;
}

function startOf({ moments }: Subject): number {
	return moments[0]?.index ?? 0;
}

function runSpan([subject, run]: Entry, story: Story): Span {
	const [from, end] = [startOf(run), endOf(run)];
	const outcome = end?.states[0] ?? "completed";
	const to = end ? end.index + 1 : silenceAfter(story, from);
	const [what, tone] = outcome === "completed" ? [run.label, "run"] : [outcome, outcome];
	return { from, to, label: `${run.id} ${what}`, short: run.id, tone, subject };
}

/** A risky call or a verdict, for as long as it waits. */
function waitSpan([subject, waiter]: Entry, story: Story): Span {
	const from = startOf(waiter);
	const end = waiter.kind === "verdict" ? verdictOf(waiter) : settlementOf(waiter, story);
	const state = end?.state ?? "waiting";
	const to = end ? end.index + 1 : silenceAfter(story, from);
	return { from, to, label: `${waiter.id} ${state}`, short: waiter.id, tone: state, subject };
}

/** Runs that overlap, as background runs do, get a lane each. */
function advisorLanes(advisor: string, entries: Entry[], story: Story): Lane[] {
	const about = [...new Set(entries.flatMap(([, subject]) => filterKeys(subject)))];
	const rows: Span[][] = [[]];
	for (const entry of entries.filter(([, { kind }]) => kind === "run")) {
		const span = runSpan(entry, story);
		const free = rows.find((row) => (row.at(-1)?.to ?? 0) <= span.from + 1);
		const before = free?.at(-1);
		// The event that ends one run can start the next.
		if (before?.to && before.to > span.from && before.from < span.from) before.to = span.from;
		if (free) free.push(span);
		else rows.push([span]);
	}
	for (const [subject, refusal] of entries.filter(([, { kind }]) => kind === "refusal")) {
		rows[0]?.push({ from: startOf(refusal), label: "refused note", tone: "failed", subject });
	}
	return rows.map((spans) => ({ title: nameOf(story, advisor), kind: "advisor", about, spans }));
}

function noteLane([subject, note]: Entry, story: Story): Lane {
	const spans: Span[] = [];
	let open: Span | undefined;
	for (const moment of note.moments) {
		const place = placeAt(moment);
		if (open?.label === place) continue;
		const span: Span = { from: moment.index, label: place, tone: place, subject };
		spans.push(span);
		// The user may mark a note that is still on its way, and it goes on.
		if (isOutcome(place) && open?.label !== "open") continue;
		if (open) open.to = moment.index;
		open = OVER.has(place) || isOutcome(place) ? undefined : Object.assign(span, { to: story.lines.length });
	}
	return {
		title: titleOf(note),
		kind: "note",
		about: filterKeys(note),
		spans: spans.filter(({ from, to }) => from !== to),
	};
}

export function lanesOf(story: Story): Lane[] {
	const entries = [...story.subjects.entries()];
	const ofKind = (wanted: Subject["kind"]): Entry[] => entries.filter(([, { kind }]) => kind === wanted);
	const byAdvisor = Map.groupBy(entries, ([, subject]) => filterKeys(subject)[0]);
	const signals = ofKind("signal").map(([subject, signal]): Span => {
		return { from: startOf(signal), label: signal.label, tone: "signal", subject };
	});
	const lanes: Lane[] = [
		primaryLane(story),
		{ title: "signals", kind: "signal", about: ["signals"], spans: signals },
		{
			title: "risky calls",
			kind: "call",
			about: ["calls"],
			spans: ofKind("call").map((call) => waitSpan(call, story)),
		},
		{
			title: "verdicts",
			kind: "verdict",
			about: ["verdicts"],
			spans: ofKind("verdict").map((verdict) => waitSpan(verdict, story)),
		},
		...advisorsOf(story).flatMap((advisor) => advisorLanes(advisor, byAdvisor.get(`advisor:${advisor}`) ?? [], story)),
		...ofKind("note").map((note) => noteLane(note, story)),
	];
	return lanes.filter(({ kind, spans }) => kind === "primary" || spans.length > 0);
}
