/** From the layers to the advisors that run, each with its settings, models, tools and instructions. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { cut } from "../base/text.ts";
import { AFTER_RUN } from "./foreign.ts";
import { type Entry, type GivenValues, type Layer, merge, NOTHING_SET, type Sourced, THIS_SESSION } from "./layer.ts";
import { IMPLICIT } from "./read-layer.ts";
import { type Catalog, chainOf, findRoutes, type Route, splitChain, splitLevel } from "./routes.ts";
import { DEFAULTS, type Key, keysAt } from "./table.ts";
import { type Grant, readGrants } from "./tool-grants.ts";

const MOST_ADVISORS = 8;

export interface Advisor extends Sourced {
	id: string;
	name: string;
	/** The file that lists it. The implicit advisor has none. */
	source?: string;
	routes: Route[];
	tools: Grant[];
	instructions: string[];
}

export interface RosterContext extends Catalog {
	/** The project's real path. */
	root: string;
	cwd: string;
	sessionModels: Record<string, string>;
}

interface Scene {
	layers: Layer[];
	here: RosterContext;
	problems: string[];
}

/** An advisor's entries that count, least specific first. There are several only where one inherits. */
type Listing = { entry: Entry; layer: Layer }[];

export function sessionModel({ sessionModels }: RosterContext, id: string, key: Key): GivenValues {
	const selector = Object.hasOwn(sessionModels, id) ? sessionModels[id] : undefined;
	return { source: THIS_SESSION, values: selector ? { [key]: selector } : {} };
}

function listings(layers: Layer[]): Map<string, Listing> {
	const roster = new Map<string, Listing>();
	for (const layer of layers)
		for (const entry of layer.entries)
			roster.set(entry.id, [...((entry.inherit && roster.get(entry.id)) || []), { entry, layer }]);
	return roster;
}

function valuesGivenBy(listing: Listing): GivenValues[] {
	return listing.flatMap(({ entry, layer }) =>
		[entry.kept ?? [], { source: layer.source, values: entry.values }].flat(),
	);
}

function withoutAdvisorKeys(layer: Layer): Layer {
	const kept = Object.entries(layer.values).filter(([key]) => !keysAt("advisor").includes(key as Key));
	return { ...layer, values: Object.fromEntries(kept) };
}

/** Gives the level to each model of a chain that names none, or with `always`, to all. */
function atLevel(selector: string, level: string, always = false): string {
	return splitChain(selector)
		.map(splitLevel)
		.map((link) => `${link.name}:${always ? level : (link.level ?? level)}`)
		.join();
}

/** A project is shared by people with different providers. Its model gives way to the user's own where they lack it. */
function withUsableModel(wanted: Sourced, key: "model" | "consult.model", own: () => Sourced, scene: Scene): Sourced {
	const { layers, here, problems } = scene;
	const source = wanted.sources[key];
	const first = ({ values }: Sourced): Route | undefined =>
		values[key] === null ? undefined : findRoutes(values[key], here, () => {})[0];
	const fromProject = layers.some((layer) => layer.scope === "project" && layer.source === source);
	if (!fromProject || !wanted.values[key] || first(wanted)) return wanted;
	const theirs = own();
	const route = first(theirs);
	if (!route) return wanted;
	problems.push(
		`${source}: model "${cut(wanted.values[key], 80)}" is unknown or has no credentials, so your ` +
			`${theirs.values[key] ? "own" : "chat"} model, ${splitLevel(route.id).name}, is used until it appears.`,
	);
	const taken: Key[] = key === "model" && !wanted.sources.thinkingLevel ? [key, "thinkingLevel"] : [key];
	const result = structuredClone(wanted);
	for (const name of taken) {
		Object.assign(result.values, { [name]: theirs.values[name] });
		result.sources[name] = theirs.sources[name];
	}
	return result;
}

/** The user's settings for this advisor. If they have none of its name, any model that they chose beats the chat's. */
function usersOwn(id: string, layers: Layer[]): Sourced {
	const own = layers.filter(({ scope }) => scope === "user");
	const roster = listings(own);
	const candidates = [roster.get(id) ?? [], ...(roster.has(id) ? [] : roster.values())].map((listing) =>
		merge(NOTHING_SET, ...own, ...valuesGivenBy(listing)),
	);
	return candidates.find(({ values }) => values.model) ?? merge(NOTHING_SET, ...own);
}

