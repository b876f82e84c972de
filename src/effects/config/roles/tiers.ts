/** Which model or runtime serves the agent and each role, in each tier. */
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import { type ModeChoice, TIERS, type Tier } from "../../../machines/vocabulary.ts";
import { isRecord } from "../../base/records.ts";
import { fold, mapping, text } from "../kinds.ts";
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

/** A mistake, with the routes that it makes unusable. Without `tiers` or `role`, it concerns them all. */
interface RouteProblem {
	text: string;
	tiers?: Tier[];
	role?: string;
}

export interface RouteSet {
	/** A profile inherits no model, so that its agent and roles never bill another subscription. */
	profile?: string;
	parentModel?: string;
	agents: ByRole;
	modes: Partial<Record<Tier, ByRole>>;
	problems: RouteProblem[];
}

const DEFAULT_ROUTING: Record<Tier, Record<string, RoleRoute>> = JSON.parse(
	readFileSync(new URL("./default-tiers.json", import.meta.url), "utf8"),
);
const FIELDS = kindsOf(ROUTE_SETTINGS);
const TIER_FIELDS = { low: mapping, medium: mapping, high: mapping, ultra: mapping };

export function isShipped(selector: string | undefined): boolean {
	return Object.values(DEFAULT_ROUTING).some((roles) => Object.values(roles).some(({ model }) => model === selector));
}

/** Runs a reader, and files what it complains of under the routes that it was reading. */
function about<T>(routes: Omit<RouteProblem, "text">, problems: RouteProblem[], read: (texts: string[]) => T): T {
	const texts: string[] = [];
	const result = read(texts);
	problems.push(...texts.map((text) => ({ text, ...routes })));
	return result;
}

function readRoute(raw: unknown, problems: string[], here: string): RoleRoute {
	if (!isRecord(raw)) problems.push(`${here}it takes keys such as model.`);
	const { finalizeAfterTurns, runtime: given, ...route } = readFields(isRecord(raw) ? raw : {}, FIELDS, problems, here);
	const { provider, target } = readFields(given ?? {}, { provider: text, target: text }, problems, `${here}runtime `);
	if (given && !provider) problems.push(`${here}runtime needs a provider.`);
	return {
		...(finalizeAfterTurns && { maxTurns: finalizeAfterTurns }),
		...route,
		...(provider && { runtime: { provider, target } }),
	};
}

function readRoutes(data: Record<string, unknown>, problems: RouteProblem[], where: string, tiers?: Tier[]): ByRole {
	const routes = Object.entries(data).map(([name, raw]): [string, RoleRoute] => {
		const role = name.toLowerCase();
		return [role, about({ tiers, role }, problems, (texts) => readRoute(raw, texts, `${where}.${name}: `))];
	});
	return new Map(routes);
}

function readModes(modes: Record<string, unknown>, problems: RouteProblem[], where: string): RouteSet["modes"] {
	const tables = Object.entries(modes).flatMap(([name, raw]) => {
		const tier = TIERS.find((known) => known === fold(name));
		// A name that is no tier may have been meant for any of them.
		const tiers = tier && [tier];
		const read = about({ tiers }, problems, (texts) => readFields({ [name]: raw }, TIER_FIELDS, texts, `${where}: `));
		const routes = tier && read[tier];
		return routes ? [[tier, readRoutes(routes, problems, `${where}.${tier}`, tiers)]] : [];
	});
	return Object.fromEntries(tables);
}

function readSet(data: Record<string, unknown>, profile?: string): RouteSet {
	const where = profile === undefined ? "" : `profiles.${profile}.`;
	const problems: RouteProblem[] = [];
	const holders = { parentModel: text, agents: mapping, modes: mapping };
	const given = about({}, problems, (texts) => readFields(data, holders, texts, where && `${where.slice(0, -1)}: `));
	return {
		profile,
		parentModel: given.parentModel || undefined,
		modes: readModes(given.modes ?? {}, problems, `${where}modes`),
		agents: readRoutes(given.agents ?? {}, problems, `${where}agents`),
		problems,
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

function gapsIn(set: RouteSet): RouteProblem[] {
	return [PARENT, ...BUILT_IN].flatMap((role) => {
		const tiers = TIERS.filter(
			(tier) => !routeFor(set, tier, role).model && (role === PARENT || !routeFor(set, tier, role).runtime),
		);
		const text = `profile "${set.profile}" gives ${role} no model in ${tiers.join(", ")}.`;
		return tiers.length > 0 ? [{ text, tiers, role }] : [];
	});
}

function readProfile(name: string, data: unknown): RouteSet {
	const set = readSet(isRecord(data) ? data : {}, name);
	if (!/^[a-z0-9][\w-]*$/i.test(name)) {
		const text = `profile "${name}" may use only letters, digits, _ and -, and must start with a letter or digit.`;
		set.problems.unshift({ text });
	}
	set.problems.push(...gapsIn(set));
	return set;
}

/** Reads every profile, also the ones that are not chosen. Each problem names the file that has it. */
export function readRouteSets({ values, sources }: Given): { sets: RouteSet[]; problems: string[] } {
	const { parentModel, agents, modes, profiles } = values;
	const named = Object.entries(profiles).map(([name, data]) => readProfile(name, data));
	if (parentModel || Object.keys({ ...agents, ...modes }).length > 0) {
		for (const { problems } of named)
			problems.push({ text: "with profiles, parentModel, agents and modes belong inside each profile." });
	}
	const sets = named.length > 0 ? named : [readSet({ parentModel, agents, modes })];
	const problems = sets.flatMap((set) => set.problems);
	const file = basename(ROUTE_HOLDERS.map((key) => sources[key]).find(Boolean) ?? "");
	if (file) for (const problem of problems) problem.text = `${file}: ${problem.text}`;
	return { sets, problems: [...new Set(problems.map(({ text }) => text))] };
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

/** Throws the mistakes that concern these roles in this tier. With no tier, only those that concern every tier. */
export function refuseIfBroken(set: RouteSet, tier: Tier | null, roles = [PARENT, ...BUILT_IN]): void {
	const texts = set.problems
		.filter(({ tiers }) => !tiers || (tier !== null && tiers.includes(tier)))
		.filter(({ role }) => role === undefined || roles.includes(role))
		.map(({ text }) => text);
	if (texts.length > 0) throw new Error(texts.slice(0, MOST_PROBLEMS + 1).join("\n"));
}

/** Throws unless the tier can be switched to. A mistake in another tier, profile or role is no obstacle. */
export function readRouteSet(given: Given, { profile, tier }: ModeChoice): RouteSet {
	refuseIfUnreadable(given);
	const set = chosenSet(readRouteSets(given).sets, profile);
	refuseIfBroken(set, tier);
	return set;
}
