/** The only file that knows how XState represents things. It takes one chart through one event, purely. */
import {
	type AnyActorLogic,
	type AnyMachineSnapshot,
	type AnyStateMachine,
	type AnyStateNode,
	type AnyTransitionDefinition,
	type StateValue,
	transition,
} from "xstate";
import type { Effect, Reply } from "./effects.ts";
import type { Event, Message } from "./events.ts";
import type { Situation } from "./situation.ts";
import type { Channel } from "./vocabulary.ts";

/** A declared transition. `id` is the same in the journal and in the drawn chart. */
export interface Edge {
	id: string;
	from: string;
	to: string[];
	/** An event type, `after <delay>`, or empty for an eventless transition. */
	on: string;
	guard?: string;
}

export interface Outcome {
	snapshot: AnyMachineSnapshot;
	edges: Edge[];
	told: (Event | Message)[];
	effects: Effect[];
	reply: Reply;
	sentAs?: Channel;
	why?: string;
}

const AFTER = /^xstate\.after\.([^.]+)\./;

export function nodesOf(node: AnyStateNode): AnyStateNode[] {
	return [node, ...Object.values<AnyStateNode>(node.states).flatMap(nodesOf)];
}

function declared(machine: AnyStateMachine): [AnyTransitionDefinition, Edge][] {
	return nodesOf(machine.root).flatMap((node) =>
		[...node.transitions.values(), node.always ?? []].flatMap((candidates) =>
			candidates.map((definition, index): [AnyTransitionDefinition, Edge] => {
				const from = node.path.join(".");
				const delay = AFTER.exec(definition.eventType)?.[1];
				const on = delay ? `after ${delay}` : definition.eventType;
				const to = (definition.target ?? []).map((target) => target.path.join("."));
				const guard = typeof definition.guard === "string" ? { guard: definition.guard } : {};
				return [definition, { id: `${from}:${on}:${index}`, from, to, on, ...guard }];
			}),
		),
	);
}

export function edgesOf(machine: AnyStateMachine): Edge[] {
	return declared(machine).map(([, edge]) => edge);
}

/** `transition()` does not say which transitions it took, so each gets an action that does. */
export function traced<Machine extends AnyStateMachine>(machine: Machine): Machine {
	for (const [definition, edge] of declared(machine)) {
		definition.actions = [{ type: "taken", params: edge }, ...definition.actions];
	}
	return machine;
}

/** An empty value stands for the initial states. No entry action runs. */
export function resume(machine: AnyStateMachine, value: StateValue, context: object): AnyMachineSnapshot {
	return machine.resolveState({ value, context });
}

/** The dotted paths of the innermost active states. */
export function activeStates(snapshot: AnyMachineSnapshot): string[] {
	const leaves = snapshot._nodes.filter((node) => Object.keys(node.states).length === 0);
	// A resumed snapshot lists its nodes in another order.
	return leaves.sort((a, b) => a.order - b.order).map((node) => node.path.join("."));
}

/** `transition()` works out a logic's initial snapshot each time, only to drop it. This logic has one at hand. */
function logicAt(snapshot: AnyMachineSnapshot): AnyActorLogic {
	const { transition, getPersistedSnapshot } = snapshot.machine as AnyStateMachine;
	return { transition, getPersistedSnapshot, getInitialSnapshot: () => snapshot };
}

export function advance(
	owner: string,
	snapshot: AnyMachineSnapshot,
	signal: Event | Message,
	world: Situation,
): Outcome | undefined {
	const type =
		signal.type === "timer.fired"
			? snapshot._nodes.flatMap((node) => node.after).find((timer) => timer.delay === signal.delay)?.eventType
			: signal.type;
	// These checks cost far less than a transition that finds nothing to do.
	if (!type || !snapshot._nodes.some((node) => node.transitions.has(type))) return undefined;
	const event = { ...signal, type, world };
	if (!snapshot.can(event)) return undefined;

	const [next, actions] = transition(logicAt(snapshot), snapshot, event);
	const outcome: Outcome = { snapshot: next, edges: [], told: [], effects: [], reply: {} };
	for (const { type: action, params } of actions as { type: string; params: unknown }[]) {
		if (action === "taken") outcome.edges.push(params as Edge);
		else if (action === "tell") outcome.told.push(params as Message);
		else if (action === "explain") outcome.why = params as string;
		else if (action === "perform" && params) outcome.effects.push(params as Effect);
		else if (action === "reply") Object.assign(outcome.reply, params);
		else if (action === "send") outcome.sentAs = params as Channel;
		else if (action === "xstate.raise") {
			const { id, delay: ms } = params as { id: string; delay: number };
			outcome.effects.push({ type: "startTimer", owner, delay: AFTER.exec(id)?.[1] ?? id, ms });
		} else if (action === "xstate.cancel") {
			const { sendId } = params as { sendId: string };
			outcome.effects.push({ type: "cancelTimer", owner, delay: AFTER.exec(sendId)?.[1] ?? sendId });
		}
	}
	return outcome;
}
