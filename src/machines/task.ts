/**
 * A role's task, which outlives its runs: it can be continued, and its result waits to be read. If the primary last saw
 * it at work, the news of its end goes out with a step or a prompt that happens anyway, so it never adds a turn.
 */
import { chart, edit, type Heard, reply, send, tell } from "./chart.ts";
import { newsworthy } from "./situation.ts";
import { isOver, type RunPlan, type Task } from "./vocabulary.ts";

const TASKS_KEPT = 30;

export interface TaskContext {
	id: string;
	plan: RunPlan;
	run?: string;
}

function restoredAs(...statuses: Task["status"][]): (scope: Heard<TaskContext>) => boolean {
	return ({ event }) => event.type === "task.restored" && statuses.includes(event.status);
}

function hasNews({ context, event }: Heard<TaskContext>): boolean {
	return newsworthy(event.world).some(({ id }) => id === context.id);
}

export const task = chart<TaskContext>()
	.extend({
		guards: {
			ownRun: ({ context, event }) => "run" in event && event.run === context.run,
			createdForIt: ({ context, event }) => event.type === "run.created" && event.task === context.id,
			endsInBackground: ({ context, event }) =>
				"run" in event && event.run === context.run && context.plan.background === true,
			wasCompleted: restoredAs("completed"),
			wasFailed: restoredAs("failed"),
			wasAborted: restoredAs("aborted"),
			wasUnread: ({ event }) => event.type === "task.restored" && event.unread,
			oldestOfTooMany: ({ context, event: { world } }) => {
				const oldest = world.tasks.find(isOver);
				return world.tasks.length > TASKS_KEPT && oldest?.id === context.id && !oldest.awaited;
			},
			atWork: ({ context, event }) => event.world.tasks.some((other) => other.id === context.id && !isOver(other)),
			awaitedOnBranch: ({ context, event }) =>
				event.type === "session.restored" &&
				event.snapshot.tasks.some(({ id, awaited }) => id === context.id && awaited),
			hasNews,
			hasNewsMidRun: (scope) =>
				scope.event.type === "boundary.reached" && !scope.event.final && !scope.event.world.stopped && hasNews(scope),
			onBranch: ({ context, event }) => event.type === "receipts.checked" && event.found.includes(context.id),
			neverArrived: ({ event }) => event.type === "receipts.checked" && event.conclusive,
		},
	})
	.createMachine({
		id: "task",
		context: ({ input }) => input,
		initial: "kept",
		states: {
			kept: {
				type: "parallel",
				on: { reconsider: { guard: "oldestOfTooMany", target: "forgotten" }, "session.switched": "forgotten" },
				states: {
					progress: {
						initial: "new",
						states: {
							new: {
								on: {
									"task.created": "working",
									"task.restored": [
										{ guard: "wasCompleted", target: "archived" },
										{ guard: "wasFailed", target: "failed" },
										{ guard: "wasAborted", target: "aborted" },
										{ target: "interrupted" },
									],
								},
							},
							working: {
								entry: tell(({ context }) => ({ type: "run.requested", plan: { ...context.plan, task: context.id } })),
								on: {
									"run.created": { guard: "createdForIt", actions: edit((work, event) => (work.run = event.run)) },
									"run.completed": { guard: "ownRun", target: "completed" },
									"run.failed": { guard: "ownRun", target: "failed" },
									"run.abandoned": { guard: "ownRun", target: "aborted" },
									"session.closed": "interrupted",
									"task.messaged": { actions: reply({ verdict: "steered" }) },
									"task.aborted": {
										actions: [
											reply({ verdict: "go" }),
											tell(({ context }) => ({ type: "run.cancelled", run: context.run ?? "" })),
										],
									},
								},
							},
							completed: {
								on: {
									"task.messaged": {
										target: "working",
										actions: [
											edit((work, event) => (work.plan.background = event.background)),
											reply({ verdict: "continued" }),
										],
									},
								},
							},
							// Completed before a reload. Its conversation is gone, so it cannot be continued.
							archived: {},
							failed: {},
							aborted: {},
							interrupted: {},
						},
					},
					attention: {
						initial: "seen",
						states: {
							seen: {
								on: {
									"run.completed": { guard: "endsInBackground", target: "unread" },
									"run.failed": { guard: "endsInBackground", target: "unread" },
									"task.restored": { guard: "wasUnread", target: "unread" },
								},
							},
							unread: { on: { "task.acknowledged": "seen", "task.reported": "seen" } },
						},
					},
					news: {
						initial: "none",
						on: {
							"task.reported": [{ guard: "atWork", target: ".owed" }, { target: ".none" }],
							"session.restored": [{ guard: "awaitedOnBranch", target: ".owed" }, { target: ".none" }],
						},
						states: {
							none: {},
							owed: {
								on: {
									"boundary.reached": { guard: "hasNewsMidRun", target: "sent", actions: send("aside") },
									"user.prompted": { guard: "hasNews", target: "sent", actions: send("inbox") },
								},
							},
							sent: {
								on: {
									"receipts.checked": [
										{ guard: "onBranch", target: "none" },
										{ guard: "neverArrived", target: "owed" },
									],
								},
							},
						},
					},
				},
			},
			forgotten: { type: "final" },
		},
	});
