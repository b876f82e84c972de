import type { ModeChoice, Tier } from "../../../machines/vocabulary.ts";
import { messageOf } from "../../base/text.ts";
import { BUILT_IN, loadBuiltInAgent, type RoleCard } from "../../config/roles/card.ts";
import { isShipped, PARENT, type RoleRoute, type RouteSet, readRouteSet, routeFor } from "../../config/roles/tiers.ts";
import { catalogOf, chainOf, findRoutes, type Route } from "../../config/routes.ts";
import { saveJson } from "../../config/save.ts";
import type { Settings } from "../../config/settings.ts";
import type { Ports } from "../../ports.ts";
import { providerFor, type RuntimeDriverProvider, type RuntimeProviders } from "./provider.ts";

/** How one role runs: on a model of the host's, on another extension's runtime, or on that runtime with such a model. */
export interface Placement {
	settings: RoleRoute;
	route?: Route;
	provider?: RuntimeDriverProvider;
}

export interface Placer {
	/** As it was at the last switch, whatever other sessions have saved since. */
	current(): RouteSet;
	place(card: RoleCard, tier: Tier, set?: RouteSet): Placement;
	/** Throws, with what to set, if the model cannot be had. */
	resolve(role: string, settings: RoleRoute, set: RouteSet): Route;
	/** Validates, retunes the primary and saves. If it throws, nothing has changed. */
	switchTo(choice: ModeChoice, keepsSavedTier: boolean): Promise<void>;
}

export type PlacingParts = Pick<Ports, "core" | "models" | "primary" | "notices"> & { settings: Settings };

export function createPlacer(parts: PlacingParts, providers: RuntimeProviders): Placer {
	let pinned: RouteSet | undefined;

	const placer: Placer = {
		current() {
			const { profile } = parts.core.view().effort;
			if (!pinned || pinned.profile !== (profile ?? undefined)) pinned = readRouteSet(parts.settings.config, profile);
			return pinned;
		},

		resolve(role, { model: selector, thinkingLevel }, { profile }) {
			const causes = selector ? [] : ["none is set"];
			// The user never chose a shipped default, so a model that merely resembles it will not do.
			const catalog = { ...catalogOf(parts.models, isShipped(selector)), thinking: thinkingLevel ?? "medium" };
			const routes = selector
				? findRoutes(
						selector,
						catalog,
						() => {},
						(cause) => causes.push(cause),
					)
				: [];
			const route = chainOf(routes);
			if (route) return route;
			const key = `${profile ? `profiles.${profile}.` : ""}${role === PARENT ? "parentModel" : `agents.${role}.model`}`;
			throw new Error(
				`No model for ${role}: ${causes.join(", and ")}. Set ${key} to a provider/id in pi-advisor.json.`,
			);
		},

		place(card, tier, set = placer.current()) {
			const own = { thinkingLevel: card.thinkingLevel, ...(set.profile === undefined && { model: card.model }) };
			const settings = { ...own, ...routeFor(set, tier, card.name) };
			const provider = settings.runtime && providerFor(providers, settings.runtime, card);
			const ownModel = provider?.capabilities.modelResolution === "provider";
			return { settings, provider, route: ownModel ? undefined : placer.resolve(card.name, settings, set) };
		},

		async switchTo({ tier, profile }, keepsSavedTier) {
			const { primary } = parts;
			const config = await parts.settings.preview();
			const { values } = config;
			// Switching off must work whatever state the routing is in.
			const set = tier || keepsSavedTier ? readRouteSet(config, profile) : undefined;
			const parent = set && tier ? await validate(set, tier) : undefined;
			const { model, thinking } = parts.models.chat();
			try {
				if (parent && !(await primary.setModel(parent.model))) throw new Error(`The host refused ${parent.id}.`);
				if (set && tier) primary.setThinking(parent?.thinking ?? routeFor(set, tier, PARENT).thinkingLevel ?? thinking);
				const mode = tier ?? (keepsSavedTier ? values.mode : "off");
				const changes = Object.entries({ mode, profile: profile ?? values.profile }).filter(
					([key, value]) => value !== values[key as "mode" | "profile"],
				);
				if (changes.length > 0)
					await saveJson(
						parts.settings,
						changes.map(([key, value]) => [[key], value]),
					);
				pinned = set;
			} catch (error) {
				if (tier && model) await primary.setModel(model).then(() => primary.setThinking(thinking));
				throw error;
			}
		},
	};

	/** Says everything that is missing at once. Returns the primary's route, unless it is to stay as it is. */
	async function validate(set: RouteSet, tier: Tier): Promise<Route | undefined> {
		const cards = await Promise.all(BUILT_IN.map(loadBuiltInAgent));
		const steps = [
			() => placer.resolve(PARENT, routeFor(set, tier, PARENT), set),
			...cards.map((card) => () => placer.place(card, tier, set).route),
		];
		const results = await Promise.allSettled(steps.map(async (step) => step()));
		const optional = set.profile === undefined && set.parentModel ? 1 : 0;
		const problems = results
			.slice(optional)
			.flatMap((result) => (result.status === "rejected" ? messageOf(result.reason) : []));
		if (problems.length > 0) throw new Error(problems.join("\n"));
		const [parent] = results;
		if (parent?.status === "fulfilled") return parent.value;
		parts.notices.autonomous({ level: "warning", text: `${messageOf(parent?.reason)} The agent keeps its model.` });
		return undefined;
	}

	return placer;
}
