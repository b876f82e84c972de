/** After an interrupt the primary gets a few turns in which only a blocker interrupts it again. */
import { chart, edit } from "./chart.ts";

export interface ImmunityContext {
	turnsLeft: number;
}

export const immuneTurns = chart<ImmunityContext>()
	.extend({
		guards: {
			interrupted: ({ event }) => event.type === "notes.sent" && event.immuneTurns > 0,
			lastImmuneTurn: ({ context }) => context.turnsLeft <= 1,
		},
	})
	.createMachine({
		id: "immune-turns",
		context: ({ input }) => input,
		initial: "exposed",
		on: {
			"notes.sent": {
				guard: "interrupted",
				target: ".immune",
				actions: edit((immunity, event) => (immunity.turnsLeft = event.immuneTurns)),
			},
		},
		states: {
			exposed: { entry: edit((immunity) => (immunity.turnsLeft = 0)) },
			immune: {
				on: {
					"turn.ended": [
						{ guard: "lastImmuneTurn", target: "exposed" },
						{ actions: edit((immunity) => immunity.turnsLeft--) },
					],
					"session.left": "exposed",
				},
			},
		},
	});
