/** How a turn ended, in the words of the charts. Every host reports its turns through this, a recorded one too. */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ToolResultMessage } from "@earendil-works/pi-ai";
import type { HostEvent } from "../../machines/events.ts";

export type TurnEnded = Extract<HostEvent, { type: "turn.ended" }>;

/** One reply of the primary, and the results of the calls that it made. */
export interface Turn {
	message: AgentMessage;
	toolResults: ToolResultMessage[];
}

/** What only a live host knows about a turn. */
interface Circumstances {
	/** The run was aborted, whatever the reply says. */
	aborted?: boolean;
	/** The host cut the reply short in order to try again, which is no stop by the user. */
	cutShort?: boolean;
	/** Another turn follows, even if this one called no tool. */
	moreQueued?: boolean;
}

export function outcomeOf({ message }: Turn, { aborted, cutShort }: Circumstances = {}): TurnEnded["outcome"] {
	const stopReason = message.role === "assistant" ? message.stopReason : undefined;
	if (cutShort) return "error";
	if (aborted || stopReason === "aborted") return "aborted";
	return stopReason === "error" ? "error" : "completed";
}

export function turnEnded(turn: Turn, circumstances: Circumstances = {}): TurnEnded {
	return {
		type: "turn.ended",
		outcome: outcomeOf(turn, circumstances),
		final: turn.toolResults.length === 0 && !circumstances.moreQueued,
		toolFailed: turn.toolResults.some((result) => result.isError),
	};
}
