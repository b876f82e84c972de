/** After an interrupt the primary gets a few turns in which only a blocker interrupts it again. */

import type { Signal } from "./chart.ts";
import { chart, edit } from "./chart.ts";
import { watcherOf } from "./situation.ts";
import { interrupts } from "./vocabulary.ts";

export interface ImmunityContext {
	turnsLeft: number;
}

/** A message of several notes is one interrupt, and earns the longest immunity that any of their advisors gives. */
function turnsEarned(event: Signal): number {
	const notes = event.type === "notes.sent" ? event.delivery.notes.filter(interrupts) : [];
	return Math.max(0, ...notes.map(({ advisor }) => watcherOf(event.world, advisor)?.spec.immuneTurns ?? 0));
}

export const immuneTurns = chart<ImmunityContext>()
	.extend({
		guards: {
			interrupted: ({ event }) => turnsEarned(event) > 0,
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
				actions: edit((immunity, event) => (immunity.turnsLeft = turnsEarned(event))),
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
