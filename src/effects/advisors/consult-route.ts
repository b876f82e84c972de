import { lazy } from "../base/lazy.ts";
import type { Route } from "../config/routes.ts";
import type { Settings } from "../config/settings.ts";
import type { Ports } from "../ports.ts";
import type { Roles } from "./role/roles.ts";

type Needs = Pick<Ports, "core"> & { settings: Settings; roles: () => Promise<Roles> };

/** The consult model, or else the active tier's advisor, if that runs on one of the host's models. */
export async function consultRouteOf({ core, settings, roles }: Needs): Promise<Route | undefined> {
	const { tier } = core.view().effort;
	if (settings.config.consultRoute || !tier) return settings.config.consultRoute;
	const { loadBuiltInAgent } = await lazy(() => import("../config/roles/card.ts"));
	return (await roles()).placer.place(await loadBuiltInAgent("advisor"), tier).route;
}
