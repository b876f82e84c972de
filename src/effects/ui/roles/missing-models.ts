/** When a tier's models are missing, the user picks from those that they have. Nothing stands in unless they say so. */
import type { ModeChoice, Tier } from "../../../machines/vocabulary.ts";
import { shortPath } from "../../config/describe.ts";
import { type Address, decidingAddress, keyOf, valueAt } from "../../config/roles/route-keys.ts";
import { type RouteChange, saveRoutes } from "../../config/roles/save-routes.ts";
import { PARENT, type RouteSet, readRouteSet, routeFor } from "../../config/roles/tiers.ts";
import { nameOf } from "../../config/routes.ts";
import { choose } from "../panels/menu.ts";
import { chooseModel } from "../panels/model-picker.ts";
import type { Parts, Screen } from "../parts.ts";
import { switchMode } from "./switch.ts";

type Needs = Parts<"core" | "models" | "notices" | "platform" | "roles" | "settings">;

/** Of the models that the user has already chosen for something, the one whose job is nearest. */
function nearestChoice({ settings, models }: Needs, role: string): string | undefined {
	const { consultRoute, advisors, values } = settings.config;
	const watcher = values.main ? advisors[0]?.routes[0]?.model : undefined;
	const own = role === PARENT ? undefined : role === "advisor" ? (consultRoute?.model ?? watcher) : watcher;
	const model = own ?? models.chat().model;
	return model && nameOf(model);
}

async function pickEach(screen: Screen<Needs>, set: RouteSet, tier: Tier, gaps: Address[]): Promise<RouteChange[]> {
	const changes: RouteChange[] = [];
	for (const address of gaps) {
		const { role } = address;
		const where = address.tier ?? "all tiers";
		const title = `Model for ${role} · ${where}, in place of ${routeFor(set, tier, role).model ?? "none"}`;
		const chosen = await chooseModel(screen, { title, saved: nearestChoice(screen.parts, role) });
		if (!chosen) return [];
		changes.push([address, chosen.selector]);
	}
	return changes;
}

/** No changes if the user backs out, or if the switch failed for another reason. */
async function askForModels(screen: Screen<Needs>, tier: Tier, profile: string | null): Promise<RouteChange[]> {
	const { parts } = screen;
	const set = readRouteSet(parts.settings.config, { profile, tier });
	const roles = await (await parts.roles()).placer.lacking(tier, set);
	const gaps = roles.map((role) => decidingAddress(set, tier, role, "model"));
	if (gaps.length === 0) return [];
	const offered = gaps.map((address): RouteChange => [address, nearestChoice(parts, address.role)]);
	const missing = roles.map((role) => `${routeFor(set, tier, role).model ?? "a model"} for ${role}`);
	const lacks = `Unknown or without credentials: ${missing.join(", ")}.`;
	// A model that the user named may only be logged out, so no single key replaces it.
	const allDefaults = offered.every(([address, model]) => model && valueAt(set, address) === undefined);
	const takeOffer = {
		label: "Use the models that I have chosen",
		about: `Saves ${offered.map(([{ role }, model]) => `${model} for ${role}`).join(", ")}.\n${lacks}`,
		value: offered.map(([, model]) => model).join(", "),
		is: () => offered,
	};
	const pick = { label: "Pick from my models", about: lacks, is: () => pickEach(screen, set, tier, gaps) };
	const leave = { label: "Leave the tier as it is", about: lacks, is: () => [] };
	const answer = await choose<() => RouteChange[] | Promise<RouteChange[]>>(
		screen,
		`Tier ${tier} has no model for ${roles.join(", ")}`,
		allDefaults ? [takeOffer, pick, leave] : [leave, pick],
	);
	return (await answer?.()) ?? [];
}

export async function switchOrOffer(screen: Screen<Needs>, wanted: ModeChoice, keepsSavedTier = false): Promise<void> {
	const { parts, ctx } = screen;
	try {
		await switchMode(parts, wanted, keepsSavedTier);
	} catch (error) {
		const { tier, profile } = wanted;
		if (!tier || !ctx.hasUI || !ctx.isIdle()) throw error;
		// Routes that cannot be read are what the error is about already.
		const changes = await askForModels(screen, tier, profile).catch(() => []);
		if (changes.length === 0) throw error;
		const file = shortPath(parts.settings, await saveRoutes(parts.settings, changes));
		parts.notices.answer(`Saved ${changes.map(([address]) => keyOf(address)).join(", ")} in ${file}.`);
		await switchMode(parts, wanted, keepsSavedTier);
	}
}
