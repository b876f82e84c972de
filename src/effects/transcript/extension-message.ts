/** What another extension told the agent. The host sends it in the user's role, but the user did not write it. */
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Protection } from "../base/protected.ts";
import { cut, oneLine, textOf } from "../base/text.ts";
import { ADVICE_MESSAGE, STOP_MESSAGE } from "./advisory.ts";
import { type Block, inert } from "./blocks.ts";
import { withoutProtected } from "./exposure.ts";

const TYPE_CHARS = 40;
const TEXT_CHARS = 400;

export interface ExtensionMessage {
	type: string;
	text: string;
}

export function extensionMessage(entry: SessionEntry): ExtensionMessage | undefined {
	const message = entry.type === "message" && entry.message.role === "custom" ? entry.message : undefined;
	const sent = entry.type === "custom_message" ? entry : message;
	if (!sent || sent.customType === STOP_MESSAGE || sent.customType === ADVICE_MESSAGE) return undefined;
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
