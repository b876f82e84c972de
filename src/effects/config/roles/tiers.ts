/** Which model or runtime serves the agent and each role, in each tier. */
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import { TIERS, type Tier } from "../../../machines/vocabulary.ts";
import { isRecord } from "../../base/records.ts";
import { mapping, text } from "../kinds.ts";
import { MOST_PROBLEMS, readFields } from "../read-layer.ts";
import type { Config } from "../resolve.ts";
import { kindsOf, ROUTE_SETTINGS } from "../table.ts";
import { BUILT_IN } from "./card.ts";
import { ROUTE_HOLDERS, routeLayers } from "./legacy.ts";

/** What the tier table calls the primary. */
export const PARENT = "agent";

export interface RuntimeSelection {
	provider: string;
	/** An alias that only the provider understands. */
	target?: string;
}

export interface RoleRoute {
	model?: string;
	thinkingLevel?: ThinkingLevel;
	runtime?: RuntimeSelection;
	maxTurns?: number;
	finalizeTurns?: number;
	contextMaxBytes?: number;
	onlyInModes?: Tier[];
}

type Given = Pick<Config, "values" | "sources" | "layers">;
type ByRole = Map<string, RoleRoute>;

export interface RouteSet {
	/** A profile inherits no model, so that it can never bill the wrong subscription. */
	profile?: string;
	parentModel?: string;
	agents: ByRole;
	modes: Partial<Record<Tier, ByRole>>;
}

const DEFAULT_ROUTING: Record<Tier, Record<string, RoleRoute>> = JSON.parse(
	readFileSync(new URL("./default-tiers.json", import.meta.url), "utf8"),
);
const FIELDS = kindsOf(ROUTE_SETTINGS);
const TIER_FIELDS = { low: mapping, medium: mapping, high: mapping, ultra: mapping };

export function isShipped(selector: string | undefined): boolean {
	return Object.values(DEFAULT_ROUTING).some((roles) => Object.values(roles).some(({ model }) => model === selector));
}

function readRoutes(data: Record<string, unknown>, problems: string[], where: string): ByRole {
	const routes = Object.entries(data).map(([role, raw]): [string, RoleRoute] => {
		const here = `${where}.${role}: `;
		if (!isRecord(raw)) problems.push(`${here}it takes keys such as model.`);
		const {
			finalizeAfterTurns,
			runtime: given,
			...route
		} = readFields(isRecord(raw) ? raw : {}, FIELDS, problems, here);
		const { provider, target } = readFields(given ?? {}, { provider: text, target: text }, problems, `${here}runtime `);
		if (given && !provider) problems.push(`${here}runtime needs a provider.`);
		return [
			role.toLowerCase(),
			{
				...(finalizeAfterTurns && { maxTurns: finalizeAfterTurns }),
				...route,
				...(provider && { runtime: { provider, target } }),
			},
		];
	});
	return new Map(routes);
}

function readSet(data: Record<string, unknown>, problems: string[], profile?: string): RouteSet {
	const where = profile === undefined ? "" : `profiles.${profile}.`;
	const {
		parentModel,
		agents = {},
		modes = {},
	} = readFields(
		data,
		{ parentModel: text, agents: mapping, modes: mapping },
		problems,
		where && `${where.slice(0, -1)}: `,
	);
	const tiers = Object.entries(readFields(modes, TIER_FIELDS, problems, `${where}modes: `));
	const tables = tiers.map(([tier, routes]) => [tier, readRoutes(routes, problems, `${where}modes.${tier}`)]);
	return {
		profile,
		parentModel: parentModel || undefined,
		agents: readRoutes(agents, problems, `${where}agents`),
		modes: Object.fromEntries(tables),
	};
}

export function routeFor(set: RouteSet, tier: Tier, role: string): RoleRoute {
	const name = role.toLowerCase();
	const { model, ...shipped } = new Map(Object.entries(DEFAULT_ROUTING[tier])).get(name) ?? {};
	const { onlyInModes, ...override } =
		(name === PARENT ? set.parentModel && { model: set.parentModel } : set.agents.get(name)) || ({} as RoleRoute);
	// Outside its tiers an override still sets the budgets.
	const { model: _model, thinkingLevel: _level, runtime: _runtime, ...budgets } = override as RoleRoute;
	const own: RoleRoute = {
		...set.modes[tier]?.get(name),
		...(!onlyInModes || onlyInModes.includes(tier) ? override : budgets),
	};
	return { ...(set.profile === undefined && model && { model }), ...shipped, ...own };
}

function gapsIn(set: RouteSet): string[] {
	return [PARENT, ...BUILT_IN].flatMap((role) => {
		const missing = TIERS.filter(
			(tier) => !routeFor(set, tier, role).model && (role === PARENT || !routeFor(set, tier, role).runtime),
		);
		return missing.length > 0 ? `profile "${set.profile}" gives ${role} no model in ${missing.join(", ")}.` : [];
	});
}

/** Reads every profile, also the ones that are not chosen. Each problem names the file that has it. */
export function readRouteSets({ values, sources }: Given): { sets: RouteSet[]; problems: string[] } {
	const { parentModel, agents, modes, profiles } = values;
	const problems: string[] = [];
	const names = Object.keys(profiles);
	const flat = readSet({ parentModel, agents, modes }, problems);
	const sets = names.map((name) => {
		if (!/^[a-z0-9][\w-]*$/i.test(name))
			problems.push(`profile "${name}" may use only letters, digits, _ and -, and must start with a letter or digit.`);
		const set = readSet(isRecord(profiles[name]) ? profiles[name] : {}, problems, name);
		problems.push(...gapsIn(set));
		return set;
	});
	if (names.length > 0 && (parentModel || Object.keys({ ...agents, ...modes }).length > 0)) {
		problems.push("with profiles, parentModel, agents and modes belong inside each profile.");
	}
	const file = basename(ROUTE_HOLDERS.map((key) => sources[key]).find(Boolean) ?? "");
	const blamed = problems.map((problem) => (file ? `${file}: ${problem}` : problem));
	return { sets: names.length > 0 ? sets : [flat], problems: blamed };
}

export function chosenSet(sets: RouteSet[], chosen: string | null): RouteSet {
	const set = sets.find(({ profile }) => profile === (chosen ?? undefined));
	if (set) return set;
	const names = sets.flatMap(({ profile }) => profile ?? []).join(", ");
	const cause = chosen ? `There is no profile "${chosen}".` : "No profile is chosen.";
	throw new Error(`${cause} ${names ? `/mode profile takes: ${names}.` : "None is declared in pi-advisor.json."}`);
}

/** The defaults must not stand in for routes that cannot be read. */
export function refuseIfUnreadable({ layers }: Given): void {
	const lost = routeLayers(layers).find(({ skipped }) => skipped);
	if (lost) throw new Error(`${basename(lost.source)}: ${lost.seals[0]?.problem ?? lost.problems[0]}`);
}

/** Throws on any problem. */
export function readRouteSet(given: Given, chosen: string | null): RouteSet {
	refuseIfUnreadable(given);
	const { sets, problems } = readRouteSets(given);
	if (problems.length > 0) throw new Error(problems.slice(0, MOST_PROBLEMS + 1).join("\n"));
	return chosenSet(sets, chosen);
}
