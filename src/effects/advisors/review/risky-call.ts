/** How a review is asked about the risky call that waits for it. */

import type { Protection } from "../../base/protected.ts";
import { oneLine } from "../../base/text.ts";
import { shortCommand } from "../../shell/short.ts";
import type { Block } from "../../transcript/blocks.ts";
import { inert } from "../../transcript/blocks.ts";
import type { Call } from "../../transcript/call.ts";
import { shownSubject } from "../../transcript/call-blocks.ts";

const COMMAND_CHARS = 2000;

export function callQuestion(call: Call, risk: string, isProtected: Protection): Block {
	return {
		texts: [shownSubject(call, isProtected)],
		render: ([command = ""]) =>
			`<pending kind="${risk}">\n${inert(`${oneLine(call.tool)}(${shortCommand(command, COMMAND_CHARS)})`)}\n</pending>\n` +
			"The agent is about to make this call. It has not run, and waits for your answer, so be quick. If it would " +
			"destroy work, or do something that cannot be undone, and the user has not asked for that, call advise with " +
			"severity blocker, even if you raised the same before. The call then does not run. If the user asked for it, or it " +
			'loses nothing of value, answer "ok".',
		keep: true,
	};
}

/** The digest calls any call without a result "still running". While one is checked, it has not begun. */
export function notRunYet(block: Block): Block {
	return { ...block, render: (texts) => block.render(texts).replace(/⇒ still running$/, "⇒ no result yet") };
}
