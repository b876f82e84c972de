/** One stretch of model work: a review, a consult or a role's task. The loop asks it before each request and read. */
import { chart, edit, type Heard, notify, perform, reply, tell } from "./chart.ts";
import type { Effect } from "./effects.ts";
import type { Message } from "./events.ts";
import type { Failure, RunOutcome, RunPlan } from "./vocabulary.ts";

/** Under the after-run preset, a run in which the agent said less than this is not worth a request. */
const SHORT_RUN_CHARS = 200;

export interface RunContext {
	id: string;
	plan: RunPlan;
	requests: number;
	rounds: number;
	toolCalls: number;
	notesCharged: number;
	failure?: Failure;
}

type RunScope = Heard<RunContext>;

/** A risky call or a held note is waiting for this run to ask about it. */
function mustAsk({ context, event }: RunScope): boolean {
	return (
		event.world.calls.some(({ reviews }) => reviews.includes(context.id)) ||
		event.world.notes.some((note) => note.advisor === context.plan.advisor && note.awaitsReconfirm)
	);
}

function isUnwanted({ context: { plan }, event: { world } }: RunScope): boolean {
	return (plan.report === "done" || plan.report === "stuck") && (!world.automatic || world.stopped);
}

function finish({ context }: RunScope, outcome: RunOutcome): Effect {
	return { type: "finishRun", run: context.id, plan: context.plan, outcome };
}

function completion(capped: boolean) {
	return [
		perform((work: RunScope) => finish(work, { status: "completed", capped })),
		tell(({ context: { id, plan, toolCalls }, event }: RunScope) => {
			const proseChars = event.type === "run.ended" ? event.proseChars : 0;
			const hollow = event.type === "run.ended" && event.hollow === true;
			const unshown = (event.type === "run.ended" && event.unshown) || [];
			return { type: "run.completed", run: id, advisor: plan.advisor, capped, toolCalls, proseChars, unshown, hollow };
		}),
	];
}

function proposeReport({ context: { plan }, event }: RunScope): Message {
	if (event.type !== "run.ended" || !event.report || !plan.report || plan.report === "show") {
		throw new Error("Only a consult with a report for the primary proposes one.");
	}
	const content = { ...event.report, advisor: plan.advisor, advisorName: plan.name, origin: plan.report };
	return { type: "note.proposed", content, charged: false };
}

const permit = [edit<RunContext, RunScope["event"]>((run) => run.requests++), reply({ verdict: "go" })];

const sayFallingBack = notify(
	"warning",
	({ context: { plan, failure } }: RunScope) =>
		`${plan.model} failed, so ${plan.fallbacks?.[0]} is asked instead: ${failure?.cause}`,
);
const takeFallback = edit<RunContext, RunScope["event"]>((run) => {
	run.plan.model = run.plan.fallbacks?.shift() ?? run.plan.model;
	run.requests = 0;
});

export const run = chart<RunContext>()
	.extend({
		guards: {
			mustQueue: ({ context, event }) =>
				context.plan.background === true &&
				event.world.runs.filter((other) => other.plan.background && !other.queued).length >=
					event.world.policy.concurrentRuns,
			slotFree: ({ event }) =>
				event.world.runs.filter((other) => other.plan.background && !other.queued).length <
				event.world.policy.concurrentRuns,
			overBudget: ({ event }) => event.world.overBudget,
			requestCapReached: ({ context }) => context.requests >= context.plan.rounds + context.plan.spareRequests,
			roundsSpent: ({ context }) => context.rounds >= context.plan.rounds,
			nothingNew: (scope) => scope.event.type === "run.prepared" && scope.event.observations === 0 && !mustAsk(scope),
			shortRun: (scope) =>
				scope.event.type === "run.prepared" &&
				scope.context.plan.purpose === "after-run" &&
				scope.event.agentChars < SHORT_RUN_CHARS &&
				!mustAsk(scope),
			hasTimeLimit: ({ context }) => context.plan.timeoutMs > 0,
			charged: ({ event }) => event.type === "note.accepted" && event.charged,
			reportsToUser: ({ context, event }) =>
				event.type === "run.ended" && event.report !== undefined && context.plan.report === "show",
			reportsToPrimary: ({ context, event }) =>
				event.type === "run.ended" && event.report !== undefined && context.plan.report !== undefined,
			automaticAndUnwanted: isUnwanted,
			stillWanted: (scope) => !isUnwanted(scope),
			automatic: ({ context: { plan } }) => plan.report === "done" || plan.report === "stuck",
			wouldLiftStop: ({ context: { plan } }) => plan.report === "pipe" || plan.report === "steer",
			tiedToBranch: ({ context }) => context.plan.purpose !== "role",
			// Once a role has called a tool, starting over could do the same thing twice.
			hasFallback: ({ context: { plan, toolCalls }, event: { world } }) =>
				Boolean(plan.fallbacks?.length) &&
				toolCalls === 0 &&
				!world.overBudget &&
				(world.policy.consult.model !== null || (plan.report !== "done" && plan.report !== "stuck")),
			nobodyElseReports: ({ context }) => context.plan.report !== undefined,
		},
		delays: { timeout: ({ context }) => context.plan.timeoutMs },
	})
	.createMachine({
		id: "run",
		context: ({ input }) => input,
		initial: "queued",
		on: {
			"run.cancelled": ".cancelled",
			"session.closed": ".cancelled",
			"session.switched": ".cancelled",
			"session.left": { guard: "tiedToBranch", target: ".cancelled" },
			reconsider: { guard: "automaticAndUnwanted", target: ".cancelled" },
		},
		states: {
			queued: {
				on: {
					"run.created": [{ guard: "mustQueue" }, { target: "starting" }],
					reconsider: { guard: "slotFree", target: "running" },
				},
			},
			// Lasts until the held notes have heard of the run, so that it starts out knowing which to ask about.
			starting: { on: { reconsider: { guard: "stillWanted", target: "running" } } },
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
					"user.prompted": { guard: "automatic", target: "cancelled" },
					"primary.aborted": { guard: "wouldLiftStop", actions: edit((work) => (work.plan.report = "inbox")) },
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
								after: {
									timeout: {
										target: "#failing",
										actions: edit((work) => {
											work.failure = { cause: `timed out after ${work.plan.timeoutMs / 1000} s`, transient: true };
										}),
									},
								},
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
				always: [
					{ guard: "hasFallback", target: "running", actions: [sayFallingBack, takeFallback] },
					{
						guard: "nobodyElseReports",
						target: "failed",
						actions: notify("error", ({ context }) => `The consult failed: ${context.failure?.cause}`),
					},
					{ target: "failed" },
				],
			},
			skipped: {
				type: "final",
				entry: [
					reply({ verdict: "skipped" }),
					perform((work) => finish(work, { status: "skipped" })),
					tell(({ context }) => ({ type: "run.skipped", run: context.id, advisor: context.plan.advisor })),
				],
			},
			completed: { id: "completed", type: "final" },
			failed: {
				type: "final",
				entry: [
					perform((work) => finish(work, { status: "failed", cause: work.context.failure?.cause ?? "" })),
					tell(({ context: { id, plan, failure = { cause: "", transient: false } } }) => ({
						type: "run.failed",
						run: id,
						advisor: plan.advisor,
						model: plan.model,
						failure,
					})),
				],
			},
			cancelled: {
				type: "final",
				entry: [
					perform((work) => finish(work, { status: "cancelled" })),
					tell(({ context }) => ({ type: "run.abandoned", run: context.id, advisor: context.plan.advisor })),
				],
			},
		},
	});
