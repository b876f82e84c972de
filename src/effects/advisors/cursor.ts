/** How far one watcher has read the branch. Every change to that is made here. */
import type { CursorMove } from "../../machines/effects.ts";
import type { SessionBranch } from "../ports.ts";
import { findLast } from "../transcript/branch.ts";

/** An entry's id. `null` is the start of the session. */
export type Position = string | null;
type Move = Exclude<CursorMove, "forget">;

/** The entries after `from`, up to and including `to`. */
export interface Unseen {
	from: Position;
	to: Position;
	/** A run sends them to its model, which may refuse them. */
	attempt(): void;
	/** They count as reviewed. */
	accept(): void;
}

export interface Cursor {
	/** The last entry that the watcher has reviewed or passed over. */
	position(): Position;
	unseen(): Unseen;
	/** Carries out a chart's order, and says whether the watcher now stands elsewhere. */
	move(move: Move): boolean;
	/** Takes up the position that an earlier process left. */
	restore(position: Position): void;
}

export function createCursor(branch: SessionBranch): Cursor {
	let position: Position = null;
	/** The last entry that the latest run took on, whether or not that run completed. */
	let attempted: Position = null;

	function destination(move: Move): Position {
		if (move === "skip") return branch.getLeafId();
		if (move === "pass") return attempted ?? branch.getLeafId();
		if (move === "rewind") {
			const reply = findLast(branch, (entry) => entry.type === "message" && entry.message.role === "assistant");
			return reply ? reply.parentId : position;
		}
		const isOnBranch = position === null || findLast(branch, (entry) => entry.id === position);
		return isOnBranch ? position : branch.getLeafId();
	}

	return {
		position: () => position,
		unseen() {
			const to = branch.getLeafId();
			return {
				from: position,
				to,
				attempt() {
					attempted = to;
				},
				accept() {
					position = to;
				},
			};
		},
		move(move) {
			const before = position;
			position = destination(move);
			return position !== before;
		},
		restore(stored) {
			position = stored;
		},
	};
}
