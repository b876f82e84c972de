/** Dispatch, commit, perform. The runtime holds the only mutable reference to the state, and the timers. */
import type { Effect, Reply } from "../machines/effects.ts";
import type { Event } from "../machines/events.ts";
import { type Result, reduce } from "../machines/reducer.ts";
import { initialState, type State } from "../machines/state.ts";

type Work = Exclude<Effect, { type: "startTimer" | "cancelTimer" }>;

/** A performer must not block. Whatever it starts ends in a dispatch, on failure too. */
export type Performers = { [Type in Work["type"]]: (effect: Extract<Work, { type: Type }>) => void };

export interface Commit extends Result {
	event: Event;
	before: State;
}

export interface Runtime {
	readonly state: State;
	/** An event raised while another is being performed waits its turn, and gets an empty reply. */
	dispatch(event: Event): Reply;
	/** Called after each event that changed something, once its effects are performed. Returns the way to stop. */
	subscribe(listener: (commit: Commit) => void): () => void;
	/** Ends every run and timer. Later events are ignored, since the host's handles are stale by then. */
	close(): void;
}

export function createRuntime(performers: Performers, onError: (error: unknown) => void): Runtime {
	let state = initialState();
	let queue: Event[] | undefined;
	let closed = false;
	const timers = new Map<string, NodeJS.Timeout>();
	const listeners = new Set<(commit: Commit) => void>();

	function dispatch(event: Event): Reply {
		if (closed) return {};
		if (queue) {
			queue.push(event);
			return {};
		}
		queue = [];
		const reply = step(event);
		for (const raised of queue) step(raised);
		queue = undefined;
		return reply;
	}

	function step(event: Event): Reply {
		const before = state;
		const result = attempt(() => reduce(before, event));
		if (!result || result.state === before) return {};
		state = result.state;
		for (const effect of result.effects) attempt(() => perform(effect));
		for (const listener of listeners) attempt(() => listener({ ...result, event, before }));
		return result.reply;
	}

	function perform(effect: Effect): void {
		if (effect.type !== "startTimer" && effect.type !== "cancelTimer") {
			(performers[effect.type] as (effect: Work) => void)(effect);
			return;
		}
		const { owner, delay } = effect;
		const key = `${owner} ${delay}`;
		clearTimeout(timers.get(key));
		timers.delete(key);
		if (effect.type === "cancelTimer") return;
		const fire = (): void => {
			timers.delete(key);
			dispatch({ type: "timer.fired", owner, delay });
		};
		timers.set(key, setTimeout(fire, effect.ms));
	}

	function attempt<T>(work: () => T): T | undefined {
		try {
			return work();
		} catch (error) {
			onError(error);
			return undefined;
		}
	}

	return {
		get state() {
			return state;
		},
		dispatch,
		subscribe(listener) {
			listeners.add(listener);
			return () => listeners.delete(listener);
		},
		close() {
			dispatch({ type: "session.closed" });
			closed = true;
			for (const timer of timers.values()) clearTimeout(timer);
		},
	};
}
