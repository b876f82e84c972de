/** Who gives a second opinion on the whole conversation. */
import { lazy } from "../base/lazy.ts";
import type { Config } from "../config/resolve.ts";
import { consultsAreOff } from "../config/roster.ts";
import type { Route } from "../config/routes.ts";
import type { Settings } from "../config/settings.ts";
import type { Ports } from "../ports.ts";
import type { Roles } from "./role/roles.ts";

type Needs = Pick<Ports, "core"> & { settings: Settings };

/** The task for an advisor role that stands in for the consult model. */
export const WHOLE_WORK = { task: "Review the work so far.", inheritConversation: true };

/** Why the user's own choice leaves no model to ask. Nothing stands in then. */
export function whyNoConsults(config: Config): string | undefined {
	if (consultsAreOff(config)) return "second opinions are turned off";
	const chosen = config.values["consult.model"];
	return chosen && !config.consultRoute ? `the consult model "${chosen}" is unknown or has no credentials` : undefined;
}

/** The active tier's advisor serves only a user who has made no choice for consults. */
export function tierServesConsults({ core, settings: { config } }: Needs): boolean {
	return core.view().effort.tier !== null && !config.consultRoute && !whyNoConsults(config);
}

/** Gives nothing, too, where the tier's advisor runs on a runtime provider's own model. */
export async function consultRouteOf(parts: Needs & { roles: () => Promise<Roles> }): Promise<Route | undefined> {
	const { tier } = parts.core.view().effort;
	if (!tier || !tierServesConsults(parts)) return parts.settings.config.consultRoute;
	const { loadBuiltInAgent } = await lazy(() => import("../config/roles/card.ts"));
	return (await parts.roles()).placer.place(await loadBuiltInAgent("advisor"), tier).route;
}
