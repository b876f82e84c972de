/**
 * Makes the primary wait between turns, so that its watchers can catch up: for the catch-up block, for `syncBacklog`, or
 * for a headless process's exit. A wait that times out doubles the next.
 */
import { chart, edit, type Heard, notify, perform, tell } from "./chart.ts";
import { type Situation, unattended } from "./situation.ts";
import { isAskedFor } from "./vocabulary.ts";

export interface CatchUpContext {
	/** Waits that timed out in a row. */
	timeouts: number;
}

type Wait = Heard<CatchUpContext>;

const LONGEST_SYNC_MS = 30_000;
const LONGEST_DRAIN_MS = 30_000;

function reconfirming(world: Situation): boolean {
	return world.watchers.some(
		({ spec, reviewing }) => reviewing && world.notes.some((note) => note.advisor === spec.id && note.place === "held"),
	);
}

/** A watcher that never interrupts adds no turn, so there is nothing to wait for. */
function reviewing(world: Situation): boolean {
	return world.watchers.some((watcher) => watcher.reviewing && watcher.spec.interrupts);
}

function isLastTurn({ event }: Wait): boolean {
	return event.type === "turn.ended" && event.outcome === "completed" && event.final;
}

const demandReview = tell(() => ({ type: "review.demanded" }));
const lastChance = tell(() => ({ type: "hold.lastChance" }));
const sayGaveUp = notify(
	"warning",
	({ event }: Wait) =>
		`The last review did not end within ${event.world.policy.catchUp.capMs / 1000} s (delivery.catchUpBlock.capMs), so the agent goes on without it.`,
);

export const catchUpBackoff = chart<CatchUpContext>()
	.extend({
		guards: {
			endsUnattendedRun: (wait) => isLastTurn(wait) && unattended(wait.event.world) && !wait.event.world.stopped,
			blocksLastTurn: (wait) => isLastTurn(wait) && wait.event.world.policy.catchUp.enabled,
			mayWait: ({ event }) =>
				event.type === "turn.ended" &&
				event.outcome === "completed" &&
				(event.world.notes.some(({ place }) => place === "held") ||
					event.world.watchers.some(({ spec }) => spec.syncBacklog)),
			askedForRun: ({ event }) => event.type === "run.requested" && isAskedFor(event.plan),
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
			noReviewToCome: ({ event }) =>
				!event.world.watchers.some(({ spec, reviewing, retrying }) => (reviewing || retrying) && spec.interrupts),
			reviewFailed: ({ event }) =>
				event.type === "attempt.failed" && event.world.watchers.some(({ spec }) => spec.id === event.advisor),
			drained: ({ event }) =>
				!event.world.watchers.some((watcher) => watcher.reviewing || watcher.retrying) &&
				!event.world.runs.some((run) => run.plan.report),
		},
		delays: {
			backoff: ({ context, event }) => {
				const { baseMs, capMs } = event.world.policy.catchUp;
				return Math.min(baseMs * 2 ** context.timeouts, capMs);
			},
			cap: ({ event }) => event.world.policy.catchUp.capMs,
			sync: ({ event }) => Math.min(LONGEST_SYNC_MS, event.world.policy.catchUp.capMs),
			drain: ({ event }) => {
				const { catchUp, owesResult } = event.world.policy;
				return owesResult ? catchUp.capMs : Math.min(LONGEST_DRAIN_MS, catchUp.capMs);
			},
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
						{ guard: "endsUnattendedRun", target: "waiting.unattended", actions: demandReview },
						{ guard: "blocksLastTurn", target: "weighingLastTurn", actions: demandReview },
						{ guard: "mayWait", target: "weighing" },
					],
					"session.draining": "waiting.draining",
				},
			},
			// The longest wait has been spent on this work, so the exit does not wait for it again.
			gaveUp: {
				id: "gaveUp",
				on: {
					"turn.started": "flowing",
					"user.prompted": "flowing",
					"user.askedForReview": "flowing",
					"run.requested": { guard: "askedForRun", target: "flowing" },
					"session.left": "flowing",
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
							"attempt.failed": { guard: "reviewFailed", target: "#flowing" },
							reconsider: { guard: "holdsSettled", target: "#flowing", actions: edit((wait) => (wait.timeouts = 0)) },
						},
					},
					forLastReview: {
						after: {
							backoff: {
								target: "#flowing",
								actions: [edit((wait) => wait.timeouts++), lastChance],
							},
						},
						on: {
							"attempt.failed": { guard: "reviewFailed", target: "#flowing" },
							reconsider: {
								guard: "caughtUp",
								target: "#flowing",
								actions: [edit((wait) => (wait.timeouts = 0)), lastChance],
							},
						},
					},
					// Nobody is kept waiting, and no later turn would catch up. So it takes the longest wait at once, through retries too.
					unattended: {
						after: { cap: { target: "#gaveUp", actions: [sayGaveUp, lastChance] } },
						on: { reconsider: { guard: "noReviewToCome", target: "#flowing", actions: lastChance } },
					},
					forBacklog: {
						after: { sync: "#flowing" },
						on: {
							"attempt.failed": { guard: "reviewFailed", target: "#flowing" },
							reconsider: { guard: "closeEnough", target: "#flowing" },
						},
					},
					draining: { after: { drain: "#gaveUp" }, on: { reconsider: { guard: "drained", target: "#flowing" } } },
				},
			},
		},
	});
