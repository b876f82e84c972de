/** Gives the primary a tool only while it can be used, so that nobody pays for the declaration of one that cannot. */

import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { modeOf } from "../../machines/views.ts";
import type { App } from "../app.ts";
import { lazy } from "../base/lazy.ts";
import { withoutNulls } from "../base/records.ts";

interface Offer {
	name: string;
	wanted(app: App): boolean;
	load(app: App): Promise<ToolDefinition>;
}

const inTier = (app: App): boolean => modeOf(app.runtime.state).tier !== null;

const OFFERS: Offer[] = [
	{
		name: "advisor",
		wanted: (app) => app.settings.config.consultRoute !== undefined || inTier(app),
		load: async (app) => (await lazy(() => import("./consult.ts"))).consultTool(app),
	},
	...(["search", "subagent", "subagent_result", "subagent_send"] as const).map((name) => ({
		name,
		wanted: inTier,
		load: async (app: App) => (await lazy(() => import("./roles.ts"))).ROLE_TOOLS[name](app),
	})),
];

export function offerTools(app: App): void {
	const { pi } = app.host;
	const registered = new Set<string>();
	const offered = new Set<string>();
	app.settings.subscribe(async () => {
		for (const { name, wanted, load } of OFFERS) {
			// A tool that the user switched off by other means stays off until our answer changes.
			if (wanted(app) === offered.has(name)) continue;
			if (!offered.delete(name)) offered.add(name);
			if (!registered.has(name)) pi.registerTool({ ...(await load(app)), prepareArguments: withoutNulls });
			registered.add(name);
			const others = pi.getActiveTools().filter((active) => active !== name);
			await pi.setActiveTools(offered.has(name) ? [...others, name] : others);
		}
	});
}
