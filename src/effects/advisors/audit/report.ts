/** An audit's result as Markdown or JSON. Whatever came from the session or a model stays text. */
import { SEVERITIES } from "../../../machines/vocabulary.ts";
import { UNNAMED } from "../../../machines/wording.ts";
import { showDollars } from "../../base/amounts.ts";
import { block, inline, plain } from "../../base/markdown.ts";
import { count, cut, oneLine } from "../../base/text.ts";
import { pointsOf, sharedStops, standingNotes, type Voice } from "./agreement.ts";
import type { Audit, AuditedNote, Recording } from "./audit.ts";

const REPORT_VERSION = 1;
/** How each kind of report begins. A file that begins otherwise is not overwritten. */
export const OPENINGS = { markdown: "# Advisor audit\n", json: '{\n\t"format": "pi-advisor-audit"' };

const CAVEAT =
	"The advisor had no file tools, since the project has moved on. Nothing in the recording was executed, and the agent " +
	"never saw these notes.";

const HOW_MATCHED =
	"Notes are matched by their words and their step, so a point that is worded very differently counts as two.";
const QUOTED_CHARS = 120;

const ENDS: Record<AuditedNote["end"], string> = {
	agent: "It would have reached the agent",
	inbox: "It would have waited in your inbox",
	dropped: "The agent would never have got it, because the next review did not stand by it",
	withdrawn: "The advisor withdrew it before the agent would have got it",
};

function list(heading: string, items: string[]): string[] {
	return items.length > 0 ? [`### ${heading}`, items.map((item) => `- ${item}`).join("\n")] : [];
}

function nameOf({ models }: Audit): string {
	return models.map((model) => model.replace(/:off$/, "")).join(", ");
}

function tally(audit: Audit): string {
	const amounts = SEVERITIES.toReversed().flatMap((level) => {
		const amount = standingNotes(audit).filter(({ severity }) => severity === level).length;
		return amount > 0 ? count(amount, level) : [];
	});
	return amounts.join(", ") || "no notes";
}

/** One line. */
export function summaryOf(audit: Audit): string {
	const facts = [
		tally(audit),
		audit.stoppedCalls.length > 0 && `${count(audit.stoppedCalls.length, "call")} stopped`,
		count(audit.reviews, "review"),
		audit.failures.length > 0 && `${audit.failures.length} failed`,
		showDollars(audit.usage.usd),
		audit.incomplete && `incomplete, because ${audit.incomplete}`,
	];
	return oneLine(`${nameOf(audit)}: ${facts.filter(Boolean).join(" · ")}`);
}

/** One line, for an audit of several models. */
export function agreementOf(audits: Audit[]): string {
	const points = pointsOf(audits);
	const shared = points.filter((voices) => voices.length > 1).length;
	const stops = sharedStops(audits).length;
	const onNotes =
		points.length === 0
			? "No model raised a note."
			: `The models agree on ${shared} of ${count(points.length, "point")}.`;
	const onCalls = stops > 0 && `More than one would have stopped ${count(stops, "call")}.`;
	const partial = audits.some(({ incomplete }) => incomplete) && "Not every model saw the whole session.";
	return [onNotes, onCalls, partial].filter(Boolean).join(" ");
}

function agreementSection(audits: Audit[]): string[] {
	const names = audits.map((audit) => inline(nameOf(audit)));
	const points = pointsOf(audits);
	const line = (voices: Voice[]): string[] =>
		voices.slice(0, 1).map(({ note: { turn, step, title, text } }) => {
			const who = voices.map(({ audit, note }) => `${names[audit]} (${note.severity} ${note.id})`);
			return `Turn ${step?.turn ?? turn}, ${who.join(" and ")}: ${inline(cut(oneLine(title ?? text), QUOTED_CHARS))}`;
		});
	const stops = sharedStops(audits).map(
		({ turn, command, audits: by }) =>
			`Turn ${turn}, ${by.map((audit) => names[audit]).join(" and ")}: ${inline(command)}`,
	);
	return [
		"## Where the models agree",
		points.length > 0 ? `${agreementOf(audits)} ${HOW_MATCHED}` : agreementOf(audits),
		...list("Raised by more than one", points.filter((voices) => voices.length > 1).flatMap(line)),
		...list("Stopped by more than one", stops),
		...list("Raised by one alone", points.filter((voices) => voices.length === 1).flatMap(line)),
	];
}

