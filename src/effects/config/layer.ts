/** What one file says. `read-layer.ts` fills a layer in, and `resolve.ts` merges them. */
import type { Values } from "./table.ts";

export type Scope = "user" | "project";

export interface Entry {
	id: string;
	name: string;
	enabled: boolean;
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
	/** Where a project's file really is, if a link leads there. */
	linksTo?: string;
	/** The mistakes that may have cost a switch, a cap or a protection. They keep everything automatic off. */
	seals: Seal[];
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
}

export function emptyLayer(source: string, scope: Scope): Layer {
	return { source, scope, values: {}, entries: [], instructions: "", problems: [], seals: [] };
}
