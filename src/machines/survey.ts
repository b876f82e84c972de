/** Reads the charts' states into the situation that they share, and into the snapshot that is stored. */
import type { PendingNote, Place } from "./effects.ts";
import { spentUsd } from "./ledger.ts";
import { type ActiveCall, type ActiveRun, isWatching, type Situation, type Watcher } from "./situation.ts";
import { type Changes, SNAPSHOT_VERSION, type Standing } from "./snapshot.ts";
import type { SnapshotOf } from "./state.ts";
import { only, type State, snapshotsOf } from "./state.ts";
import type { Note, Task } from "./vocabulary.ts";

function placeOf(note: SnapshotOf<"hold-reconfirm">): Place {
	if (note.matches({ pending: "inbox" })) return "inbox";
	if (note.matches({ pending: "held" })) return "held";
	if (note.matches({ pending: { outbound: "aside" } })) return "aside";
	if (note.matches({ pending: { outbound: "steer" } })) return "steer";
	if (note.matches("hand") || note.matches("objecting")) return "hand";
	return note.matches("sent") ? "sent" : "deferred";
}

function pendingNote(snapshot: SnapshotOf<"hold-reconfirm">): PendingNote {
	const { note, run } = snapshot.context;
	return {
		...note,
		run,
		place: placeOf(snapshot),
		awaitsReconfirm: snapshot.matches({ pending: { held: "offered" } }),
	};
}

function activeRun(snapshot: SnapshotOf<"run">): ActiveRun {
	const { id, plan, notesCharged } = snapshot.context;
	return { id, plan, notesCharged, queued: snapshot.matches("queued") };
}

function stageOf(call: SnapshotOf<"risky-call">): ActiveCall["stage"] {
	const stages = ["queued", "weighing", "reviewing", "asking"] as const;
	return stages.find((stage) => call.matches({ waiting: stage })) ?? "ran";
}

function activeCall(snapshot: SnapshotOf<"risky-call">): ActiveCall {
	const { call, reviews, objection } = snapshot.context;
	return { ...call, stage: stageOf(snapshot), reviews, objection: objection?.note.id };
}

function watcher(snapshot: SnapshotOf<"review-cycle">, able: boolean): Watcher {
	const { spec, unseen, inReview, run, failure } = snapshot.context;
	const ready = able && spec.models.length > 0;
	const starting = ready && snapshot.matches({ active: { cycle: "idle", backlog: "due" } });
	return {
		spec,
		able: ready && snapshot.matches("active") && !snapshot.matches({ active: { cycle: "blocked" } }),
		behind: unseen + inReview,
		run,
		failure,
		reviewing: starting || snapshot.matches({ active: { cycle: "reviewing" } }),
		retrying: ready && snapshot.matches({ active: { cycle: "backoff" } }),
	};
}

function taskOf({ context, value }: SnapshotOf<"task">, runs: ActiveRun[]): Task[] {
	if (value === "forgotten") return [];
	const { id, plan, run } = context;
	const { progress, attention, news } = value.kept;
	const working = runs.find((other) => other.id === run)?.queued === false ? "running" : "queued";
	const status =
		progress === "working" || progress === "new" ? working : progress === "archived" ? "completed" : progress;
	return [{ id, plan, status, unread: attention === "unread", ...(news !== "none" && { awaited: true }) }];
}

export function survey(state: State): Situation {
	const { policy, closed, marks } = state.ledger;
	const { power, attention, settings } = only(state, "switchboard").value;
	const { value: primary, context: tally } = only(state, "primary");
	const automatic = power !== "off" && attention !== "paused" && settings !== "sealed";
	const watching = automatic && (power === "on" || policy.watchByDefault);
	const { switchedOff = [] } = only(state, "switchboard").context;
	const overBudget = policy.sessionUsd !== null && spentUsd(state.ledger) >= policy.sessionUsd;
	const refusals = only(state, "refusals");
	const runs = snapshotsOf(state, "run").map(activeRun);
	return {
		policy,
		closed,
		marks,
		automatic,
		watching,
		switchedOff,
		overBudget,
		primary: primary.activity === "failing" ? "working" : primary.activity,
		stopped: primary.permission === "stopped",
		wakesLeft: policy.wakesPerPrompt - tally.wakes,
		immune: only(state, "immune-turns").value === "immune",
		sealed: settings === "sealed",
		unwanted: power === "off" || attention === "paused" || (settings !== "sealed" && !watching),
		calls: snapshotsOf(state, "risky-call").map(activeCall),
		refused: refusals.context.refused,
		pass: refusals.value.pass === "none" ? undefined : refusals.context.pass,
		watchers: snapshotsOf(state, "review-cycle").map((snapshot) =>
			watcher(snapshot, isWatching({ watching, switchedOff }, snapshot.context.spec.id) && !overBudget),
		),
		runs,
		tasks: snapshotsOf(state, "task").flatMap((snapshot) => taskOf(snapshot, runs)),
		tier: only(state, "mode").context.tier,
		notes: snapshotsOf(state, "hold-reconfirm").map(pendingNote),
		open: snapshotsOf(state, "follow-through").flatMap((note) => (note.matches("open") ? note.context : [])),
	};
}

function stored({ place, run: _run, awaitsReconfirm: _awaits, ...note }: PendingNote): Note {
	return place === "deferred" || place === "held" ? { ...note, unconfirmed: true } : note;
}

export function toStanding(state: State, world: Situation): Standing {
	return {
		version: SNAPSHOT_VERSION,
		seq: state.ledger.seq,
		notes: world.notes.map(stored),
		paused: only(state, "switchboard").value.attention === "paused",
		stopped: world.stopped,
		stops: only(state, "stop-receipts").context.receipts,
		models: state.ledger.models,
		mode: only(state, "mode").context,
	};
}

function added<T>(before: T[], after: T[]): T[] {
	if (before === after) return [];
	const known = new Set(before);
	return after.filter((item) => !known.has(item));
}

export function changesBetween(was: Situation, world: Situation): Changes {
	const closed = added(was.closed, world.closed);
	const ended = closed.filter(({ fate }) => fate === "dropped" || fate === "withdrawn");
	const marks = added(was.marks, world.marks);
	const restored = added(world.closed, was.closed).flatMap(({ id }) =>
		world.notes.some((note) => note.id === id) ? id : [],
	);
	const isSame = (a: Task, b: Task): boolean =>
		a.id === b.id && a.status === b.status && a.unread === b.unread && a.awaited === b.awaited && a.plan === b.plan;
	return {
		dismissed: closed.filter(({ fate }) => fate === "dismissed"),
		tasks: world.tasks.filter((task) => !was.tasks.some((before) => isSame(before, task))),
		...(ended.length > 0 && { ended }),
		...(marks.length > 0 && { marks }),
		...(restored.length > 0 && { restored }),
	};
}