function noteSection({ id, advisor, severity, title, text, turn, step, end, outcome }: AuditedNote): string[] {
	return [
		`### Turn ${turn}: ${severity} ${id}${advisor === UNNAMED ? "" : `, from ${inline(advisor)}`}`,
		block([title, text].filter(Boolean).join("\n")),
		...(step ? [`The step, in turn ${step.turn}: ${inline(step.text)}`] : []),
		`${ENDS[end]}${outcome ? `, and the advisor later closed it as ${outcome}` : ""}.`,
	];
}

function auditSection(audit: Audit, { turns }: Recording): string[] {
	return [
		`## ${inline(nameOf(audit))}`,
		...(audit.incomplete
			? [`**Incomplete**, after ${audit.turns} of ${turns} turns, because ${plain(audit.incomplete)}.`]
			: []),
		...(audit.notes.length > 0 ? audit.notes.flatMap(noteSection) : ["No note was raised."]),
		...list(
			"Calls that would have been stopped",
			audit.stoppedCalls.map(
				({ turn, risk, command, note }) => `Turn ${turn}, ${risk}${note ? `, by ${note}` : ""}: ${inline(command)}`,
			),
		),
		...list(
			"Failed reviews",
			audit.failures.map(({ turn, advisor, cause }) => `Turn ${turn}, ${inline(advisor)}: ${inline(cause)}`),
		),
	];
}

export function toMarkdown(recording: Recording, audits: Audit[]): string {
	const { path, turns, skippedLines } = recording;
	const rows = [
		["Model", "Notes", "Calls stopped", "Reviews", "Cost"],
		Array(5).fill("---"),
		...audits.map((audit) => [
			inline(nameOf(audit)).replaceAll("|", "\\|"),
			tally(audit),
			audit.stoppedCalls.length,
			audit.failures.length > 0 ? `${audit.reviews}, and ${audit.failures.length} failed` : audit.reviews,
			showDollars(audit.usage.usd),
		]),
	];
	const damage =
		skippedLines > 0
			? ` ${count(skippedLines, "line")} of it could not be read, and ${skippedLines === 1 ? "was" : "were"} skipped.`
			: "";
	const paragraphs = [
		`The session ${inline(path)} has ${count(turns, "turn")}. A turn is one reply of the agent's.${damage}`,
		CAVEAT,
		rows.map((row) => `| ${row.join(" | ")} |`).join("\n"),
		...(audits.length > 1 ? agreementSection(audits) : []),
		...audits.flatMap((audit) => auditSection(audit, recording)),
	];
	return `${OPENINGS.markdown}\n${paragraphs.join("\n\n")}\n`;
}

export interface JsonReport {
	format: "pi-advisor-audit";
	version: typeof REPORT_VERSION;
	session: Pick<Recording, "path" | "turns" | "skippedLines">;
	caveat: string;
	audits: Audit[];
	/** With several models: each point that more than one made, as notes and the positions of their audits. */
	agreements?: { audit: number; note: string }[][];
}

export function toJson({ path, turns, skippedLines }: Recording, audits: Audit[]): string {
	const session = { path, turns, skippedLines };
	const report: JsonReport = { format: "pi-advisor-audit", version: REPORT_VERSION, session, caveat: CAVEAT, audits };
	if (audits.length > 1)
		report.agreements = pointsOf(audits)
			.filter((voices) => voices.length > 1)
			.map((voices) => voices.map(({ audit, note }) => ({ audit, note: note.id })));
	return `${JSON.stringify(report, undefined, "\t")}\n`;
}
