import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { realPath } from "../../base/paths.ts";
import { only, type PartName, type Parts, type Screen } from "../parts.ts";

export interface Option {
	word: string;
	about?: string;
}

/** One row of the table that gives dispatch, completion and help. `command` makes it. */
export interface Command<Needs> {
	name: string;
	aliases?: string[];
	/** How its arguments are written. Without it, the command takes none. */
	usage?: string;
	about: string;
	/**
	 * Whether these words, which are never empty, are meant as its arguments. If not, the line is a question or gets
	 * a suggestion. Let a near miss fit where `run` can say better what is wrong. Without it, any fit if it has a `usage`.
	 */
	fits?: (args: string, parts: Needs) => boolean;
	/** What may follow the words typed so far. */
	options?: (parts: Needs, typed: string[]) => readonly (Option | string)[];
	/** More choices for its first argument, which have to be read from the disk. */
	storedOptions?: (parts: Needs) => Promise<Option[]>;
	/** A returned text is the answer, and a thrown one the error. */
	run: (screen: Screen<Needs>, args: string) => Promise<unknown> | unknown;
}

/** Makes a row whose `fits`, `options` and `run` are handed only the parts in `uses`. */
export function command<Name extends PartName>(
	row: { uses: readonly Name[] } & Command<Parts<NoInfer<Name>>>,
): Command<Parts<Name>> {
	const { uses, fits, options, storedOptions, run, ...words } = row;
	return {
		...words,
		fits: fits && ((args, parts) => fits(args, only(uses, parts))),
		options: options && ((parts, typed) => options(only(uses, parts), typed)),
		storedOptions: storedOptions && ((parts) => storedOptions(only(uses, parts))),
		run: ({ parts, ctx }, args) => run({ parts: only(uses, parts), ctx }, args),
	};
}

/** The first word in lower case, and the rest as typed. */
export function firstWord(line: string): [word: string, rest: string] {
	const [word = ""] = line.trim().split(/\s/, 1);
	return [word.toLowerCase(), line.trim().slice(word.length).trimStart()];
}

/** Terminals quote a path that is dropped on them. */
export function typedPath(parts: Parts<"project">, typed: string): string {
	return realPath(parts.project.cwd(), typed.replace(/^(["'])(.*)\1$/s, "$2"));
}

export function isOneWord(args: string): boolean {
	return !/\s/.test(args.trim());
}

/** Words are counted by their spaces, and by a dictionary in the scripts that have none. */
export function isSentence(text: string): boolean {
	const unspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(text);
	const words = unspaced
		? [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(text.slice(0, 200))].filter(
				({ isWordLike }) => isWordLike,
			)
		: text.trim().split(/\s+/, 3);
	return words.length > 2;
}

export function firstOnly(...options: string[]): Command<unknown>["options"] {
	return (_parts, typed) => (typed.length === 0 ? options : []);
}

/** `optionsAfter` gets the words that are complete, and says what may follow them. */
export function completions(
	typed: string,
	optionsAfter: (words: string[]) => readonly (Option | string)[],
): AutocompleteItem[] | null {
	const words = typed.trimStart().split(/\s+/);
	const partial = words.pop()?.toLowerCase() ?? "";
	const options = optionsAfter(words).map((option): Option => (typeof option === "string" ? { word: option } : option));
	const matches = options.filter(({ word }) => word.toLowerCase().startsWith(partial));
	// An open menu takes the Enter, so there is none once what is typed is complete.
	if (matches.length === 0 || matches.some(({ word }) => word.toLowerCase() === partial)) return null;
	return matches.map(({ word, about }) => ({ value: [...words, word].join(" "), label: word, description: about }));
}
