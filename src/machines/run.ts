/**
 * One stretch of model work: a review, a consult or a role's task. The loop asks it before each request and read. After
 * a failure it tries the next model of its chain, and then the last one again, for as long as the failure is transient.
 */
import { chart, edit, explain, perform, reply, tell } from "./chart.ts";
import {
	announceAttempt,
	announceFailure,
	completion,
	countRetry,
	finish,
	permit,
	proposeReport,
	type RunContext,
	type RunScope,
	retryMsOf,
	sayFailed,
	sayFallingBack,
	takeFallback,
	timeOut,
} from "./run-steps.ts";
import { type Situation, watcherOf } from "./situation.ts";
import type { RunPlan } from "./vocabulary.ts";

/** A risky call or a held note is waiting for this run to ask about it. */
function mustAsk({ context, event }: RunScope): boolean {
	return (
		event.world.calls.some(({ reviews }) => reviews.includes(context.id)) ||
		event.world.notes.some((note) => note.advisor === context.plan.advisor && note.awaitsReconfirm)
	);
}

/** A consult that nobody asked for. */
function isAutomatic({ report }: RunPlan): boolean {
	return report === "done" || report === "stuck";
}

function isUnwanted({ context, event: { world } }: RunScope): boolean {
	return isAutomatic(context.plan) && (!world.automatic || world.stopped || world.policy.consult.model === null);
}

function hasFreeSlot({ runs, policy }: Situation): boolean {
	return runs.filter(({ plan, queued }) => plan.background && !queued).length < policy.concurrentRuns;
}