function toAdvisor(listing: Listing, scene: Scene): Omit<Advisor, "instructions"> {
	const { layers, here, problems } = scene;
	const { id, name } = listing.at(-1)?.entry ?? { id: IMPLICIT, name: IMPLICIT };
	const inherited = layers.map((layer) => (layer.foreign && id !== IMPLICIT ? withoutAdvisorKeys(layer) : layer));
	const given = [...inherited, ...valuesGivenBy(listing), sessionModel(here, id, "model")];
	const afterRun = merge(NOTHING_SET, ...given).values.preset === "after-run";
	const wanted = merge({ values: { ...DEFAULTS, ...(afterRun && AFTER_RUN) }, sources: {} }, ...given);
	const { values, sources } = withUsableModel(wanted, "model", () => usersOwn(id, layers), scene);
	const report = (problem: string): number => problems.push(`Advisor "${name}": ${problem}`);
	// Whoever chose a number of turns meant every turn.
	const reviewReads = sources.reviewReads ? values.reviewReads : Boolean(sources.maxBehind || values.syncBacklog);
	const triggers = values.triggers.filter((trigger) => values.flushOnSettled || trigger !== "agent_settled");
	const selector =
		values.thinkingLevel === "chat" ? values.model : atLevel(values.model || "chat", values.thinkingLevel);
	return {
		id,
		name,
		source: listing.at(-1)?.layer.source,
		values: { ...values, reviewReads, triggers: afterRun ? ["agent_settled"] : triggers },
		sources,
		routes: findRoutes(selector, here, report),
		tools: afterRun ? [] : readGrants(values.tools, report),
	};
}

/** `expand` gives an entry's instructions with their imports. */
export function advisorsOf(
	scene: Scene,
	shared: string[],
	expand: (text: string, layer: Layer) => string[],
): Advisor[] {
	const { root, cwd } = scene.here;
	const applies = (listing: Listing): boolean => {
		const entries = listing.map(({ entry }) => entry);
		const files = entries.findLast(({ whenFiles }) => whenFiles)?.whenFiles;
		const present = files?.some((file) => [root, cwd].some((base) => existsSync(join(base, file)))) ?? true;
		return entries.findLast(({ enabled }) => enabled !== undefined)?.enabled !== false && present;
	};
	const roster = [...listings(scene.layers).values()];
	const wanted = roster.length === 0 ? [[]] : roster.filter(applies);
	if (wanted.length > MOST_ADVISORS) {
		scene.problems.push(
			`${wanted.length} advisors are enabled and the limit is ${MOST_ADVISORS}, so only the first ones run.`,
		);
	}
	return wanted.slice(0, MOST_ADVISORS).map((listing) => ({
		...toAdvisor(listing, scene),
		instructions: [...shared, ...listing.flatMap(({ entry, layer }) => expand(entry.instructions, layer))],
	}));
}

/** The top-level settings with the consult model that will be used, and its route. */
export function withConsultRoute(wanted: Sourced, scene: Scene): Sourced & { consultRoute?: Route } {
	const own = (): Sourced => merge(NOTHING_SET, ...scene.layers.filter(({ scope }) => scope === "user"));
	const { values, sources } = withUsableModel(wanted, "consult.model", own, scene);
	const [selector, thinking, from] = [values["consult.model"], values["consult.thinking"], sources["consult.thinking"]];
	if (!selector) return { values, sources };
	const links = from ? atLevel(selector, thinking, from === "PI_ADVISOR_EFFORT") : selector;
	const report = (problem: string): number => scene.problems.push(`Consults: ${problem}`);
	return { values, sources, consultRoute: chainOf(findRoutes(links, { ...scene.here, thinking }, report)) };
}

/** `none` was saved, which is not the same as never having chosen. */
export function consultsAreOff({ values, sources }: Sourced): boolean {
	return values["consult.model"] === null && sources["consult.model"] !== undefined;
}
