/**
 * Counts a session's reviews from its journal. A silent review stores nothing but its cost in the session, so the
 * journal is all that knows of the reviews of an earlier process.
 */
import type { Effect } from "../../machines/effects.ts";
import type { RunOutcome, RunPlan, Usage } from "../../machines/vocabulary.ts";
import { addRequest, type Cost, NO_COST } from "../base/spend.ts";
import { type EventLine, readJournal } from "../journal/format.ts";

export interface LastReview {
	id: string;
	at: number;
	/** What came of it, in words. */
	result: string;
	usage: Usage;
}

export interface Tally {
	reviews: number;
	toolCalls: number;
	cost: Cost;
	last?: LastReview;
	lastFailure?: { at: number; model: string; cause: string };
}

export interface PastReviews {
	/** When the journal begins. A fork's, or one that was switched off or pruned, begins later than its session. */
	since: number;
	of(advisor: string): Tally;
}

interface Underway {
	plan?: RunPlan;
	cost: Cost;
	deeds: string[];
}

function deedIn({ event, reply: { verdict, id } }: EventLine): string | undefined {
	if (verdict === "reconfirmed" || verdict === "revised") return `${verdict} ${id}`;
	if (event.type === "advice.withdrawn" && verdict === "withdrawn") return `withdrew ${event.target}`;
	if (verdict === "stopRequested") return "stopped the agent";
	const raised = "draft" in event && (verdict === "accepted" || verdict === "displaced");
	return raised ? `raised ${event.draft?.severity ?? "note"} ${id}` : undefined;
}

function resultOf(outcome: RunOutcome, deeds: string[]): string {
	const said = outcome.status === "completed" ? deeds : [...deeds, outcome.status];
	return [...new Set(said)].join(", ") || "no new note";
}

export function pastReviews(journal: string): PastReviews {
	const { segments } = readJournal(journal);
	const tallies = new Map<string, Tally>();
	const runs = new Map<string, Underway>();

	function of(advisor: string): Tally {
		const tally = tallies.get(advisor) ?? { reviews: 0, toolCalls: 0, cost: NO_COST };
		tallies.set(advisor, tally);
		return tally;
	}

	function underway(id: string): Underway {
		const run = runs.get(id) ?? { cost: NO_COST, deeds: [] };
		runs.set(id, run);
		return run;
	}

	function noteFailure(plan: RunPlan | undefined, at: number, cause: string): void {
		if (plan) of(plan.advisor).lastFailure = { at, model: plan.model, cause };
	}

	for (const line of segments.flatMap(({ lines }) => lines)) {
		const { event, at, effects } = line;
		if (event.type === "run.responded" && event.usage) {
			const [tally, run] = [of(event.advisor), underway(event.run)];
			tally.toolCalls += event.toolCalls;
			tally.cost = addRequest(tally.cost, event.usage);
			run.cost = addRequest(run.cost, event.usage);
		}
		// The id of a silent review is not stored, so the next process may give it out again.
		if (event.type === "session.restored") runs.clear();
		// A run that is retried may yet complete, so its end would not tell of this.
		if (event.type === "run.errored") noteFailure(runs.get(event.run)?.plan, at, event.failure?.cause);
		const deed = deedIn(line);
		if (deed && "run" in event) underway(event.run).deeds.push(deed);
		for (const effect of effects as Effect[]) {
			if (effect.type === "startRun") underway(effect.run).plan = effect.plan;
			if (effect.type !== "finishRun" || !effect.plan || !effect.outcome || effect.outcome.status === "skipped")
				continue;
			const { cost, deeds } = underway(effect.run);
			const tally = of(effect.plan.advisor);
			if (effect.outcome.status === "completed") tally.reviews++;
			if (effect.outcome.status === "failed") noteFailure(effect.plan, at, effect.outcome.cause);
			tally.last = { id: effect.run, at, result: resultOf(effect.outcome, deeds), usage: cost.usage };
		}
	}
	return { since: segments[0]?.start.at ?? Date.now(), of };
}
