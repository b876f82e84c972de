/** Starts and ends the work behind runs. The model layer itself loads with the first run, not with the host. */

import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import type { Effect, PendingNote } from "../../machines/effects.ts";
import type { Draft, RunOutcome, RunPlan } from "../../machines/vocabulary.ts";
import type { App } from "../app.ts";
import { lazy } from "../base/lazy.ts";
import { createFeed, type Feed } from "../model/feed.ts";
import { createMemory, type Memory, moveCursor } from "../model/memory.ts";

export interface Run {
	id: string;
	plan: RunPlan;
	/** Its advisor's undelivered notes when it started. */
	pending: PendingNote[];
	signal: AbortSignal;
}

export interface Ending {
	proseChars: number;
	report?: Draft;
	unshown?: string[];
	/** Called if the chart accepts the run as completed, which it does not once the run is stale. */
	commit?: () => void;
}

/** Does a run's work. It throws to fail the run. */
export type Work = (app: App, run: Run) => Promise<Ending>;

type Of<Type> = Extract<Effect, { type: Type }>;

export interface Runs {
	start: (effect: Of<"startRun">) => void;
	finish: (effect: Of<"finishRun">) => void;
	moveCursor: (effect: Of<"moveCursor">) => void;
	/** Asks for a run with work of the caller's own. Aborting the signal cancels it. */
	request(plan: RunPlan, work: Work, signal?: AbortSignal): { id: string; outcome: Promise<RunOutcome> };
	memoryOf(advisor: string): Memory;
	feedOf(key: string): Feed;
}

export function createRuns(app: App): Runs {
	const live = new Map<string, { controller: AbortController; commit?: () => void }>();
	const tickets = new Map<string, { work: Work; resolve: (outcome: RunOutcome) => void }>();
	const memories = new Map<string, Memory>();
	const feeds = new Map<string, Feed>();

	let review: Work | undefined;

	async function standardWork({ purpose }: RunPlan): Promise<Work> {
		if (purpose === "role") return (await app.roles()).work;
		if (purpose === "consult") return (await lazy(() => import("./consult.ts"))).consult({});
		// The loader would resolve the path again for every review.
		return (review ??= (await lazy(() => import("./review/review.ts"))).review);
	}

	async function perform(run: Run): Promise<void> {
		try {
			// Lets the host's handler return first, and store the message that it was about.
			await setImmediate();
			const work = tickets.get(run.plan.ticket ?? "")?.work ?? (await standardWork(run.plan));
			run.signal.throwIfAborted();
			const { commit, ...ending } = await work(app, run);
			Object.assign(live.get(run.id) ?? {}, { commit });
			app.runtime.dispatch({ type: "run.ended", run: run.id, ...ending });
		} catch (error) {
			if (run.signal.aborted) return;
			const failure = await lazy(() => import("../model/failure.ts")).then(
				({ toFailure }) => toFailure(error),
				() => ({ cause: 'a package did not load, so run "npm install" in the folder of pi-advisor', transient: false }),
			);
			app.runtime.dispatch({ type: "run.errored", run: run.id, failure });
		}
	}

	const runs: Runs = {
		start({ run: id, plan, pending }) {
			const controller = new AbortController();
			live.set(id, { controller });
			perform({ id, plan, pending, signal: controller.signal }).catch(app.notices.crashed);
		},

		finish({ run: id, plan: { ticket = "", advisor, model }, outcome }) {
			if (outcome.status === "failed") {
				runs.memoryOf(advisor).lastFailure = { at: Date.now(), model, cause: outcome.cause };
				runs.feedOf(advisor).add("event", `The run failed: ${outcome.cause}`);
			}
			if (outcome.status === "completed") live.get(id)?.commit?.();
			live.get(id)?.controller.abort();
			live.delete(id);
			tickets.get(ticket)?.resolve(outcome);
			tickets.delete(ticket);
		},

		moveCursor({ advisor, move }) {
			if (move !== "forget") return moveCursor(runs.memoryOf(advisor), move, app.host.ctx.sessionManager);
			memories.delete(advisor);
			feeds.delete(advisor);
		},

		request(plan, work, signal) {
			const ticket = randomUUID();
			const { promise: outcome, resolve } = Promise.withResolvers<RunOutcome>();
			tickets.set(ticket, { work, resolve });
			const { id } = app.runtime.dispatch({ type: "run.requested", plan: { ...plan, ticket } });
			if (!id) throw new Error("The session has ended.");
			const cancel = (): void => void app.runtime.dispatch({ type: "run.cancelled", run: id });
			if (signal?.aborted) cancel();
			signal?.addEventListener("abort", cancel);
			return { id, outcome: outcome.finally(() => signal?.removeEventListener("abort", cancel)) };
		},

		memoryOf: (advisor) => memories.get(advisor) ?? (memories.set(advisor, createMemory()).get(advisor) as Memory),
		feedOf: (key) => feeds.get(key) ?? (feeds.set(key, createFeed()).get(key) as Feed),
	};
	return runs;
}
