/** The user's own words. A host wraps them in the text of a skill, which the user called for but did not write. */
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { fieldsOf, stringOf } from "../base/records.ts";
import { textOf } from "../base/text.ts";
import { customIn, messageIn } from "./branch.ts";

export interface Prompt {
	/** As they were typed, such as `/skill:release for 2.0`. */
	words: string;
	skill?: { name: string; text: string };
}

function withSkill(name: string, text: string, request = ""): Prompt {
	return { words: `/skill:${name} ${request.trim()}`.trim(), skill: { name, text } };
}

/** pi puts the skill in the user's message, before the request. */
function inMessage(text: string): Prompt {
	const [opening, name] = /^<skill name="([^"\n]+)" location="[^"\n]+">\n/.exec(text) ?? [];
	const closing = "\n</skill>";
	const end = text.indexOf(closing);
	if (!opening || !name || end < 0) return { words: text };
	return withSkill(name, text.slice(opening.length, end), text.slice(end + closing.length));
}

export function promptIn(entry: SessionEntry): Prompt | undefined {
	const message = messageIn(entry);
	if (message?.role === "user") return inMessage(textOf(message.content));
	// Oh My Pi sends a message of its own type instead, and says whether the user is behind it.
	const custom = customIn(entry);
	if (custom?.customType !== "skill-prompt" || fieldsOf(custom).attribution !== "user") return undefined;
	const { name, args, prompt } = fieldsOf(custom.details);
	const read = withSkill(stringOf(name) ?? "", textOf(custom.content), stringOf(args));
	return { ...read, words: stringOf(prompt) ?? read.words };
}

export function isPrompt(entry: SessionEntry): boolean {
	return promptIn(entry) !== undefined;
}
