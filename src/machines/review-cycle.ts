/** One watcher: when its backlog is due, the single review in flight, and what follows a failure. */
import { chart, edit, tell } from "./chart.ts";
import {
	announceCompletion,
	type Cycle,
	cancelReview,
	clearFailure,
	configure,
	cursor,
	forgetTurns,
	keepBatch,
	logFailure,
	type ReviewContext,
	requestReview,
	retryMsOf,
	sayCapped,
	sayCarriedOver,
	sayDropped,
	sayFailed,
	sayRefused,
	startAfresh,
	takeUpBacklog,
	warnOfHollowReplies,
	warnOfProse,
} from "./review-steps.ts";
import { isWatching, watcherOf } from "./situation.ts";
import type { Trigger } from "./vocabulary.ts";

/** More than "ok" takes, even from a wordy model. */
const LONG_PROSE_CHARS = 120;
const MOST_HOLLOW_REVIEWS = 3;

function on(trigger: Trigger): (cycle: Cycle) => boolean {
	return ({ context }) => context.spec.triggers.includes(trigger);
}

export const reviewCycle = chart<ReviewContext>()
	.extend({
		guards: {
			watching: ({ context, event }) => isWatching(event.world, context.spec.id),
			notWatching: ({ context, event }) => !isWatching(event.world, context.spec.id),
			dueAndAble: ({ context, event }) => watcherOf(event.world, context.spec.id)?.reviewing === true,
			cadenceReached: (cycle) =>
				on("turn_end")(cycle) &&
				cycle.context.unseen - (cycle.context.unseenReads ?? 0) >= cycle.context.spec.maxBehind,
			holdsNote: ({ context, event }) =>
				context.unseen > 0 &&
				event.world.notes.some((note) => note.advisor === context.spec.id && note.place === "held"),
			signalled: (cycle) =>
				on("turn_end")(cycle) && cycle.event.type === "turn.ended" && Boolean(cycle.event.signals?.length),
			onlyRead: ({ context, event }) =>
				event.type === "turn.ended" && event.onlyRead === true && !context.spec.reviewReads,
			checksCalls: ({ context }) => !context.spec.afterRun,
			onTurnEnd: on("turn_end"),
			onSettled: on("agent_settled"),
			awaitsMoreRuns: (cycle) =>
				on("agent_settled")(cycle) && (cycle.context.unseenRuns ?? 0) + 1 < (cycle.context.spec.runsPerReview ?? 1),
			onToolResult: on("tool_result"),
			onMidPause: on("mid_pause"),
			onToolError: (cycle) => on("tool_error")(cycle) && cycle.event.type === "turn.ended" && cycle.event.toolFailed,
			onInput: (cycle) => on("input")(cycle) && cycle.event.type === "message.seen" && cycle.event.from === "user",
			heedsDemand: ({ context, event }) => "advisor" in event || !context.spec.afterRun,
			rebuilt: ({ context, event }) => event.type === "advisor.configured" && event.spec.build !== context.spec.build,
			hasFallback: ({ context }) => context.modelIndex + 1 < context.spec.models.length,
			refusedAgain: ({ context, event }) =>
				event.type === "run.failed" && event.failure.refusal === true && Boolean(context.refusals),
			hollow: ({ event }) => event.type === "run.completed" && event.hollow,
			hollowTooOften: ({ context, event }) =>
				event.type === "run.completed" && event.hollow && (context.hollowReviews ?? 0) + 1 >= MOST_HOLLOW_REVIEWS,
			permanent: ({ event }) => event.type === "run.failed" && !event.failure.transient,
			givesUp: ({ context, event }) =>
				event.type === "run.failed" &&
				event.failure.transient &&
				context.modelIndex + 1 >= context.spec.models.length &&
				context.retries >= context.spec.maxRetries,
			usedFallback: ({ context }) => context.modelIndex > 0,
			newCause: ({ context, event }) =>
				event.type === "run.failed" && event.failure.cause !== context.failure?.cause && !event.world.overBudget,
			capped: ({ event }) => event.type === "run.completed" && event.capped,
			calledTool: ({ context, event }) =>
				event.type === "run.completed" && (event.toolCalls > 0 || context.spec.afterRun),
			longProse: ({ event }) => event.type === "run.completed" && event.proseChars > LONG_PROSE_CHARS,
			hadBatch: ({ context, event }) => event.type === "run.abandoned" && event.run === context.run,
		},
		delays: {
			flush: ({ context }) => context.spec.flushTimeoutMs,
			quiet: ({ context }) => context.spec.midPauseMs,
			retry: ({ context }) => retryMsOf(context),
		},
	})
	.createMachine({
		id: "review-cycle",
		context: ({ input }) => input,
		initial: "suspended",
		on: {
			"advisor.configured": { actions: configure },
			"session.switched": {
				target: ".suspended",
				actions: [cursor("forget"), clearFailure, edit((cycle) => Object.assign(cycle, { reviews: 0, resets: 0 }))],
			},
			"history.expired": { actions: edit((cycle) => (cycle.resets = (cycle.resets ?? 0) + 1)) },
			"advisor.removed": { target: ".removed", actions: cursor("forget") },
		},
		states: {
			suspended: { on: { reconsider: { guard: "watching", target: "active" } } },
			active: {
				type: "parallel",
				entry: [cursor("skip"), startAfresh],
				exit: [cancelReview, forgetTurns],
				on: {
					reconsider: { guard: "notWatching", target: "suspended" },
					"session.left": { target: [".cycle.idle", ".backlog.empty"], actions: [cursor("rebase"), forgetTurns] },
				},
				states: {
					backlog: {
						initial: "empty",
						on: {
							"run.created": ".empty",
							"run.failed": [{ guard: "givesUp", target: ".empty" }, { target: ".due" }],
							"turn.ended": [
								{ guard: "signalled", target: ".due" },
								{ guard: "onToolError", target: ".due" },
							],
							"call.held": { guard: "checksCalls", target: ".due" },
							"tool.ended": { guard: "onToolResult", target: ".due" },
							"message.seen": { guard: "onInput", target: ".due" },
						},
						states: {
							empty: {
								on: {
									"turn.ended": [
										{ guard: "signalled", target: "due" },
										{ guard: "onToolError", target: "due" },
										{ target: "gathering" },
									],
									"message.seen": [{ guard: "onInput", target: "due" }, { target: "gathering" }],
									"user.askedForReview": { target: "due", actions: cursor("rewind") },
									"run.abandoned": { guard: "hadBatch", target: "due" },
									"backlog.restored": {
										target: "carriedOver",
										actions: [takeUpBacklog, sayCarriedOver],
									},
								},
							},
							// It has no timer, because resuming a session must cost nothing by itself.
							carriedOver: {
								on: { "turn.started": "gathering", "user.askedForReview": "due" },
							},
							gathering: {
								after: { flush: { guard: "onTurnEnd", target: "due" } },
								on: {
									reconsider: [
										{ guard: "cadenceReached", target: "due" },
										{ guard: "holdsNote", target: "due" },
									],
									"primary.settled": [
										{
											guard: "awaitsMoreRuns",
											actions: edit((cycle) => (cycle.unseenRuns = (cycle.unseenRuns ?? 0) + 1)),
										},
										{ guard: "onSettled", target: "due" },
									],
									"review.demanded": { guard: "heedsDemand", target: "due" },
									"user.askedForReview": "due",
									"run.abandoned": { guard: "hadBatch", target: "due" },
								},
							},
							due: {},
						},
					},
					cycle: {
						initial: "idle",
						states: {
							idle: {
								on: {
									reconsider: { guard: "dueAndAble", target: "reviewing", actions: tell(requestReview) },
									"user.prompted": { guard: "usedFallback", actions: startAfresh },
									"advisor.configured": { guard: "rebuilt", actions: [configure, startAfresh] },
								},
							},
							reviewing: {
								on: {
									"run.created": {
										actions: edit((cycle, { run }) =>
											Object.assign(cycle, { run, inReview: cycle.unseen, unseen: 0, unseenReads: 0, unseenRuns: 0 }),
										),
									},
									"run.completed": {
										target: "idle",
										actions: [
											edit((cycle) =>
												Object.assign(cycle, { inReview: 0, retries: 0, refusals: 0, reviews: cycle.reviews + 1 }),
											),
											tell(announceCompletion),
										],
									},
									"run.failed": [
										{ guard: "hasFallback", target: "idle", actions: [keepBatch, edit((cycle) => cycle.modelIndex++)] },
										{
											guard: "refusedAgain",
											target: "idle",
											actions: [
												sayRefused,
												cursor("pass"),
												startAfresh,
												edit((cycle) => Object.assign(cycle, { inReview: 0, refusals: 0 })),
											],
										},
										{
											guard: "permanent",
											target: "blocked",
											actions: [keepBatch, edit((cycle, { failure }) => (cycle.refusals = failure.refusal ? 1 : 0))],
										},
										{
											guard: "givesUp",
											target: "idle",
											actions: [sayDropped, cursor("skip"), forgetTurns, startAfresh],
										},
										{
											target: "backoff",
											actions: [
												keepBatch,
												edit((cycle, { failure }) =>
													Object.assign(cycle, { retries: cycle.retries + 1, waitMs: failure.waitMs }),
												),
											],
										},
									],
									// It has not seen the call. Starting over is quicker than a second review after it.
									"call.held": { guard: "checksCalls", actions: cancelReview },
									"run.skipped": { target: "idle", actions: edit((cycle) => (cycle.inReview = 0)) },
									"run.abandoned": { target: "idle", actions: keepBatch },
									"advisor.configured": { guard: "rebuilt", actions: [configure, startAfresh, cancelReview] },
								},
							},
							backoff: {
								after: { retry: "idle" },
								on: {
									// The call cannot sit out the pause, and the provider may have recovered.
									"call.held": { guard: "checksCalls", target: "idle" },
									"advisor.configured": { guard: "rebuilt", target: "idle", actions: [configure, startAfresh] },
								},
							},
							blocked: {
								exit: startAfresh,
								on: {
									"user.prompted": "idle",
									"user.askedForReview": "idle",
									"advisor.configured": { target: "idle", actions: configure },
								},
							},
						},
					},
					quiet: {
						initial: "spent",
						on: { "user.prompted": { guard: "onMidPause", target: ".listening" } },
						states: {
							spent: {},
							listening: {
								after: {
									quiet: {
										target: "spent",
										actions: tell(({ context }) => ({ type: "review.demanded", advisor: context.spec.id })),
									},
								},
								on: {
									"message.seen": { target: "listening", reenter: true },
									"tool.ended": { target: "listening", reenter: true },
									"primary.settled": "spent",
								},
							},
						},
					},
					toolUse: {
						initial: "unproven",
						states: {
							unproven: {
								on: {
									"run.completed": [
										{ guard: "calledTool", target: "known" },
										{ guard: "longProse", target: "doubted" },
									],
								},
							},
							doubted: {
								on: {
									"run.completed": [
										{ guard: "calledTool", target: "known" },
										{ guard: "longProse", target: "known", actions: warnOfProse },
										{ target: "unproven" },
									],
								},
							},
							known: {},
						},
					},
					replies: {
						initial: "sound",
						states: {
							sound: {
								on: {
									"run.completed": [
										{ guard: "hollowTooOften", target: "doubted", actions: warnOfHollowReplies },
										{
											guard: "hollow",
											actions: edit((cycle) => (cycle.hollowReviews = (cycle.hollowReviews ?? 0) + 1)),
										},
										{ actions: edit((cycle) => (cycle.hollowReviews = 0)) },
									],
								},
							},
							doubted: {},
						},
					},
					log: {
						on: {
							"turn.ended": [
								{
									guard: "onlyRead",
									actions: edit((cycle) =>
										Object.assign(cycle, { unseen: cycle.unseen + 1, unseenReads: (cycle.unseenReads ?? 0) + 1 }),
									),
								},
								{ actions: edit((cycle) => cycle.unseen++) },
							],
							"run.failed": {
								guard: "newCause",
								actions: [sayFailed, logFailure, edit((cycle, event) => (cycle.failure = event.failure))],
							},
							"run.completed": [{ guard: "capped", actions: [clearFailure, sayCapped] }, { actions: clearFailure }],
						},
					},
				},
			},
			removed: { type: "final" },
		},
	});
