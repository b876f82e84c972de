/** The `mid_pause` trigger of one watcher, for one prompt: it asks for a review when the primary first goes quiet. */
import { chart, tell } from "./chart.ts";

export const midPause = chart<{ advisor: string; quietMs: number }>()
	.extend({ delays: { quiet: ({ context }) => context.quietMs } })
	.createMachine({
		id: "mid-pause",
		context: ({ input }) => input,
		initial: "new",
		states: {
			new: { on: { "user.prompted": "listening" } },
			listening: {
				after: {
					quiet: {
						target: "spent",
						actions: tell(({ context }) => ({ type: "review.demanded", advisor: context.advisor })),
					},
				},
				on: {
					"message.seen": { target: "listening", reenter: true },
					"tool.ended": { target: "listening", reenter: true },
					"primary.settled": "spent",
					"session.left": "spent",
					"session.closed": "spent",
				},
			},
			spent: { type: "final" },
		},
	});
