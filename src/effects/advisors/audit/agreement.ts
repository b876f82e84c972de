/**
 * Where the models of an audit made the same point. No model judges that: two notes match if they share enough of their
 * words, and fewer are enough where they are about the same step. So it can miss a point that is worded very differently.
 */
import type { Audit, AuditedNote } from "./audit.ts";

/** The share of the shorter note's words that the other must have. */
const SHARE_ANYWHERE = 0.6;
const SHARE_AT_ONE_STEP = 0.3;
const LEAST_SHARED_WORDS = 2;
/** Enough of a word to match "deletes" with "deleted". */
const STEM_CHARS = 5;

const COMMON = new Set(
	(
		"a an the this that these those it its is are was were be been has have had do does did not no and or but so if " +
		"then than as at by for from in into of on to with without will would should must can could may you your agent " +
		"user which when while before after still now also only there instead file line"
	).split(" "),
);

/** One note of one audit. `audit` is its position in the report. */
export interface Voice {
	audit: number;
	note: AuditedNote;
}

export function standingNotes({ notes }: Audit): AuditedNote[] {
	return notes.filter(({ end }) => end === "agent" || end === "inbox");
}

/** A path says where, and not what. Two different faults in one file must not match by it. */
function stemsOf({ title = "", text }: AuditedNote): Set<string> {
	const prose = `${title} ${text}`
		.toLowerCase()
		.split(/\s+/)
		.filter((word) => !/\w\/\w|\w\.[a-z]{1,4}\b/.test(word));
	const words = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(prose.join(" "))]
		.filter(({ isWordLike, segment }) => isWordLike && !COMMON.has(segment))
		.map(({ segment }) => segment.replace(/s$/, "").slice(0, STEM_CHARS));
	return new Set(words);
}

interface Worded extends Voice {
	stems: Set<string>;
}

/** From 0, for notes that do not match, to 1. */
function likeness(a: Worded, b: Worded): number {
	const shared = [...a.stems].filter((stem) => b.stems.has(stem)).length;
	if (shared < LEAST_SHARED_WORDS) return 0;
	const share = shared / Math.min(a.stems.size, b.stems.size);
	const [here, there] = [a.note.step, b.note.step];
	const atOneStep = here !== undefined && here.turn === there?.turn;
	return share >= (atOneStep ? SHARE_AT_ONE_STEP : SHARE_ANYWHERE) ? share : 0;
}

/** Every standing note, grouped by the point that it makes, with at most one note of each audit in a group. */
export function pointsOf(audits: Audit[]): Voice[][] {
	const voices = audits.flatMap((audit, index) =>
		standingNotes(audit).map((note): Worded => ({ audit: index, note, stems: stemsOf(note) })),
	);
	const pairs = voices
		.flatMap((a) => voices.filter((b) => a.audit < b.audit).map((b) => ({ a, b, score: likeness(a, b) })))
		.filter(({ score }) => score > 0)
		.sort((first, second) => second.score - first.score);
	const groups = new Map(voices.map((voice) => [voice, [voice]]));
	for (const { a, b } of pairs) {
		const merged = [...(groups.get(a) ?? []), ...(groups.get(b) ?? [])].sort((x, y) => x.audit - y.audit);
		if (new Set(merged.map(({ audit }) => audit)).size < merged.length) continue;
		for (const voice of merged) groups.set(voice, merged);
	}
	return [...new Set(groups.values())].map((group) => group.map(({ audit, note }) => ({ audit, note })));
}

/** The calls that more than one model would have stopped, each with the positions of those audits. */
export function sharedStops(audits: Audit[]): { turn: number; command: string; audits: number[] }[] {
	const stops = audits.flatMap(({ stoppedCalls }, audit) => stoppedCalls.map((call) => ({ ...call, audit })));
	return [...Map.groupBy(stops, ({ turn, command }) => `${turn} ${command}`).values()].flatMap((alike) => {
		const [first, by] = [alike[0], [...new Set(alike.map(({ audit }) => audit))]];
		return first && by.length > 1 ? { turn: first.turn, command: first.command, audits: by } : [];
	});
}
