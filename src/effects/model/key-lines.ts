/**
 * Finds the lines of a private key one by one. A patch or a log may hold only a few of them, with neither the BEGIN nor
 * the END line, and with a prefix before each.
 */
import type { Range } from "./readings.ts";

/** How long the full lines of PEM, OpenSSH and PGP keys are. */
const WIDTHS = [64, 70, 76];
/** Where a key is known to go on, a line of any width counts from this length. */
const SHORTEST_CHARS = 16;
const MARKER = /-----(BEGIN|END) ([A-Z\d ]{1,60})-----/;
/** What may follow a line's data: the end of a string in code, or of a field in a JSON log. */
const CLOSING = /^(?:\\r)?(?:\\n)?(?:["'`].{0,200}|[\s\\]{0,200})$/s;
/** Few lines have this, and the others need no closer look. */
const SIGN = /(?<![A-Za-z\d+/])[A-Za-z\d+/]{62}|-----(?:BEGIN|END) /;
const LINES_BEFORE_END = 20;
const RUN = /[A-Za-z\d+/]+={0,2}/g;

interface Line {
	/** The base64 that ends the line, or nothing. */
	data: string;
	/** Where that starts in the whole text. */
	at: number;
	marker?: { begins: boolean; isPrivate: boolean };
}

/** Names and paths are made of words, and hashes have one case. */
function looksRandom(data: string): boolean {
	const inWords = data.length - data.replace(/[a-z]{4,}/g, "").length;
	return /[a-z]/.test(data) && /[A-Z]/.test(data) && inWords < data.length * 0.45;
}

function read({ 0: text, index: start }: RegExpExecArray): Line {
	const marker = MARKER.exec(text);
	if (marker)
		return { data: "", at: start, marker: { begins: marker[1] === "BEGIN", isPrivate: text.includes("PRIVATE") } };
	let line: Line = { data: "", at: start };
	for (const { 0: data, index } of text.matchAll(RUN)) {
		const end = index + data.length;
		const isHash = /sha\d{3}-$/.test(text.slice(Math.max(0, index - 7), index));
		if (data.length > line.data.length && !isHash && CLOSING.test(text.slice(end, end + 210)))
			line = { data, at: start + index };
	}
	return line;
}

function isFull({ data }: Line): boolean {
	// A diff's plus sign is base64 too.
	const fits = WIDTHS.includes(data.length) || (data.startsWith("+") && WIDTHS.includes(data.length - 1));
	return fits && looksRandom(data);
}

/** Whether a line beside a part of a key can be more of it, such as the short last line. */
function continues({ data }: Line): boolean {
	if (data.length >= SHORTEST_CHARS) return looksRandom(data) || data.endsWith("=");
	const isWord = /^\+?[A-Z]?[a-z]+(?:[A-Z][a-z]+)*$/.test(data);
	return data.length >= 4 && (data.endsWith("=") || (looksRandom(data) && !isWord));
}

/** The last lines of a key, of which only the END line is certain. */
function bodyBefore(lines: RegExpExecArray[], end: number): Line[] {
	return lines
		.slice(Math.max(0, end - LINES_BEFORE_END), end)
		.map(read)
		.filter((_line, index, near) => near.slice(index).every(continues));
}

export function keyLines(content: string): Range[] {
	if (!SIGN.test(content)) return [];
	const lines = [...content.matchAll(/[^\n]+/g)];
	const found: Line[] = [];
	/** What the line before belongs to. Certificates and public keys are no secret. */
	let within: "private" | "public" | undefined;
	for (const [index, match] of lines.entries()) {
		if (!within && !SIGN.test(match[0])) continue;
		const line = read(match);
		const { marker } = line;
		if (marker?.begins) within = marker.isPrivate ? "private" : "public";
		else if (marker) {
			if (marker.isPrivate && within !== "private") found.push(...bodyBefore(lines, index));
			within = undefined;
		} else if (isFull(line)) within ??= "private";
		else if (!continues(line)) within = undefined;
		if (within === "private" && !marker) found.push(line);
	}
	return found.map(({ data, at }) => [at + (data.startsWith("+") ? 1 : 0), at + data.length]);
}
