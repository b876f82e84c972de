/** The user's switches, and two things that act like one: the spending limit, and settings that are broken. */
import { chart, edit, notify, reply, type Signal, tell } from "./chart.ts";

interface SwitchboardContext {
	/** The ids of the watchers that the user switched off by name. They outlast a change of the roster. */
	switchedOff?: string[];
}

/** Where no watcher was running, switching one on starts that one alone. */
const othersStayOff = edit<SwitchboardContext, Extract<Signal, { type: "user.switchedAdvisor" }>>(
	(board, { advisorId, world }) => {
		const ids = new Set([...(board.switchedOff ?? []), ...world.watchers.map(({ spec }) => spec.id)]);
		board.switchedOff = [...ids].filter((id) => id !== advisorId);
	},
);

export const switchboard = chart<SwitchboardContext>()
	.extend({
		guards: {
			turnedOn: ({ event }) => event.type === "user.switched" && event.on === true,
			turnedOff: ({ event }) => event.type === "user.switched" && event.on === false,
			allWanted: ({ event }) => event.type === "user.switched" && event.on !== false && !event.remembered,
			oneUnwanted: ({ event }) => event.type === "user.switchedAdvisor" && !event.on,
			oneWanted: ({ event }) => event.type === "user.switchedAdvisor" && event.on,
			oneWantedWhileUnwatched: ({ event }) =>
				event.type === "user.switchedAdvisor" && event.on && !event.world.policy.watchByDefault,
			wasPaused: ({ event }) => event.type === "session.restored" && event.snapshot.paused,
			inboxCanLeave: ({ event }) =>
				event.type === "user.pressedEnter" &&
				event.hostIdle &&
				event.world.notes.some(({ place }) => place === "inbox"),
			settingsBroken: ({ event }) => event.world.policy.broken === true,
			settingsSound: ({ event }) => event.world.policy.broken !== true,
			turnedOnJustNow: ({ event }) => event.type === "user.switched" && event.on === true && !event.remembered,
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
				states: {
					asConfigured: {
						on: { "user.switchedAdvisor": { guard: "oneWantedWhileUnwatched", target: "on", actions: othersStayOff } },
					},
					on: {},
					off: { on: { "user.switchedAdvisor": { guard: "oneWanted", target: "on", actions: othersStayOff } } },
				},
			},
			roster: {
				on: {
					"user.switchedAdvisor": [
						{
							guard: "oneUnwanted",
							actions: edit(
								(board, { advisorId }) => (board.switchedOff = [...new Set([...(board.switchedOff ?? []), advisorId])]),
							),
						},
						{
							actions: edit(
								(board, { advisorId }) => (board.switchedOff = board.switchedOff?.filter((id) => id !== advisorId)),
							),
						},
					],
					"user.switched": { guard: "allWanted", actions: edit((board) => (board.switchedOff = [])) },
				},
			},
			attention: {
				initial: "attentive",
				on: { "session.restored": [{ guard: "wasPaused", target: ".paused" }, { target: ".attentive" }] },
				states: {
					attentive: {
						on: {
							"user.paused": "paused",
							"user.pressedEnter": {
								guard: "inboxCanLeave",
								actions: [reply({ verdict: "go" }), tell(() => ({ type: "user.delivered" }))],
							},
						},
					},
					paused: { on: { "user.resumed": "attentive" } },
				},
			},
			settings: {
				initial: "sound",
				states: {
					sound: { on: { reconsider: { guard: "settingsBroken", target: "sealed" } } },
					// What the user forbade is unknown, so nothing automatic is sent.
					sealed: {
						on: {
							reconsider: { guard: "settingsSound", target: "sound" },
							"user.switched": { guard: "turnedOnJustNow", target: "overridden" },
						},
					},
					overridden: { on: { reconsider: { guard: "settingsSound", target: "sound" } } },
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
								`Advisors have reached this session's spending limit of $${event.world.policy.sessionUsd} and make no more ` +
								"requests. Raise limits.sessionUsd to go on.",
						),
						on: { reconsider: { guard: "limitRaised", target: "within" } },
					},
				},
			},
		},
	});
