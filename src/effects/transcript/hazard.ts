/**
 * Finds risky commands inside other text: a note that orders one, or a command that is too long to show whole. What is
 * risky is for `riskOf` to say. This file only finds the stretches of text to ask it about.
 */
import { cut, oneLine, textOf } from "../base/text.ts";
import { riskOf, UNREADABLE_LABEL } from "../shell/risk.ts";
import { DOWNLOADER, RISKS, SQL_DROP } from "../shell/risk-table.ts";
import { type Branch, backwards } from "./branch.ts";

const ENTRIES_SEARCHED = 400;
const LONGEST_STRETCH_CHARS = 1000;
const MOST_STRETCHES = 2000;
const MOST_PROSE_WORDS = 10;
const MOST_PARTS = 20;
/** Too ordinary to be risky, but a reviewer should not miss them in a long command. */
const ALSO_SHOWN = ["rm", "unlink"];

const PROGRAMS = new Set(RISKS.flatMap(({ programs }) => programs.split(" ")));
/** A line may also begin after the two characters `\n`, as it does in JSON. */
const WORD = new RegExp(`(?<=^|[^\\w.\\\\-]|\\\\n)(?:(${SQL_DROP.source})|\\w[\\w-]*(?=(?:\\.\\w+)?[ \\t]))`, "gi");
const END_OF_COMMAND = /(?<!\\)[\n;]|\\n|&&|\|\||`|$/;
const WARNED_OFF =
	/\b(?:don't|do not|never|avoid|not to|instead of|rather than|without)(?: (?:run|use|execute|running|using))? ?[`'"]?(?:sudo )?$/i;
const ORDERED = /\b(?:run|execute)(?: sudo)?:? ?['"]?$/i;
const IN_CODE = /(?:`|```\w*\n)(?:sudo )?$/;

interface Stretch {
	from: number;
	text: string;
	/** SQL that drops data is risky with no program before it. */
	isSql: boolean;
}

/** From each name of a program that can be risky, to where a command would end. */
function stretches(source: string): Stretch[] {
	return source
		.matchAll(WORD)
		.filter(([word, sql]) => sql || PROGRAMS.has(word.toLowerCase()) || DOWNLOADER.test(word))
		.take(MOST_STRETCHES)
		.map(({ 1: sql, index: from }) => {
			const rest = source.slice(from, from + LONGEST_STRETCH_CHARS);
			return { from, text: rest.slice(0, rest.search(END_OF_COMMAND)).trimEnd(), isSql: sql !== undefined };
		})
		.toArray();
}

/** Prose and other languages are seldom valid Bash, so here that is no sign of risk. */
function labelOf(command: string, patterns?: string[]): string | undefined {
	const label = riskOf(command, patterns);
	return label === UNREADABLE_LABEL ? undefined : label;
}

/** Spaces at both ends, so that `rm -rf /` is not found in `rm -rf /tmp/x`. */
function words(text: string): string {
	return ` ${text
		.toLowerCase()
		.replace(/["'`;&()]|\\n/g, " ")
		.replace(/(?<=\w)\/(?=\s|$)|(?<=\s)\.\//g, "")
		.replace(/\s+/g, " ")
		.trim()} `;
}

function ownWork(branch: Branch): string {
	const texts = [...backwards(branch).take(ENTRIES_SEARCHED)].flatMap((entry) => {
		if (entry.type !== "message" || entry.message.role !== "assistant") return [];
		const { content } = entry.message;
		return [
			textOf(content),
			...content.flatMap((block) =>
				block.type === "toolCall" ? JSON.stringify(block.arguments).replaceAll('\\"', " ") : [],
			),
		];
	});
	return words(texts.join(" "));
}

/** What makes a command risky may come last, as in `find … -delete`. */
function bothEnds(text: string, chars: number): string {
	const tail = Math.floor(chars / 3);
	return text.length <= chars ? text : cut(text, chars - tail) + text.slice(-tail).toWellFormed();
}

/** A line break ends a command. As a space, it would turn `echo a` and `rm -rf b` into one harmless `echo`. */
function withLineBreaksMarked(command: string): string {
	const lines = command.replace(/\\\r?\n/g, " ").split("\n");
	return lines.map(oneLine).filter(Boolean).join(" ⏎ ");
}

/** Cuts a command to one line, but keeps each destructive part with its operands, even if that takes more than `chars`. */
export function cutCommand(command: string, chars: number): string {
	const line = withLineBreaksMarked(command);
	if (line.length <= chars) return line;
	const found: Stretch[] = [];
	for (const stretch of stretches(command)) {
		const last = found.at(-1);
		const isShown = last && last.text.length <= chars && stretch.from < last.from + last.text.length;
		if (!isShown && (stretch.isSql || labelOf(stretch.text, ALSO_SHOWN))) found.push(stretch);
	}
	const texts = [...new Set(found.map(({ text }) => withLineBreaksMarked(text)))];
	const opening = cut(line, chars);
	const parts = texts.filter((text) => !opening.includes(text)).map((text) => bothEnds(text, chars));
	// Some risks show only in the whole, such as a statement that is piped into a database.
	const label = labelOf(command);
	const isNamed = !label || found.some(({ text, isSql }) => isSql || labelOf(text) === label);
	return [
		opening,
		[
			...parts.slice(0, MOST_PARTS),
			...(parts.length > MOST_PARTS ? [`and ${parts.length - MOST_PARTS} more destructive parts`] : []),
			...(isNamed ? [] : [`[includes ${label}]`]),
		].join(" … "),
	]
		.join(" ")
		.trimEnd();
}

/** Prose does not mark where a command ends, so this takes the fewest words that are risky, and their target. */
function commandInProse({ text, isSql }: Stretch, isOrdered: boolean): string | undefined {
	const all = (text.split(/,\s|(?<=[^\s.])[.!?:](?:\s|$)/, 1)[0] ?? "").split(/\s+/, MOST_PROSE_WORDS);
	const first = (length: number): string => all.slice(0, length).join(" ");
	const length = isSql ? 2 : [...all.keys()].map((at) => at + 1).find((count) => count > 1 && labelOf(first(count)));
	if (!length) return undefined;
	// In "truncate the list", any other word would have done as well as "the".
	const isEnglish = !isSql && /^[a-z]+$/i.test(all[length - 1] ?? "") && labelOf(`${first(length - 1)} x`);
	if (isEnglish) return isOrdered ? first(length) : undefined;
	const takesTarget = /[/~*$]|^\./.test(all[length] ?? "") || (isOrdered && (isSql || all[0] === "rm"));
	return first(takesTarget ? length + 1 : length);
}

/** The first risky command that a note orders, and that the agent's own work never mentioned. */
export function findHazard(note: string, branch: Branch): string | undefined {
	const commands = stretches(note).flatMap((stretch) => {
		const { from, text, isSql } = stretch;
		const before = note.slice(Math.max(0, from - 30), from);
		if (WARNED_OFF.test(before)) return [];
		if (IN_CODE.test(before) || note[from + text.length] === "`") return isSql || labelOf(text) ? text : [];
		return commandInProse(stretch, ORDERED.test(before)) ?? [];
	});
	if (commands.length === 0) return undefined;
	const work = ownWork(branch);
	const ordered = commands.find((command) => !work.includes(words(command)));
	return ordered && cut(oneLine(ordered), 80);
}
