import type { App } from "../../app.ts";
import type { Screen } from "../panels/menu.ts";

export interface Option {
	word: string;
	about?: string;
}

/** One row of the table that gives dispatch, completion and help. */
export interface Command {
	name: string;
	aliases?: string[];
	/** How its arguments are written. Without it, the command takes none. */
	usage?: string;
	about: string;
	/** What may follow the words typed so far. */
	options?(app: App, typed: string[]): readonly (Option | string)[];
	/** A returned text is the answer, and a thrown one the error. */
	run(screen: Screen, args: string): Promise<unknown> | unknown;
}

/** The first word in lower case, and the rest as typed. */
export function firstWord(line: string): [word: string, rest: string] {
	const [, word = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(line.trim()) ?? [];
	return [word.toLowerCase(), rest];
}

export function firstOnly(...options: string[]): Command["options"] {
	return (_app, typed) => (typed.length === 0 ? options : []);
}
