import type { ModeChoice, Tier } from "../../../machines/vocabulary.ts";
import { messageOf } from "../../base/text.ts";
import { BUILT_IN, loadBuiltInAgent, type RoleCard } from "../../config/roles/card.ts";
import { decidingAddress, keyOf, valueAt } from "../../config/roles/route-keys.ts";
import {
	isShipped,
	PARENT,
	type RoleRoute,
	type RouteSet,
	readRouteSet,
	refuseIfBroken,
	routeFor,
} from "../../config/roles/tiers.ts";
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

/** A role whose model the user does not have. */
export class MissingModel extends Error {
	readonly role: string;

	constructor(role: string, message: string) {
		super(message);
		this.role = role;
	}
}

export interface Placer {
	/** As it was at the last switch, whatever other sessions have saved since. */
	current(): RouteSet;
	/** Takes up the routes as they are now saved. */
	refresh(): void;
	place(card: RoleCard, tier: Tier, set?: RouteSet): Placement;
	/** Throws, with what to set, if the model cannot be had. */
	resolve(role: string, tier: Tier, set: RouteSet, settings?: RoleRoute): Route;
	/** The roles, the agent among them, whose missing model keeps a tier from being switched to. */
	lacking(tier: Tier, set: RouteSet): Promise<string[]>;
	/** Validates, retunes the primary and saves. If it throws, nothing has changed. */
	switchTo(choice: ModeChoice, keepsSavedTier: boolean): Promise<void>;
}

export type PlacingParts = Pick<Ports, "core" | "models" | "primary" | "notices" | "platform"> & { settings: Settings };

export function createPlacer(parts: PlacingParts, providers: RuntimeProviders): Placer {
	let pinned: RouteSet | undefined;

	const placer: Placer = {
		current() {
			const { effort } = parts.core.view();
			if (!pinned || pinned.profile !== (effort.profile ?? undefined))
				pinned = readRouteSet(parts.settings.config, effort);
			return pinned;
		},

		refresh() {
			pinned = readRouteSet(parts.settings.config, parts.core.view().effort);
		},

		resolve(role, tier, set, { model: selector, thinkingLevel } = routeFor(set, tier, role)) {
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
			const address = decidingAddress(set, tier, role.toLowerCase(), "model");
			const cause = `${isShipped(selector) && !valueAt(set, address) ? "the default " : ""}${causes.join(", and ")}`;
			const forAllTiers = !selector && !set.agents.get(address.role)?.onlyInModes;
			const remedy = `/${parts.platform.command} set ${keyOf(forAllTiers ? { ...address, tier: undefined } : address)} <provider/id>`;
			throw new MissingModel(role, `No model for ${role}: ${cause}. Choose one: ${remedy}`);
		},

		async lacking(tier, set) {
			const { failures } = await attempt(set, tier);
			return failures.flatMap((error) => (error instanceof MissingModel ? error.role : []));
		},

		place(card, tier, set = placer.current()) {
			refuseIfBroken(set, tier, [card.name.toLowerCase()]);
			const own = { thinkingLevel: card.thinkingLevel, ...(set.profile === undefined && { model: card.model }) };
			const settings = { ...own, ...routeFor(set, tier, card.name) };
			const provider = settings.runtime && providerFor(providers, settings.runtime, card);
			const ownModel = provider?.capabilities.modelResolution === "provider";
			return { settings, provider, route: ownModel ? undefined : placer.resolve(card.name, tier, set, settings) };
		},

		async switchTo({ tier, profile }, keepsSavedTier) {
			const { primary } = parts;
			const config = await parts.settings.preview();
			const { values } = config;
			// Switching off must work whatever state the routing is in.
			const set = tier || keepsSavedTier ? readRouteSet(config, { profile, tier }) : undefined;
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

	/** Outside a profile, a `parentModel` that is missing is no failure. */
	async function attempt(
		set: RouteSet,
		tier: Tier,
	): Promise<{ parent?: PromiseSettledResult<Route | undefined>; failures: unknown[] }> {
		const cards = await Promise.all(BUILT_IN.map(loadBuiltInAgent));
		const steps = [
			() => placer.resolve(PARENT, tier, set),
			...cards.map((card) => () => placer.place(card, tier, set).route),
		];
		const results = await Promise.allSettled(steps.map(async (step) => step()));
		const optional = set.profile === undefined && set.parentModel ? 1 : 0;
		const failures = results.slice(optional).flatMap((result) => (result.status === "rejected" ? [result.reason] : []));
		return { parent: results[0], failures };
	}

	/** Says everything that is missing at once. Returns the primary's route, unless it is to stay as it is. */
	async function validate(set: RouteSet, tier: Tier): Promise<Route | undefined> {
		const { parent, failures } = await attempt(set, tier);
		if (failures.length > 0) throw new Error(failures.map(messageOf).join("\n"));
		if (parent?.status === "fulfilled") return parent.value;
		parts.notices.autonomous({ level: "warning", text: `${messageOf(parent?.reason)}\nThe agent keeps its model.` });
		return undefined;
	}

	return placer;
}
