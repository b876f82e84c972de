/** What the effects read from the state. They read nothing else of it. */
import type { PendingNote } from "./effects.ts";
import { spentUsd, usageOf } from "./ledger.ts";
import {
	type CheckView,
	checkView,
	type NotesView,
	notesView,
	type PrimaryView,
	primaryView,
	type SwitchesView,
	switchesView,
} from "./named-views.ts";
import {
	type ActiveCall,
	type ActiveRun,
	copiesTargets,
	newsworthy,
	reviewsCalls,
	type Situation,
	waitsAtCommits,
	watcherOf,
} from "./situation.ts";
import type { SnapshotOf } from "./state.ts";
import { only, type State, snapshotsOf } from "./state.ts";
import { healthOf, survey } from "./survey.ts";
import type { AdvisorSpec, Failure, ModeChoice, Policy, Task, Usage, Verdict } from "./vocabulary.ts";

export type Phase = "off" | "paused" | "no_model" | "out_of_budget" | "reviewing" | "retrying" | "blocked" | "idle";

export interface WatcherView {
	spec: AdvisorSpec;
	phase: Phase;
	model?: string;
	unseen: number;
	/** There is work that it is meant to review, and has not finished reviewing. */
	owesReview: boolean;
	reviews: number;
	/** The pause before its next attempt, while it is retrying. */
	retryMs: number;
	/** How often its history has expired. */
	resets: number;
	failure?: Failure;
	usage: Usage;
}

export interface View {
	/** `unwatched`: consults work, but no watcher is meant to run here. */
	mode: "on" | "unwatched" | "paused" | "off";
	/** The main switch, which a pause or broken settings hide from `mode`. */
	power: "asConfigured" | "on" | "off";
	/** Broken settings keep everything automatic off, until they are fixed or the user switches the advisor on. */
	sealed: boolean;
	switches: SwitchesView;
	primary: PrimaryView;
	watchers: WatcherView[];
	/** Some watcher is reviewing, or is about to try a failed review again. */
	reviewUnderway: boolean;
	runs: ActiveRun[];
	tasks: Task[];
	/** How a second opinion is asked for, and when one is due unasked. */
	consult: Policy["consult"];
	notes: NotesView;
	inbox: PendingNote[];
	/** Undelivered notes that are not the user's to handle. */
	underway: PendingNote[];
	/** The tier and profile that `/mode` chose. */
	effort: ModeChoice;
	/** The models that were chosen for this session alone, and what was spent, each by advisor id. */
	sessionModels: Record<string, string>;
	usage: Record<string, Usage>;
	spentUsd: number;
	overBudget: boolean;
	check?: CheckView;
	/** The latest of this process, oldest first. */
	verdicts: Verdict[];
	primaryWaits: boolean;
	/** Whether a risky call is to be proposed at all, and the one that is being weighed or reviewed. */
	checksCalls: boolean;
	/** A risky call is to get a rescue copy. */
	copiesTargets: boolean;
	call?: ActiveCall;
	/** Every risky call that is not over, oldest first. */
	calls: ActiveCall[];
	/** Whether a boundary in the middle of a run could deliver something or make the primary wait. */
	needsBoundary: boolean;
}

/** The numbers behind a decision, for explaining it later. */
export interface Facts {
	turns: number;
	immuneTurns: number;
	wakesLeft: number;
}

function phaseOf({ context, value }: SnapshotOf<"review-cycle">, mode: View["mode"], world: Situation): Phase {
	if (typeof value === "string")
		return mode === "paused" && !world.switchedOff.includes(context.spec.id) ? "paused" : "off";
	const { cycle } = value.active;
	if (cycle === "reviewing") return watcherOf(world, context.spec.id)?.retrying ? "retrying" : "reviewing";
	if (context.spec.models.length === 0) return "no_model";
	if (world.overBudget) return "out_of_budget";
	return cycle;
}

export function viewOf(state: State): View {
	const world = survey(state);
	const { power, settings } = only(state, "switchboard").value;
	const sealed = settings === "sealed";
	const mode = power === "off" || sealed ? "off" : !world.automatic ? "paused" : world.watching ? "on" : "unwatched";
	const watchers = snapshotsOf(state, "review-cycle").map((snapshot): WatcherView => {
		const { context, value } = snapshot;
		const { spec, backlog, run } = context;
		const { reviews = 0, resets = 0, failure } = healthOf(state, spec.id) ?? {};
		const usage = usageOf(state.ledger.usage, spec.id);
		const owesReview =
			typeof value !== "string" && (value.active.backlog !== "empty" || value.active.cycle === "reviewing");
		const phase = phaseOf(snapshot, mode, world);
		return {
			spec,
			phase,
			model: watcherOf(world, spec.id)?.model,
			unseen: backlog.unseen,
			owesReview,
			reviews,
			resets,
			retryMs: world.runs.find(({ id }) => id === run)?.retryMs ?? 0,
			failure,
			usage,
		};
	});
	const underway = world.notes.filter((note) => note.place !== "inbox");
	return {
		mode,
		power,
		sealed,
		switches: switchesView(world),
		primary: primaryView(world),
		watchers,
		reviewUnderway: world.watchers.some(({ reviewing, retrying }) => reviewing || retrying),
		runs: world.runs,
		tasks: world.tasks,
		consult: world.policy.consult,
		notes: notesView(world),
		inbox: world.notes.filter((note) => note.place === "inbox"),
		underway,
		effort: only(state, "mode").context,
		sessionModels: state.ledger.models,
		usage: state.ledger.usage,
		spentUsd: spentUsd(state.ledger),
		overBudget: world.overBudget,
		checksCalls: reviewsCalls(world) || copiesTargets(world) || waitsAtCommits(world),
		copiesTargets: copiesTargets(world),
		call: world.calls.find(({ stage }) => stage === "settling" || stage === "weighing" || stage === "reviewing"),
		calls: world.calls,
		check: checkView(world),
		verdicts: state.ledger.verdicts,
		primaryWaits: only(state, "catch-up-backoff").matches("waiting"),
		needsBoundary: underway.length > 0 || newsworthy(world).length > 0 || watchers.some(({ spec }) => spec.syncBacklog),
	};
}

export function factsOf(state: State): Facts {
	const { turns, wakes } = only(state, "primary").context;
	const immuneTurns = only(state, "immune-turns").context.turnsLeft;
	return { turns, immuneTurns, wakesLeft: state.ledger.policy.wakesPerPrompt - wakes };
}
