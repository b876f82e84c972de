/** The report of a headless process, as JSON or Markdown. Whatever came from the session or a model stays text. */
import type { NoteState } from "../../../machines/note-states.ts";
import type { FailingLevel, Result } from "../../../machines/result.ts";
import type { CallOutcome, Severity, Usage, Verdict } from "../../../machines/vocabulary.ts";
import { describeUsage } from "../../base/amounts.ts";
import { block, inline } from "../../base/markdown.ts";

const REPORT_VERSION = 1;

/** Scripts read this. A field may be added, but a change to one needs a new version. */
export interface Report extends Pick<Result, "status" | "summary"> {
	/** Without a level, the status is judged as for `concern`, and sets no exit code. */
	failOn: FailingLevel | null;
	/** One for each prompt and each `/advisor review`. */
	verdicts: ({ text: string; isChecked: boolean; isWhole: boolean } & Pick<Verdict, "files" | "cause" | "tests">)[];
	/** `reason` is the one that was given for its outcome. */
	notes: { id: string; advisor: string; severity: Severity; state: NoteState; text: string; reason?: string }[];
	/** `cause` says why no review decided the call, and `note` is the id of the one that stopped it. */
	riskyCalls: { risk: string; command?: string; outcome: CallOutcome; cause?: string; note?: string }[];
	spend: Usage;
}

const CALL_ENDS: Record<CallOutcome, string> = {
	run: "Ran",
	refused: "Refused",
	unanswered: "Not run, with nobody to ask",
	cancelled: "Cancelled",
};

export function toJson(report: Report): string {
	return `${JSON.stringify({ format: "pi-advisor-report", version: REPORT_VERSION, ...report }, undefined, "\t")}\n`;
}

/** Our own sentences can quote a provider's error. */
function sentence(text: string): string {
	return /^[a-z\d ,]*(?:[.:](?: [a-z\d ,]*|$))*$/i.test(text) ? text : inline(text);
}

function noteSection({ id, advisor, severity, state, text, reason }: Report["notes"][number]): string[] {
	return [
		`### ${severity} ${id}, from ${inline(advisor)}: ${state}`,
		block(text),
		...(reason ? [`The reason: ${inline(reason)}`] : []),
	];
}

function callItem({ risk, command, outcome, cause, note }: Report["riskyCalls"][number]): string {
	const because = note ? `, because of ${note}` : "";
	const unreviewed = cause ? ` It was not reviewed: ${inline(cause)}` : "";
	return `- ${CALL_ENDS[outcome]}${because}: ${inline(command ?? "an unknown command")} (${risk}).${unreviewed}`;
}

export function toMarkdown({ summary, verdicts, notes, riskyCalls, spend }: Report): string {
	const paragraphs = [
		"# Advisor report",
		sentence(summary),
		verdicts.map(({ text }) => `- ${sentence(text)}`).join("\n"),
		...(notes.length > 0 ? ["## Notes", ...notes.flatMap(noteSection)] : []),
		...(riskyCalls.length > 0 ? ["## Risky calls", riskyCalls.map(callItem).join("\n")] : []),
		`Spend: ${describeUsage(spend)}`,
	];
	return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}
