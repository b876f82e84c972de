/** What is kept in session metadata. It has our own schema and no state names, so charts can change under it. */
import type { ClosedNote, ModeChoice, Note, StopReceipt, Task, Usage } from "./vocabulary.ts";

export const SNAPSHOT_VERSION = 1;

export interface Snapshot {
	version: typeof SNAPSHOT_VERSION;
	seq: number;
	/** Every note that the primary is not known to have. */
	notes: Note[];
	/** The latest ones. Earlier ones are in the session's earlier snapshots. */
	dismissed: ClosedNote[];
	paused: boolean;
	stopped: boolean;
	stops: StopReceipt[];
	/** The model chosen for this session, by advisor id. */
	models: Record<string, string>;
	mode: ModeChoice;
	tasks: Task[];
}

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
	/** The branch's latest snapshot, with the id sequence and the dismissals of the whole session. */
	snapshot: Snapshot;
	/** The notes that have a receipt on the branch. */
	delivered: ClosedNote[];
	usage: Record<string, Usage>;
	/** The branch has a snapshot of a newer format, which one of ours would hide. */
	readOnly?: boolean;
}
