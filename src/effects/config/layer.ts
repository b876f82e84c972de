/** What one file says. `read-layer.ts` fills a layer in, and `resolve.ts` merges them. */
import { DEFAULTS, type Key, type Values } from "./table.ts";

export type Scope = "user" | "project";

export const THIS_SESSION = "this session";

/** Some values, and the file or variable that they come from. */
export type GivenValues = Pick<Layer, "source" | "values">;

export interface Sourced {
	values: Values;
	/** The file or variable behind each value that is not a default. */
	sources: Partial<Record<Key, string>>;
}

export interface Entry {
	id: string;
	name: string;
	/** Unset, it is on, unless it inherits from an entry that is off. */
	enabled?: boolean;
	/** It changes a less specific entry of its name, instead of replacing it. */
	inherit?: boolean;
	/** What stays of the user's own entry, because the project's lacks consent to change it. */
	kept?: GivenValues;
	/** The advisor runs only where one of these files exists. */
	whenFiles?: string[];
	instructions: string;
	values: Partial<Values>;
}

export interface Layer {
	/** A path, or the name of an environment variable. */
	source: string;
	scope: Scope;
	/** Another advisor's file. Its advisor keys concern only the implicit advisor. */
	foreign?: boolean;
	/** What that advisor takes for the keys that its file leaves out. */
	defaults?: Partial<Values>;
	/** It is no file, and only holds such defaults. */
	implied?: boolean;
	/** Why another advisor's file means "off" without saying so. */
	dormant?: { file: string; lacks: "enabled" | "model" };
	/** Where a project's file really is, if a link leads there. */
	linksTo?: string;
	/** The mistakes that may have cost a switch, a cap or a protection. They keep everything automatic off. */
	seals: Seal[];
	/** It could not be read at all. */
	skipped?: boolean;
	salvaged?: Salvage;
	/** What the file said before it had such a mistake. */
	lastGood?: Partial<Values>;
	values: Partial<Values>;
	entries: Entry[];
	instructions: string;
	problems: string[];
}

export interface Seal {
	problem: string;
	/** The key whose line the user should look at. */
	key?: string;
}

/** What could be made out of a file that cannot be taken at its word. */
export interface Salvage {
	caps: number[];
	/** It has a cap whose amount cannot be read. */
	unknownCap: boolean;
	paths: string[];
	redact: boolean;
	/** It may have set `beforeRisky: ask`. */
	asks: boolean;
	/** It may have meant `workingTree: off`. */
	hidesTree: boolean;
}

export function emptyLayer(source: string, scope: Scope): Layer {
	return { source, scope, values: {}, entries: [], instructions: "", problems: [], seals: [] };
}

export const NOTHING_SET: Sourced = { values: DEFAULTS, sources: {} };

export function merge(base: Sourced, ...givens: GivenValues[]): Sourced {
	const [values, sources] = [{ ...base.values }, { ...base.sources }];
	for (const given of givens) {
		// These are two ways to give one budget, so the more specific wins whichever it is.
		if ("contextTokens" in given.values) {
			values.contextChars = null;
			delete sources.contextChars;
		}
		Object.assign(values, given.values);
		for (const key of Object.keys(given.values)) sources[key as Key] = given.source;
	}
	return { values, sources };
}
