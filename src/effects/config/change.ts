/** A save through a command. Its answer says either that it took effect, or which file prevents that. */
import { isAbsolute } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { shortPath, showValue } from "./describe.ts";
import { defaultIn } from "./foreign.ts";
import { type Layer, type Scope, type Sourced, THIS_SESSION } from "./layer.ts";
import type { Config } from "./resolve.ts";
import type { Advisor } from "./roster.ts";
import { splitChain, splitLevel } from "./routes.ts";
import { saveSetting } from "./save.ts";
import type { Settings } from "./settings.ts";
import { JSON_KEYS, type Key, SETTINGS, type Values } from "./table.ts";

export function pinsLevel(selector: string | null): boolean {
	return splitChain(selector ?? "").some((link) => splitLevel(link).level);
}

/** The settings that another one can leave without effect. */
const OVERRULED: [keys: Key[], by: Key, when: (values: Values, saved: unknown) => unknown][] = [
	[
		[
			"triggers",
			"tools",
			"maxBehind",
			"reviewReads",
			"flushTimeoutMs",
			"flushOnSettled",
			"midPauseMs",
			"maxToolRounds",
		],
		"preset",
		({ preset }) => preset,
	],
	[
		["triggers"],
		"flushOnSettled",
		(values, saved) => !values.flushOnSettled && showValue(saved).includes("agent_settled"),
	],
	[["maxBehind", "reviewReads", "flushTimeoutMs"], "triggers", ({ triggers }) => !triggers.includes("turn_end")],
	[["midPauseMs"], "triggers", ({ triggers }) => !triggers.includes("mid_pause")],
	[["contextTokens"], "contextChars", ({ contextChars }) => contextChars],
	[["contextChars"], "contextTokens", ({ contextChars }, saved) => saved && !contextChars],
	[["thinkingLevel"], "model", ({ model }) => pinsLevel(model)],
	[["consult.thinking"], "consult.model", (values) => pinsLevel(values["consult.model"])],
];

/** Such as `maxBehind is 3 (default)`. */
export function current(settings: Settings, key: Key, { values, sources }: Sourced = settings.config): string {
	return `${key} is ${showValue(values[key])} (${shortPath(settings, sources[key] ?? "default")})`;
}

interface Change {
	scope: Scope;
	key: Key;
	/** `undefined` restores the default. */
	value: unknown;
	/** The file that was written. */
	path: string;
}

function overruledBy({ values }: Sourced, { key, value }: Change): Key | undefined {
	return OVERRULED.find(([keys, , when]) => value !== undefined && keys.includes(key) && when(values, value))?.[1];
}

/** The file or variable whose value for the same key applies instead of the saved one. */
function outrankedBy({ layers, sources, values }: Config, { scope, key, value, path }: Change): Layer | undefined {
	const layer = layers.find(({ source }) => source === sources[key]);
	if (!layer || layer.source === path) return undefined;
	if (isDeepStrictEqual(values[key], value === undefined ? defaultIn(layer, key) : value)) return undefined;
	// A removal is meant to uncover a default, or the user's value under a project's.
	const beneath = layer.implied || (scope === "project" && layer.scope === "user" && isAbsolute(layer.source));
	return beneath ? undefined : layer;
}

function remedy({ source, scope }: Layer, change: Change): string {
	if (!isAbsolute(source)) return "That variable wins over every file.";
	if (scope === change.scope) return "Remove it there by hand.";
	return "A project wins over your default, so save it for this project too.";
}

/** The setting of an advisor's own that keeps a change at the top level from reaching it. */
function obstacleFor(advisor: Advisor, top: Sourced, change: Change): Key | undefined {
	const { key } = change;
	const differs = advisor.sources[key] && !isDeepStrictEqual(advisor.values[key], top.values[key]);
	return overruledBy(advisor, change) ?? (differs ? key : undefined);
}

/** One line for each thing that keeps a change from taking effect. */
function obstacles(settings: Settings, change: Change): string[] {
	const { config } = settings;
	const { key } = change;
	const here = "It has no effect here, because";
	const layer = outrankedBy(config, change);
	if (layer) return [`${here} ${current(settings, key)}. ${remedy(layer, change)}`];
	if (SETTINGS[key].home !== "advisor") {
		const by = config.sources[key] === THIS_SESSION ? key : overruledBy(config, change);
		return by ? [`${here} ${current(settings, by)}.`] : [];
	}
	return config.advisors.flatMap((advisor) => {
		const by = obstacleFor(advisor, config, change);
		return by ? `It has no effect on advisor "${advisor.name}", whose ${current(settings, by, advisor)}.` : [];
	});
}

/** Saves a setting, or with `undefined` restores its default, and returns what to tell the user. */
export async function changeSetting(settings: Settings, scope: Scope, key: Key, value: unknown): Promise<string> {
	if (scope === "project" && JSON_KEYS.includes(key))
		throw new Error(`"${key}" is a user setting and has no project scope.`);
	await settings.reload();
	const before = settings.config;
	const path = await saveSetting(settings, scope, key, value);
	const file = shortPath(settings, path);
	const against = obstacles(settings, { scope, key, value, path });
	if (value !== undefined) return [`Saved ${key}: ${showValue(value)} in ${file}.`, ...against].join("\n");

	const setsIt = ({ layers }: Config): boolean => layers.some(({ source, values }) => source === path && key in values);
	const hidden = settings.config.layers.findLast(
		(layer) => layer.scope === scope && layer.source !== path && isAbsolute(layer.source) && key in layer.values,
	);
	const removed = setsIt(before) ? `Removed from ${file}.` : `There was nothing to remove in ${file}.`;
	const done =
		hidden && setsIt(settings.config)
			? `Saved the default in ${file}, where it overrides ${shortPath(settings, hidden.source)}.`
			: removed;
	return [done, ...(against.length > 0 ? against : [`Now ${current(settings, key)}.`])].join("\n");
}
