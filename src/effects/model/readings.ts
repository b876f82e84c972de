/**
 * The ways in which a text can be read. In `"keys\nghp_…"` a token starts a line for whoever decodes the text, and
 * follows the letter n for a pattern that does not.
 */
import { UNPRINTABLE } from "../base/text.ts";

export type Range = readonly [from: number, to: number];

export interface Decoding {
	text: string;
	/** Where a stretch of this reading is in the text that was read. */
	locate(range: Range): Range;
}

/** A colour as source code spells it, such as `\e[31m`. Each round of quoting may double the backslash. */
const SPELLED_COLOUR = /(?:\\{1,8}(?:e|0?33|x1b|u001b|u\{1b\})|\^\[)(?:\[[\d;:?]{0,40}[a-z]|\(B)/i;
const ESCAPE = /\\{1,8}(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|0[0-7]{0,2}|[abfnrtv"'/\n])|%[0-7][\dA-F]/;
const ENCODED = new RegExp(`${UNPRINTABLE.source}|${SPELLED_COLOUR.source}|${ESCAPE.source}`, "gi");

/** What an escape stands for. A colour or a control character stands for nothing. */
function decode(token: string): string {
	if (!/^[\\%]/.test(token) || SPELLED_COLOUR.test(token)) return "";
	const code = token.replace(/^\\+/, "");
	if (/^[ux%]/i.test(code)) {
		const char = String.fromCharCode(Number.parseInt(code.slice(1), 16));
		return char.replace(UNPRINTABLE, "");
	}
	if (code === "n") return "\n";
	if (code === "t") return "\t";
	return `"'/`.includes(code) ? code : "";
}

function rewritten(source: string, pattern: RegExp, replace: (token: string) => string): Decoding {
	/** Each replaced token: where it ends in the reading, how long it is there, and where it is in the source. */
	const edits: { end: number; length: number; from: number; to: number }[] = [];
	let shrunk = 0;
	const text = source.replace(pattern, (token: string, from: number) => {
		const read = replace(token);
		const to = from + token.length;
		shrunk += token.length - read.length;
		edits.push({ end: to - shrunk, length: read.length, from, to });
		return read;
	});

	function sourceOf(index: number): Range {
		let [low, high] = [0, edits.length];
		while (low < high) {
			const middle = (low + high) >> 1;
			const { end = 0, length = 0 } = edits[middle] ?? {};
			if (end - length <= index) low = middle + 1;
			else high = middle;
		}
		const { end = 0, from = 0, to = 0 } = edits[low - 1] ?? {};
		return index < end ? [from, to] : [to + index - end, to + index - end + 1];
	}
	return { text, locate: ([from, to]) => [sourceOf(from)[0], sourceOf(to - 1)[1]] };
}

/** A colour may stand between a secret and the word before it, or in the middle of the secret, so it is read both ways. */
export function readingsOf(source: string): Decoding[] {
	if (source.search(ENCODED) < 0) return [{ text: source, locate: (range) => range }];
	const readings = [
		rewritten(source, UNPRINTABLE, () => ""),
		rewritten(source, ENCODED, decode),
		rewritten(source, ENCODED, (token) => decode(token) || " "),
	];
	return readings.filter(({ text }, index) => text !== readings[index - 1]?.text);
}
