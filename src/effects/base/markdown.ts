/** Keeps text from a session or a model as text in a Markdown file. */
import { oneLine, printable } from "./text.ts";

function ticksFor(text: string, least: number): string {
	return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

export function inline(text: string): string {
	const [line, ticks] = [oneLine(text), ticksFor(text, 1)];
	return line.includes("`") ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`;
}

export function plain(text: string): string {
	return /^[a-z\d .]*$/i.test(text) ? text : inline(text);
}

export function block(text: string): string {
	const fence = ticksFor(printable(text), 3);
	return `${fence}text\n${printable(text)}\n${fence}`;
}
