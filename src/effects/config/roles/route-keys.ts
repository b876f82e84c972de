/** The names of the settings that stand inside `parentModel`, `agents`, `modes` and `profiles`. */
import { TIERS, type Tier } from "../../../machines/vocabulary.ts";
import { isRecord } from "../../base/records.ts";
import { fold, suggestion } from "../kinds.ts";
import { ROUTE_SETTINGS, type RouteKey, type Values } from "../table.ts";
import { BUILT_IN } from "./card.ts";
import { ROUTE_HOLDERS } from "./legacy.ts";
import { PARENT, type RoleRoute, type RouteSet } from "./tiers.ts";

export type RouteField = keyof RoleRoute;

/** One value of one route. */
export interface Address {
	profile?: string;
	/** Without one, it is the override for every tier. */
	tier?: Tier;
	role: string;
	field: RouteField;
}

const FIELDS = Object.keys(ROUTE_SETTINGS).filter((name) => name !== "finalizeAfterTurns") as RouteField[];
const FORMS = "A route is named as in parentModel, agents.search.model or modes.low.advisor.thinkingLevel.";

export function fieldsAt({ tier, role }: Omit<Address, "field">): RouteField[] {
	if (role === PARENT) return tier ? ["model", "thinkingLevel"] : ["model"];
	return FIELDS.filter((field) => !tier || field !== "onlyInModes");
}

export function pathOf({ profile, tier, role, field }: Address): string[] {
	const inSet = tier ? ["modes", tier, role, field] : role === PARENT ? ["parentModel"] : ["agents", role, field];
	return profile === undefined ? inSet : ["profiles", profile, ...inSet];
}

export function keyOf(address: Address): RouteKey {
	return pathOf(address).join(".") as RouteKey;
}

/** What the user wrote there, if anything. */
export function valueAt(set: RouteSet, { tier, role, field }: Address): RoleRoute[RouteField] {
	if (!tier && role === PARENT) return field === "model" ? set.parentModel : undefined;
	return (tier ? set.modes[tier] : set.agents)?.get(role)?.[field];
}

/** The place that has the last word on a value in a tier: the override if it applies there, or else the tier's own. */
export function decidingAddress(set: RouteSet, tier: Tier, role: string, field: RouteField): Address {
	const override: Address = { profile: set.profile, role, field };
	const limited = ["model", "thinkingLevel", "runtime"].includes(field);
	const applies = !limited || role === PARENT || (set.agents.get(role)?.onlyInModes ?? TIERS).includes(tier);
	return applies && valueAt(set, override) !== undefined ? override : { ...override, tier };
}

/** The agent, the built-in roles, and every other role that has a route. */
export function rolesIn({ agents, modes }: RouteSet): string[] {
	const routed = [agents, ...Object.values(modes)].flatMap((routes) => [...routes.keys()]);
	return [...new Set([PARENT, ...BUILT_IN, ...routed])];
}

/** Every value that a set can hold for its roles: first the overrides, then tier by tier. */
export function addressesIn(set: RouteSet): Address[] {
	return [undefined, ...TIERS].flatMap((tier) =>
		rolesIn(set).flatMap((role) =>
			fieldsAt({ tier, role }).map((field) => ({ profile: set.profile, tier, role, field })),
		),
	);
}

export function namesRoute(typed: string): boolean {
	return ROUTE_HOLDERS.some((holder) => fold(holder) === fold(typed.split(".")[0] ?? ""));
}

function oneOf<T extends string>(known: readonly T[], typed: string, what: string): T {
	const found = known.find((name) => name === typed) ?? known.find((name) => fold(name) === fold(typed));
	if (found) return found;
	const hint = suggestion(typed, known) || ` There is: ${known.join(", ") || "none"}.`;
	throw new Error(`"${typed}" is not ${what}.${hint}`);
}

/** Where profiles are declared, a name that gives none means the chosen one. Throws with what is wrong. */
export function addressOf(typed: string, { profiles }: Values, chosen: string | null): Address {
	const names = Object.keys(profiles).filter((name) => isRecord(profiles[name]));
	const words = typed.split(".");
	const named = fold(words[0] ?? "") === "profiles" ? words.splice(0, 2)[1] : undefined;
	const wanted = named ?? (names.length > 0 ? chosen : undefined);
	if (wanted === null) throw new Error(`No profile is chosen. Name one, as in profiles.${names[0]}.${typed}.`);
	const profile = wanted === undefined ? undefined : oneOf(names, wanted, "a profile in pi-advisor.json");

	const holder = fold(words.shift() ?? "");
	if (holder === "parentmodel" && words.length === 0) return { profile, role: PARENT, field: "model" };
	if (words.includes("") || words.length !== (holder === "agents" ? 2 : holder === "modes" ? 3 : -1))
		throw new Error(`"${typed}" is not a setting. ${FORMS}`);
	const tier = holder === "modes" ? oneOf(TIERS, words.shift() ?? "", "a tier") : undefined;
	const [who = "", what = ""] = words;
	// `/mode` calls the agent "parent".
	const role = who.toLowerCase() === "parent" ? PARENT : who.toLowerCase();
	const field = fold(what) === "finalizeafterturns" ? "maxTurns" : what;
	return { profile, tier, role, field: oneOf(fieldsAt({ tier, role }), field, `a setting of ${role} there`) };
}
