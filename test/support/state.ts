/** The advisor's state as the event `pi-advisor:state` gives it. Tests wait on this, so that wording is free to change. */
import { fileURLToPath } from "node:url";
import { inspect, isDeepStrictEqual } from "node:util";

export const STATE_KEY = "test:state";
export const STATE_EXTENSION = fileURLToPath(new URL("extensions/state.ts", import.meta.url));

interface Published {
	mode: "on" | "unwatched" | "paused" | "off";
	sealed: boolean;
	reviews: number;
	unseen: number;
	held: number;
	inbox: number;
	/** One for each watcher. */
	phases: string[];
	failing: boolean;
	primaryWaits: boolean;
	consulting: boolean;
	spentUsd: number;
}

export interface State extends Published {
	/** The advisor is on, and some watcher has what it needs to review. */
	watching: boolean;
	reviewing: boolean;
}

export type Wanted = Partial<State> | ((state: State) => boolean);

/** Before the first event there is no text, and only what is derived here has a value. */
export function readState(json: string): State {
	const published: Published = json ? JSON.parse(json) : { phases: [] };
	const { mode, failing, phases } = published;
	return {
		...published,
		watching: mode === "on" && !failing && phases.some((phase) => phase === "idle" || phase === "reviewing"),
		reviewing: phases.includes("reviewing"),
	};
}

export function isReached(state: State, wanted: Wanted) {
	return typeof wanted === "function" ? wanted(state) : isDeepStrictEqual({ ...state, ...wanted }, state);
}

export const describeWanted = (wanted: Wanted) =>
	`the state ${typeof wanted === "function" ? wanted : inspect(wanted)}`;
