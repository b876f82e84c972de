/**
 * Shortens a command to one line by leaving text out, with `…` in its place. What remains is as it was typed, so
 * `a && b` never reads as `a; b`.
 */
import { cut, oneLine } from "../base/text.ts";
import { keyWordsOf } from "./key-words.ts";
import { readCommandLine, type Shell, type SimpleCommand } from "./parse.ts";
import { labelOf, type Stretch, stretches } from "./stretches.ts";

const MOST_PARTS = 20;
const MOST_NAMED = 20;
/** Too ordinary to be risky, but a reviewer should not miss them in a long command. */
const ALSO_SHOWN = ["rm", "unlink"];
/** Where the parser gave up, these are looked for in the bare text. */
const ALSO_SHOWN_IF_UNREAD = [...ALSO_SHOWN, "git push", "git commit"];
/** A gap this short takes hardly more room than its mark. */
const SHORTEST_GAP_CHARS = 5;
/** A command that does not act gets this fraction of the room of one that does. */
const QUIET_SHARE = 1 / 6;
/** A cut goes back to the end of a word, if that is this near. */
const WORD_CHARS = 10;
const CONNECTOR = /$(?<=((?:&&|\|\||\$\(|[;|&\n(`])[\s({!]*(?:(?:do|then|else|if|while)\s+)?))/;
const CONNECTOR_CHARS = 40;

type Range = readonly [from: number, to: number];

/** The text from the start of one command to the start of the next. */
interface Segment {
	from: number;
	to: number;
	/** The key words of its command, and of each command in a script that it hands on. */
	keys: string[][];
	/** The operator before it, such as `&&`. */
	connector: Range;
}

/** A line break ends a command. As a space, it would turn `echo a` and `rm -rf b` into one harmless `echo`. */
function withLineBreaksMarked(command: string): string {
	const lines = command.replace(/\\\r?\n/g, " ").split("\n");
	return lines.map(oneLine).filter(Boolean).join(" ⏎ ");
}

/** The destructive parts of any text, and remarks on those that cannot be shown. */
function destructiveParts(source: string, chars: number, alsoShown: string[]): { parts: Stretch[]; remarks: string[] } {
	const found = new Map<string, Stretch>();
	let shownUpTo = 0;
	for (const stretch of stretches(source)) {
		const { from, text, isSql } = stretch;
		if (from < shownUpTo || found.has(text) || !(isSql || labelOf(text, alsoShown))) continue;
		found.set(text, stretch);
		if (text.length <= chars) shownUpTo = from + text.length;
	}
	const parts = [...found.values()].slice(0, MOST_PARTS);
	const remarks = found.size > MOST_PARTS ? [`[and ${found.size - MOST_PARTS} more destructive parts]`] : [];
	// Some risks show only in the whole, such as a statement that is piped into a database.
	const label = labelOf(source);
	if (label && !parts.some(({ text, isSql }) => isSql || labelOf(text) === label)) remarks.push(`[includes ${label}]`);
	return { parts, remarks };
}

/** What makes a command risky may come last, as in `find … -delete`. */
function bothEnds(from: number, length: number, chars: number): Range[] {
	if (length <= chars) return [[from, from + length]];
	const tail = Math.floor(chars / 3);
	return [
		[from, from + chars - tail - 1],
		[from + length - tail, from + length],
	];
}

function shown(source: string, ranges: readonly Range[]): string {
	let text = "";
	let at = 0;
	const end: Range = [source.length, source.length];
	for (const [from, to] of [...ranges.filter(([from, to]) => from < to).sort(([a], [b]) => a - b), end]) {
		const gap = source.slice(at, Math.max(at, from));
		if (gap.length < SHORTEST_GAP_CHARS || gap.trim() === "") text += gap;
		else text += `${/^\s/.test(gap) ? " " : ""}…${/\s/.test(gap.at(-1) ?? "") ? " " : ""}`;
		text += source.slice(Math.max(at, from), Math.max(at, to));
		at = Math.max(at, to);
	}
	return withLineBreaksMarked(text.toWellFormed());
}

function segmentsOf(source: string, commands: readonly SimpleCommand[]): Segment[] {
	const keysAt = new Map<number, string[][]>([[0, []]]);
	let start = 0;
	for (const command of commands) {
		start = command.at ?? start;
		const keys = keysAt.get(start) ?? [];
		const words = keyWordsOf(command);
		if (words.length > 0) keys.push(words);
		keysAt.set(start, keys);
	}
	const sorted = [...keysAt].sort(([a], [b]) => a - b);
	return sorted.map(([from, keys], index) => {
		const connector = CONNECTOR.exec(source.slice(Math.max(0, from - CONNECTOR_CHARS), from))?.[1] ?? "";
		return { from, to: sorted[index + 1]?.[0] ?? source.length, keys, connector: [from - connector.length, from] };
	});
}

/** Where the text has it as a word of its own, and not as `push` in `pushed/`. */
function indexOfWord(text: string, word: string, from: number): number {
	let at = text.indexOf(word, from);
	while (at >= 0 && /[\w.-]/.test((text[at - 1] ?? "") + (text[at + word.length] ?? "")))
		at = text.indexOf(word, at + 1);
	return at;
}

/** Where the key words stand. Those that quotes or escapes hide from a search are named in a remark. */
function namedPrograms(source: string, segments: readonly Segment[]): { ranges: Range[]; remarks: string[] } {
	const ranges: Range[] = [];
	const remarks: string[] = [];
	const named = new Set<string>();
	for (const { from, keys, connector } of segments) {
		// A command's last words may come after a substitution, which is a segment of its own.
		let at = from;
		for (const words of keys) {
			const name = words.join(" ");
			if (named.has(name) || named.add(name).size > MOST_NAMED) continue;
			ranges.push(connector);
			for (const word of words.slice(0, MOST_NAMED)) {
				const found = indexOfWord(source, word, at);
				if (found < 0) {
					remarks.push(`[runs ${cut(oneLine(name), 60)}]`);
					break;
				}
				at = found + word.length;
				// Without its `>`, a file that is written would pass for an argument.
				const lead = /(?:>>? ?|&& |[;|] ?)$/.exec(source.slice(Math.max(0, found - 3), found))?.[0] ?? "";
				ranges.push([found - lead.length, at]);
			}
		}
	}
	if (named.size > MOST_NAMED) remarks.push(`[and ${named.size - MOST_NAMED} more commands]`);
	return { ranges, remarks };
}

/** The start of a segment. Of a `cd`, the end of the path says more than its start. */
function opening(source: string, { from, to, keys, connector }: Segment, width: number): Range[] {
	const room = keys.length > 0 ? width : Math.floor(width * QUIET_SHARE);
	if (from + room >= to) return [connector, [from, to]];
	const folder = /^cd [^\s;&|]+/.exec(source.slice(from, to))?.[0];
	if (folder && width > 0) {
		const lastName = Math.max(folder.lastIndexOf("/", folder.length - 2), folder.length - 3 * WORD_CHARS, 0);
		return [connector, [from, from + 3], [from + lastName, from + folder.length]];
	}
	const wordEnd = source.slice(from, from + room + 1).search(/\s\S*$/);
	const length = room - wordEnd <= WORD_CHARS ? wordEnd : room;
	return length > 0 ? [connector, [from, from + length]] : [];
}

/**
 * A shell command in about `chars` characters. It names each program that acts, with its subcommand, and keeps each
 * destructive part with its operands, even if that takes more. The commands share the rest of the room evenly.
 */
export function shortCommand(command: string, chars: number, shell?: Shell): string {
	const line = withLineBreaksMarked(command);
	if (line.length <= chars) return line;
	const { commands, unread } = readCommandLine(command, { shell });
	const segments = segmentsOf(command, commands);
	const destructive = destructiveParts(command, chars, unread ? ALSO_SHOWN_IF_UNREAD : ALSO_SHOWN);
	const named = namedPrograms(command, segments);
	const kept = [...named.ranges, ...destructive.parts.flatMap(({ from, text }) => bothEnds(from, text.length, chars))];
	// Where there are too many for each to have some room, the first ones get it.
	const first = segments.slice(0, Math.ceil(chars / WORD_CHARS));
	const withWidth = (width: number): string =>
		shown(command, [...kept, ...first.flatMap((segment) => opening(command, segment, width))]);

	// Destructive parts must not take all the room, since they may be mere text inside another command.
	const room = Math.max(chars, destructive.parts.length > 0 ? withWidth(0).length + chars / 3 : 0);
	let fits = 0;
	let tooWide = (2 * chars) / QUIET_SHARE;
	while (tooWide - fits > 1) {
		const width = Math.floor((fits + tooWide) / 2);
		if (withWidth(width).length <= room) fits = width;
		else tooWide = width;
	}
	return [withWidth(fits), ...named.remarks, ...destructive.remarks].join(" ");
}

/** Code in another language, or any other text: its first `chars` characters, and then its destructive parts. */
export function shortCode(code: string, chars: number): string {
	const line = withLineBreaksMarked(code);
	if (line.length <= chars) return line;
	const { parts, remarks } = destructiveParts(code, chars, ALSO_SHOWN);
	const start = cut(line, chars);
	const rest = parts
		.filter(({ text }) => !start.includes(withLineBreaksMarked(text)))
		.map(({ text }) => shown(text, bothEnds(0, text.length, chars)));
	return [start, rest.join(" … "), ...remarks].filter(Boolean).join(" ");
}
