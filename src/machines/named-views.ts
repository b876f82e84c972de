/** The parts of `View` that answer one kind of question each. */
import type { PendingNote } from "./effects.ts";
import { atRest, type Situation, unattended } from "./situation.ts";
import type { ClosedNote, FollowedNote, Mark } from "./vocabulary.ts";

/** Where is each note of the session? */
export interface NotesView {
	/** Not delivered yet, wherever they wait. */
	pending: PendingNote[];
	/** Delivered, dismissed, dropped or withdrawn. */
	closed: ClosedNote[];
	/** The delivered notes that are still followed, oldest first. */
	open: FollowedNote[];
	marks: Mark[];
}

/** What is the primary doing? Between its final turn and settling, it is neither working nor at rest. */
export interface PrimaryView {
	working: boolean;
	atRest: boolean;
	/** It was stopped, and stays so until the user's next prompt. */
	stopped: boolean;
	/** It is to act on its last review, because nobody else will read it. */
	unattended: boolean;
}

/** What may run without being asked for? */
export interface SwitchesView {
	/** Not off, paused, closed or sealed by broken settings. */
	automatic: boolean;
	/** Automatic, and watchers are meant to run in this process. */
	watching: boolean;
	/** The settings start the watchers without an `/advisor on`. */
	watchByDefault: boolean;
	/** The ids of the watchers that the user switched off by name. */
	switchedOff: string[];
}

/** Which whole change is a review that starts now to check? */
export interface CheckView {
	isAsked: boolean;
	base?: string;
}

export function checkView({ checks }: Situation): CheckView | undefined {
	const open = checks.filter(({ isOvertaken }) => !isOvertaken);
	return open.find(({ isAsked }) => isAsked) ?? open[0];
}

export function notesView({ notes, closed, open, marks }: Situation): NotesView {
	return { pending: notes, closed, open, marks };
}

export function primaryView(world: Situation): PrimaryView {
	return {
		// While it waits for the review of its last turn, it has not finished for the charts, but it has answered.
		working: world.primary === "working" && !world.checks.some(({ isAsked, isOvertaken }) => !isAsked && !isOvertaken),
		atRest: atRest(world),
		stopped: world.stopped,
		unattended: unattended(world),
	};
}

export function switchesView({ automatic, watching, policy, switchedOff }: Situation): SwitchesView {
	return { automatic, watching, watchByDefault: policy.watchByDefault, switchedOff };
}
