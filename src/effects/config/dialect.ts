/** Oh My Pi's names for the cadence. There `reviewInterval` counts whatever `reviewMode` reviews: turns, or whole runs. */
import { isRecord } from "../base/records.ts";
import { choice, fold } from "./kinds.ts";
import { SETTINGS, type Values } from "./table.ts";

export function triggersOf(reviewMode: unknown): Values["triggers"] {
	return choice(["turn", "agent-end"]).parse(reviewMode) === "turn" ? SETTINGS.triggers.default : ["agent_settled"];
}

/** The setting that `reviewInterval` stands for, given an entry and then the top level of its file. */
export function intervalKey(...mappings: unknown[]): "maxBehind" | "runsPerReview" {
	for (const [key, raw] of mappings.filter(isRecord).flatMap((mapping) => Object.entries(mapping).reverse())) {
		if (fold(key) !== "reviewmode" && fold(key) !== "triggers") continue;
		try {
			const triggers = fold(key) === "triggers" ? SETTINGS.triggers.kind.parse(raw) : triggersOf(raw);
			return triggers.includes("turn_end") ? "maxBehind" : "runsPerReview";
		} catch {
			// A bad value is reported where it is read, and decides nothing.
		}
	}
	return "maxBehind";
}
