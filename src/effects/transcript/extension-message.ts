/** What another extension told the agent. The host sends it in the user's role, but the user did not write it. */
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Protection } from "../base/protected.ts";
import { cut, oneLine, textOf } from "../base/text.ts";
import { ADVICE_MESSAGE, STOP_MESSAGE } from "./advisory.ts";
import { type Block, inert } from "./blocks.ts";
import { customIn } from "./branch.ts";
import { withoutProtected } from "./exposure.ts";
import { JOB_MESSAGE } from "./jobs.ts";
import { isPrompt } from "./prompt.ts";

const SHOWN_ELSEWHERE = [ADVICE_MESSAGE, STOP_MESSAGE, JOB_MESSAGE];
const TYPE_CHARS = 40;
const TEXT_CHARS = 400;

export interface ExtensionMessage {
	type: string;
	text: string;
}

export function extensionMessage(entry: SessionEntry): ExtensionMessage | undefined {
	const sent = customIn(entry);
	if (!sent || SHOWN_ELSEWHERE.includes(sent.customType) || isPrompt(entry)) return undefined;
	const text = textOf(sent.content ?? "");
	return text.trim() ? { type: String(sent.customType), text } : undefined;
}

export function extensionBlock({ type, text }: ExtensionMessage, isProtected: Protection): Block {
	return {
		texts: [type, withoutProtected(text, isProtected)],
		render: ([name = "", said = ""]) =>
			inert(
				`[an extension (${cut(oneLine(name), TYPE_CHARS)}), not the user, told the agent: ${cut(oneLine(said), TEXT_CHARS)}]`,
			),
	};
}
