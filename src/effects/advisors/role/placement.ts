/** The session's copy of the routing, and the switch from one tier or profile to another. */
import { clampThinkingLevel } from "@earendil-works/pi-ai";
import { modeOf } from "../../../machines/views.ts";
import type { ModeChoice, Tier } from "../../../machines/vocabulary.ts";
import type { App } from "../../app.ts";
import { nameOf, type Route, splitLevel } from "../../config/routes.ts";
import { saveJson } from "../../config/save.ts";
import { messageOf } from "../../base/text.ts";
import { BUILT_IN, loadBuiltInAgent, type RoleCard } from "../../config/roles/card.ts";
import { createModelResolver } from "../../config/model-resolver.ts";
import { type Providers, providerFor, type RuntimeDriverProvider } from "./provider.ts";
import { PARENT, type RoleRoute, type RouteSet, readRouteSet, routeFor } from "../../config/roles/tiers.ts";

/** How one role runs: on a model of the host's, on another extension's runtime, or on that runtime with such a model. */
export interface Placement {
	settings: RoleRoute;
	route?: Route;
	provider?: RuntimeDriverProvider;
}

export interface Routes {
	/** As it was at the last switch, whatever other sessions have saved since. */
	current(): RouteSet;
	place(card: RoleCard, tier: Tier, set?: RouteSet): Placement;
	/** Throws, with what to set, if the model cannot be had. */
	resolve(role: string, settings: RoleRoute, set: RouteSet): Route;
	/** Validates, retunes the primary and saves. If it throws, nothing has changed. */
	switchTo(choice: ModeChoice, keepsSavedTier: boolean): Promise<void>;
}

export function createRoutes(app: App, providers: Providers): Routes {
	let pinned: RouteSet | undefined;
	const findModel = createModelResolver(() => app.host.ctx.modelRegistry.getAvailable());

	const routes: Routes = {
		current() {
			const { profile } = modeOf(app.runtime.state);
			if (!pinned || pinned.profile !== (profile ?? undefined))
				pinned = readRouteSet(app.settings.config.values, profile);
			return pinned;
		},

		resolve(role, { model: selector, thinkingLevel }, { profile }) {
			try {
				if (!selector) throw new Error("none is set");
				const { name, level } = splitLevel(selector);
				const model = findModel(name);
				const thinking = clampThinkingLevel(model, level ?? thinkingLevel ?? "medium");
				return { id: `${nameOf(model)}:${thinking}`, model, thinking };
			} catch (error) {
				const key = `${profile ? `profiles.${profile}.` : ""}${role === PARENT ? "parentModel" : `agents.${role}.model`}`;
				throw new Error(`No model for ${role}: ${messageOf(error)}. Set ${key} to a provider/id in pi-advisor.json.`);
			}
		},

		place(card, tier, set = routes.current()) {
			const own = { thinkingLevel: card.thinkingLevel, ...(set.profile === undefined && { model: card.model }) };
			const settings = { ...own, ...routeFor(set, tier, card.name) };
			const provider = settings.runtime && providerFor(providers, settings.runtime, card);
			const ownModel = provider?.capabilities.modelResolution === "provider";
			return { settings, provider, route: ownModel ? undefined : routes.resolve(card.name, settings, set) };
		},

		async switchTo({ tier, profile }, keepsSavedTier) {
			const { pi, ctx } = app.host;
			const { values } = await app.settings.preview();
			// Switching off must work whatever state the routing is in.
			const set = tier || keepsSavedTier ? readRouteSet(values, profile) : undefined;
			const parent = set && tier ? await validate(set, tier) : undefined;
			const [model, thinking] = [ctx.model, pi.getThinkingLevel()];
			try {
				if (parent && !(await pi.setModel(parent.model))) throw new Error(`The host refused ${parent.id}.`);
				if (set && tier) pi.setThinkingLevel(parent?.thinking ?? routeFor(set, tier, PARENT).thinkingLevel ?? thinking);
				const mode = tier ?? (keepsSavedTier ? values.mode : "off");
				const changes = Object.entries({ mode, profile: profile ?? values.profile }).filter(
					([key, value]) => value !== values[key as "mode" | "profile"],
				);
				if (changes.length > 0)
					await saveJson(
						app,
						changes.map(([key, value]) => [[key], value]),
					);
				pinned = set;
			} catch (error) {
				if (tier && model) await pi.setModel(model).then(() => pi.setThinkingLevel(thinking));
				throw error;
			}
		},
	};

	/** Says everything that is missing at once. Returns the primary's route, unless it is to stay as it is. */
	async function validate(set: RouteSet, tier: Tier): Promise<Route | undefined> {
		const cards = await Promise.all(BUILT_IN.map(loadBuiltInAgent));
		const steps = [
			() => routes.resolve(PARENT, routeFor(set, tier, PARENT), set),
			...cards.map((card) => () => routes.place(card, tier, set).route),
		];
		const results = await Promise.allSettled(steps.map(async (step) => step()));
		const optional = set.profile === undefined && set.parentModel ? 1 : 0;
		const problems = results
			.slice(optional)
			.flatMap((result) => (result.status === "rejected" ? messageOf(result.reason) : []));
		if (problems.length > 0) throw new Error(problems.join("\n"));
		const [parent] = results;
		if (parent?.status === "fulfilled") return parent.value;
		app.notices.autonomous({ level: "warning", text: `${messageOf(parent?.reason)} The agent keeps its model.` });
		return undefined;
	}

	return routes;
}
