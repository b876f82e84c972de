/** A prompt before it is text. Blocks keep their sources whole, so that redaction comes before any shortening. */

export interface Block {
	texts: string[];
	render(texts: string[]): string;
	/** It is shortened rather than left out. */
	keep?: boolean;
}

export type Redact = (texts: string[]) => Promise<string[]>;

const TAGS =
	/<(?=\s*\/?\s*(?:user|agent|thinking|result|question|brief|update|pending|task|diff|files|instructions|context-file)\b[^<>\n]{0,80}>)/gi;
/** More than any budget takes of one text, and little enough to scan quickly. */
const LONGEST_SOURCE = 400_000;

/** Our own words. */
export function literal(text: string): Block {
	return { texts: [], render: () => text, keep: true };
}

/** Leaves code as it is, and disarms only what would read as one of our tags. */
export function inert(text: string): string {
	return text.replace(TAGS, "&lt;");
}

export function tagged(tag: string, text: string, limit = Number.POSITIVE_INFINITY): Block {
	return { texts: [text], render: ([body = ""]) => `<${tag}>\n${inert(shorten(body.trim(), limit))}\n</${tag}>` };
}

export function omission(what: string): string {
	return `[… ${what} left out for you; the agent saw all of it …]`;
}

/** Keeps the start and the end. */
export function shorten(text: string, chars: number): string {
	if (text.length <= chars) return text;
	const room = Math.max(0, Math.floor(chars) - omission(`${text.length} characters`).length - 2);
	const head = Math.ceil(room * 0.6);
	const marker = omission(`${text.length - room} characters`);
	return `${text.slice(0, head)}\n${marker}\n${text.slice(text.length - (room - head))}`.toWellFormed();
}

/** The words next to the cut go too, since half a secret matches no rule. */
function scannable(text: string): string {
	if (text.length <= LONGEST_SOURCE) return text;
	const half = LONGEST_SOURCE / 2;
	const [head, tail] = [text.slice(0, half), text.slice(-half)];
	const marker = omission(`about ${text.length - LONGEST_SOURCE} characters`);
	return `${head.slice(0, Math.max(head.lastIndexOf("\n"), head.lastIndexOf(" "), half - 1000))}\n${marker}\n${tail.replace(/^\S{1,1000}/, "")}`;
}

/** The greatest length to which texts can be cut so that together they fit. */
export function waterLevel(lengths: number[], room: number): number {
	let left = room;
	for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
		const share = left / (lengths.length - index);
		if (length > share) return Math.floor(share);
		left -= length;
	}
	return Number.POSITIVE_INFINITY;
}

export interface Rendered {
	text: string;
	keep?: boolean;
}

export async function rendered(blocks: Block[], redact: Redact): Promise<Rendered[]> {
	const clean = await redact(blocks.flatMap((block) => block.texts.map(scannable)));
	let taken = 0;
	return blocks.map(({ texts, render, keep }) => ({ text: render(clean.slice(taken, (taken += texts.length))), keep }));
}

/** If the blocks do not fit, the longest are shortened, down to `floor`, and then the oldest are left out. */
export function squeezed(blocks: Rendered[], chars: number, floor = 1500): string {
	const lengths = blocks.map(({ text }) => text.length + 1);
	const level = Math.max(floor, waterLevel(lengths, chars));
	const short = blocks.map((block) => ({ ...block, text: shorten(block.text, level - 1) }));

	const gap = omission("earlier activity");
	let excess = short.reduce((sum, { text }) => sum + text.length + 1, 0) - chars;
	const kept: string[] = [];
	for (const { text, keep } of short) {
		if (excess <= 0 || keep) kept.push(text);
		else {
			excess -= text.length + 1;
			if (kept.at(-1) === gap) continue;
			kept.push(gap);
			excess += gap.length + 1;
		}
	}
	return shorten(kept.join("\n"), chars);
}

export async function compose(blocks: Block[], redact: Redact, chars: number, floor?: number): Promise<string> {
	return squeezed(await rendered(blocks, redact), chars, floor);
}
