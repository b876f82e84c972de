/** Reads the charts' states into the situation that they share, and into the snapshot that is stored. */

import type { PendingNote, Place } from "./effects.ts";
import { spentUsd } from "./ledger.ts";
import type { HealthContext } from "./model-health.ts";
import { modelsOf } from "./review-steps.ts";
import { retryMsOf } from "./run-steps.ts";
import {
	type ActiveCall,
	type ActiveRun,
	type AwaitedCheck,
	isWatching,
	type Situation,
	type Watcher,
} from "./situation.ts";
import { type Changes, SNAPSHOT_VERSION, type WholeState } from "./snapshot.ts";
import type { SnapshotOf } from "./state.ts";
import { only, type State, snapshotsOf } from "./state.ts";
import { byAge, type Note, type Task } from "./vocabulary.ts";

function unreleased({ context, value }: SnapshotOf<"hold-reconfirm">): PendingNote {
	const pending = typeof value === "string" ? undefined : value.pending;
	const held = typeof pending === "object" ? pending.held : undefined;
	// An objection is in the user's hands, or about to be a call's result. Its advisor can no longer change it.
	const place = value === "objecting" ? "hand" : held ? "held" : "deferred";
	return { ...context.note, run: context.run, place, awaitsReconfirm: held === "offered" };
}

function placeOf({ value }: SnapshotOf<"delivery">): Place {
	if (typeof value === "string") return value === "sent" ? "sent" : "hand";
	return value.pending === "inbox" ? "inbox" : value.pending.outbound;
}

function released(snapshot: SnapshotOf<"delivery">): PendingNote {
	const { note, run } = snapshot.context;
	return { ...note, run, place: placeOf(snapshot), awaitsReconfirm: false };
}

function activeRun(snapshot: SnapshotOf<"run">): ActiveRun {
	const { id, plan, notesCharged } = snapshot.context;
	const retryMs = snapshot.value === "backoff" ? { retryMs: retryMsOf(snapshot.context) } : {};
	return { id, plan, notesCharged, queued: snapshot.value === "queued", ...retryMs };
}

function stageOf(call: SnapshotOf<"risky-call">): ActiveCall["stage"] {
	const stages = ["queued", "settling", "weighing", "reviewing", "asking", "saving"] as const;
	return stages.find((stage) => call.matches({ waiting: stage })) ?? "ran";
}

function activeCall(snapshot: SnapshotOf<"risky-call">): ActiveCall {
	const { call, reviews, objection, copy } = snapshot.context;
	return { ...call, stage: stageOf(snapshot), reviews, objection: objection?.note.id, copy };
}

function awaitedCheck({ value, context: { isAsked, base, reviews } }: SnapshotOf<"verdict">): AwaitedCheck[] {
	return typeof value === "string" ? [] : [{ isAsked, base, reviews, isOvertaken: value.checking === "overtaken" }];
}

function watcher(
	state: State,
	{ context, value }: SnapshotOf<"review-cycle">,
	may: boolean,
	runs: ActiveRun[],
): Watcher {
	const { spec, backlog, run } = context;
	const active = typeof value === "string" ? undefined : value.active;
	const isReady = may && spec.models.length > 0;
	const isStarting = isReady && active?.cycle === "idle" && active.backlog === "due";
	const retrying = active?.cycle === "reviewing" && runs.some(({ id, retryMs }) => id === run && retryMs !== undefined);
	return {
		spec,
		able: isReady && active !== undefined && active.cycle !== "blocked",
		behind: backlog.unseen + backlog.inReview,
		hasUnreviewedWork: backlog.counted + backlog.inReview > 0,
		run,
		model: modelsOf(context)[0],
		failure: healthOf(state, spec.id)?.failure,
		reviewing: isStarting || (active?.cycle === "reviewing" && !retrying),
		retrying,
	};
}

export function healthOf(state: State, advisor: string): HealthContext | undefined {
	return state.instances[`health:${advisor}`]?.snapshot.context;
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
		failing: primary.activity === "failing",
		checks: snapshotsOf(state, "verdict").flatMap(awaitedCheck),
		stopped: primary.permission === "stopped",
		wakesLeft: policy.wakesPerPrompt - tally.wakes,
		immune: only(state, "immune-turns").value === "immune",
		sealed: settings === "sealed",
		unwanted: power === "off" || (settings !== "sealed" && power !== "on" && !policy.watchByDefault),
		turnedOff: power === "off",
		paused: attention === "paused",
		calls: snapshotsOf(state, "risky-call").map(activeCall),
		refused: refusals.context.refused,
		pass: refusals.value.pass === "none" ? undefined : refusals.context.pass,
		watchers: snapshotsOf(state, "review-cycle").map((snapshot) =>
			watcher(state, snapshot, isWatching({ watching, switchedOff }, snapshot.context.spec.id) && !overBudget, runs),
		),
		runs,
		tasks: snapshotsOf(state, "task").flatMap((snapshot) => taskOf(snapshot, runs)),
		tier: only(state, "mode").context.tier,
		notes: [
			...snapshotsOf(state, "hold-reconfirm").map(unreleased),
			...snapshotsOf(state, "delivery").map(released),
		].sort(byAge),
		open: snapshotsOf(state, "follow-through")
			.flatMap((note) => (typeof note.value === "object" ? note.context : []))
			.sort(byAge),
	};
}

function stored({ place, run: _run, awaitsReconfirm: _awaits, ...note }: PendingNote): Note {
	return place === "deferred" || place === "held" ? { ...note, unconfirmed: true } : note;
}

export function toWholeState(state: State, world: Situation): WholeState {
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
