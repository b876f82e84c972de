/** Reads the charts' states into the situation that they share, and into the snapshot that is stored. */
import type { PendingNote, Place } from "./effects.ts";
import type { NoteContext } from "./hold-reconfirm.ts";
import { spentUsd } from "./ledger.ts";
import type { ReviewContext } from "./review-steps.ts";
import type { RunContext } from "./run.ts";
import type { ActiveRun, Situation, Watcher } from "./situation.ts";
import { SNAPSHOT_VERSION, type Snapshot } from "./snapshot.ts";
import { type Instance, instancesOf, only, type State } from "./state.ts";
import type { TaskContext } from "./task.ts";
import type { Note, Task } from "./vocabulary.ts";

const DISMISSALS_IN_SNAPSHOT = 50;

const PLACES: [Place, string][] = [
	["inbox", "pending.inbox"],
	["held", "pending.held"],
	["aside", "pending.outbound.aside"],
	["steer", "pending.outbound.steer"],
	["hand", "hand"],
	["sent", "sent"],
];

function pendingNote({ snapshot }: Instance): PendingNote {
	const { note, run }: NoteContext = snapshot.context;
	const place = PLACES.find(([, state]) => snapshot.matches(state))?.[0] ?? "deferred";
	return { ...note, run, place, awaitsReconfirm: snapshot.matches("pending.held.offered") };
}

function activeRun({ snapshot }: Instance): ActiveRun {
	const { id, plan, notesCharged }: RunContext = snapshot.context;
	return { id, plan, notesCharged, queued: snapshot.matches("queued") };
}

function watcher({ snapshot }: Instance, able: boolean): Watcher {
	const { spec, unseen, inReview }: ReviewContext = snapshot.context;
	const ready = able && spec.models.length > 0;
	const starting = ready && snapshot.matches({ active: { cycle: "idle", backlog: "due" } });
	const reviewing = starting || snapshot.matches({ active: { cycle: "reviewing" } });
	return {
		spec,
		behind: unseen + inReview,
		reviewing,
		retrying: ready && snapshot.matches({ active: { cycle: "backoff" } }),
	};
}

function taskOf({ snapshot }: Instance, runs: ActiveRun[]): Task {
	const { id, plan, run }: TaskContext = snapshot.context;
	const { progress, attention } = snapshot.value.kept;
	const working = runs.find((other) => other.id === run)?.queued === false ? "running" : "queued";
	const status =
		progress === "working" || progress === "new" ? working : progress === "archived" ? "completed" : progress;
	return { id, plan, status, unread: attention === "unread" };
}

export function survey(state: State): Situation {
	const { policy, closed } = state.ledger;
	const { power, attention, settings } = only(state, "switchboard").value;
	const { value: primary, context: tally } = only(state, "primary");
	const automatic = power !== "off" && attention !== "paused" && settings !== "sealed";
	const watching = automatic && (power === "on" || policy.watchByDefault);
	const overBudget = policy.sessionUsd !== null && spentUsd(state.ledger) >= policy.sessionUsd;
	const runs = instancesOf(state, "run").map(activeRun);
	return {
		policy,
		closed,
		automatic,
		watching,
		overBudget,
		primary: primary.activity === "failing" ? "working" : primary.activity,
		stopped: primary.permission === "stopped",
		wakesLeft: policy.wakesPerPrompt - tally.wakes,
		immune: only(state, "immune-turns").value === "immune",
		watchers: instancesOf(state, "review-cycle").map((instance) => watcher(instance, watching && !overBudget)),
		runs,
		tasks: instancesOf(state, "task").map((instance) => taskOf(instance, runs)),
		notes: instancesOf(state, "hold-reconfirm").map(pendingNote),
	};
}

function stored({ place, run: _run, awaitsReconfirm: _awaits, ...note }: PendingNote): Note {
	return place === "deferred" || place === "held" ? { ...note, unconfirmed: true } : note;
}

export function toSnapshot(state: State, world: Situation): Snapshot {
	return {
		version: SNAPSHOT_VERSION,
		seq: state.ledger.seq,
		notes: world.notes.map(stored),
		dismissed: world.closed.filter((note) => note.fate === "dismissed").slice(-DISMISSALS_IN_SNAPSHOT),
		paused: only(state, "switchboard").value.attention === "paused",
		stopped: world.stopped,
		stops: only(state, "stop-receipts").context.receipts,
		models: state.ledger.models,
		mode: only(state, "mode").context,
		tasks: world.tasks,
	};
}
