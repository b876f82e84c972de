/** What a chart may know of the others. It arrives with every event, as `event.world`. */

import type { PendingNote } from "./effects.ts";
import type {
	AdvisorSpec,
	ClosedNote,
	Failure,
	FollowedNote,
	Mark,
	Policy,
	Refusal,
	RiskyCall,
	RunPlan,
	Task,
	Tier,
} from "./vocabulary.ts";
import { isOver } from "./vocabulary.ts";
import { inWords } from "./wording.ts";

export interface Watcher {
	spec: AdvisorSpec;
	/** Turns that it has not finished reviewing. */
	behind: number;
	/** Some of those did more than read. */
	hasUnreviewedWork: boolean;
	/** Its latest review, and the model that is in use or that the next one starts on. */
	run?: string;
	model?: string;
	/** A review is running, or starts as soon as the charts are quiet. */
	reviewing: boolean;
	/** A failed review is about to be tried again. */
	retrying: boolean;
	/** It has a model and a budget, and is not blocked by a failure. */
	able: boolean;
	/** Why its last review failed, until one completes. */
	failure?: Failure;
}

export interface ActiveCall extends RiskyCall {
	stage: "queued" | "settling" | "weighing" | "reviewing" | "asking" | "saving" | "ran";
	/** The reviews that were asked about it, and the blocker that one of them raised. */
	reviews: string[];
	objection?: string;
	/** The id of its rescue copy. */
	copy?: string;
}

export interface ActiveRun {
	id: string;
	plan: RunPlan;
	queued: boolean;
	/** The pause that it is sitting out before a retry. */
	retryMs?: number;
	notesCharged: number;
}

export interface AwaitedCheck {
	isAsked: boolean;
	base?: string;
	/** The reviews that were given it. */
	reviews: string[];
	/** The next prompt has come, so no further review takes it on. */
	isOvertaken: boolean;
}

export interface Situation {
	readonly policy: Policy;
	/** Not off, paused, closed or sealed by broken settings. */
	readonly automatic: boolean;
	readonly sealed: boolean;
	/** The user, or their settings, keep the watchers off. */
	readonly unwanted: boolean;
	/** The user has typed the command that switches them off. */
	readonly turnedOff: boolean;
	readonly paused: boolean;
	/** Automatic, and watchers are meant to run in this process. */
	readonly watching: boolean;
	/** The ids of the watchers that the user switched off by name. */
	readonly switchedOff: string[];
	readonly overBudget: boolean;
	/** `finishing` is between the final turn and settling. `idle` is at rest without having finished by itself. */
	readonly primary: "working" | "finishing" | "finished" | "idle";
	/** Its last turn ended in an error, which the host may retry. */
	readonly failing: boolean;
	readonly stopped: boolean;
	readonly wakesLeft: number;
	readonly immune: boolean;
	/** Oldest first. */
	readonly calls: ActiveCall[];
	readonly refused: Refusal[];
	/** The fingerprint of the command that the user lets through once. */
	readonly pass?: string;
	/** The changes that wait to be checked. */
	readonly checks: AwaitedCheck[];
	readonly watchers: Watcher[];
	readonly runs: ActiveRun[];
	readonly tasks: Task[];
	readonly tier: Tier | null;
	readonly notes: PendingNote[];
	readonly closed: ClosedNote[];
	/** The delivered notes that are still followed, oldest first. */
	readonly open: FollowedNote[];
	readonly marks: Mark[];
}

export function watcherOf(world: Situation, advisor: string | undefined): Watcher | undefined {
	return world.watchers.find((watcher) => watcher.spec.id === advisor);
}

/** Whether this watcher is meant to run now. */
export function isWatching(world: Pick<Situation, "watching" | "switchedOff">, advisor: string): boolean {
	return world.watching && !world.switchedOff.includes(advisor);
}

/** The review in flight with this id, and its advisor's settings. A stale review has neither. */
export function reviewOf(world: Situation, id: string): (ActiveRun & { spec: AdvisorSpec }) | undefined {
	const run = world.runs.find((candidate) => candidate.id === id && candidate.retryMs === undefined);
	const spec = watcherOf(world, run?.plan.advisor)?.spec;
	return run && spec && { ...run, spec };
}

export function callInReview({ calls }: Situation): ActiveCall | undefined {
	return calls.find(({ stage }) => stage === "reviewing");
}

