/** The only chart that makes the primary wait: the catch-up block, `syncBacklog`, and a headless process's exit. */
import { chart, edit, perform, tell } from "./chart.ts";
import type { Situation } from "./situation.ts";

const LONGEST_SYNC_MS = 30_000;
const LONGEST_DRAIN_MS = 30_000;

export interface CatchUpContext {
	/** Catch-up waits that timed out in a row. Each doubles the next. */
	timeouts: number;
}

function reconfirming(world: Situation): boolean {
	return world.watchers.some(
		({ spec, reviewing }) => reviewing && world.notes.some((note) => note.advisor === spec.id && note.place === "held"),
	);
}

/** A watcher of the after-run preset never adds a turn, so there is nothing to wait for. */
function reviewing(world: Situation): boolean {
	return world.watchers.some((watcher) => watcher.reviewing && !watcher.spec.afterRun);
}

export const catchUpBackoff = chart<CatchUpContext>()
	.extend({
		guards: {
			blocksLastTurn: ({ event }) =>
				event.type === "turn.ended" &&
				event.outcome === "completed" &&
				event.final &&
				event.world.policy.catchUp.enabled &&
				!event.world.policy.headless,
			mayWait: ({ event }) =>
				event.type === "turn.ended" &&
				event.outcome === "completed" &&
				(event.world.notes.some(({ place }) => place === "held") ||
					event.world.watchers.some(({ spec }) => spec.syncBacklog)),
			primaryStopped: ({ event }) => event.world.stopped,
			reviewInFlight: ({ event }) => reviewing(event.world),
			awaitsReconfirm: ({ event }) => event.world.policy.catchUp.enabled && reconfirming(event.world),
			tooFarBehind: ({ event }) =>
				event.world.watchers.some(
					({ spec, behind, reviewing }) => reviewing && spec.syncBacklog && behind >= spec.syncBacklog.pauseAt,
				),
			closeEnough: ({ event }) =>
				event.world.watchers.every(
					({ spec, behind, reviewing }) => !reviewing || !spec.syncBacklog || behind <= spec.syncBacklog.resumeAt,
				),
			holdsSettled: ({ event }) => !reconfirming(event.world),
			caughtUp: ({ event }) => !reviewing(event.world),
			reviewFailed: ({ event }) =>
				event.type === "run.failed" && event.world.watchers.some(({ spec }) => spec.id === event.advisor),
			drained: ({ event }) =>
				!event.world.watchers.some((watcher) => watcher.reviewing || watcher.retrying) &&
				!event.world.runs.some((run) => run.plan.report),
		},
		delays: {
			backoff: ({ context, event }) => {
				const { baseMs, capMs } = event.world.policy.catchUp;
				return Math.min(baseMs * 2 ** context.timeouts, capMs);
			},
			sync: LONGEST_SYNC_MS,
			drain: LONGEST_DRAIN_MS,
		},
	})
	.createMachine({
		id: "catch-up-backoff",
		context: ({ input }) => input,
		initial: "flowing",
		states: {
			flowing: {
				id: "flowing",
				on: {
					"turn.ended": [
						{ guard: "blocksLastTurn", target: "weighingLastTurn", actions: tell(() => ({ type: "review.demanded" })) },
						{ guard: "mayWait", target: "weighing" },
					],
					"session.draining": "waiting.draining",
				},
			},
			// These two last until the review cycles have heard of the turn.
			weighing: {
				on: {
					reconsider: [
						{ guard: "primaryStopped", target: "flowing" },
						{ guard: "awaitsReconfirm", target: "waiting.forReconfirm" },
						{ guard: "tooFarBehind", target: "waiting.forBacklog" },
						{ target: "flowing" },
					],
				},
			},
			weighingLastTurn: {
				on: {
					reconsider: [
						{ guard: "primaryStopped", target: "flowing" },
						{ guard: "reviewInFlight", target: "waiting.forLastReview" },
						{ target: "flowing" },
					],
				},
			},
			waiting: {
				entry: perform(() => ({ type: "holdPrimary" })),
				exit: perform(() => ({ type: "releasePrimary" })),
				initial: "forReconfirm",
				on: { "primary.aborted": "flowing", "session.left": "flowing", "session.closed": "flowing" },
				states: {
					forReconfirm: {
						after: { backoff: { target: "#flowing", actions: edit((wait) => wait.timeouts++) } },
						on: {
							"run.failed": { guard: "reviewFailed", target: "#flowing" },
							reconsider: { guard: "holdsSettled", target: "#flowing", actions: edit((wait) => (wait.timeouts = 0)) },
						},
					},
					forLastReview: {
						after: {
							backoff: {
								target: "#flowing",
								actions: [edit((wait) => wait.timeouts++), tell(() => ({ type: "hold.lastChance" }))],
							},
						},
						on: {
							"run.failed": { guard: "reviewFailed", target: "#flowing" },
							reconsider: {
								guard: "caughtUp",
								target: "#flowing",
								actions: [edit((wait) => (wait.timeouts = 0)), tell(() => ({ type: "hold.lastChance" }))],
							},
						},
					},
					forBacklog: {
						after: { sync: "#flowing" },
						on: {
							"run.failed": { guard: "reviewFailed", target: "#flowing" },
							reconsider: { guard: "closeEnough", target: "#flowing" },
						},
					},
					draining: { after: { drain: "#flowing" }, on: { reconsider: { guard: "drained", target: "#flowing" } } },
				},
			},
		},
	});
