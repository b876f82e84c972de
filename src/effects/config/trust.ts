/**
 * A cloned repository may tune the advisor, but four things need the user's consent: a tool that changes things, a new
 * provider, an import from outside the project, and switching on what the user switched off.
 */
import type { Entry, Layer } from "./layer.ts";
import { type Catalog, splitChain, splitLevel } from "./routes.ts";
import type { Key, Values } from "./table.ts";
import { grantOf, WRITE_TOOLS } from "./tool-grants.ts";

/** Whether the user consented to a grant. The grant's wording is what is stored, so a changed grant asks again. */
export type Consent = (grant: string) => boolean;

const SWITCHES = [
	"main",
	"subagents",
	"tools",
	"includePrimaryThinking",
	"workingTree",
	"consult.model",
	"consult.onDone",
	"consult.whenStuck",
] as const;

/** From the least output sent to the most. */
const OUTPUT_LEVELS: Values["toolResults"][] = ["status", "failures", "excerpt"];

function isOff(value: unknown): boolean {
	return value === false || value === null || value === 0 || (Array.isArray(value) && !value.length);
}

function providersOf(selector: string | null | undefined, catalog: Catalog): (string | undefined)[] {
	return splitChain(selector ?? "").map((link) => catalog.findModel(splitLevel(link).name)?.provider);
}

/** The providers that the chat or the user's own files already send the session to. */
export function knownProviders(layers: Layer[], catalog: Catalog): Set<string | undefined> {
	const own = layers.filter((layer) => layer.scope === "user").flatMap((layer) => [layer, ...layer.entries]);
	const selectors = own.flatMap(({ values }) => [values.model, values["consult.model"]]);
	return new Set([catalog.chat?.provider, ...selectors.flatMap((selector) => providersOf(selector, catalog))]);
}

/**
 * The layers without whatever the project's files grant and the user has not consented to. Such a key is left out, so
 * that the user's own value applies and is known as theirs.
 */
export function withhold(layers: Layer[], catalog: Catalog, consent: Consent): Layer[] {
	const own = layers.filter((layer) => layer.scope === "user");
	const ownValues: Partial<Values> = Object.assign({}, ...own.map((layer) => layer.values));
	const ownEntries = new Map(
		own.flatMap(({ source, entries }) => entries.map((entry) => [entry.id, { ...entry, source }] as const)),
	);
	const listed = [...ownEntries.values()];
	const allOff = listed.length > 0 && listed.every(({ enabled }) => enabled === false);
	const quietIn = listed.every(({ values }) => values.toolResults === "status") ? listed.at(-1)?.source : undefined;
	const treeOffIn = listed.every(({ values }) => values.workingTree === false) ? listed.at(-1)?.source : undefined;
	const providers = knownProviders(layers, catalog);

	function screen(given: Partial<Values>, theirs: Partial<Values>, who: string): Partial<Values> {
		const values = { ...given };
		for (const key of SWITCHES) {
			const switchesOn = isOff(theirs[key]) && values[key] !== undefined && !isOff(values[key]);
			if (switchesOn && !consent(`switch on ${key}${who}`)) delete values[key];
		}
		const [asked, allowed] = [values.toolResults, theirs.toolResults];
		if (asked && allowed && OUTPUT_LEVELS.indexOf(asked) > OUTPUT_LEVELS.indexOf(allowed)) {
			// Consent to the lesser level must not cover the greater.
			const grant = asked === "excerpt" ? "switch on toolResults" : `set toolResults to ${asked}`;
			if (!consent(`${grant}${who}`)) delete values.toolResults;
		}
		values.tools &&= values.tools.filter((name) => {
			const tool = grantOf(name);
			return !tool || !WRITE_TOOLS.includes(tool) || consent(`use the ${tool} tool${who}`);
		});
		for (const key of ["model", "consult.model"] satisfies Key[]) {
			if (!values[key]) continue;
			const links = splitChain(values[key]).filter((link) => {
				const [provider] = providersOf(link, catalog);
				return !provider || providers.has(provider) || consent(`send the session to ${provider}${who}`);
			});
			values[key] = links.join(",") || undefined;
		}
		return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
	}

	function screenEntry(entry: Entry): Entry {
		const theirs = ownEntries.get(entry.id);
		const inherits = entry.inherit && theirs !== undefined;
		const off = entry.enabled === false || (inherits && entry.enabled === undefined && theirs.enabled === false);
		const wasOff = allOff || theirs?.enabled === false;
		if (off || (wasOff && !consent(`switch on advisor "${entry.id}"`))) return { ...entry, enabled: false, values: {} };

		const who = ` as advisor "${entry.id}"`;
		// An entry that replaces the user's, or joins theirs, would otherwise get the default, which sends more.
		const quiet: Partial<Values> = quietIn || theirs?.values.toolResults === "status" ? { toolResults: "status" } : {};
		if (treeOffIn || theirs?.values.workingTree === false) quiet.workingTree = false;
		const users = { ...quiet, ...theirs?.values };
		const values = screen(entry.values, { ...ownValues, ...users }, who);
		const keeps = (key: string): boolean =>
			key in entry.values
				? !(key in values)
				: key in quiet || (key === "tools" && isOff(users.tools) && !inherits && !consent(`switch on tools${who}`));
		const kept = Object.fromEntries(Object.entries(users).filter(([key]) => keeps(key)));
		return { ...entry, values, kept: { source: theirs?.source ?? quietIn ?? treeOffIn ?? "", values: kept } };
	}

	return layers.map((layer) =>
		layer.scope === "user"
			? layer
			: { ...layer, entries: layer.entries.map(screenEntry), values: screen(layer.values, ownValues, "") },
	);
}

/** The grants that lack consent: those that would undo a switch of the user's own, and the others. */
export function withheldOf(grants: Map<string, boolean>): { undoing: string[]; others: string[] } {
	const withheld = [...grants].filter(([, allowed]) => !allowed).map(([grant]) => grant);
	const { undoing = [], others = [] } = Object.groupBy(withheld, (grant) =>
		grant.startsWith("switch on ") ? "undoing" : "others",
	);
	return { undoing, others };
}
