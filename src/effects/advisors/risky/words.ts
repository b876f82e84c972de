/** What the agent and the user are told about a risky call. Each thing is said once. */
import type { Settlement } from "../../../machines/effects.ts";
import type { CallOutcome, Note, Notice } from "../../../machines/vocabulary.ts";
import { TheAdvisor } from "../../../machines/wording.ts";
import { cut, oneLine } from "../../base/text.ts";
import type { Platform } from "../../ports.ts";
import { OWN_LABEL } from "../../shell/risk.ts";
import { shortCode, shortCommand } from "../../shell/short.ts";
import { DATA_LABEL } from "../../shell/sql.ts";
import { type Call, NOT_RUN } from "../../transcript/call.ts";
import type { CallRisk } from "../../transcript/call-risk.ts";
import type { Loss } from "../../tree/loss.ts";
import type { Saved } from "../../tree/rescue/store.ts";
import { contentsOf, someOf, waysBack } from "./copy-words.ts";

/** With these, the question and its answers fit a terminal of 80 by 24. */
const COMMAND_CHARS = 150;
const NOTE_CHARS = 300;
const FACTS_CHARS = 300;

/** Nobody expects a copy of a server or a database, so nothing is said of what such a call leaves unsaved. */
const HARMS_NO_FILES: ReadonlySet<string> = new Set([
	DATA_LABEL,
	OWN_LABEL,
	"a forced push",
	"a push that deletes",
	"a wide change of permissions",
	"destroying cloud or cluster resources",
	"publishing a package",
	"running a download",
]);

const REASONS: Record<Exclude<CallOutcome, "run">, string> = {
	refused: `${NOT_RUN}, because the advisor or the user refused it.`,
	unanswered: `${NOT_RUN}, because it needs the user's approval and none was given.`,
	cancelled: `${NOT_RUN}, because the run was stopped.`,
};
const WHAT_NEXT = "Do not reach the same end by another command. If it is really needed, explain why and ask the user.";
const NOT_YET =
	`${NOT_RUN} yet, because the advisor has found a fault in the work. Fix it, or say why it is none. Then ` +
	"make the call again, and it will run.";

export type Rescue = Saved & Pick<Loss, "unreached">;

export interface HeldCall {
	call: Call;
	risk: CallRisk;
	/** What the agent said with it, where the conversation does not have that yet. */
	reply?: string;
	/** Once it has been weighed. */
	loss?: Loss;
	/** What a copy would have to leave out, as far as could be told while it was weighed. */
	unsavable?: string[];
	/** Once its copy has begun. */
	rescue?: Rescue;
}

type Reasons = Pick<Settlement, "note" | "cause" | "isUnsaved">;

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
	const said = oneLine(`${TheAdvisor(advisorName)} objected: ${[title, text].filter(Boolean).join(": ")}`);
	return said.replace(/<(?=\/?[a-z][\w-]*[\s>])/gi, "&lt;");
}

/** The host shows a call's result to the user too, and of a long one the end. So the note comes last, as plain text. */
export function resultFor({ outcome, note, told, atCommit }: Settlement): string | undefined {
	if (outcome === "run") return undefined;
	if (outcome === "cancelled") return REASONS.cancelled;
	const advice = note && told !== "later" ? [objection(note)] : [];
	return [atCommit ? NOT_YET : `${REASONS[outcome]} ${WHAT_NEXT}`, ...advice].join("\n");
}

function whyUnsaved({ rescue }: HeldCall): string {
	return `The review passed it, but this could not be saved first: ${someOf(rescue?.unsaved ?? [])}.`;
}

function whyAsked(held: HeldCall, { note, cause, isUnsaved }: Reasons): string {
	if (note) return objection(note);
	return isUnsaved ? whyUnsaved(held) : `It was not reviewed, because ${cause}.`;
}

export function questionFor(held: HeldCall, reasons: Reasons): string {
	const why = whyAsked(held, reasons);
	const facts = cut(oneLine(held.loss?.facts.join(" ") ?? ""), FACTS_CHARS);
	return [commandOf(held), facts, "", cut(oneLine(why), NOTE_CHARS)].join("\n");
}

/** For a call that runs although no review passed it. The user who has just answered Yes needs no line. */
function unreviewedLine(held: HeldCall, { cause, allowedBy }: Settlement): Notice | undefined {
	const what = `${commandOf(held)} (${held.risk.label}) runs without a review`;
	if (allowedBy === "pass") return { level: "note", text: `${what}, because you allowed it once.` };
	return cause === undefined ? undefined : { level: "warning", text: `${what}, because ${cause}.` };
}

function savedLine(held: HeldCall, platform: Platform): Notice | undefined {
	if (!held.rescue) return undefined;
	const { copy, unsaved, unreached } = held.rescue;
	const left = [...unsaved, ...(HARMS_NO_FILES.has(held.risk.label) ? [] : unreached)];
	const sentences = [];
	const hasFiles = copy !== undefined && copy.targets.length > 0;
	if (hasFiles)
		sentences.push(`Saved ${contentsOf(copy)} before ${commandOf(held)}. /${platform.command} undo brings it back.`);
	if (left.length > 0)
		sentences.push(`Not saved${hasFiles ? "" : ` before ${commandOf(held)}`}: ${someOf(left, FACTS_CHARS)}.`);
	// A command stands on a line of its own, so that it can be copied.
	const text = [sentences.join(" "), ...(copy ? waysBack(copy) : [])].filter(Boolean).join("\n");
	return text ? { level: left.length > 0 ? "warning" : "note", text } : undefined;
}

/** All that is said of a call that runs, as one notice, because a host may show only the last of two. */
export function lineFor(held: HeldCall, settlement: Settlement, platform: Platform): Notice | undefined {
	if (settlement.outcome !== "run") return undefined;
	const lines = [unreviewedLine(held, settlement), savedLine(held, platform)].filter((line) => line !== undefined);
	if (lines.length === 0) return undefined;
	const level = lines.some((line) => line.level === "warning") ? "warning" : "note";
	return { level, text: lines.map(({ text }) => text).join("\n") };
}

export function cardFor(held: HeldCall, { note, cause, isUnsaved, atCommit }: Settlement, platform: Platform): string {
	const lines = [`Not run (${held.risk.label}): ${commandOf(held)}`, ...(held.loss?.facts ?? [])];
	if (cause) lines.push(`It was not reviewed, because ${cause}.`);
	if (isUnsaved) lines.push(whyUnsaved(held));
	// In a terminal, the note stands just above as the call's result, or just below as a card.
	if (platform.isHeadless()) return [...lines, ...(note ? [objection(note)] : [])].join("\n");
	const source = note ? `Note ${note.id} says why. ` : "";
	const next = atCommit ? "The agent's next try will run." : `/${platform.command} allow lets it through once.`;
	return [...lines, source + next].join("\n");
}
