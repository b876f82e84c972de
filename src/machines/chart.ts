/** What every chart is written with: one way to edit its own data, and five to reach beyond it. */
import { type Draft, produce } from "immer";
import { type ActionFunction, assign, setup } from "xstate";
import type { Effect, Reply } from "./effects.ts";
import type { Event, Message } from "./events.ts";
import type { Situation } from "./situation.ts";
import type { Channel, Notice } from "./vocabulary.ts";

export type Signal = (Event | Message) & { world: Situation };

export interface Heard<Context, E = Signal> {
	context: Context;
	event: E;
}

interface Output<Type extends string, Context, E, Params> {
	type: Type;
	params: (scope: Heard<Context, E>) => Params;
}

/** The pure `transition()` returns these actions instead of running them, and the kernel collects them. */
const collected = {
	tell: (_: unknown, _event: Event | Message): void => {},
	perform: (_: unknown, _effect: Effect | undefined): void => {},
	reply: (_: unknown, _reply: Reply): void => {},
	explain: (_: unknown, _why: string): void => {},
	send: (_: unknown, _channel: Channel): void => {},
};

export function chart<Context extends object>() {
	return setup({ types: {} as { context: Context; events: Signal; input: Context }, actions: collected });
}

/** Changes the chart's own data. */
export function edit<Context extends object, E extends Signal>(
	recipe: (draft: Draft<Context>, event: E) => unknown,
): ActionFunction<Context, E, Signal, undefined, never, never, never, never, never> {
	return assign(({ context, event }) => produce(context, (draft) => void recipe(draft, event)));
}

/** Tells the other charts something, within the same event. */
export function tell<Context, E>(
	params: (scope: Heard<Context, E>) => Event | Message,
): Output<"tell", Context, E, Event | Message> {
	return { type: "tell", params };
}

/** Asks the effects layer for I/O. */
export function perform<Context, E>(
	params: (scope: Heard<Context, E>) => Effect,
): Output<"perform", Context, E, Effect> {
	return { type: "perform", params };
}

/** Tells the user something, if there is a text. That spares a second transition which would differ only in this. */
export function notify<Context, E>(
	level: Notice["level"],
	text: (scope: Heard<Context, E>) => string | undefined,
): Output<"perform", Context, E, Effect | undefined> {
	const params = (scope: Heard<Context, E>): Effect | undefined => {
		const said = text(scope);
		return said === undefined ? undefined : { type: "notify", notice: { level, text: said } };
	};
	return { type: "perform", params };
}

/** Puts a reason into the trace, where the name of a guard does not say enough. */
export function explain<Context, E>(
	params: (scope: Heard<Context, E>) => string,
): Output<"explain", Context, E, string> {
	return { type: "explain", params };
}

/** Answers whoever dispatched the event. */
export function reply(params: Reply): { type: "reply"; params: Reply } {
	return { type: "reply", params };
}

/** Puts the note, or the news of the task, into the one message that this event sends. */
export function send(params: Channel): { type: "send"; params: Channel } {
	return { type: "send", params };
}
