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
	if (Array.isArray(value)) return value.length === 0;
	return value === false || value === null || value === 0;
}

function switchesOn(asked: unknown, usersValue: unknown): boolean {
	return isOff(usersValue) && asked !== undefined && !isOff(asked);
}

function sendsMoreOutput(asked?: Values["toolResults"], allowed?: Values["toolResults"]): boolean {
	if (!asked || !allowed) return false;
	return OUTPUT_LEVELS.indexOf(asked) > OUTPUT_LEVELS.indexOf(allowed);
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

/** What the user's own files say, against which the project's are measured. */
interface Own {
	values: Partial<Values>;
	entries: Map<string, Entry & { source: string }>;
	/** They list advisors, and have switched every one off. */
	allOff: boolean;
	/** The last file, if every advisor that they list is sent only the status of a call. */
	statusOnlyIn?: string;
	/** The last file, if no advisor that they list sees the working tree. */
	treeOffIn?: string;
	providers: Set<string | undefined>;
}

interface Screening {
	own: Own;
	catalog: Catalog;
	/** Asking also lists the grant for the user, so it comes last in each condition. */
	consent: Consent;
}

function ownOf(layers: Layer[], catalog: Catalog): Own {
	const own = layers.filter((layer) => layer.scope === "user");
	const entries = new Map(
		own.flatMap(({ source, entries }) => entries.map((entry) => [entry.id, { ...entry, source }] as const)),
	);
	const listed = [...entries.values()];
	const lastSource = listed.at(-1)?.source;
	return {
		values: Object.assign({}, ...own.map((layer) => layer.values)),
		entries,
		allOff: listed.length > 0 && listed.every(({ enabled }) => enabled === false),
		statusOnlyIn: listed.every(({ values }) => values.toolResults === "status") ? lastSource : undefined,
		treeOffIn: listed.every(({ values }) => values.workingTree === false) ? lastSource : undefined,
		providers: knownProviders(layers, catalog),
	};
}

function mayUseTool(name: string, consent: Consent): boolean {
	const tool = grantOf(name);
	if (!tool || !WRITE_TOOLS.includes(tool)) return true;
	return consent(`use the ${tool} tool`);
}

function mayUseModel(link: string, { own, catalog, consent }: Screening): boolean {
	const [provider] = providersOf(link, catalog);
	if (!provider || own.providers.has(provider)) return true;
	return consent(`send the session to ${provider}`);
}

/** The project's values, without those that go beyond the user's and lack consent. */
function screenValues(asked: Partial<Values>, users: Partial<Values>, screening: Screening): Partial<Values> {
	const { consent } = screening;
	const values = { ...asked };
	for (const key of SWITCHES) {
		if (switchesOn(values[key], users[key]) && !consent(`switch on ${key}`)) delete values[key];
	}
	if (sendsMoreOutput(values.toolResults, users.toolResults)) {
		// Consent to the lesser level must not cover the greater.
		const grant =
			values.toolResults === "excerpt" ? "switch on toolResults" : `set toolResults to ${values.toolResults}`;
		if (!consent(grant)) delete values.toolResults;
	}
	values.tools &&= values.tools.filter((name) => mayUseTool(name, consent));
	for (const key of ["model", "consult.model"] satisfies Key[]) {
		if (!values[key]) continue;
		const links = splitChain(values[key]).filter((link) => mayUseModel(link, screening));
		values[key] = links.join(",") || undefined;
	}
	return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
}

function mayRun(entry: Entry, { own, consent }: Screening): boolean {
	if (entry.enabled === false) return false;
	const isUsersOff = own.entries.get(entry.id)?.enabled === false;
	const inheritsSwitch = entry.inherit && entry.enabled === undefined;
	if (isUsersOff && inheritsSwitch) return false;
	if (isUsersOff || own.allOff) return consent(`switch on advisor "${entry.id}"`);
	return true;
}

/** An entry that replaces the user's, or joins theirs, would otherwise get the defaults, which send more. */
function restraintsOn({ id }: Entry, own: Own): Partial<Values> {
	const users = own.entries.get(id)?.values;
	const restraints: Partial<Values> = {};
	if (own.statusOnlyIn || users?.toolResults === "status") restraints.toolResults = "status";
	if (own.treeOffIn || users?.workingTree === false) restraints.workingTree = false;
	return restraints;
}

function screenEntry(entry: Entry, screening: Screening): Entry {
	if (!mayRun(entry, screening)) return { ...entry, enabled: false, values: {} };
	const { own } = screening;
	const consent: Consent = (grant) => screening.consent(`${grant} as advisor "${entry.id}"`);
	const usersEntry = own.entries.get(entry.id);
	const restraints = restraintsOn(entry, own);
	const users = { ...restraints, ...usersEntry?.values };
	const values = screenValues(entry.values, { ...own.values, ...users }, { ...screening, consent });

	function usersValueStays(key: string): boolean {
		// The project set it, so the user's value stays only where the project's was withheld.
		if (key in entry.values) return !(key in values);
		if (key in restraints) return true;
		// An entry that replaces one without tools would get the default tools by naming none.
		const regainsTools = key === "tools" && isOff(users.tools) && !entry.inherit;
		return regainsTools && !consent("switch on tools");
	}
	const kept = Object.fromEntries(Object.entries(users).filter(([key]) => usersValueStays(key)));
	const source = usersEntry?.source ?? own.statusOnlyIn ?? own.treeOffIn ?? "";
	return { ...entry, values, kept: { source, values: kept } };
}

/**
 * The layers without whatever the project's files grant and the user has not consented to. Such a key is left out, so
 * that the user's own value applies and is known as theirs.
 */
export function withhold(layers: Layer[], catalog: Catalog, consent: Consent): Layer[] {
	const screening = { own: ownOf(layers, catalog), catalog, consent };
	return layers.map((layer) => {
		if (layer.scope === "user") return layer;
		const entries = layer.entries.map((entry) => screenEntry(entry, screening));
		return { ...layer, entries, values: screenValues(layer.values, screening.own.values, screening) };
	});
}

/** The grants that lack consent: those that would undo a switch of the user's own, and the others. */
export function withheldOf(grants: Map<string, boolean>): { undoing: string[]; others: string[] } {
	const withheld = [...grants].filter(([, allowed]) => !allowed).map(([grant]) => grant);
	const { undoing = [], others = [] } = Object.groupBy(withheld, (grant) =>
		grant.startsWith("switch on ") ? "undoing" : "others",
	);
	return { undoing, others };
}
