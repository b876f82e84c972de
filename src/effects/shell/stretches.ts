/**
 * Finds commands inside text that is not Bash: prose, or code in another language. What is risky is for `riskOf` to
 * say. This file only finds the stretches of text to ask it about.
 */
import { riskOf, UNREADABLE_LABEL } from "./risk.ts";
import { DOWNLOADER, RISKS } from "./risk-table.ts";
import { SQL_DROP } from "./sql.ts";

const LONGEST_STRETCH_CHARS = 1000;
/** Stretches overlap, as in `find -exec find -exec …`. Past a few, they are kept short so that the work stays linear. */
const MOST_OVERLAPS = 3;
const OVERLAPPING_CHARS = 60;
const MOST_STRETCHES = 2000;

const PROGRAMS = new Set(RISKS.flatMap(({ programs }) => programs.split(" ")));
/** A line may also begin after the two characters `\n`, as it does in JSON. */
const WORD = new RegExp(`(?<=^|[^\\w.\\\\-]|\\\\n)(?:(${SQL_DROP.source})|\\w[\\w-]*(?=(?:\\.\\w+)?[ \\t]))`, "gi");
const END_OF_COMMAND = /(?<!\\)[\n;]|\\n|&&|\|\||`|$/;

export interface Stretch {
	from: number;
	text: string;
	/** SQL that drops data is risky with no program before it. */
	isSql: boolean;
}

/** From each name of a program that can be risky, to where a command would end. */
export function stretches(source: string): Stretch[] {
	let charsTaken = 0;
	return source
		.matchAll(WORD)
		.filter(([word, sql]) => sql || PROGRAMS.has(word.toLowerCase()) || DOWNLOADER.test(word))
		.take(MOST_STRETCHES)
		.map(({ 1: sql, index: from }) => {
			const isCrowded = charsTaken > from + MOST_OVERLAPS * LONGEST_STRETCH_CHARS;
			const rest = source.slice(from, from + (isCrowded ? OVERLAPPING_CHARS : LONGEST_STRETCH_CHARS));
			const text = rest.slice(0, rest.search(END_OF_COMMAND)).trimEnd();
			if (!isCrowded) charsTaken += text.length;
			return { from, text, isSql: sql !== undefined };
		})
		.toArray();
}

/** Prose and other languages are seldom valid Bash, so here that is no sign of risk. */
export function labelOf(command: string, patterns?: readonly string[]): string | undefined {
	const label = riskOf(command, patterns);
	return label === UNREADABLE_LABEL ? undefined : label;
}
