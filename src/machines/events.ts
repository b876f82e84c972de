/**
 * Everything that can happen. `note`, `run`, `task`, `call` and `advisor` are addresses: a chart that belongs to one of
 * them does not hear an event that names another.
 */
import type { Restoration } from "./snapshot.ts";
import type {
	AdvisorSpec,
	ChangeFacts,
	Delivery,
	Draft,
	ExpiryReason,
	Failure,
	Mark,
	ModeChoice,
	Note,
	NoteOutcome,
	Policy,
	RiskyCall,
	RunPlan,
	Task,
	TurnAssessment,
	Usage,
	Verdict,
} from "./vocabulary.ts";

export type SessionEvent =
	| { type: "config.loaded"; policy: Policy; advisors: AdvisorSpec[] }
	| ({ type: "session.restored" } & Restoration)
	/** An earlier process left this many turns that the advisor had not finished reviewing. */
	| { type: "backlog.restored"; advisor: string; turns: number }
	/** A headless process is about to exit and can wait for the last review. */
	| { type: "session.draining" }
	/** The host has moved to another session and kept this instance of the extension. `session.restored` follows. */
	| { type: "session.switched" }
	| { type: "session.closed" }
	/** An audit runs on charts of its own, and its cost counts against this session's limit. */
	| { type: "audit.spent"; usage: Usage }
	| { type: "timer.fired"; owner: string; delay: string };

export type HostEvent =
	| { type: "user.prompted" }
	| { type: "turn.started" }
	| { type: "message.seen"; from: "user" | "primary" }
	/** Always ends in a `settleCall` effect. */
	| { type: "call.proposed"; call: RiskyCall }
	/** `isHarmless`: the file system and git prove that it can lose nothing. */
	| { type: "call.weighed"; call: string; isHarmless: boolean }
	/** `copy` is the id of what was saved. `fellShort`: a limit or a fault left something in the project unsaved. */
	| { type: "call.saved"; call: string; copy?: string; fellShort: boolean }
	/** The primary has called its `advisor` tool. The reply says whether that may start a run. */
	| { type: "consult.proposed" }
	| { type: "tool.started"; call: string; tool: string }
	| { type: "tool.ended"; call: string; failed: boolean }
	| ({
			type: "turn.ended";
			outcome: "completed" | "aborted" | "error";
			final: boolean;
			toolFailed: boolean;
	  } & TurnAssessment)
	/** The host can take a message now. The answer is in the reply. */
	| { type: "boundary.reached"; final: boolean }
	| { type: "primary.aborted" }
	| { type: "primary.settled" }
	| { type: "compaction.started" }
	/** The host was too busy to start the turn that a delivery asked for. */
	| { type: "delivery.refused" }
	/** `conclusive`: the host has nothing left to store, so a note that is not on the branch never arrived. */
	| { type: "receipts.checked"; found: string[]; conclusive: boolean };

export type Revision = Omit<Draft, "severity"> & Partial<Pick<Draft, "severity">>;

export type AdvisorToolEvent =
	| { type: "advice.raised"; run: string; draft: Draft; target?: string }
	| { type: "advice.updated"; run: string; draft: Revision; target: string; mayFollowUp: boolean }
	| { type: "advice.withdrawn"; run: string; target: string }
	| { type: "advice.closed"; run: string; target: string; outcome: Exclude<NoteOutcome, "useful">; reason?: string }
	| { type: "advice.listed"; run: string }
	| { type: "stop.inspected"; run: string }
	| { type: "stop.requested"; run: string; target: string; reason: string };

export type RunEvent =
	| { type: "run.requested"; plan: RunPlan }
	/** What a watcher's run has found to review: the number of things seen, and the length of the agent's own words. With `change`, it checks that whole change. */
	| { type: "run.prepared"; run: string; observations: number; agentChars: number; change?: ChangeFacts }
	| { type: "history.expired"; advisor: string; reason: ExpiryReason }
	| { type: "run.requesting"; run: string }
	| { type: "run.responded"; run: string; advisor: string; usage: Usage; toolCalls: number; investigates: boolean }
	| { type: "run.investigating"; run: string }
	| { type: "run.overflowed"; run: string }
	/**
	 * `proseChars` is the length of the closing text. Only a run with a report route carries the text itself. `unshown`
	 * lists the held notes for which the request had no room, so that the model's silence says nothing about them.
	 * `isEmpty` means that the provider sent neither content nor usage.
	 */
	| { type: "run.ended"; run: string; proseChars: number; report?: Draft; unshown?: string[]; isEmpty?: boolean }
	| { type: "run.errored"; run: string; failure: Failure }
	/** Without a reason, whoever started it has cancelled it. */
	| { type: "run.cancelled"; run: string; reason?: string };

export type RoleEvent =
	/** `keepsSavedTier`: only the profile was chosen, so having no tier does not mean "off". */
	| { type: "user.choseMode"; choice: ModeChoice; keepsSavedTier?: boolean }
	| { type: "mode.switched"; choice: ModeChoice }
	| { type: "mode.switchFailed"; cause: string }
	| { type: "task.requested"; plan: RunPlan }
	| { type: "task.messaged"; task: string; background: boolean }
	| { type: "task.aborted"; task: string }
	/** A tool has shown the primary the task as it stands. */
	| { type: "task.reported"; task: string }
	| { type: "task.acknowledged"; task: string };

export type UndoEvent =
	| { type: "user.askedToUndo"; copy: string }
	/** How many of its files are missing now, and how many differ. A copy that cannot be read has none. */
	| { type: "copy.previewed"; missing: number; changed: number }
	| { type: "user.decidedUndo"; restore: boolean }
	/** `summary` tells the primary what came back, and names no protected file. Without it, nothing did. */
	| { type: "copy.restored"; summary?: string; at: number };

