/** The whole state: one XState snapshot for each living chart, and a ledger of plain facts. */

import type { AnyMachineSnapshot, AnyStateMachine, SnapshotFrom, StateValue } from "xstate";
import { admission } from "./admission.ts";
import { autoConsult } from "./auto-consult.ts";
import { catchUpBackoff } from "./catch-up-backoff.ts";
import { commitGate } from "./commit-gate.ts";
import { delivery } from "./delivery.ts";
import { followThrough } from "./follow-through.ts";
import { holdReconfirm } from "./hold-reconfirm.ts";
import { immuneTurns } from "./immune-turns.ts";
import { resume, traced } from "./kernel.ts";
import { EMPTY_LEDGER, type Ledger } from "./ledger.ts";
import { midPause } from "./mid-pause.ts";
import { mode } from "./mode.ts";
import { modelHealth } from "./model-health.ts";
import { primary } from "./primary.ts";
import { refusals } from "./refusals.ts";
import { reviewCycle } from "./review-cycle.ts";
import { riskyCall } from "./risky-call.ts";
import { run } from "./run.ts";
import { stopReceipts } from "./stop-receipts.ts";
import { switchboard } from "./switchboard.ts";
import { task } from "./task.ts";
import { undo } from "./undo.ts";
import { verdict } from "./verdict.ts";

/**
 * In the order in which they reconsider. A review becomes due before anyone waits for it, and a note is stranded
 * only when no review is left to start.
 */
export const CHARTS = {
	switchboard: traced(switchboard),
	primary: traced(primary),
	"immune-turns": traced(immuneTurns),
	"stop-receipts": traced(stopReceipts),
	admission: traced(admission),
	run: traced(run),
	"review-cycle": traced(reviewCycle),
	"model-health": traced(modelHealth),
	"mid-pause": traced(midPause),
	"hold-reconfirm": traced(holdReconfirm),
	delivery: traced(delivery),
	"risky-call": traced(riskyCall),
	"commit-gate": traced(commitGate),
	refusals: traced(refusals),
	undo: traced(undo),
	"catch-up-backoff": traced(catchUpBackoff),
	"auto-consult": traced(autoConsult),
	"follow-through": traced(followThrough),
	verdict: traced(verdict),
	mode: traced(mode),
	task: traced(task),
} satisfies Record<string, AnyStateMachine>;

export type ChartName = keyof typeof CHARTS;

export interface Instance {
	/** The chart's name if there is only one of it, the id of a run, task or note, or a name such as `review:<advisor>`. */
	id: string;
	chart: ChartName;
	/** It does not hear an event that names another note, run, task, call or advisor. */
	address: { note?: string; run?: string; task?: string; call?: string; advisor?: string };
	snapshot: AnyMachineSnapshot;
}

export interface State {
	instances: Record<string, Instance>;
	ledger: Ledger;
}

export function spawn(chart: ChartName, id: string, address: Instance["address"], context: object): Instance {
	return { id, chart, address, snapshot: resume(CHARTS[chart], {}, context) };
}

export function initialState(): State {
	const singletons: [ChartName, object][] = [
		["switchboard", {}],
		["primary", { turns: 0, wakes: 0 }],
		["immune-turns", { turnsLeft: 0 }],
		["stop-receipts", { targets: 0, calls: [], receipts: [] }],
		["admission", {}],
		["mode", { tier: null, profile: null }],
		["refusals", { count: 0, refused: [] }],
		["commit-gate", {}],
		["undo", { copy: "" }],
		["catch-up-backoff", { timeouts: 0 }],
		["auto-consult", { errors: 0, repeats: 0 }],
	];
	const instances = singletons.map(([chart, context]) => [chart, spawn(chart, chart, {}, context)] as const);
	return { instances: Object.fromEntries(instances), ledger: EMPTY_LEDGER };
}

/** A snapshot that knows its chart's states and data, so that reading a state that was renamed does not compile. */
export type SnapshotOf<Name extends ChartName> = SnapshotFrom<(typeof CHARTS)[Name]>;

export function snapshotsOf<Name extends ChartName>(state: State, chart: Name): SnapshotOf<Name>[] {
	const instances = Object.values(state.instances).filter((instance) => instance.chart === chart);
	return instances.map(({ snapshot }) => snapshot as SnapshotOf<Name>);
}

/** The snapshot of a chart of which there is exactly one. */
export function only<Name extends ChartName>(state: State, chart: Name): SnapshotOf<Name> {
	return state.instances[chart]?.snapshot as SnapshotOf<Name>;
}

/** The state as JSON. Unlike a snapshot it holds state names, so only the same charts can resume from it. */
export interface Checkpoint {
	instances: (Omit<Instance, "snapshot"> & { value: StateValue; context: object })[];
	ledger: Ledger;
}

export function toCheckpoint({ instances, ledger }: State): Checkpoint {
	const plain = Object.values(instances).map(({ snapshot: { value, context }, ...rest }) => ({
		...rest,
		value,
		context,
	}));
	return { instances: plain, ledger };
}

export function fromCheckpoint({ instances, ledger }: Checkpoint): State {
	const resumed = instances.map(({ value, context, ...rest }) => {
		return [rest.id, { ...rest, snapshot: resume(CHARTS[rest.chart], value, context) }] as const;
	});
	return { instances: Object.fromEntries(resumed), ledger };
}
