/** What a headless process writes to stderr. A CI runner obeys some lines of a log, and a script may search it for ours. */
import { printable } from "../../base/text.ts";
import type { Card } from "../../ports.ts";

const PREFIX = "pi-advisor:";
/** A line that would pass for one of ours, or for a workflow command. Runners skip the blanks before it. */
const FORGED = /^(?=[\s\p{Cf}]*(?:pi-advisor:|::))/iu;
/** GitHub's older commands, Azure's and TeamCity's work anywhere in a line. */
const INLINE_COMMAND = /##(?=(?:vso|teamcity)?\[)/gi;

export function logEntry(card: Card): string {
	// A report is a model's text from its first word on.
	const text = card.level === "report" ? `${card.title ?? "Second opinion"}:\n${card.text}` : card.text;
	const [first, ...rest] = printable(text)
		.replace(INLINE_COMMAND, "## ")
		.split(/[\n\u2028\u2029]/);
	return `${[`${PREFIX} ${first}`, ...rest.map((line) => line.replace(FORGED, "> "))].join("\n")}\n`;
}
