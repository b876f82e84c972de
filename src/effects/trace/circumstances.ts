/** Reads from the recorded states who stopped the agent and why the advisor was halted, which no guard's name says. */
import type { Step } from "../../machines/reducer.ts";
import type { CheckpointLine, EventLine } from "../journal/format.ts";
import { type Circumstances, STOPPED } from "./words/scene.ts";

export interface Standing {
	/** The innermost active states of the charts, of which the switchboard and the primary matter here. */
	states: Partial<Record<Step["chart"], string[]>>;
	/** Who stopped the agent last, if the journal says. */
	stopper?: string;
	/** From the moment that a note is aimed at a commit, until that commit is refused. */
	atCommit?: boolean;
}

export function resumeAt(standing: Standing, { states }: CheckpointLine): void {
	// A new process, or the other side of a gap, may have a stop of its own.
	if (states.primary?.join() !== standing.states.primary?.join()) standing.stopper = undefined;
	standing.states = { switchboard: states.switchboard, primary: states.primary };
}

function stopperIn({ event, trace, effects }: EventLine): string | undefined {
	if (event.type === "session.restored") return undefined;
	if (trace.some(({ edges }) => edges.some(({ guard }) => guard === "refusedTooOften")))
		return "three refused calls had stopped the agent";
	const isOurs = effects.some(({ type }) => type === "abortPrimary");
	return `${isOurs ? "an advisor" : "you"} had stopped the agent`;
}

/** Takes in one move, before it is told. */
export function observe(standing: Standing, { chart, edges, states }: Step, line: EventLine): void {
	standing.states[chart] = states;
	if (edges.some(({ guard }) => guard === "noteStands")) standing.atCommit = true;
	if (edges.some(({ from }) => from === "waiting.settling")) standing.atCommit = false;
	if (edges.some(({ to }) => to.includes("permission.stopped"))) standing.stopper = stopperIn(line);
}

export function circumstancesOf(
	{ states, stopper = STOPPED, atCommit }: Standing,
	{ event }: EventLine,
): Circumstances {
	const isIn = (chart: Step["chart"], state: string): boolean => states[chart]?.includes(state) ?? false;
	let leave: string | undefined;
	if (event.type === "session.closed") leave = "the session was closing";
	else if (isIn("switchboard", "power.off")) leave = "you had switched the advisor off";
	else if (isIn("switchboard", "attention.paused")) leave = "you had paused the advisor";
	return {
		leave,
		halt: leave ?? (isIn("switchboard", "settings.sealed") ? "a settings file was broken" : undefined),
		stop: isIn("primary", "permission.stopped") ? stopper : undefined,
		atCommit,
	};
}
