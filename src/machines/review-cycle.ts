/** One watcher: when its backlog is due, and the single review in flight. Retries and fallback models are the run's. */
import { chart, edit, tell } from "./chart.ts";
import {
	announceCompletion,
	type Cycle,
	cancelReview,
	configure,
	countTurn,
	cursor,
	finishBatch,
	forgetTurns,
	keepBatch,
	modelsOf,
	type ReviewContext,
	requestReview,
	sayCarriedOver,
	sayDropped,
	sayRefused,
	takeBatch,
	takeUpBacklog,
	useFirstModel,
	whySuspended,
} from "./review-steps.ts";
import { isWatching, watcherOf } from "./situation.ts";
import type { Trigger } from "./vocabulary.ts";

function on(trigger: Trigger): (cycle: Cycle) => boolean {
	return ({ context }) => context.spec.triggers.includes(trigger);
}

function isSignalled(cycle: Cycle): boolean {
	return on("turn_end")(cycle) && cycle.event.type === "turn.ended" && Boolean(cycle.event.signals?.length);
}

function isToolError(cycle: Cycle): boolean {
	return on("tool_error")(cycle) && cycle.event.type === "turn.ended" && cycle.event.toolFailed;
}

function isInput(cycle: Cycle): boolean {
	return on("input")(cycle) && cycle.event.type === "message.seen" && cycle.event.from === "user";
}

