/**
 * The only chart that makes the primary wait. Between turns it is `waiting`: for the catch-up block, for `syncBacklog`, or
 * for a headless process's exit. Within a turn it is `checking` a risky call, which runs only if no blocker is raised.
 */
import { stateIn } from "xstate";
import type { CatchUpContext, Wait } from "./catch-up-steps.ts";
import { callOf, handOver, MOST_REFUSALS, refuse, sayGaveUp, sayUnreviewed, settle } from "./catch-up-steps.ts";
import { chart, edit, perform, reply, tell } from "./chart.ts";
import type { Situation } from "./situation.ts";
import { unattended, watcherOf } from "./situation.ts";

const LONGEST_SYNC_MS = 30_000;
const LONGEST_DRAIN_MS = 30_000;

function reconfirming(world: Situation): boolean {
	return world.watchers.some(
		({ spec, reviewing }) => reviewing && world.notes.some((note) => note.advisor === spec.id && note.place === "held"),
	);
}

/** A watcher of the after-run preset never adds a turn, so there is nothing to wait for. */
function reviewing(world: Situation): boolean {
	return world.watchers.some((watcher) => watcher.reviewing && !watcher.spec.afterRun);
}

function isLastTurn({ event }: Wait): boolean {
	return event.type === "turn.ended" && event.outcome === "completed" && event.final;
}

const demandReview = tell(() => ({ type: "review.demanded" }));
const lastChance = tell(() => ({ type: "hold.lastChance" }));
const taken = reply({ verdict: "taken" });
const cancelled = { target: "#flowing", actions: settle("cancelled") };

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
			allowedByUser: ({ context, event }) => event.type === "call.proposed" && event.call.print === context.allowed,
			nobodyChecks: ({ event: { world } }) =>
				(world.policy.risky?.mode ?? "off") === "off" ||
				world.policy.interruptFrom === "never" ||
				!world.watchers.some(({ able, spec }) => able && !spec.afterRun),
			sawCall: ({ event }) =>
				event.type === "run.completed" &&
				!event.hollow &&
				watcherOf(event.world, event.advisor)?.spec.afterRun === false,
			reviewed: stateIn("#seen"),
			asksUser: ({ event: { world } }) => world.policy.risky?.mode === "ask" && !world.policy.headless,
			nobodyToAsk: ({ event }) => event.world.policy.risky?.mode === "ask",
			userAllows: ({ context, event }) =>
				event.type === "user.decidedCall" && event.call === context.call?.id && event.allow,
			userRefuses: ({ context, event }) => event.type === "user.decidedCall" && event.call === context.call?.id,
			hasRefused: ({ context }) => context.refused !== undefined,
			refusedSome: ({ context }) => Boolean(context.refusals),
			refusedTooOften: ({ context }) => (context.refusals ?? 0) >= MOST_REFUSALS,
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
				!event.world.watchers.some(({ spec, reviewing, retrying }) => (reviewing || retrying) && !spec.afterRun),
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
			cap: ({ event }) => event.world.policy.catchUp.capMs,
			risky: ({ event }) => event.world.policy.risky?.waitMs ?? 0,
			answer: ({ event }) => event.world.policy.risky?.askMs ?? 0,
			sync: LONGEST_SYNC_MS,
			drain: LONGEST_DRAIN_MS,
		},
	})
	.createMachine({
		id: "catch-up-backoff",
		context: ({ input }) => input,
		initial: "flowing",
		on: {
			"call.proposed": [
				{ guard: "allowedByUser", actions: [taken, settle("run"), edit((wait) => (wait.allowed = undefined))] },
				{ guard: "nobodyChecks", actions: [taken, settle("run")] },
				{
					target: ".checking",
					actions: [
						taken,
						edit((wait, { call }) => Object.assign(wait, { call, objection: undefined })),
						tell(() => ({ type: "call.held" })),
					],
				},
			],
			"user.allowedCall": {
				guard: "hasRefused",
				actions: [
					reply({ verdict: "go" }),
					edit((wait) => Object.assign(wait, { allowed: wait.refused, refused: undefined })),
				],
			},
			"session.switched": { actions: edit((wait) => Object.assign(wait, { allowed: undefined, refused: undefined })) },
			"user.prompted": { guard: "refusedSome", actions: edit((wait) => (wait.refusals = 0)) },
		},
		states: {
			flowing: {
				id: "flowing",
				on: {
					"turn.ended": [
						// At the end of the turn, so that the last refusal and the turn's other calls keep their results.
						{ guard: "refusedTooOften", actions: handOver },
						{ guard: "endsUnattendedRun", target: "waiting.unattended", actions: demandReview },
						{ guard: "blocksLastTurn", target: "weighingLastTurn", actions: demandReview },
						{ guard: "mayWait", target: "weighing" },
					],
					"session.draining": "waiting.draining",
				},
			},
			checking: {
				initial: "reviewing",
				on: {
					"primary.aborted": cancelled,
					"primary.settled": cancelled,
					"session.left": cancelled,
					"session.closed": cancelled,
				},
				states: {
					reviewing: {
						initial: "unseen",
						after: {
							risky: [{ guard: "reviewed", target: "#flowing", actions: settle("run") }, { target: "undecided" }],
						},
						on: {
							"call.objected": {
								target: "objected",
								actions: edit((wait, { objection }) => (wait.objection = objection)),
							},
						},
						states: {
							unseen: {
								on: {
									"run.completed": { guard: "sawCall", target: "seen" },
									reconsider: { guard: "caughtUp", target: "#undecided" },
								},
							},
							seen: {
								id: "seen",
								on: { reconsider: { guard: "caughtUp", target: "#flowing", actions: settle("run") } },
							},
						},
					},
					objected: {
						always: [
							{ guard: "asksUser", target: "asking" },
							{ target: "#flowing", actions: refuse("refused") },
						],
					},
					undecided: {
						id: "undecided",
						always: [
							{ guard: "asksUser", target: "asking" },
							{ guard: "nobodyToAsk", target: "#flowing", actions: refuse("unanswered") },
							{ target: "#flowing", actions: [settle("run"), sayUnreviewed] },
						],
					},
					asking: {
						entry: perform((wait) => ({ type: "askAboutCall", call: callOf(wait), note: wait.context.objection })),
						after: { answer: { target: "#flowing", actions: refuse("unanswered") } },
						on: {
							"user.decidedCall": [
								{
									guard: "userAllows",
									target: "#flowing",
									actions: [
										settle("run"),
										tell(({ context }) => ({ type: "call.overruled", note: context.objection?.id ?? "" })),
									],
								},
								{ guard: "userRefuses", target: "#flowing", actions: refuse("refused") },
							],
						},
					},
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
								actions: [edit((wait) => wait.timeouts++), lastChance],
							},
						},
						on: {
							"run.failed": { guard: "reviewFailed", target: "#flowing" },
							reconsider: {
								guard: "caughtUp",
								target: "#flowing",
								actions: [edit((wait) => (wait.timeouts = 0)), lastChance],
							},
						},
					},
					// Nobody is kept waiting, and no later turn would catch up. So it takes the longest wait at once, through retries too.
					unattended: {
						after: { cap: { target: "#flowing", actions: [sayGaveUp, lastChance] } },
						on: { reconsider: { guard: "noReviewToCome", target: "#flowing", actions: lastChance } },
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
