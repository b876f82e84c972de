/** A role's task, which outlives its runs: it can be continued, and its result waits to be read. */
import { chart, edit, type Heard, reply, tell } from "./chart.ts";
import type { RunPlan, Task } from "./vocabulary.ts";

const TASKS_KEPT = 30;

export interface TaskContext {
	id: string;
	plan: RunPlan;
	run?: string;
}

function restoredAs(...statuses: Task["status"][]): (scope: Heard<TaskContext>) => boolean {
	return ({ event }) => event.type === "task.restored" && statuses.includes(event.status);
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
			oldestOfTooMany: ({ context, event: { world } }) =>
				world.tasks.length > TASKS_KEPT &&
				world.tasks.find(({ status }) => status !== "queued" && status !== "running")?.id === context.id,
		},
	})
	.createMachine({
		id: "task",
		context: ({ input }) => input,
		initial: "kept",
		states: {
			kept: {
				type: "parallel",
				on: { reconsider: { guard: "oldestOfTooMany", target: "forgotten" } },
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
							unread: { on: { "task.acknowledged": "seen" } },
						},
					},
				},
			},
			forgotten: { type: "final" },
		},
	});