export const run = chart<RunContext>()
	.extend({
		guards: {
			mustQueue: ({ context, event }) => context.plan.background === true && !hasFreeSlot(event.world),
			slotFree: ({ event }) => hasFreeSlot(event.world),
			overBudget: ({ event }) => event.world.overBudget,
			requestCapReached: ({ context }) => context.requests >= context.plan.rounds + context.plan.spareRequests,
			roundsSpent: ({ context }) => context.rounds >= context.plan.rounds,
			nothingNew: (scope) => scope.event.type === "run.prepared" && scope.event.observations === 0 && !mustAsk(scope),
			shortRun(scope) {
				const least = watcherOf(scope.event.world, scope.context.plan.advisor)?.spec.leastAgentChars ?? 0;
				return scope.event.type === "run.prepared" && scope.event.agentChars < least && !mustAsk(scope);
			},
			hasTimeLimit: ({ context }) => context.plan.timeoutMs > 0,
			charged: ({ event }) => event.type === "note.accepted" && event.charged,
			reportsToUser: ({ context, event }) =>
				event.type === "run.ended" && event.report !== undefined && context.plan.report === "show",
			reportsToPrimary: ({ context, event }) =>
				event.type === "run.ended" && event.report !== undefined && context.plan.report !== undefined,
			automaticAndUnwanted: isUnwanted,
			stillWanted: (scope) => !isUnwanted(scope),
			automatic: ({ context }) => isAutomatic(context.plan),
			wouldLiftStop: ({ context: { plan } }) => plan.report === "pipe" || plan.report === "steer",
			tiedToBranch: ({ context }) => context.plan.purpose !== "role",
			// Once a role has called a tool, starting over on another model could do the same thing twice.
			hasFallback: ({ context: { plan, toolCalls }, event }) =>
				Boolean(plan.fallbacks?.length) && (plan.purpose !== "role" || toolCalls === 0) && !event.world.overBudget,
			mayRetry: ({ context: { plan, failure, retries }, event }) =>
				failure?.transient === true && retries < (plan.maxRetries ?? event.world.policy.maxRetries ?? 0),
		},
		delays: { timeout: ({ context }) => context.plan.timeoutMs, retry: ({ context }) => retryMsOf(context) },
	})
	.createMachine({
		id: "run",
		context: ({ input }) => input,
		initial: "queued",
		on: {
			"run.cancelled": { target: ".cancelled", actions: explain(({ event }) => event.reason ?? "") },
			"session.closed": ".cancelled",
			"session.switched": ".cancelled",
			"session.left": { guard: "tiedToBranch", target: ".cancelled" },
			"user.prompted": { guard: "automatic", target: ".cancelled" },
			"primary.aborted": { guard: "wouldLiftStop", actions: edit((work) => (work.plan.report = "inbox")) },
			reconsider: { guard: "automaticAndUnwanted", target: ".cancelled" },
		},
		states: {
			queued: {
				on: {
					"run.created": [{ guard: "mustQueue" }, { target: "starting" }],
					reconsider: { guard: "slotFree", target: "running" },
				},
			},
			// Lasts until the held notes have heard of the attempt, so that it starts out knowing which to ask about.
			starting: { entry: announceAttempt, on: { reconsider: { guard: "stillWanted", target: "running" } } },
			running: {
				type: "parallel",
				entry: perform(({ context: { id, plan }, event }) => ({
					type: "startRun",
					run: id,
					plan,
					pending: event.world.notes.filter((note) => note.advisor === plan.advisor),
				})),
				on: {
					"run.responded": {
						actions: edit((work, event) => {
							work.toolCalls += event.toolCalls;
							if (event.investigates) work.rounds++;
						}),
					},
					"run.prepared": [
						{ guard: "nothingNew", target: "skipped" },
						{ guard: "shortRun", target: "skipped" },
						{ actions: reply({ verdict: "go" }) },
					],
					"note.accepted": { guard: "charged", actions: edit((work) => work.notesCharged++) },
					"run.ended": [
						{
							guard: "reportsToUser",
							target: "completed",
							actions: [
								perform(({ context, event }) => ({
									type: "showReport",
									text: event.report?.text ?? "",
									model: context.plan.model,
								})),
								...completion(false),
							],
						},
						{ guard: "reportsToPrimary", target: "completed", actions: [tell(proposeReport), ...completion(false)] },
						{ target: "completed", actions: completion(false) },
					],
					"run.errored": { target: "failing", actions: edit((work, event) => (work.failure = event.failure)) },
				},
				states: {
					work: {
						initial: "investigating",
						states: {
							investigating: {
								on: {
									"run.requesting": [
										{ guard: "overBudget", target: "#outOfBudget" },
										{ guard: "requestCapReached", target: "capped" },
										{ guard: "roundsSpent", target: "finalizing", actions: [...permit, reply({ finalizing: true })] },
										{ actions: permit },
									],
									"run.investigating": { actions: reply({ verdict: "go" }) },
								},
							},
							finalizing: {
								on: {
									"run.requesting": [
										{ guard: "overBudget", target: "#outOfBudget" },
										{ guard: "requestCapReached", target: "capped" },
										{ actions: permit },
									],
								},
							},
							// The loop was refused a request, and now hands in what it has.
							capped: { on: { "run.ended": { target: "#completed", actions: completion(true) } } },
						},
					},
					history: {
						initial: "intact",
						states: {
							intact: { on: { "run.overflowed": { target: "replaying", actions: reply({ verdict: "go" }) } } },
							replaying: {},
						},
					},
					clock: {
						initial: "starting",
						states: {
							starting: { always: [{ guard: "hasTimeLimit", target: "ticking" }, { target: "unlimited" }] },
							ticking: {
								after: { timeout: { target: "#failing", actions: timeOut } },
							},
							unlimited: {},
						},
					},
				},
			},
			outOfBudget: {
				id: "outOfBudget",
				entry: edit((work) => (work.failure = { cause: "limits.sessionUsd is reached", transient: false })),
				always: "failing",
			},
			failing: {
				id: "failing",
				entry: [
					perform(({ context: { id: run, plan, failure } }) => ({
						type: "endAttempt",
						run,
						plan,
						cause: failure?.cause ?? "",
					})),
					announceFailure("attempt.failed"),
					explain(({ context }) => context.failure?.cause ?? ""),
				],
				always: [
					{ guard: "hasFallback", target: "starting", actions: [sayFallingBack, takeFallback] },
					{ guard: "mayRetry", target: "backoff", actions: countRetry },
					{ target: "failed", actions: sayFailed },
				],
			},
			backoff: { after: { retry: "starting" } },
			skipped: {
				type: "final",
				entry: [
					reply({ verdict: "skipped" }),
					finish(() => ({ status: "skipped" })),
					tell(({ context }) => ({ type: "run.skipped", run: context.id, advisor: context.plan.advisor })),
				],
			},
			completed: { id: "completed", type: "final" },
			failed: {
				type: "final",
				entry: [
					finish(({ failure }) => ({ status: "failed", cause: failure?.cause ?? "" })),
					announceFailure("run.failed"),
				],
			},
			cancelled: {
				type: "final",
				entry: [
					finish(() => ({ status: "cancelled" })),
					tell(({ context }) => ({ type: "run.abandoned", run: context.id, advisor: context.plan.advisor })),
				],
			},
		},
	});
