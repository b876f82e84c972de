/** Merges the layers into the settings that apply, and remembers where each value came from. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { CONSULTANT } from "../../machines/vocabulary.ts";
import { isInside } from "../base/paths.ts";
import { tighten } from "./guards.ts";
import { expandImports } from "./imports.ts";
import type { Entry, Layer } from "./layer.ts";
import { IMPLICIT } from "./read-layer.ts";
import { type Catalog, chainOf, findRoutes, type Route, splitChain, splitLevel } from "./routes.ts";
import { DEFAULTS, type Key, keysAt, type Values } from "./table.ts";
import { type Grant, readGrants } from "./tool-grants.ts";
import { type Consent, withhold } from "./trust.ts";

const MOST_ADVISORS = 8;
export const THIS_SESSION = "this session";

export interface Sourced {
	values: Values;
	/** The file or variable behind each value that is not a default. */
	sources: Partial<Record<Key, string>>;
}

export interface Advisor extends Sourced {
	id: string;
	name: string;
	/** The file that lists it. The implicit advisor has none. */
	source?: string;
	routes: Route[];
	tools: Grant[];
	instructions: string[];
}

export interface Config extends Sourced {
	root: string;
	cwd: string;
	layers: Layer[];
	advisors: Advisor[];
	consultRoute?: Route;
	/** The shared instructions, with their imports. */
	instructions: string[];
	problems: string[];
	/** Those of the problems that may have cost a switch, a cap or a protection. */
	seals: string[];
	/** What the project's files ask for, with whether each has consent. */
	grants: Map<string, boolean>;
}

export interface Surroundings extends Catalog {
	/** The project's real path. */
	root: string;
	cwd: string;
	trust: "distrusted" | "undecided" | "granted";
	sessionModels: Record<string, string>;
	/** What role cards and searches have asked for in this session. */
	asked?: string[];
	/** Needed only where a file is a link or has an import. */
	protectedBy?: (patterns: string[], root: string) => (path: string) => boolean;
}

const AFTER_RUN: Partial<Values> = { "delivery.minSeverity": "concern", maxNotesPerUpdate: 2, toolResults: "excerpt" };

function merge(base: Sourced, ...layers: Pick<Layer, "source" | "values">[]): Sourced {
	const sources = layers.flatMap(({ source, values }) => Object.keys(values).map((key) => [key, source]));
	return {
		values: Object.assign({}, base.values, ...layers.map((layer) => layer.values)),
		sources: { ...base.sources, ...Object.fromEntries(sources) },
	};
}

function withoutAdvisorKeys(layer: Layer): Layer {
	const kept = Object.entries(layer.values).filter(([key]) => !keysAt("advisor").includes(key as Key));
	return { ...layer, values: Object.fromEntries(kept) };
}

const NO_CHECK = "switch off the review before risky calls";

function checksCalls({ values, advisors }: Config): boolean {
	return values.main && advisors.some((advisor) => advisor.routes.length > 0 && advisor.values.preset !== "after-run");
}

/** A project's layer without its say in who watches. */
function withoutRoster(layer: Layer): Layer {
	const { main: _main, preset: _preset, model: _model, ...values } = layer.values;
	return layer.scope === "project" ? { ...layer, values, entries: [] } : layer;
}

/**
 * A project has many ways to leave no watcher, from a switch to a model that does not exist. So where the user asked for
 * the review before risky calls, it is the outcome that needs their consent.
 */
export function resolve(found: Layer[], here: Surroundings): Config {
	const config = resolveLayers(found, here);
	const wanted = config.sources["delivery.beforeRisky"] && config.values["delivery.beforeRisky"] !== "off";
	if (!wanted || checksCalls(config)) return config;
	const own = resolveLayers(found.map(withoutRoster), { ...here, asked: [...(here.asked ?? []), NO_CHECK] });
	if (!checksCalls(own)) return config;
	return own.grants.get(NO_CHECK) ? { ...config, grants: config.grants.set(NO_CHECK, true) } : own;
}