export const reviewCycle = chart<ReviewContext>()
	.extend({
		guards: {
			watching: ({ context, event }) => isWatching(event.world, context.spec.id),
			notWatching: ({ context, event }) => !isWatching(event.world, context.spec.id),
			dueAndAble: ({ context, event }) => watcherOf(event.world, context.spec.id)?.reviewing === true,
			cadenceReached: (cycle) => on("turn_end")(cycle) && cycle.context.backlog.counted >= cycle.context.spec.maxBehind,
			holdsNote: ({ context, event }) =>
				context.backlog.unseen > 0 &&
				event.world.notes.some((note) => note.advisor === context.spec.id && note.place === "held"),
			signalled: isSignalled,
			onToolError: isToolError,
			onInput: isInput,
			triggersNothing: (cycle) => !isSignalled(cycle) && !isToolError(cycle) && !isInput(cycle),
			checksCalls: ({ context }) => context.spec.interrupts,
			checksCommits: ({ context: { spec, backlog }, event }) =>
				spec.interrupts && event.world.policy.beforeCommit === "review" && backlog.counted > 0,
			onTurnEnd: on("turn_end"),
			onSettled: on("agent_settled"),
			awaitsMoreRuns: (cycle) =>
				on("agent_settled")(cycle) && cycle.context.backlog.settled + 1 < (cycle.context.spec.runsPerReview ?? 1),
			onToolResult: on("tool_result"),
			heedsDemand: ({ context, event }) => "advisor" in event || context.spec.interrupts,
			rebuilt: ({ context, event }) => event.type === "advisor.configured" && event.spec.build !== context.spec.build,
			givesUp: ({ event }) => event.type === "run.failed" && event.failure.transient,
			refusedAgain: ({ context, event }) =>
				event.type === "run.failed" && event.failure.refusal === true && context.refusals > 0,
			aboutLastTurn: ({ event }) => event.type === "user.askedForReview" && !event.change,
			usedFallback: ({ context }) => modelsOf(context).length < context.spec.models.length,
			hadBatch: ({ context, event }) => event.type === "run.abandoned" && event.run === context.run,
		},
		delays: { flush: ({ context }) => context.spec.flushTimeoutMs },
	})
	.createMachine({
		id: "review-cycle",
		context: ({ input }) => input,
		initial: "suspended",
		on: {
			"advisor.configured": { actions: configure },
			"session.switched": { target: ".suspended", actions: cursor("forget") },
			"advisor.removed": { target: ".removed", actions: cursor("forget") },
		},
		states: {
			suspended: { on: { reconsider: { guard: "watching", target: "active" } } },
			active: {
				type: "parallel",
				entry: [cursor("skip"), useFirstModel],
				exit: [cancelReview(whySuspended), forgetTurns],
				on: {
					reconsider: { guard: "notWatching", target: "suspended" },
					"session.left": { target: [".cycle.idle", ".backlog.empty"], actions: [cursor("rebase"), forgetTurns] },
				},
				states: {
					backlog: {
						initial: "empty",
						on: {
							"attempt.started": ".empty",
							"run.failed": [{ guard: "givesUp", target: ".empty" }, { target: ".due" }],
							"run.abandoned": { guard: "hadBatch", target: ".due" },
							"turn.ended": [
								{ guard: "signalled", target: ".due" },
								{ guard: "onToolError", target: ".due" },
							],
							"call.held": { guard: "checksCalls", target: ".due" },
							"tool.ended": { guard: "onToolResult", target: ".due" },
							"message.seen": { guard: "onInput", target: ".due" },
							"user.askedForReview": ".due",
						},
						states: {
							empty: {
								on: {
									"turn.ended": { guard: "triggersNothing", target: "gathering" },
									"message.seen": { guard: "triggersNothing", target: "gathering" },
									"user.askedForReview": { guard: "aboutLastTurn", target: "due", actions: cursor("rewind") },
									"backlog.restored": { target: "carriedOver", actions: [takeUpBacklog, sayCarriedOver] },
								},
							},
							// It has no timer, because resuming a session must cost nothing by itself.
							carriedOver: { on: { "turn.started": "gathering" } },
							gathering: {
								after: { flush: { guard: "onTurnEnd", target: "due" } },
								on: {
									reconsider: [
										{ guard: "cadenceReached", target: "due" },
										{ guard: "holdsNote", target: "due" },
									],
									"primary.settled": [
										{ guard: "awaitsMoreRuns", actions: edit(({ backlog }) => backlog.settled++) },
										{ guard: "onSettled", target: "due" },
									],
									"commit.held": { guard: "checksCommits", target: "due" },
									"review.demanded": { guard: "heedsDemand", target: "due" },
								},
							},
							due: {},
						},
					},
					cycle: {
						initial: "idle",
						on: { "turn.ended": { actions: countTurn } },
						states: {
							idle: {
								on: {
									reconsider: { guard: "dueAndAble", target: "reviewing", actions: tell(requestReview) },
									"user.prompted": { guard: "usedFallback", actions: useFirstModel },
								},
							},
							reviewing: {
								on: {
									"attempt.started": { actions: takeBatch },
									"run.completed": { target: "idle", actions: [finishBatch, tell(announceCompletion)] },
									"run.skipped": { target: "idle", actions: finishBatch },
									"run.abandoned": { target: "idle", actions: keepBatch },
									"run.failed": [
										{
											guard: "givesUp",
											target: "idle",
											actions: [sayDropped, cursor("skip"), forgetTurns, useFirstModel],
										},
										{
											guard: "refusedAgain",
											target: "idle",
											actions: [sayRefused, cursor("pass"), finishBatch, useFirstModel],
										},
										{
											target: "blocked",
											actions: [keepBatch, edit((cycle, { failure }) => (cycle.refusals = failure.refusal ? 1 : 0))],
										},
									],
									// Starting over is quicker than a second review after it, or than the pause before a retry.
									"call.held": {
										guard: "checksCalls",
										actions: cancelReview("a risky call came that it had not seen"),
									},
									"advisor.configured": {
										guard: "rebuilt",
										actions: [configure, cancelReview("its settings changed")],
									},
								},
							},
							blocked: {
								exit: useFirstModel,
								on: {
									"user.prompted": "idle",
									"user.askedForReview": "idle",
									"advisor.configured": { target: "idle", actions: configure },
								},
							},
						},
					},
				},
			},
			removed: { type: "final" },
		},
	});
