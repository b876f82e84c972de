/** A prompt before it is text. Blocks keep their sources whole, so that redaction comes before any shortening. */

export interface Block {
	texts: string[];
	render(texts: string[]): string;
	/** It is shortened rather than left out. */
	keep?: boolean;
}

export type Redact = (texts: string[]) => Promise<string[]>;

const TAGS =
	/<(?=\s*(?:\/\s*)?(?:user|agent|thinking|result|question|brief|update|check|pending|open|others|lessons|task|diff|files|instructions|context-file)\b[^<>\n]{0,80}>)/gi;
/** More than any budget takes of one text, and little enough to scan quickly. */
const LONGEST_SOURCE = 400_000;
/** Half a secret matches no rule, so this much on each side of a cut is scanned and then dropped. */
const CUT_MARGIN = 10_000;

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

/** The fence is longer than any in the text, which therefore cannot close it. */
export function fenced(language: string, text: string): string {
	const body = inert(text).toWellFormed();
	const fence = "`".repeat(Math.max(2, ...(body.match(/`+/g) ?? []).map((run) => run.length)) + 1);
	return `${fence}${language}\n${body}\n${fence}`;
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

/** A text whole, or the two ends of one that is too long. */
function scannable(text: string): string[] {
	return text.length <= LONGEST_SOURCE ? [text] : [text.slice(0, LONGEST_SOURCE / 2), text.slice(-LONGEST_SOURCE / 2)];
}

function rejoined([head = "", tail]: string[], length: number): string {
	if (tail === undefined) return head;
	const marker = omission(`about ${length - LONGEST_SOURCE + 2 * CUT_MARGIN} characters`);
	return `${head.slice(0, -CUT_MARGIN)}\n${marker}\n${tail.slice(CUT_MARGIN)}`.toWellFormed();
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
	const clean = await redact(blocks.flatMap((block) => block.texts.flatMap(scannable)));
	let taken = 0;
	const next = (text: string): string => rejoined(clean.slice(taken, (taken += scannable(text).length)), text.length);
	return blocks.map(({ texts, render, keep }) => ({ text: render(texts.map(next)), keep }));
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