export type Gesture =
	/** `null` leaves it to the settings again. `remembered` repeats a choice made earlier in this process. */
	| { type: "user.switched"; on: boolean | null; remembered?: boolean }
	/** One watcher of several. Switching everything on, or back to the settings, undoes it. */
	| { type: "user.switchedAdvisor"; advisorId: string; on: boolean }
	| { type: "user.paused" }
	| { type: "user.resumed" }
	/** Without `note`, these two take the whole inbox. */
	| { type: "user.dismissed"; note?: string }
	| { type: "user.delivered"; note?: string }
	/** A note that was dismissed, dropped or withdrawn returns to the inbox. The charts kept only its first words. */
	| { type: "user.restored"; content: Note }
	| { type: "user.marked"; note: string; outcome: "useful" | "wrong"; reason?: string }
	/** `hostIdle` is false during a compaction too, when the charts hold the primary to be at rest. */
	| { type: "user.pressedEnter"; hostIdle: boolean }
	| {
			type: "user.askedForConsult";
			model: string;
			fallbacks?: string[];
			destination?: "show" | "pipe" | "steer";
			hostIdle: boolean;
	  }
	/** A second opinion that only the user was shown is to go to the primary after all. */
	| { type: "user.sentOpinion"; draft: Draft }
	| { type: "user.decidedCall"; call: string; allow: boolean }
	/** The last call that was refused may run once. */
	| { type: "user.allowedCall" }
	/** With `change`, the whole change since the commit `base`, or else since HEAD, is to be checked. */
	| { type: "user.askedForReview"; change?: { base?: string } }
	/** The user asked for a review of their change, and git shows none. */
	| { type: "change.absent" }
	| { type: "user.choseModel"; advisorId: string; selector: string | null };

/** What enters the reducer from outside. */
export type Event = SessionEvent | HostEvent | AdvisorToolEvent | RunEvent | RoleEvent | UndoEvent | Gesture;

/** A note, and the review that raised it. */
export interface CarriedNote {
	note: Note;
	run?: string;
}

/**
 * What released a note: a `review`, or the `user`'s hand. It may have become the result of a call (`refusal`), or have
 * stopped the call of a `script`. With `nobody`, no review was left to confirm it.
 */
export type Release = "review" | "user" | "refusal" | "script" | "nobody";

/** What charts tell each other, within one event. */
export type Message =
	/** Offered to every chart once the others are quiet, for transitions that depend on the situation alone. */
	| { type: "reconsider" }
	| { type: "session.left" }
	| { type: "advisor.configured"; advisor: string; spec: AdvisorSpec }
	| { type: "advisor.removed"; advisor: string }
	| { type: "task.created"; task: string }
	| ({ type: "task.restored"; task: string } & Pick<Task, "status" | "unread">)
	| { type: "run.created"; run: string; advisor: string; task?: string }
	| {
			type: "run.completed";
			run: string;
			advisor: string;
			capped: boolean;
			requests: number;
			toolCalls: number;
			proseChars: number;
			isEmpty: boolean;
			unshown: string[];
	  }
	/** A run makes one attempt, and another for each retry and each fallback model. */
	| { type: "attempt.started"; run: string; advisor: string; model: string }
	| { type: "attempt.failed"; run: string; advisor: string; model: string; failure: Failure }
	| { type: "run.failed"; run: string; advisor: string; model: string; failure: Failure }
	| { type: "run.skipped"; run: string; advisor: string }
	| { type: "run.abandoned"; run: string; advisor: string }
	| { type: "review.demanded"; advisor?: string }
	/** `replacements` maps a held note that was not reconfirmed to the new note that takes its place. */
	| {
			type: "review.completed";
			advisor: string;
			capped: boolean;
			unshown: string[];
			replacements: Record<string, string>;
	  }
	/** `against` is the risky call that a blocker objects to. */
	| { type: "note.proposed"; content: Omit<Note, "id">; run?: string; charged: boolean; against?: string }
	| { type: "note.accepted"; note: string; run?: string; charged: boolean; against?: string }
	/** A note passes from `hold-reconfirm` to `delivery`, or back. */
	| { type: "note.released"; note: string; content: CarriedNote; by: Release }
	| { type: "note.recalled"; note: string; content: CarriedNote; against?: string }
	| { type: "note.restored"; note: string }
	| { type: "note.revised"; note: string; draft: Revision }
	| { type: "note.withdrawn"; note: string }
	| { type: "note.displaced"; note: string }
	| { type: "note.returned"; note: string }
	| { type: "note.delivered"; note: string }
	| { type: "note.opened"; note: string; restored: boolean }
	| { type: "note.closed"; note: string; outcome: NoteOutcome; reason?: string }
	| { type: "note.marked"; mark: Mark }
	| { type: "verdict.wanted" }
	| { type: "verdict.reached"; verdict: Verdict }
	| { type: "hold.lastChance" }
	/** A pending note is raised again, as a blocker against a risky call. */
	| { type: "note.aimed"; note: string; draft: Revision; against: string }
	/** The user let the call run that the note objected to. */
	| { type: "note.overruled"; note: string }
	| { type: "call.held" }
	| { type: "call.objected"; call: string; objection: Note; repeated: boolean }
	/** `isResult`: the primary gets the objection as the call's result. */
	| { type: "call.refused"; fingerprint: string; objection?: string; isResult: boolean; atCommit: boolean }
	| { type: "commit.proposed" }
	| { type: "commit.held" }
	/** `cause` says why the work had no review, where the settings ask for one. */
	| { type: "commit.passed"; cause?: string }
	| { type: "pass.used" }
	| { type: "user.liftedStop" }
	| { type: "notes.sent"; delivery: Delivery };
