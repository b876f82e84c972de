/** What is kept in session metadata. It has our own schema and no state names, so charts can change under it. */
import type { ClosedNote, Mark, ModeChoice, Note, StopReceipt, Task, Usage } from "./vocabulary.ts";

/** Format 1 repeated the latest dismissals and all tasks in every snapshot. Read as changes, those give the same result. */
export const SNAPSHOT_VERSION = 2;

/** What each snapshot holds whole. */
export interface WholeState {
	version: typeof SNAPSHOT_VERSION;
	seq: number;
	/** Every note that the primary is not known to have. */
	notes: Note[];
	paused: boolean;
	stopped: boolean;
	stops: StopReceipt[];
	/** The model chosen for this session, by advisor id. */
	models: Record<string, string>;
	mode: ModeChoice;
}

/** Lists that grow with the session. A snapshot holds only what one event changed in them, and reading adds them up. */
export interface Changes {
	dismissed: ClosedNote[];
	tasks: Task[];
	/** Notes that were dropped or withdrawn. */
	ended?: ClosedNote[];
	marks?: Mark[];
	/** The ids of notes that the user brought back, which undoes their end and their mark. */
	restored?: string[];
}

export type Snapshot = WholeState & Changes;

export const EMPTY_SNAPSHOT: Snapshot = {
	version: SNAPSHOT_VERSION,
	seq: 0,
	notes: [],
	dismissed: [],
	paused: false,
	stopped: false,
	stops: [],
	models: {},
	mode: { tier: null, profile: null },
	tasks: [],
};

export interface Restoration {
	/** The branch's latest snapshot, with the id sequence and all the changes so far. */
	snapshot: Snapshot;
	/** The notes that have a receipt on the branch. */
	delivered: ClosedNote[];
	usage: Record<string, Usage>;
	/** The branch has a snapshot of a newer format, which one of ours would hide. */
	readOnly?: boolean;
}
