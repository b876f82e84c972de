/** Merges the layers into the settings that apply, and remembers where each value came from. */
import { CONSULTANT } from "../../machines/vocabulary.ts";
import { isInside } from "../base/paths.ts";
import { withTheirDefaults } from "./foreign.ts";
import { tighten } from "./guards.ts";
import { expandImports } from "./imports.ts";
import { type Layer, merge, NOTHING_SET, type Sourced } from "./layer.ts";
import { type Advisor, advisorsOf, type RosterContext, sessionModel, withConsultRoute } from "./roster.ts";
import type { Route } from "./routes.ts";
import { type Consent, withhold } from "./trust.ts";

export type { Advisor };

export interface Config extends Sourced {
	root: string;
	cwd: string;
	layers: Layer[];
	advisors: Advisor[];
	consultRoute?: Route;
	/** The shared instructions, with their imports. */
	instructions: string[];
	/** The files that those come from. */
	instructing: Layer[];
	problems: string[];
	/** Those of the problems that may have cost a switch, a cap or a protection. */
	seals: string[];
	/** What the project's files ask for, with whether each has consent. */
	grants: Map<string, boolean>;
}

export interface Surroundings extends RosterContext {
	trust: "distrusted" | "undecided" | "granted";
	/** What role cards and searches have asked for in this session. */
	asked?: string[];
	/** Needed only where a file is a link or has an import. */
	protectedBy?: (patterns: string[], root: string) => (path: string) => boolean;
}

const NO_CHECK = "switch off the review before risky calls";

function checksCalls({ values, advisors }: Config): boolean {
	return values.main && advisors.some((advisor) => advisor.routes.length > 0 && advisor.values.preset === null);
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
	const admitted = found.filter((layer) => layer.scope === "user" || here.trust !== "distrusted");
	const users = tighten(admitted.filter((layer) => layer.scope === "user"));
	const problems = admitted.flatMap(({ source, problems }) => problems.map((problem) => `${source}: ${problem}`));

	const { trusted, "privacy.protectedPaths": patterns } = merge(NOTHING_SET, ...users).values;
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
	const layers = withhold(withTheirDefaults(tighten(admitted.filter(reachable)), here.sessionModels), here, consent);
	const seals = layers.flatMap(({ source, seals }) => seals.map(({ problem }) => `${source}: ${problem}`));
	const scene = { layers, here, problems };
	const top = merge(NOTHING_SET, ...layers, sessionModel(here, CONSULTANT, "consult.model"));

	const expand = (text: string, { source, scope }: Layer): string[] => {
		const allows = (path: string): boolean => {
			if (isProtected(path)) throw new Error("it is protected");
			return scope === "user" || isInside(root, path) || consent(`import ${path}`);
		};
		return text
			? [expandImports(text, source, { allows, report: (problem) => problems.push(`${source}: ${problem}`) })]
			: [];
	};
	const instructing = layers.filter((layer) => layer.instructions && isHeeded(layer, top, layers));
	const instructions = instructing.flatMap((layer) => expand(layer.instructions, layer));
	const advisors = advisorsOf(scene, instructions, expand);
	return {
		...withConsultRoute(top, scene),
		root,
		cwd: here.cwd,
		layers,
		advisors,
		instructions,
		instructing,
		problems: [...new Set([...seals, ...problems])],
		seals,
		grants,
	};
}

/** Whether `instructionsFrom` admits a file's shared instructions. Another advisor's default binds only its own files. */
function isHeeded({ scope, foreign }: Layer, { values, sources }: Sourced, layers: Layer[]): boolean {
	if (!foreign && layers.some(({ source, implied }) => implied && source === sources.instructionsFrom)) return true;
	return ["all", scope === "user" ? "global" : "project"].includes(values.instructionsFrom);
}
