/** Lets a history expire before the ceiling forces it, where that is cheaper or it no longer fits its model. */
import type { ExpiryReason } from "../../machines/vocabulary.ts";
import { type Dialogue, INSIDE, type Inside } from "./dialogue.ts";
import type { Job } from "./job.ts";
import { sizeOf } from "./window.ts";

/** At a new prompt, history beyond this is mostly about a finished task, and would be paid for in every request. */
const STALE_AT_PROMPT_TOKENS = 8000;
/** Without a cache, history is paid for in full, and above this size the brief is the better buy. */
const STALE_WHEN_COLD_TOKENS = 4000;
const CACHE_LIFE_MS = { short: 300_000, long: 3_600_000, none: Number.POSITIVE_INFINITY };

interface NextExchange extends Pick<Job, "route" | "cacheRetention"> {
	/** Stands for the advisor's instructions and tools. */
	build: string;
	/** It tells of a new prompt of the user's. */
	hasNewPrompt: boolean;
	/** Of the model's window. 0 is off. */
	expireAtPercent: number;
}

function staleness(inside: Inside, next: NextExchange): ExpiryReason | undefined {
	const limit = (next.route.model.contextWindow * next.expireAtPercent) / 100;
	if (limit > 0 && inside.reportedTokens >= limit) return "nearWindow";
	const tokens = sizeOf(inside.history, inside.overhead);
	if (next.hasNewPrompt && tokens > STALE_AT_PROMPT_TOKENS) return "newPrompt";
	const retention = next.cacheRetention ?? (process.env.PI_CACHE_RETENTION === "long" ? "long" : "short");
	const isCold = Date.now() - inside.lastRequestAt > CACHE_LIFE_MS[retention];
	return isCold && tokens > STALE_WHEN_COLD_TOKENS ? "coldCache" : undefined;
}

export function expireIfStale(dialogue: Dialogue, next: NextExchange): void {
	const inside = dialogue[INSIDE];
	const setup = `${next.build} ${next.route.id}`;
	const reason = inside.setup === setup ? staleness(inside, next) : "rebuilt";
	if (reason) dialogue.expire(reason);
	inside.setup = setup;
}