function resolveLayers(found: Layer[], here: Surroundings): Config {
	const { root } = here;
	const none: Sourced = { values: DEFAULTS, sources: {} };
	const admitted = found.filter((layer) => layer.scope === "user" || here.trust !== "distrusted");
	const users = tighten(admitted.filter((layer) => layer.scope === "user"));
	const problems = admitted.flatMap(({ source, problems }) => problems.map((problem) => `${source}: ${problem}`));

	const { trusted, "privacy.protectedPaths": patterns } = merge(none, ...users).values;
	const saved = trusted[root];
	const isProtected = here.protectedBy?.(patterns, root) ?? (() => false);
	const grants = new Map<string, boolean>();
	const consent: Consent = (grant) => {
		grants.set(grant, here.trust === "granted" || (Array.isArray(saved) && saved.includes(grant)));
		return grants.get(grant) === true;
	};
	for (const grant of here.asked ?? []) consent(grant);
	const reachable = ({ source, linksTo }: Layer): boolean => {
		if (linksTo && isProtected(linksTo)) problems.push(`${source}: it links to a protected file, and is skipped.`);
		return !linksTo || (!isProtected(linksTo) && (isInside(root, linksTo) || consent(`import ${linksTo}`)));
	};
	const layers = withhold(tighten(admitted.filter(reachable)), here, consent);
	const seals = layers.flatMap(({ source, seals }) => seals.map(({ problem }) => `${source}: ${problem}`));
	const chosen = (id: string, key: Key): Pick<Layer, "source" | "values"> => {
		const selector = Object.hasOwn(here.sessionModels, id) ? here.sessionModels[id] : undefined;
		return { source: THIS_SESSION, values: selector ? { [key]: selector } : {} };
	};
	const top = merge(none, ...layers, chosen(CONSULTANT, "consult.model"));

	const expand = (text: string, { source, scope }: Layer): string[] => {
		const allows = (path: string): boolean => {
			if (isProtected(path)) throw new Error("it is protected");
			return scope === "user" || isInside(root, path) || consent(`import ${path}`);
		};
		return text
			? [expandImports(text, source, { allows, report: (problem) => problems.push(`${source}: ${problem}`) })]
			: [];
	};
	const scopes = { all: ["user", "project"], project: ["project"], global: ["user"], none: [""] }[
		top.values.instructionsFrom
	];
	const instructions = layers
		.filter(({ scope }) => scopes.includes(scope))
		.flatMap((layer) => expand(layer.instructions, layer));

	function toAdvisor({ id, name, values: own, instructions: text }: Entry, layer?: Layer): Advisor {
		const inherited = layers.map((other) => (other.foreign && id !== IMPLICIT ? withoutAdvisorKeys(other) : other));
		const given = [...inherited, { source: layer?.source ?? "", values: own }, chosen(id, "model")];
		const afterRun = merge(none, ...given).values.preset === "after-run";
		const { values, sources } = merge({ values: { ...DEFAULTS, ...(afterRun && AFTER_RUN) }, sources: {} }, ...given);
		const report = (problem: string): number => problems.push(`Advisor "${name}": ${problem}`);
		// Whoever chose a number of turns meant every turn.
		const reviewReads = sources.reviewReads ? values.reviewReads : Boolean(sources.maxBehind || values.syncBacklog);
		const triggers = values.triggers.filter((trigger) => values.flushOnSettled || trigger !== "agent_settled");
		return {
			id,
			name,
			source: layer?.source,
			values: { ...values, reviewReads, triggers: afterRun ? ["agent_settled"] : triggers },
			sources,
			routes: findRoutes(values.model, here, report),
			tools: afterRun ? [] : readGrants(values.tools, report),
			instructions: [...instructions, ...(layer ? expand(text, layer) : [])],
		};
	}

	const roster = new Map(
		layers.flatMap((layer) => layer.entries.map((entry) => [entry.id, { entry, layer }] as const)),
	);
	const applies = ({ enabled, whenFiles }: Entry): boolean =>
		enabled && (!whenFiles || whenFiles.some((file) => [root, here.cwd].some((base) => existsSync(join(base, file)))));
	const wanted = [...roster.values()].filter(({ entry }) => applies(entry));
	if (wanted.length > MOST_ADVISORS) {
		problems.push(
			`${wanted.length} advisors are enabled and the limit is ${MOST_ADVISORS}, so only the first ones run.`,
		);
	}
	const advisors =
		roster.size === 0
			? [toAdvisor({ id: IMPLICIT, name: IMPLICIT, enabled: true, instructions: "", values: {} })]
			: wanted.slice(0, MOST_ADVISORS).map(({ entry, layer }) => toAdvisor(entry, layer));

	const consultRoute = findConsultRoute(top, here, (problem) => problems.push(`Consults: ${problem}`));
	return {
		...top,
		root,
		cwd: here.cwd,
		layers,
		advisors,
		consultRoute,
		instructions,
		problems: [...new Set([...seals, ...problems])],
		seals,
		grants,
	};
}

function findConsultRoute(
	{ values, sources }: Sourced,
	catalog: Catalog,
	report: (problem: string) => void,
): Route | undefined {
	const selector = values["consult.model"];
	if (!selector) return undefined;
	const thinking = values["consult.thinking"];
	const links = splitChain(selector).map((link) => {
		const { name, level } = splitLevel(link);
		const pinned = sources["consult.thinking"] === "PI_ADVISOR_EFFORT" || (sources["consult.thinking"] && !level);
		return pinned ? `${name}:${thinking}` : link;
	});
	return chainOf(findRoutes(links.join(), { ...catalog, thinking }, report));
}
