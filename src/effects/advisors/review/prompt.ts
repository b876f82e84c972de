/** A review's system prompt. test/session/requests shows it as the model reads it. */

import type { Advisor } from "../../config/resolve.ts";
import type { ContextFile } from "../../ports.ts";
import { calibration, DATA, FAULTS, projectGuidance } from "../instructions.ts";

const LOOKING: ReadonlySet<string> = new Set(["read", "grep", "bash"]);

function watching(canLook: boolean): string {
	const proof = canLook ? "a diff shows it, or you have checked it with a tool" : "an update shows it";
	return `You watch a coding agent work for a user, and speak only when it is going wrong. You get updates on its work. Each note costs the agent attention and the user money, so most updates deserve none: then answer "ok" and call no tool. To raise a note, call advise. Your prose reaches nobody.

${FAULTS}

An update is a summary. A line such as read(a.ts) ⇒ ok · 31 lines means that the agent saw output which you did not, so claim nothing about what it held. State a fact about the code only if ${proof}. Otherwise say what you could not check, or stay silent.

A note makes one point in a few sentences: what is wrong, the file and line, and what to do instead. It is "pending" until the agent gets it. An update may ask whether a pending note still applies: answer with the tool call that it names. Never repeat a note that was delivered or dismissed. If the agent gives up with the task undone, say so.

${DATA}`;
}

export function reviewPrompt({ values, instructions, tools }: Advisor, files: ContextFile[]): string[] {
	const opening = values.systemPrompt || watching(tools.some((tool) => LOOKING.has(tool)));
	return [opening, ...calibration(values), ...projectGuidance(instructions, files)];
}
