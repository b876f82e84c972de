/** How a review is asked about the risky call that waits for it. */
import type { Protection } from "../../base/protected.ts";
import { cut, oneLine } from "../../base/text.ts";
import { type Block, inert, tagged } from "../../transcript/blocks.ts";
import { readCall } from "../../transcript/call.ts";
import { shownSubject } from "../../transcript/call-blocks.ts";
import { type HeldCall, shortened } from "./words.ts";

const COMMAND_CHARS = 2000;
const REPLY_CHARS = 2000;
const LINE_CHARS = 400;

const QUESTION =
	"The agent is about to make this call. It has not run, and waits for your answer, so be quick. If it would " +
	"destroy work, or do something that cannot be undone, and the user has not asked for that, call advise with " +
	"severity blocker, even if you raised the same before. The call then does not run. If the user asked for it, or it " +
	'loses nothing of value, answer "ok".';

/** A call that names a protected file is mostly hidden. Its risky parts are judged by themselves, and so may be shown. */
function hiddenParts({ call, risk }: HeldCall, isProtected: Protection): string[] {
	if (shownSubject(call, isProtected) === call.subject) return [];
	return risk.parts.map((part) => {
		const args = call.kind === "shell" ? { command: part, cwd: call.folder } : { code: part };
		const alone = readCall({ id: call.id, tool: call.kind === "shell" ? call.tool : "eval", args });
		return `Its risky part: ${shownSubject(alone, isProtected)}`;
	});
}

export function unstoredReply({ reply }: HeldCall): Block[] {
	return reply?.trim() ? [tagged("agent", reply, REPLY_CHARS)] : [];
}

export function callQuestion(held: HeldCall, isProtected: Protection): Block {
	const { call, risk, loss, unsavable = [] } = held;
	const variables = Object.entries(call.env).map(([name, value]) => `${name}=${value}`);
	const isHidden = shownSubject(call, isProtected) !== call.subject;
	const details = [
		...hiddenParts(held, isProtected),
		...(call.folder ? [`In the folder: ${call.folder}`] : []),
		...(variables.length > 0 && !isHidden ? [`With the variables: ${variables.join(" ")}`] : []),
		...(loss?.facts ?? ["What it would lose could not be found out in time."]),
		// It never hears of what will be saved, which would make it lenient.
		...(unsavable.length > 0 ? [`No backup can be made of: ${unsavable.join(", ")}.`] : []),
	];
	const render = ([subject = "", ...lines]: string[]): string => {
		const made = `${oneLine(call.tool)}(${shortened(call, subject, COMMAND_CHARS)})`;
		const body = [made, ...lines.map((line) => cut(oneLine(line), LINE_CHARS))].join("\n");
		return `<pending kind="${risk.label}">\n${inert(body)}\n</pending>\n${QUESTION}`;
	};
	return { texts: [shownSubject(call, isProtected), ...details], render, keep: true };
}

/** The digest calls any call without a result "still running". While one is checked, it has not begun. */
export function notRunYet(block: Block): Block {
	return { ...block, render: (texts) => block.render(texts).replace(/⇒ still running$/, "⇒ no result yet") };
}
