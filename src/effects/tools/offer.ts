/** Gives the primary a tool only while it can be used, so that nobody pays for the declaration of one that cannot. */

import type { ExtensionAPI, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { lazy } from "../base/lazy.ts";
import { withoutNulls } from "../base/records.ts";
import type { ToolCards, ToolParts } from "./parts.ts";

interface Offer {
	name: string;
	wanted(parts: ToolParts): boolean;
	load(parts: ToolParts, pi: ExtensionAPI): Promise<ToolDefinition>;
}

const inTier = (parts: ToolParts): boolean => parts.core.view().effort.tier !== null;

const OFFERS: Offer[] = [
	{
		name: "advisor",
		wanted: (parts) => parts.settings.config.consultRoute !== undefined || inTier(parts),
		load: async (parts, pi) => (await lazy(() => import("./consult.ts"))).consultTool(parts, () => pi.getActiveTools()),
	},
	...(["search", "subagent", "subagent_result", "subagent_send"] as const).map((name) => ({
		name,
		wanted: inTier,
		load: async ({ core, platform, settings, roles }: ToolParts) =>
			(await lazy(() => import("./roles.ts"))).ROLE_TOOLS[name]({ core, platform, settings, roles }),
	})),
];

export function offerTools(parts: ToolParts, pi: ExtensionAPI, cards: () => Promise<ToolCards>): void {
	const registered = new Set<string>();
	const offered = new Set<string>();
	parts.settings.subscribe(async () => {
		for (const { name, wanted, load } of OFFERS) {
			// A tool that the user switched off by other means stays off until our answer changes.
			if (wanted(parts) === offered.has(name)) continue;
			if (!offered.delete(name)) offered.add(name);
			if (!registered.has(name)) {
				const { runCall, runResult } = await cards();
				pi.registerTool({
					...(await load(parts, pi)),
					prepareArguments: withoutNulls,
					renderCall: (args, theme) => runCall(name, args, theme),
					renderResult: runResult(await parts.roles()),
				});
			}
			registered.add(name);
			const others = pi.getActiveTools().filter((active) => active !== name);
			await pi.setActiveTools(offered.has(name) ? [...others, name] : others);
		}
	});
}
