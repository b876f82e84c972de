/** Dispatch, commit, perform. The runtime holds the only mutable reference to the state, and the timers. */
import type { Effect, Reply } from "../machines/effects.ts";
import type { Event } from "../machines/events.ts";
import { reduce } from "../machines/reducer.ts";
import { initialState } from "../machines/state.ts";
import type { View } from "../machines/views.ts";
import { viewOf } from "../machines/views.ts";
import type { Commit, Core, Dispatched, DispatchStatus } from "./ports.ts";

type Performed = Exclude<Effect, { type: "startTimer" | "cancelTimer" }>;

/** A performer must not block. Whatever it starts ends in a dispatch, on failure too. */
export type Performers = { [Type in Performed["type"]]: (effect: Extract<Performed, { type: Type }>) => void };

export interface Runtime extends Core {
	/** The performers need the runtime, so it is made first and given them here. It takes no event until then. */
	start(performers: Performers, onError: (error: unknown) => void): void;
	/** Ends every run and timer. Later events are ignored, since the host's handles are stale by then. */
	close(): void;
}

const WHY_UNHEARD: Partial<Record<DispatchStatus, string>> = {
	closed: "The session has ended.",
	failed: "The advisor had an internal error, so nothing was changed.",
	queued: "The advisor is busy with another event, and takes this one next.",
};

/** Why the charts could not answer, in words for the user. It gives nothing if they did. */
export function whyUnheard({ status }: Dispatched): string | undefined {
	return WHY_UNHEARD[status];
}

/** The charts' own reply, in which a missing verdict means no. If they could not answer, it throws the reason. */
export function heard(reply: Dispatched): Reply {
	const reason = whyUnheard(reply);
	if (reason) throw new Error(reason);
	return reply;
}

export function createRuntime(): Runtime {
	let state = initialState();
	let queue: Event[] | undefined;
	let view: View | undefined;
	let running: { performers: Performers; onError: (error: unknown) => void } | undefined;
	const timers = new Map<string, NodeJS.Timeout>();
	const listeners = new Set<(commit: Commit) => void>();

	function dispatch(event: Event): Dispatched {
		if (!running) return { status: "closed" };
		if (queue) {
			queue.push(event);
			return { status: "queued" };
		}
		queue = [];
		const reply = step(event);
		for (const raised of queue) step(raised);
		queue = undefined;
		return reply;
	}

	function step(event: Event): Dispatched {
		const before = state;
		const result = attempt(() => reduce(before, event));
		if (!result) return { status: "failed" };
		if (result.state === before) return { status: "ignored" };
		state = result.state;
		view = undefined;
		for (const effect of result.effects) attempt(() => perform(effect));
		for (const listener of listeners) attempt(() => listener({ ...result, event, before }));
		return { ...result.reply, status: "handled" };
	}

	function perform(effect: Effect): void {
		if (effect.type !== "startTimer" && effect.type !== "cancelTimer") {
			(running?.performers[effect.type] as ((effect: Performed) => void) | undefined)?.(effect);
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
			running?.onError(error);
			return undefined;
		}
	}

	return {
		start(performers, onError) {
			running = { performers, onError };
		},
		view: () => (view ??= viewOf(state)),
		dispatch,
		subscribe(listener) {
			listeners.add(listener);
			return () => listeners.delete(listener);
		},
		close() {
			dispatch({ type: "session.closed" });
			running = undefined;
			for (const timer of timers.values()) clearTimeout(timer);
		},
	};
}
