/** Where requests go, in the words of `/mode` and `/advisor status`. */
import { TIERS, type Tier } from "../../../machines/vocabulary.ts";
import { consultRouteOf, tierServesConsults, whyNoConsults } from "../../advisors/consult-route.ts";
import { messageOf } from "../../base/text.ts";
import { BUILT_IN, loadBuiltInAgent } from "../../config/roles/card.ts";
import { rolesIn } from "../../config/roles/route-keys.ts";
import { type RouteSet, readRouteSets, routeFor } from "../../config/roles/tiers.ts";
import { consultsAreOff } from "../../config/roster.ts";
import { catalogOf, findRoutes, nameOf, type Route } from "../../config/routes.ts";
import type { Parts } from "../parts.ts";
import { profileOf } from "./switch.ts";

type Needs = Parts<"core" | "models" | "platform" | "roles" | "settings">;

function linksOf(route: Route | undefined): Route[] {
	return route ? [route, ...(route.fallbacks ?? [])] : [];
}

function showChain(route: Route | undefined): string {
	return linksOf(route)
		.map(({ id }) => id)
		.join(", then ");
}

/** A route that cannot be had is shown with its cause. */
export async function orWhyNot(describe: () => Promise<string> | string): Promise<string> {
	try {
		return await describe();
	} catch (error) {
		return `⚠ ${messageOf(error)}`;
	}
}

export function roleRoute(parts: Needs, role: (typeof BUILT_IN)[number], tier: Tier, set?: RouteSet): Promise<string> {
	return orWhyNot(async () => {
		const { route, provider, settings } = (await parts.roles()).placer.place(await loadBuiltInAgent(role), tier, set);
		return [showChain(route), provider && `on ${provider.displayName}`, provider && settings.runtime?.target]
			.filter(Boolean)
			.join(" ");
	});
}

/** Who is sent the whole conversation for a second opinion. */
export function consultantOf(parts: Needs): Promise<string> {
	return orWhyNot(async () => {
		const { config } = parts.settings;
		const { tier } = parts.core.view().effort;
		const chain = showChain(await consultRouteOf(parts));
		if (tier && tierServesConsults(parts))
			return `${chain || (await roleRoute(parts, "advisor", tier))} (the advisor of /mode ${tier})`;
		return chain || (consultsAreOff(config) ? "off" : (whyNoConsults(config) ?? "no model chosen"));
	});
}

/** What still goes to the active tier's roles, once there is no consult model. */
export function whatTheTierGets(parts: Parts<"core" | "platform" | "settings">): string[] {
	const { tier } = parts.core.view().effort;
	if (tierServesConsults(parts)) {
		const offSwitch = `/${parts.platform.command} none turns them off.`;
		return [`The advisor of /mode ${tier} also gives second opinions, on the whole conversation. ${offSwitch}`];
	}
	if (!tier || !consultsAreOff(parts.settings.config)) return [];
	return [
		`Until /mode off, the roles of /mode ${tier} still get tasks, files and the git diff, but not the conversation.`,
	];
}

/** The models that the session may be sent to and that no profile sets, each with who uses it. */
function ownModels({ core, models, settings: { config } }: Needs): [user: string, model: string][] {
	const chat = models.chat().model;
	const running = core.view().watchers.filter(({ phase }) => phase !== "off");
	const watchers = config.advisors.filter(({ id }) => running.some(({ spec }) => spec.id === id));
	const usedBy = (user: string, routes: Pick<Route, "model">[]): [string, string][] =>
		[...new Set(routes.map(({ model }) => nameOf(model)))].map((model) => [user, model]);
	return [
		...usedBy("the agent", chat ? [{ model: chat }] : []),
		...watchers.flatMap(({ name, routes }) => usedBy(`the watcher "${name}"`, routes)),
		...usedBy("second opinions", linksOf(config.consultRoute)),
	];
}

/** A profile sets only the agent and the roles, so the others may bill another account. */
export function outsideProfile(parts: Needs, set: RouteSet): string[] {
	if (set.profile === undefined) return [];
	const selectors = TIERS.flatMap((tier) => rolesIn(set).flatMap((role) => routeFor(set, tier, role).model ?? []));
	const catalog = catalogOf(parts.models);
	const routes = [...new Set(selectors)].flatMap((selector) => findRoutes(selector, catalog, () => {}));
	const covered = new Set(routes.map(({ model }) => nameOf(model)));
	const outside = ownModels(parts).filter(([, model]) => !covered.has(model));
	if (outside.length === 0) return [];
	const slash = `/${parts.platform.command}`;
	return [
		`⚠ The conversation also goes to models that are not in profile ${set.profile}:`,
		...outside.map(([user, model]) => `  ${model}, for ${user}`),
		`/mode <tier> changes the agent's, ${slash} model a watcher's, and ${slash} model consult that of second opinions.`,
	];
}

/** The lines of the status on the active tier and the chosen profile. */
export async function tierLines(parts: Needs): Promise<string[]> {
	const { tier } = parts.core.view().effort;
	const profile = profileOf(parts);
	if (!tier) {
		const chosen = readRouteSets(parts.settings.config).sets.find((set) => set.profile === profile);
		return chosen ? outsideProfile(parts, chosen) : [];
	}
	const lines = await orWhyNot(async () => {
		const set = (await parts.roles()).placer.current();
		const routes = await Promise.all(BUILT_IN.map(async (role) => `${role}: ${await roleRoute(parts, role, tier)}`));
		const heading = `roles: /mode ${tier}${set.profile ? `, profile ${set.profile}` : ""}`;
		return [[heading, ...routes].join(" · "), ...outsideProfile(parts, set)].join("\n");
	});
	return lines.split("\n");
}
