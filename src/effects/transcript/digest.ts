/** What an advisor is shown of the primary's session. docs/security.md lists it row by row. */

import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isUndoNotice } from "../../machines/vocabulary.ts";
import { fieldsOf, stringOf } from "../base/records.ts";
import { cut, oneLine } from "../base/text.ts";
import { PASS_ENTRY } from "./advisory.ts";
import { type Block, inert, literal, tagged } from "./blocks.ts";
import { messageIn } from "./branch.ts";
import { callBlocks, type Lens } from "./call-blocks.ts";
import type { Step } from "./calls.ts";
import { extensionBlock, extensionMessage } from "./extension-message.ts";
import { type Prompt, promptIn } from "./prompt.ts";
import { receiptsIn } from "./restoration.ts";

/** Enough to see what a skill tells the agent to do, so that doing it does not look like the agent's own idea. */
const SKILL_CHARS = 1000;

function promptBlocks({ words, skill }: Prompt, lens: Lens): Block[] {
	const said = { ...tagged("user", words), keep: !lens.args.all };
	if (!skill) return [said];
	const render = ([text = ""]: string[]): string =>
		`[that skill, not the user, told the agent: ${inert(cut(oneLine(text), SKILL_CHARS))}]`;
	return [said, { texts: [skill.text], render }];
}

function replyBlocks({ content, stopReason }: AssistantMessage, lens: Lens): Block[] {
	// The host retries a failed reply and hides it from the primary too.
	if (stopReason === "error") return [];
	const blocks = content.flatMap((block) => {
		if (block.type === "text" && block.text.trim()) return tagged("agent", block.text);
		if (block.type === "thinking" && lens.thinking && block.thinking.trim()) return tagged("thinking", block.thinking);
		return [];
	});
	return stopReason === "aborted" ? [...blocks, literal("[the run was interrupted]")] : blocks;
}

function undoBlock(text: string): Block {
	return { texts: [text], render: ([said = ""]) => `[the agent was told: ${inert(oneLine(said))}]`, keep: true };
}

function receiptBlocks(entry: SessionEntry): Block[] {
	return receiptsIn(entry).map((note) => {
		if (isUndoNotice(note)) return undoBlock(note.text);
		return {
			texts: [note.text],
			render: ([said = ""]) => `[the agent received note ${note.id}: ${inert(cut(oneLine(said), 120))}]`,
		};
	});
}

function passBlock(data: unknown): Block {
	const render = ([command = ""]: string[]): string =>
		`[the user allowed this risky call, so do not object to it: ${inert(cut(oneLine(command), 200))}]`;
	return { texts: [stringOf(fieldsOf(data).command) ?? ""], render, keep: true };
}

export function digest(steps: Step[], lens: Lens): Block[] {
	let lastTold: string | undefined;

	function entryBlocks(entry: SessionEntry): Block[] {
		if (entry.type === "compaction") return [literal("[the agent's context was compacted]")];
		if (entry.type === "custom" && entry.customType === PASS_ENTRY) return [passBlock(entry.data)];
		const prompt = promptIn(entry);
		if (prompt) return promptBlocks(prompt, lens);
		const message = messageIn(entry);
		if (message?.role === "assistant") return replyBlocks(message, lens);
		const told = extensionMessage(entry);
		// Some extensions repeat themselves at every prompt.
		if (!told || told.text === lastTold) return receiptBlocks(entry);
		lastTold = told.text;
		return [extensionBlock(told, lens.isProtected)];
	}

	return steps.flatMap(({ entry, calls }) => [
		...entryBlocks(entry),
		...calls.flatMap((call) => callBlocks(call, lens)),
	]);
}
