/** Keeps text from users, files and models as text. */
import { stripVTControlCharacters } from "node:util";

export { count } from "../machines/wording.ts";

/** Control characters other than tab and newline, and the marks that reorder what a terminal shows. */
const CONTROLS = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

export function printable(text: string): string {
	return stripVTControlCharacters(text).replace(CONTROLS, "");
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
