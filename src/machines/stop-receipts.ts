/** The emergency stop: which calls are running, one abort, and a receipt of what was then observed. */
import { chart, edit, notify, perform, reply, type Signal, tell } from "./chart.ts";
import { type ActiveRun, reviewOf } from "./situation.ts";
import type { AdvisorSpec, StopReceipt } from "./vocabulary.ts";
import { TheAdvisor } from "./wording.ts";

const RECEIPTS_KEPT = 5;

export interface StopContext {
	/** Providers reuse call ids, so each call gets a target id of our own. */
	targets: number;
	calls: { target: string; call: string; tool: string }[];
	/** The last one is still being written while a stop is requested. */
	receipts: StopReceipt[];
}

function caller(event: Signal): (ActiveRun & { spec: AdvisorSpec }) | undefined {
	return "run" in event && event.run ? reviewOf(event.world, event.run) : undefined;
}

export const stopReceipts = chart<StopContext>()
	.extend({
		guards: {
			staleReview: ({ event }) => !caller(event),
			notGranted: ({ event }) => !caller(event)?.spec.mayStop,
			notSoleCall: ({ context }) => context.calls.length !== 1,
			wrongTarget: ({ context, event }) => event.type === "stop.requested" && context.calls[0]?.target !== event.target,
			targetEnded: ({ context, event }) =>
				event.type === "tool.ended" &&
				context.calls.some(({ call, target }) => call === event.call && target === context.receipts.at(-1)?.target),
			callsLeftOver: ({ context }) => context.calls.length > 0,
		},
	})
	.createMachine({
		id: "stop-receipts",
		context: ({ input }) => input,
		type: "parallel",
		states: {
			stop: {
				initial: "ready",
				on: {
					"session.restored": {
						target: ".ready",
						actions: edit((stop, event) => Object.assign(stop, { calls: [], receipts: event.snapshot.stops })),
					},
				},
				states: {
					ready: {
						on: {
							"stop.requested": [
								{ guard: "staleReview", actions: reply({ verdict: "stale" }) },
								{ guard: "notGranted", actions: reply({ verdict: "notGranted" }) },
								{ guard: "notSoleCall", actions: reply({ verdict: "notSoleCall" }) },
								{ guard: "wrongTarget", actions: reply({ verdict: "wrongTarget" }) },
								{
									target: "requested",
									actions: [
										edit((stop, event) => {
											const { target, reason } = event;
											const advisorName = caller(event)?.spec.name ?? "";
											const tool = stop.calls[0]?.tool ?? "";
											stop.receipts.push({ advisorName, target, tool, reason, observed: "nothing" });
											stop.receipts = stop.receipts.slice(-RECEIPTS_KEPT);
										}),
										reply({ verdict: "stopRequested" }),
										notify(
											"warning",
											({ context, event }) =>
												`${TheAdvisor(caller(event)?.spec.name)} asked to stop ${context.calls[0]?.tool}: ${event.reason}`,
										),
										perform(() => ({ type: "abortPrimary" })),
										tell(() => ({ type: "primary.aborted" })),
									],
								},
							],
						},
					},
					requested: {
						on: {
							"stop.requested": { actions: reply({ verdict: "alreadyRequested" }) },
							"tool.ended": {
								guard: "targetEnded",
								actions: edit((stop, event) => {
									const receipt = stop.receipts.at(-1);
									if (receipt) receipt.observed = event.failed ? "failed" : "succeeded";
								}),
							},
							"primary.settled": {
								target: "ready",
								actions: perform(({ context }) => ({
									type: "showStopReceipt",
									receipt: context.receipts.at(-1) as StopReceipt,
								})),
							},
						},
					},
				},
			},
			calls: {
				on: {
					"tool.started": {
						actions: edit((stop, { call, tool }) => stop.calls.push({ target: `t${++stop.targets}`, call, tool })),
					},
					"tool.ended": {
						actions: edit((stop, event) => (stop.calls = stop.calls.filter(({ call }) => call !== event.call))),
					},
					"primary.settled": { guard: "callsLeftOver", actions: edit((stop) => (stop.calls = [])) },
					"stop.inspected": {
						actions: { type: "reply", params: ({ context }) => ({ verdict: "listed", calls: context.calls }) },
					},
				},
			},
		},
	});
