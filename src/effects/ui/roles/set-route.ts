/** A change to one route, by command or in the panel. Its answer says that it took effect, or what prevents that. */
import { isDeepStrictEqual } from "node:util";
import { TIERS, type Tier } from "../../../machines/vocabulary.ts";
import { messageOf } from "../../base/text.ts";
import { pinsLevel } from "../../config/change.ts";
import { shortPath, showSetting } from "../../config/describe.ts";
import { suggestion } from "../../config/kinds.ts";
import { BUILT_IN } from "../../config/roles/card.ts";
import {
	type Address,
	addressesIn,
	addressOf,
	decidingAddress,
	keyOf,
	rolesIn,
	valueAt,
} from "../../config/roles/route-keys.ts";
import { saveRoutes } from "../../config/roles/save-routes.ts";
import { chosenSet, PARENT, type RouteSet, readRouteSets, routeFor } from "../../config/roles/tiers.ts";
import { catalogOf, findRoutes, nameOf, splitLevel } from "../../config/routes.ts";
import { type RouteKey, settingOf } from "../../config/table.ts";
import type { Option } from "../commands/command.ts";
import type { Parts } from "../parts.ts";
import { profileOf, switchMode } from "./switch.ts";

type Needs = Parts<"core" | "models" | "roles" | "settings">;

function setOf({ settings }: Needs, { profile }: Address): RouteSet {
	return chosenSet(readRouteSets(settings.config).sets, profile ?? null);
}

function tiersOf({ tier }: Address): readonly Tier[] {
	return tier ? [tier] : TIERS;
}

/** Such as `In low, medium it is high. In high, ultra it is xhigh.` */
export function inForce(set: RouteSet, address: Address): string {
	if (address.field === "onlyInModes") return "";
	const shown = (tier: Tier): string => {
		const value = routeFor(set, tier, address.role)[address.field];
		if (value !== undefined) return `it is ${showSetting(keyOf(address), value)}`;
		return address.field === "runtime" ? "it runs in the host" : "the role's card decides";
	};
	const groups = [...Map.groupBy(tiersOf(address), shown)];
	const named = (tiers: Tier[]): string => (tiers.length === TIERS.length ? "every tier" : tiers.join(", "));
	return groups.map(([what, tiers]) => `In ${named(tiers)} ${what}.`).join(" ");
}

/** One line for each setting that keeps the saved one from applying in some of its tiers. */
function obstacles(set: RouteSet, address: Address): string[] {
	const { role, field } = address;
	const obstacleIn = (tier: Tier): Address | undefined => {
		const deciding = decidingAddress(set, tier, role, field);
		if (deciding.tier !== address.tier) return address.tier ? deciding : { ...address, field: "onlyInModes" };
		const pinned = field === "thinkingLevel" && pinsLevel(routeFor(set, tier, role).model ?? null);
		return pinned ? decidingAddress(set, tier, role, "model") : undefined;
	};
	const cause = (tier: Tier): string => {
		const other = obstacleIn(tier);
		return other ? `${keyOf(other)} is ${showSetting(keyOf(other), valueAt(set, other))}` : "";
	};
	return [...Map.groupBy(tiersOf(address), cause)].flatMap(([why, tiers]) =>
		why ? `It has no effect in ${tiers.join(", ")}, because ${why}.` : [],
	);
}

/** A model may be saved before its provider is logged in to, so this only warns. It also spells out a short name. */
function modelWarnings({ models }: Needs, selector: string): string[] {
	const warnings: string[] = [];
	const hint = suggestion(splitLevel(selector).name, models.available().map(nameOf));
	const routes = findRoutes(
		selector,
		catalogOf(models),
		(problem) => warnings.push(problem),
		(cause) => warnings.push(`It cannot be used yet: ${cause}.${hint}`),
	);
	const loose = routes.filter(({ model }) => !selector.toLowerCase().includes(nameOf(model).toLowerCase()));
	return [...loose.map(({ model }) => `Today that means ${nameOf(model)}.`), ...warnings];
}

/** Gives a session that is in a tier its new routes. The agent's model is touched only if its own route changed. */
async function applyHere(parts: Needs, before: RouteSet, after: RouteSet): Promise<string[]> {
	const { tier, profile } = parts.core.view().effort;
	if (!tier || (profile ?? undefined) !== after.profile) return [];
	try {
		if (isDeepStrictEqual(routeFor(before, tier, PARENT), routeFor(after, tier, PARENT)))
			(await parts.roles()).placer.refresh();
		else await switchMode(parts, { tier, profile });
		return [];
	} catch (error) {
		return [`This session keeps its routes until /mode ${tier} succeeds. ${messageOf(error)}`];
	}
}

/** `undefined` removes the value. Returns what to tell the user. */
export async function changeRoute(parts: Needs, address: Address, value: unknown): Promise<string> {
	const { role, field } = address;
	const key = keyOf(address);
	await parts.settings.reload();
	const before = setOf(parts, address);
	if (value === undefined && valueAt(before, address) === undefined)
		return `${key} was not set. ${inForce(before, address)}`.trim();
	const file = shortPath(parts.settings, await saveRoutes(parts.settings, [[address, value]]));
	const after = setOf(parts, address);
	const applied = await applyHere(parts, before, after);
	if (value === undefined)
		return [`Removed ${key} from ${file}. ${inForce(after, address)}`.trim(), ...applied].join("\n");
	return [
		`Saved ${key}: ${showSetting(key, value)} in ${file}.`,
		...(rolesIn(before).includes(role)
			? []
			: [`It applies to a role card named "${role}".${suggestion(role, BUILT_IN)}`]),
		...(field === "model" ? modelWarnings(parts, String(value)) : []),
		...(field === "onlyInModes" ? [] : obstacles(after, address)),
		...applied,
	].join("\n");
}

/** `/advisor set` for a route. With no value to read, it shows the setting. */
export async function setRoute(parts: Needs, name: string, read?: (key: RouteKey) => unknown): Promise<string> {
	await parts.settings.reload();
	const address = addressOf(name, parts.settings.config.values, profileOf(parts));
	const key = keyOf(address);
	if (read) return changeRoute(parts, address, read(key) === "" ? undefined : read(key));
	const set = setOf(parts, address);
	const now = `${key} is ${showSetting(key, valueAt(set, address))}.`;
	return [now, inForce(set, address), `It takes ${settingOf(key).kind.label}.`].filter(Boolean).join(" ");
}

/** For completion: the names of the routes, or the values that one of them takes. */
export function routeOptions(parts: Needs, name?: string): (Option | string)[] {
	const { config } = parts.settings;
	if (name === undefined) {
		const chosen = profileOf(parts);
		return readRouteSets(config)
			.sets.flatMap(addressesIn)
			.map((address) => keyOf(address.profile === chosen ? { ...address, profile: undefined } : address))
			.filter((key) => key !== "parentModel")
			.map((word) => ({ word, about: settingOf(word).about }));
	}
	try {
		const address = addressOf(name, config.values, profileOf(parts));
		const values =
			address.field === "model" ? parts.models.available().map(nameOf) : settingOf(keyOf(address)).kind.options;
		return [...(values ?? []), "default"];
	} catch {
		return [];
	}
}
