/** The timeline of the trace page: the primary's turns, each advisor's runs, and each note. */
import { NOTE_OUTCOMES } from "../../machines/vocabulary.ts";
import { cut, oneLine } from "../base/text.ts";
import type { Lane, Span } from "./page/data.ts";
import type { Story, Subject } from "./story.ts";

const OVER: ReadonlySet<string> = new Set([
	"delivered",
	"dismissed",
	"withdrawn",
	"dropped",
	"left",
	"unfollowed",
	...NOTE_OUTCOMES,
]);
const RUN_ENDS: ReadonlySet<string> = new Set(["completed", "failed", "cancelled"]);

export function filterKeys({ kind, id, advisor }: Subject): string[] {
	return [`advisor:${advisor}`, ...(kind === "note" ? [`note:${id}`] : [])];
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
			const tone = event.outcome === "completed" ? "turn" : "failed";
			spans.push({ from: from ?? index, to: index + 1, label: `turn ${turn}`, tone });
			from = undefined;
		} else from = working ? (from ?? index) : undefined;
		if (event.type === "user.prompted") spans.push({ from: index, label: "prompt", tone: "user" });
		if (event.type === "primary.aborted") spans.push({ from: index, label: "stopped", tone: "failed" });
	}
	const last = lines.at(-1);
	if (last && from !== undefined && from < lines.length - 1) {
		spans.push({ from, to: lines.length, label: `turn ${last.turn + 1}`, tone: "turn" });
	}
	return { title: "primary", kind: "primary", about: [], spans };
}

/** Where a process that was killed stopped, or else the end of the journal. */
function silenceAfter({ lines }: Story, index: number): number {
	let end = index + 1;
	while (end < lines.length && lines[end]?.opens?.checkpoint.ledger.saved !== "") end++;
	return end;
}

function runSpan({ id, label, moments }: Subject, story: Story): Span {
	const from = moments[0]?.index ?? 0;
	const end = moments.findLast(({ states }) => RUN_ENDS.has(states[0] ?? ""));
	const outcome = end?.states[0] ?? "completed";
	const to = end ? end.index + 1 : silenceAfter(story, from);
	if (outcome === "completed") return { from, to, label: `${id} ${label}`, tone: "run" };
	return { from, to, label: `${id} ${outcome}`, tone: outcome };
}

/** Runs that overlap, as background runs do, get a lane each. */
function advisorLanes(subjects: Subject[], story: Story): Lane[] {
	const notes = subjects.filter(({ kind }) => kind === "note");
	const about = [...new Set([...subjects.slice(0, 1), ...notes].flatMap(filterKeys))];
	const rows: Span[][] = [[]];
	for (const run of subjects.filter(({ kind }) => kind === "run")) {
		const span = runSpan(run, story);
		const free = rows.find((row) => (row.at(-1)?.to ?? 0) <= span.from + 1);
		if (free) free.push(span);
		else rows.push([span]);
	}
	for (const { kind, moments } of subjects) {
		if (kind === "refusal") rows[0]?.push({ from: moments[0]?.index ?? 0, label: "refused", tone: "failed" });
	}
	const title = oneLine(subjects[0]?.advisorName || "advisor");
	return rows.map((spans) => ({ title, kind: "advisor", about, spans }));
}

function noteLane(note: Subject, story: Story): Lane {
	const spans: Span[] = [];
	for (const { index, states } of note.moments) {
		const path = states[0]?.split(".") ?? [];
		const place = path.find((state) => state === "held" || state === "open") ?? path.at(-1) ?? "";
		const open = spans.at(-1);
		if (open?.label === place) continue;
		if (open?.to !== undefined) open.to = index;
		if (open?.to === open?.from) spans.pop();
		spans.push({ from: index, label: place, tone: place, ...(!OVER.has(place) && { to: story.lines.length }) });
	}
	return { title: cut(oneLine(`${note.id} ${note.label}`), 40), kind: "note", about: filterKeys(note), spans };
}

export function lanesOf(story: Story): Lane[] {
	const byAdvisor = Map.groupBy(story.subjects, ({ advisor }) => advisor);
	return [
		primaryLane(story),
		...[...byAdvisor.values()].flatMap((subjects) => advisorLanes(subjects, story)),
		...story.subjects.filter(({ kind }) => kind === "note").map((note) => noteLane(note, story)),
	];
}
