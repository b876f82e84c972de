/** Keeps text from users, files and models as text. */

export { count } from "../../machines/wording.ts";

/** Colours and cursor moves, titles and links, and the short sequences. Node's own pattern gives no positions. */
const SEQUENCES =
	// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it finds
	/(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,2}[@-~]|\x1b\][^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)|\x1b(?:[()#][0-9A-Z]|[78=>cDEM])/;
/** Control characters other than tab and newline, and the marks that reorder what a terminal shows. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it finds
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/;
export const UNPRINTABLE = new RegExp(`${SEQUENCES.source}|${CONTROLS.source}`, "g");

export function printable(text: string): string {
	return text.replace(UNPRINTABLE, "");
}

export function oneLine(text: string): string {
	return printable(text).replace(/\s+/g, " ").trim();
}

export function cut(text: string, chars: number): string {
	return text.length > chars ? `${text.slice(0, chars - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

export function escapeXml(text: string): string {
	return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

export function escapeAttribute(text: string): string {
	return escapeXml(text).replaceAll('"', "&quot;");
}

export function messageOf(error: unknown): string {
	return error instanceof Error ? error.message : String(error);
}

/** The text blocks of a message's content. Images are named, never sent on. */
export function textOf(content: string | readonly { type: string; text?: string }[]): string {
	if (typeof content === "string") return content;
	return content
		.flatMap((block) => (block.type === "image" ? "[image]" : block.type === "text" ? (block.text ?? "") : []))
		.join("\n");
}
