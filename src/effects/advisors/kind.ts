/**
 * Theory of operation.
 *
 * An advisor is a role, a trigger starts a run, and a run yields notes or a report. The charts decide when a run starts
 * and whether its end still counts. This folder does the work in between, and has one file or folder for each kind of run:
 * `review`, `after-run`, `consult` and `role`. Each keeps its own prompt and tools, and they all use the one model loop.
 *
 * Every kind takes one `Run` and gives one `RunResult`, or throws. `runs.ts` builds the first when a chart starts a run,
 * and reports the second. A kind changes no lasting memory itself: it says what to remember, and that is applied only
 * if the chart accepts the run, which it does not once the run has gone stale.
 */
import type { PendingNote } from "../../machines/effects.ts";
import type { Draft } from "../../machines/vocabulary.ts";
import type { LoopRun } from "../model/job.ts";
import type { Memory } from "../model/memory.ts";

export interface Run<Input = unknown> extends LoopRun {
	/** Its advisor's undelivered notes when it started. */
	pending: PendingNote[];
	/** What its caller gave and the charts must not hold, such as the user's question. A run that a chart began has none. */
	input?: Input;
}

export interface RunResult {
	/** The model's closing words. */
	text: string;
	/** The provider sent neither content nor usage. */
	hollow?: boolean;
	/** For the charts to deliver. */
	report?: Draft;
	/** The held notes for which the request had no room. */
	unshown?: string[];
	remember?: Partial<Memory>;
	/** Commits what is kept outside its memory, under the same condition. */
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
