/**
 * Theory of operation.
 *
 * An advisor is a role, a trigger starts a run, and a run yields notes or a report. The charts decide when a run starts
 * and whether its end still counts. This folder does the work in between, and has one file or folder for each kind of run:
 * `review`, `after-run`, `consult` and `role`. Each keeps its own prompt and tools, and they all use the one model loop.
 *
 * Every kind takes one `Run` and gives one `RunResult`, or throws. `runs.ts` builds the first when a chart starts a run,
 * and reports the second. What a run achieves lasts only through its result's `accept`, which is called if the chart
 * accepts the run. So a review that fails or goes stale moves no cursor and adds no history, and the next sees its work.
 *
 * Three things do not wait for that. A history that is found stale expires at once. The cursor learns which entries were
 * sent, so that a chart can have refused ones passed over. And a role keeps each step, since its tools have had their effect.
 *
 * A run may start again under its id, perhaps on another model. A role then goes on, and the other kinds start over.
 */
import type { PendingNote } from "../../machines/effects.ts";
import type { Draft } from "../../machines/vocabulary.ts";
import type { LoopRun } from "../model/job.ts";
import type { Cursor } from "./cursor.ts";

export interface Run<Input = unknown> extends LoopRun {
	/** Only a watcher has a use for it. */
	cursor: Pick<Cursor, "position" | "unseen">;
	/** Its advisor's undelivered notes when it started. */
	pending: PendingNote[];
	/** What its caller gave and the charts must not hold, such as the user's question. A run that a chart began has none. */
	input?: Input;
}

export interface RunResult {
	/** The model's closing words. */
	text: string;
	/** The provider sent neither content nor usage. */
	isEmpty?: boolean;
	/** For the charts to deliver. */
	report?: Draft;
	/** The held notes for which the request had no room. */
	unshown?: string[];
	/** Makes what the run achieved last. */
	accept?: () => void;
	/** What a role says of its answer. */
	assessment?: Assessment;
}

export interface Assessment {
	verdict?: string;
	confidence?: string;
	stoppedBy?: "turn_budget";
	truncated?: boolean;
}

export interface RunKind<Input = unknown> {
	perform(run: Run<Input>): Promise<RunResult>;
}
