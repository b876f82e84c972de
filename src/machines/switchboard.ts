/** The user's two switches, and the spending limit that acts as a third. */
import { chart, notify } from "./chart.ts";

export const switchboard = chart<Record<string, never>>()
	.extend({
		guards: {
			turnedOn: ({ event }) => event.type === "user.switched" && event.on === true,
			turnedOff: ({ event }) => event.type === "user.switched" && event.on === false,
			wasPaused: ({ event }) => event.type === "session.restored" && event.snapshot.paused,
			limitReached: ({ event }) => event.world.overBudget,
			limitRaised: ({ event }) => !event.world.overBudget,
		},
	})
	.createMachine({
		id: "switchboard",
		context: {},
		type: "parallel",
		states: {
			power: {
				initial: "asConfigured",
				on: {
					"user.switched": [
						{ guard: "turnedOn", target: ".on" },
						{ guard: "turnedOff", target: ".off" },
						{ target: ".asConfigured" },
					],
					"session.closed": ".off",
				},
				states: { asConfigured: {}, on: {}, off: {} },
			},
			attention: {
				initial: "attentive",
				on: { "session.restored": [{ guard: "wasPaused", target: ".paused" }, { target: ".attentive" }] },
				states: {
					attentive: { on: { "user.paused": "paused" } },
					paused: { on: { "user.resumed": "attentive" } },
				},
			},
			budget: {
				initial: "within",
				states: {
					within: { on: { reconsider: { guard: "limitReached", target: "spent" } } },
					spent: {
						entry: notify(
							"warning",
							({ event }) =>
								`Advisors have reached this session's limit of $${event.world.policy.sessionUsd} and make no more ` +
								"requests. Raise limits.sessionUsd to go on.",
						),
						on: { reconsider: { guard: "limitRaised", target: "within" } },
					},
				},
			},
		},
	});
