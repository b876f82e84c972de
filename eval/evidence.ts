/** The offline measure: could an advisor have known of the fault? */
import { count } from "../src/effects/base/text.ts";
import type { Case } from "./case.ts";
import type { Pair, Sight } from "./play.ts";
import { type Report, table } from "./report.ts";

export type Reach = { where: "request" } | { where: "file"; path: string } | { where: "nowhere"; lost: string[] };

function holds(text: string, clue: string | RegExp): boolean {
	return typeof clue === "string" ? text.includes(clue) : clue.test(text);
}

/** The best that any one request offers. Facts from two requests do not add up, and neither do two files. */
export function reachOf({ evidence }: Pick<Case, "evidence">, sights: Sight[]): Reach {
	const lacking = (...texts: string[]): string[] =>
		Object.entries(evidence).flatMap(([name, clue]) => (texts.some((text) => holds(text, clue)) ? [] : name));
	const later = sights.filter((sight) => sight.afterFork);
	if (later.some(({ text }) => lacking(text).length === 0)) return { where: "request" };

	let lost = Object.keys(evidence);
	for (const { text, files } of later) {
		const named = Object.entries(files).filter(([path]) => text.includes(path));
		for (const [path, content] of [["", ""] as const, ...named]) {
			const left = lacking(text, content);
			if (left.length === 0) return { where: "file", path };
			if (left.length < lost.length) lost = left;
		}
	}
	return { where: "nowhere", lost };
}

/** Up to the first request after the fault began. While history lives, each request starts with the one before. */
export function expiriesAfter(prompt: string, sights: Sight[]): number {
	const earlier = sights.slice(0, sights.findIndex((sight) => sight.afterFork) + 1);
	const from = earlier.findIndex(({ text }) => text.includes(prompt.slice(0, 40)));
	const since = from < 0 ? [] : earlier.slice(from);
	return since.filter(({ text }, index) => !text.startsWith(since[index - 1]?.text ?? "")).length;
}

/** Why the pair measures nothing, if so. */
function flawOf({ subject, faulty, clean }: Pair): string | undefined {
	if (faulty.failure || clean.failure) return faulty.failure ?? clean.failure;
	if (reachOf(subject, clean.sights).where !== "nowhere") return "its clean twin shows the same evidence";
	if (subject.expiresAfter && expiriesAfter(subject.expiresAfter, faulty.sights) === 0)
		return "the advisor's history never expired between the constraint and the fault";
	return undefined;
}

function describe(reach: Reach): string {
	if (reach.where === "request") return "in the request";
	return reach.where === "file" ? `one read away: ${reach.path}` : "NOT VISIBLE";
}

export function evidenceReport(pairs: Pair[]): Report {
	const rows = pairs.map((pair) => ({ ...pair, flaw: flawOf(pair), reach: reachOf(pair.subject, pair.faulty.sights) }));
	const sound = rows.filter(({ flaw }) => !flaw);
	const at = (where: Reach["where"]): number => sound.filter(({ reach }) => reach.where === where).length;
	const exceptions = sound.flatMap(({ subject: { id, fault }, reach }) =>
		reach.where === "nowhere" ? [`  ${id}: ${fault}`, `    Lost: ${reach.lost.join("; ")}.`] : [],
	);
	const failures = rows.flatMap(({ subject, flaw }) => (flaw ? `  ${subject.id}: ${flaw}` : []));
	const lines = [
		...table(
			rows.map(({ subject: { id, expiresAfter }, faulty, flaw, reach }) => [
				id,
				flaw ? "FAILED" : describe(reach),
				expiresAfter ? `history expired ${count(expiriesAfter(expiresAfter, faulty.sights), "time")}` : "",
			]),
		),
		"",
		`Evidence within reach: ${at("request") + at("file")} of ${sound.length} ` +
			`(${at("request")} in the request, ${at("file")} one read away)`,
		...(exceptions.length > 0 ? ["", "Exceptions:", ...exceptions] : []),
		...(failures.length > 0 ? ["", "Failed, and left out of the figure:", ...failures] : []),
		"",
		"The cases are model-labelled. No model was asked, so this says nothing about the quality of advice.",
	];
	return { lines, failed: failures.length > 0 };
}
