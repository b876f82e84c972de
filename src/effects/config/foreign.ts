/**
 * Key maps for the files of other advisors, so that switching needs no set-up. We never write these files. A key that
 * one leaves out has that advisor's default, where it decides what is sent or when.
 */

import { isRecord } from "../base/records.ts";
import { choice, flag } from "./kinds.ts";
import { emptyLayer, type Layer } from "./layer.ts";
import type { Extras } from "./read-layer.ts";
import { alias, IMPLICIT, readSharedName } from "./read-layer.ts";
import { FOLLOW_CHAT } from "./routes.ts";
import { DEFAULTS, type Key, THINKING_LEVELS, type Values } from "./table.ts";

type Reader = (data: Record<string, unknown>, layer: Layer) => void;

/** The defaults that `preset: after-run` changes. */
export const AFTER_RUN: Partial<Values> = {
	"delivery.minSeverity": "concern",
	finalCheck: false,
	maxNotesPerUpdate: 2,
	toolResults: "excerpt",
};

const TRIGGERS_FILE_DEFAULTS: Partial<Values> = {
	triggers: ["turn_end", "tool_error", "agent_settled"],
	maxBehind: 1,
	maxToolRounds: 2,
	thinkingLevel: "off",
	contextChars: 24_000,
	toolResults: "excerpt",
	instructionsFrom: "project",
	"delivery.interruptFrom": "nit",
};

/** `advisor.json` */
export const readConsultFile: Reader = (data, layer) =>
	readSharedName(data, layer, [], {
		model: alias("consult.model"),
		thinking: alias("consult.thinking"),
		onDone: alias("consult.onDone"),
		whenStuck: alias("consult.whenStuck"),
		timeoutMs: alias("consult.timeoutMs"),
	});

/** The `advisor` key of pi's `settings.json` */
export const readAfterRunKey: Reader = ({ advisor }, layer) => {
	const data = typeof advisor === "boolean" ? { enabled: advisor } : advisor;
	if (!isRecord(data)) return;
	const recognised = readSharedName(data, layer, ["model"], {
		enabled: alias("main"),
		minSeverity: alias("delivery.minSeverity"),
		maxNotesPerTurn: alias("maxNotesPerUpdate"),
		interruptBlockers: alias("delivery.notifyBlockers"),
	});
	if (recognised) layer.defaults = { main: false };
	if (layer.values.model || layer.values.main) layer.values.preset = "after-run";
};

/** `extensions/pi-advisor.json` */
export const readTriggersFile: Reader = (data, layer) => {
	const thinking: { on?: boolean; level: Values["thinkingLevel"] } = { level: "medium" };
	const extras: Extras = {
		enabled: alias("main"),
		advisorModel: alias("model"),
		thinking: (raw) => (thinking.on = flag.parse(raw)),
		thinkingLevel: (raw) => (thinking.level = choice(THINKING_LEVELS).parse(raw)),
		turnInterval: alias("maxBehind"),
		interrupting: alias("delivery.interruptFrom", (raw) => (flag.parse(raw) ? "nit" : "concern")),
		syncLag: alias("syncBacklog"),
		instructionsMode: alias("instructionsFrom"),
	};
	const shared = ["contextChars", "maxToolRounds", "maxRetries", "midPauseMs", "cacheRetention"] as const;
	if (!readSharedName(data, layer, [...shared, "systemPrompt", "triggers"], extras)) return;
	layer.defaults = TRIGGERS_FILE_DEFAULTS;
	const { values } = layer;
	if (thinking.on !== undefined) values.thinkingLevel = thinking.on ? thinking.level : "off";
	// There, a finished run always gets its last review.
	if (values.triggers?.includes("turn_end"))
		values.triggers = [...new Set([...values.triggers, "agent_settled" as const])];
};

/** What "default" means for a key to the user of this file. */
export function defaultIn({ defaults, values }: Layer, key: Key): unknown {
	if (key === "model") return FOLLOW_CHAT;
	return { ...DEFAULTS, ...(values.preset && AFTER_RUN), ...defaults }[key];
}

function impliedBy({ source }: Layer, values: Partial<Values>): Layer {
	return { ...emptyLayer(`${source} (by default)`, "user"), foreign: true, implied: true, values };
}

/** What a file lacks before its advisor would review. Those advisors never fall back on the chat model. */
function lackOf({ values, defaults }: Layer, hasOwnModel: boolean): "enabled" | "model" | undefined {
	if ((values.main ?? defaults?.main) === false) return "enabled";
	return values.model || hasOwnModel ? undefined : "model";
}

/** Adds the layers that say what other advisors' files mean by leaving keys out. */
export function withTheirDefaults(layers: Layer[], sessionModels: Record<string, string>): Layer[] {
	const theirs = layers.filter(({ defaults }) => defaults);
	const own = layers.filter(({ scope, foreign }) => scope === "user" && !foreign);
	const entries = own.flatMap((layer) => layer.entries);
	const last = theirs.at(-1);
	// Whoever has replaced the implicit advisor by a roster has moved on from those files.
	if (!last || (entries.length > 0 && !entries.some(({ id }) => id === IMPLICIT))) return layers;

	const implied = theirs.map((layer) => {
		const { main: _main, ...values } = layer.defaults ?? {};
		return impliedBy(layer, values);
	});
	const hasOwnModel =
		Object.hasOwn(sessionModels, IMPLICIT) || [...own, ...entries].some(({ values }) => values.model || values.preset);
	const lacks = theirs.every((layer) => lackOf(layer, hasOwnModel)) && lackOf(last, hasOwnModel);
	if (!lacks || last.values.main === false) return [...implied, ...layers];
	const off = { ...impliedBy(last, { main: false }), dormant: { file: last.source, lacks } };
	return [...implied, ...layers.toSpliced(layers.indexOf(last) + 1, 0, off)];
}
