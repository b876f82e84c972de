/** Key maps for the files of other advisors, so that switching needs no set-up. We never write these files. */

import { isRecord } from "../base/records.ts";
import { choice, flag, integer, text } from "./kinds.ts";
import type { Layer } from "./layer.ts";
import type { Extras } from "./read-layer.ts";
import { alias, readSharedName } from "./read-layer.ts";
import { THINKING_LEVELS } from "./table.ts";

type Reader = (data: Record<string, unknown>, layer: Layer) => void;

/** Their budget counts the conversation alone, and ours the system prompt and tools too. */
const OVERHEAD_TOKENS = 2500;

export function charsToTokens(raw: unknown): number {
	return Math.ceil(integer(512, 200_000).parse(raw) / 4) + OVERHEAD_TOKENS;
}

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
	if (!isRecord(advisor)) return;
	readSharedName(advisor, layer, ["model"], {
		enabled: alias("main"),
		minSeverity: alias("delivery.minSeverity"),
		maxNotesPerTurn: alias("maxNotesPerUpdate"),
		interruptBlockers: alias("delivery.notifyBlockers"),
	});
	if (layer.values.model) layer.values.preset = "after-run";
};

/** `extensions/pi-advisor.json` */
export const readTriggersFile: Reader = (data, layer) => {
	const thinking: { on?: boolean; level: string } = { level: "medium" };
	const extras: Extras = {
		enabled: alias("main"),
		advisorModel: alias("model"),
		thinking: (raw) => (thinking.on = flag.parse(raw)),
		thinkingLevel: (raw) => (thinking.level = choice(THINKING_LEVELS).parse(raw)),
		contextChars: alias("contextTokens", charsToTokens),
		turnInterval: alias("maxBehind"),
		interrupting: alias("delivery.interruptFrom", (raw) => (flag.parse(raw) ? "nit" : "concern")),
		syncLag: alias("syncBacklog"),
		instructionsMode: alias("instructionsFrom"),
	};
	const shared = ["maxToolRounds", "maxRetries", "midPauseMs", "cacheRetention", "systemPrompt", "triggers"] as const;
	readSharedName(data, layer, [...shared], extras);
	const { values } = layer;
	if (values.model) values.model = `${text.parse(values.model)}:${thinking.on ? thinking.level : "off"}`;
	// There, a finished run always gets its last review.
	if (values.triggers?.includes("turn_end"))
		values.triggers = [...new Set([...values.triggers, "agent_settled" as const])];
};
