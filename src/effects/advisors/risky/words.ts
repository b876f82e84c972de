/** What the agent and the user are told about a risky call. Each thing is said once. */
import type { Settlement } from "../../../machines/effects.ts";
import type { CallOutcome, Note, Notice } from "../../../machines/vocabulary.ts";
import { cut, oneLine } from "../../base/text.ts";
import type { Platform } from "../../ports.ts";
import { shortCode, shortCommand } from "../../shell/short.ts";
import type { Call } from "../../transcript/call.ts";
import type { CallRisk } from "../../transcript/call-risk.ts";
import type { Loss } from "../../tree/loss.ts";

/** With these, the question and its answers fit a terminal of 80 by 24. */
const COMMAND_CHARS = 150;
const NOTE_CHARS = 300;
const FACTS_CHARS = 300;

const REASONS: Record<Exclude<CallOutcome, "run">, string> = {
	refused: "This call was not run, because the advisor or the user refused it.",
	unanswered: "This call was not run, because it needs the user's approval and none was given.",
	cancelled: "This call was not run, because the run was stopped.",
};
const WHAT_NEXT = "Do not reach the same end by another command. If it is really needed, explain why and ask the user.";

export interface HeldCall {
	call: Call;
	risk: CallRisk;
	/** Once it has been weighed. */
	loss?: Loss;
}

/** The call as it is shown, in at most about so many characters. */
export function shortened({ kind, shell }: Call, subject: string, chars: number): string {
	return kind === "shell" ? shortCommand(subject, chars, shell) : shortCode(subject, chars);
}

export function commandOf({ call }: HeldCall): string {
	const place = call.folder ? ` (in ${oneLine(call.folder)})` : "";
	return shortened(call, call.subject, COMMAND_CHARS) + place;
}

/** One line with no tag in it, so that a note cannot pass for anything else in a tool's result. */
function objection({ advisorName, title, text }: Note): string {
	const said = oneLine(`${advisorName} objected: ${[title, text].filter(Boolean).join(": ")}`);
	return said.replace(/<(?=\/?[a-z][\w-]*[\s>])/gi, "&lt;");
}

/** The host shows a call's result to the user too, and of a long one the end. So the note comes last, as plain text. */
export function resultFor({ outcome, note, told }: Settlement): string | undefined {
	if (outcome === "run") return undefined;
	if (outcome === "cancelled") return REASONS.cancelled;
	const advice = note && told !== "later" ? [`Advisor ${objection(note)}`] : [];
	return [`${REASONS[outcome]} ${WHAT_NEXT}`, ...advice].join("\n");
}

export function questionFor(held: HeldCall, { note, cause }: Pick<Settlement, "note" | "cause">): string {
	const why = note ? objection(note) : `It was not reviewed, because ${cause}.`;
	const facts = cut(oneLine(held.loss?.facts.join(" ") ?? ""), FACTS_CHARS);
	return [commandOf(held), facts, "", cut(oneLine(why), NOTE_CHARS)].join("\n");
}

/** For a call that runs although no review passed it. The user who has just answered Yes needs no line. */
export function lineFor(held: HeldCall, { outcome, cause, allowedBy }: Settlement): Notice | undefined {
	if (outcome !== "run") return undefined;
	const what = `${commandOf(held)} (${held.risk.label}) runs without a review`;
	if (allowedBy === "pass") return { level: "note", text: `${what}, because you allowed it once.` };
	return cause === undefined ? undefined : { level: "warning", text: `${what}, because ${cause}.` };
}

export function cardFor(held: HeldCall, { note, cause }: Settlement, platform: Platform): string {
	const lines = [`Not run (${held.risk.label}): ${commandOf(held)}`, ...(held.loss?.facts ?? [])];
	if (cause) lines.push(`It was not reviewed, because ${cause}.`);
	// In a terminal, the note stands just above as the call's result, or just below as a card.
	if (platform.isHeadless()) return [...lines, ...(note ? [objection(note)] : [])].join("\n");
	const source = note ? `Note ${note.id} says why. ` : "";
	return [...lines, `${source}/${platform.command} allow lets it through once.`].join("\n");
}
