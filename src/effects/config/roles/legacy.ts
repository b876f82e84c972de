/** `subagent-kit.json` is an earlier name of `pi-advisor.json`. It counts only until that file has routes of its own. */
import { basename } from "node:path";
import type { Layer } from "../layer.ts";
import { type Key, SETTINGS } from "../table.ts";

/** The settings that hold routes. */
export const ROUTE_HOLDERS = ["parentModel", "agents", "modes", "profiles"] as const;

export function legacyLayer(layers: Layer[]): Layer | undefined {
	return layers.find(({ source }) => basename(source) === "subagent-kit.json");
}

/** The files that may hold routes, the older name first. Another advisor keeps a `pi-advisor.json` in `extensions`. */
export function routeLayers(layers: Layer[]): Layer[] {
	return layers.filter(({ source }) => /(?<![\\/]extensions)[\\/](subagent-kit|pi-advisor)\.json$/.test(source));
}

export function isAboutRoles([key]: [string, unknown]): boolean {
	return SETTINGS[key as Key].home === "roles";
}

/** A file that cannot be read may have routes too. A cap or a protection in the leftover file stays in force. */
export function withoutLeftover(layers: Layer[]): Layer[] {
	const [legacy, own] = routeLayers(layers);
	if (!legacy || !own || !(own.skipped || ROUTE_HOLDERS.some((key) => key in own.values))) return layers;
	const values = Object.fromEntries(Object.entries(legacy.values).filter((entry) => !isAboutRoles(entry)));
	return layers.with(layers.indexOf(legacy), { ...legacy, values, problems: [], skipped: false });
}