/** No watcher runs, by the user's own choice. A fault, such as a broken settings file, is no such choice. */
export function isSwitchedOff({ unwanted, sealed, watchers, switchedOff }: Situation): boolean {
	return unwanted || (!sealed && watchers.every(({ spec }) => switchedOff.includes(spec.id)));
}

/** Whether a risky call is to wait for a review. */
export function reviewsCalls(world: Situation): boolean {
	return !isSwitchedOff(world) && !world.paused && (world.policy.risky?.mode ?? "off") !== "off";
}

export function waitsAtCommits(world: Situation): boolean {
	return !isSwitchedOff(world) && !world.paused && (world.policy.beforeCommit ?? "off") !== "off";
}

/** The watchers whose reviews a call can wait for. */
export function checkersOf({ watchers }: Situation): Watcher[] {
	return watchers.filter(({ spec }) => spec.interrupts);
}

export function isReviewComing(world: Situation): boolean {
	return checkersOf(world).some(({ reviewing, retrying }) => reviewing || retrying);
}

/** Whether its targets are to be copied. That costs no request, so a pause does not stop it. */
export function copiesTargets(world: Situation): boolean {
	const { rescue, offByProject } = world.policy;
	return rescue === true && (offByProject ? !world.turnedOff : !isSwitchedOff(world));
}

/** Why no watcher can review a risky call now, in words for the user. It gives nothing if one can. */
export function whyNobodyReviews(world: Situation): string | undefined {
	const { policy, sealed, overBudget } = world;
	const checkers = world.watchers.filter(({ spec }) => spec.interrupts && !world.switchedOff.includes(spec.id));
	const failure = checkers.find((watcher) => watcher.failure)?.failure;
	if (sealed) return "a settings file is broken";
	if (overBudget) return "the spending limit is reached (limits.sessionUsd)";
	if (policy.interruptFrom === "never" && policy.risky?.mode !== "ask") return "delivery.interruptFrom is never";
	if (checkers.some(({ able }) => able)) return undefined;
	if (checkers.length === 0) return "no watcher reviews while the agent works";
	return failure ? `the last review failed: ${failure.cause}` : "the advisor has no model";
}

/** Why a watcher has no review running or about to start, in words for the user. */
export function whyNotReviewing(world: Situation, advisor: string): string {
	const watcher = watcherOf(world, advisor);
	if (!watcher) return "its advisor had been removed";
	if (world.turnedOff) return "you had switched the advisor off";
	if (world.paused) return "you had paused the advisor";
	if (world.sealed) return "a settings file was broken";
	if (world.switchedOff.includes(advisor)) return `you had switched ${watcher.spec.name} off`;
	if (!world.watching) return "the settings kept the watchers off";
	if (world.overBudget) return "the spending limit was reached (limits.sessionUsd)";
	if (watcher.spec.models.length === 0) return "its advisor had no model";
	return watcher.failure ? `the last review had failed (${watcher.failure.cause})` : "no review was running or due";
}

/** Why no review came for a change, in words for the user. */
export function whyUnchecked(world: Situation): string {
	const watchers = world.watchers.filter(({ spec }) => isWatching(world, spec.id));
	const failure = watchers.find((watcher) => watcher.failure)?.failure;
	if (world.sealed) return "a settings file is broken";
	if (watchers.length === 0) return "the advisor is paused or off";
	if (world.overBudget) return "the spending limit is reached (limits.sessionUsd)";
	if (failure) return inWords(failure);
	if (watchers.every(({ spec }) => spec.models.length === 0)) return "the advisor has no model";
	return "with these settings, no review was due at the finish";
}

export function atRest(world: Situation): boolean {
	return world.primary === "finished" || world.primary === "idle";
}

/** The tasks whose end the primary should hear of now. Without a tier it has no tool to fetch an answer, so they wait. */
export function newsworthy({ tasks, tier }: Situation): Task[] {
	return tier ? tasks.filter((task) => task.awaited && isOver(task)) : [];
}

/** Print or JSON mode with the catch-up block on: the agent is to act on its last review, because nobody else will. */
export function unattended({ policy }: Situation): boolean {
	return policy.headless && policy.catchUp.enabled;
}

/** Whether advice may cost the user one more turn of the primary. */
export function mayWake(world: Situation): boolean {
	const { headless, interruptFrom } = world.policy;
	// Once a headless run is at rest, its answer is being printed.
	const reachable = !headless || (unattended(world) && !atRest(world));
	return world.automatic && !world.stopped && reachable && interruptFrom !== "never" && world.wakesLeft > 0;
}
