/** What a command line is read into, whichever shell it is for. */
import type { Variables } from "./variables.ts";

export interface SimpleCommand {
	/** Empty if it only assigns or redirects. The redirects of a loop or a group are such a command too. */
	name: string;
	/** Its arguments, without their quotes and with braces expanded. */
	words: string[];
	assignments: { name: string; values: string[] }[];
	redirects: { operator: string; target: string }[];
	/** The text of its here-documents and here-strings. */
	input: string[];
	/** The commands in the stage of its pipeline before it, and in the stage after it. */
	pipedFrom: SimpleCommand[];
	pipedTo: SimpleCommand[];
	/** Where earlier `cd` and `pushd` commands put it, as typed and joined, or `UNKNOWN_FOLDER`. Without one, it is absent. */
	folder?: string;
	/** Where it starts in the line. It is absent for redirects alone, and inside a script that was handed to a shell. */
	at?: number;
	/** As it was typed, without its here-documents. */
	text?: string;
	/** What the line has set by the time that its words are expanded. */
	variables?: Variables;
	/** It stands for the redirects of a loop or a group, whose commands do the writing. */
	isGroup?: boolean;
	/** If it was translated from PowerShell or cmd, the typed words that say what it does. */
	keyWords?: string[];
}

export interface CommandLine {
	/**
	 * In the order of the text, each followed by those in its substitutions and in a script that it gives to `sh -c` or
	 * `eval`. Every branch counts, whether or not it would be taken.
	 */
	commands: SimpleCommand[];
	/** Words that belong to no simple command, such as the list of a `for` loop or the default in `${a:-b}`. */
	otherWords: string[];
	/** The words, wherever they stand, that hold an unquoted `*`, `?` or `[…]`. */
	globs: string[];
	/** Why the lists may be incomplete. A caller that guards something should then assume the worst. */
	unread?: string;
}
