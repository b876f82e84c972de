/** The effort tier and profile under which the primary has its role tools. A switch commits only once it has worked. */
import { chart, edit, perform, reply, type Signal } from "./chart.ts";
import { atRest } from "./situation.ts";
import type { ModeChoice } from "./vocabulary.ts";

const commit = edit<ModeChoice, Extract<Signal, { type: "mode.switched" }>>((mode, { choice }) =>
	Object.assign(mode, choice),
);
const restore = edit<ModeChoice, Extract<Signal, { type: "session.restored" }>>((mode, { snapshot }) =>
	Object.assign(mode, snapshot.mode),
);
const begin = [
	reply({ verdict: "go" }),
	perform<ModeChoice, Extract<Signal, { type: "user.choseMode" }>>(({ event }) => ({
		type: "switchMode",
		choice: event.choice,
		keepsSavedTier: event.keepsSavedTier === true,
	})),
];
const refuseWhileBusy = { guard: "primaryBusy", actions: reply({ verdict: "refused" }) } as const;

export const mode = chart<ModeChoice>()
	.extend({
		guards: {
			primaryBusy: ({ event }) => !atRest(event.world),
			hasTier: ({ context }) => context.tier !== null,
			stored: ({ event }) => event.type === "session.restored" && event.snapshot.mode.tier !== null,
		},
	})
	.createMachine({
		id: "mode",
		context: ({ input }) => input,
		initial: "inactive",
		states: {
			inactive: {
				on: {
					"user.choseMode": [refuseWhileBusy, { target: "switching", actions: begin }],
					"session.restored": { guard: "stored", target: "active", actions: restore },
				},
			},
			active: {
				on: {
					"user.choseMode": [refuseWhileBusy, { target: "switching", actions: begin }],
					"session.restored": { target: "settling", actions: restore },
				},
			},
			switching: {
				on: {
					"user.choseMode": { actions: reply({ verdict: "alreadyRequested" }) },
					"mode.switched": { target: "settling", actions: commit },
					"mode.switchFailed": "settling",
				},
			},
			settling: { always: [{ guard: "hasTier", target: "active" }, { target: "inactive" }] },
		},
	});
