/** What the UI and the journal read from the state. */
import type { PendingNote } from "./effects.ts";
import { spentUsd, usageOf } from "./ledger.ts";
import { modelOf, type ReviewContext } from "./review-steps.ts";
import type { ActiveRun, Situation } from "./situation.ts";
import { type Instance, instancesOf, only, type State } from "./state.ts";
import { survey } from "./survey.ts";
import type { AdvisorSpec, Failure, ModeChoice, Usage } from "./vocabulary.ts";

export type Phase = "off" | "paused" | "no_model" | "out_of_budget" | "reviewing" | "retrying" | "blocked" | "idle";

export interface WatcherView {
	spec: AdvisorSpec;
	phase: Phase;
	model?: string;
	unseen: number;
	/** There is work that it is meant to review, and has not finished reviewing. */
	owesReview: boolean;
	reviews: number;
	failure?: Failure;
	usage: Usage;
}

export interface View {
	/** `unwatched`: consults work, but no watcher is meant to run here. */
	mode: "on" | "unwatched" | "paused" | "off";
	/** Broken settings keep everything automatic off, until they are fixed or the user switches the advisor on. */
	sealed: boolean;
	watchers: WatcherView[];
	runs: ActiveRun[];
	inbox: PendingNote[];
	/** Undelivered notes that are not the user's to handle. */
	underway: PendingNote[];
	spentUsd: number;
	primaryWaits: boolean;
	world: Situation;
}

/** The numbers behind a decision, for explaining it later. */
export interface Facts {
	turns: number;
	immuneTurns: number;
	wakesLeft: number;
}

function phaseOf({ snapshot }: Instance, mode: View["mode"], world: Situation): Phase {
	const { spec }: ReviewContext = snapshot.context;
	const cycle = snapshot.value.active?.cycle;
	if (!cycle) return mode === "paused" ? "paused" : "off";
	if (cycle === "reviewing") return "reviewing";
	if (spec.models.length === 0) return "no_model";
	if (world.overBudget) return "out_of_budget";
	return cycle === "backoff" ? "retrying" : cycle;
}

export function viewOf(state: State): View {
	const world = survey(state);
	const { power, settings } = only(state, "switchboard").value;
	const sealed = settings === "sealed";
	const mode = power === "off" || sealed ? "off" : !world.automatic ? "paused" : world.watching ? "on" : "unwatched";
	const watchers = instancesOf(state, "review-cycle").map((instance): WatcherView => {
		const context: ReviewContext = instance.snapshot.context;
		const { spec, unseen, reviews, failure } = context;
		const usage = usageOf(state.ledger, spec.id);
		const { active } = instance.snapshot.value;
		const owesReview = active !== undefined && (active.backlog !== "empty" || active.cycle === "reviewing");
		const phase = phaseOf(instance, mode, world);
		return { spec, phase, model: modelOf(context), unseen, owesReview, reviews, failure, usage };
	});
	return {
		mode,
		sealed,
		watchers,
		world,
		runs: world.runs,
		inbox: world.notes.filter((note) => note.place === "inbox"),
		underway: world.notes.filter((note) => note.place !== "inbox"),
		spentUsd: spentUsd(state.ledger),
		primaryWaits: only(state, "catch-up-backoff").matches("waiting"),
	};
}

/** Whether a boundary in the middle of a run could deliver a note or make the primary wait. */
export function needsBoundary(state: State): boolean {
	const { notes, watchers } = survey(state);
	return notes.some(({ place }) => place !== "inbox") || watchers.some(({ spec }) => spec.syncBacklog);
}

export function modeOf(state: State): ModeChoice & { switching: boolean } {
	const { context, value } = only(state, "mode");
	return { ...context, switching: value === "switching" };
}

export function factsOf(state: State): Facts {
	const { turns, wakes } = only(state, "primary").context;
	const immuneTurns = only(state, "immune-turns").context.turnsLeft;
	return { turns, immuneTurns, wakesLeft: state.ledger.policy.wakesPerPrompt - wakes };
}
