/** What the primary is doing, and whether the user has told it to stop. */
import { chart, edit, tell } from "./chart.ts";
import type { Delivery } from "./vocabulary.ts";
import { interrupts } from "./vocabulary.ts";

export interface PrimaryContext {
	turns: number;
	/** Turns that advice has added since the user's last prompt. */
	wakes: number;
}

/** A consult's report counts even in mid-run, so that automatic consults cannot keep the primary going for ever. */
function costsWake(note: Delivery["notes"][number]): boolean {
	return note.channel === "wake" || (interrupts(note) && note.origin !== "review");
}

export const primary = chart<PrimaryContext>()
	.extend({
		guards: {
			turnErred: ({ event }) => event.type === "turn.ended" && event.outcome === "error",
			turnAborted: ({ event }) => event.type === "turn.ended" && event.outcome === "aborted",
			lastTurn: ({ event }) => event.type === "boundary.reached" && event.final,
			startsTurn: ({ event }) => event.type === "notes.sent" && event.delivery.addsTurn,
			spendsWake: ({ event }) => event.type === "notes.sent" && event.delivery.notes.some(costsWake),
			wasStopped: ({ event }) => event.type === "session.restored" && event.snapshot.stopped,
		},
	})
	.createMachine({
		id: "primary",
		context: ({ input }) => input,
		type: "parallel",
		states: {
			activity: {
				initial: "idle",
				on: { "session.restored": ".idle", "delivery.refused": ".idle", "user.prompted": ".working" },
				states: {
					idle: {
						on: { "turn.started": "working", "notes.sent": { guard: "startsTurn", target: "working" } },
					},
					working: {
						on: {
							"turn.ended": { guard: "turnErred", target: "failing" },
							"boundary.reached": { guard: "lastTurn", target: "finishing" },
							// A tool can end the run without a final answer.
							"primary.settled": "finished",
						},
					},
					// The host may retry. If it gives up, or the user presses Escape in the backoff, nothing wakes it.
					failing: { on: { "turn.started": "working", "primary.settled": "idle" } },
					finishing: {
						on: {
							"turn.started": "working",
							"notes.sent": { guard: "startsTurn", target: "working" },
							"primary.settled": "finished",
						},
					},
					finished: {
						on: {
							"turn.started": "working",
							"notes.sent": { guard: "startsTurn", target: "working" },
							// A wake would start a run in the middle of the user's /compact.
							"compaction.started": "idle",
						},
					},
				},
			},
			permission: {
				initial: "allowed",
				on: {
					"session.restored": [{ guard: "wasStopped", target: ".stopped" }, { target: ".allowed" }],
					// A host may report Escape in either way, and the other charts listen for one.
					"turn.ended": { guard: "turnAborted", actions: tell(() => ({ type: "primary.aborted" })) },
				},
				states: {
					allowed: { on: { "primary.aborted": "stopped" } },
					// A prompt lifts the stop too.
					stopped: { on: { "user.liftedStop": "allowed" } },
				},
			},
			tally: {
				on: {
					"turn.ended": { actions: edit((tally) => tally.turns++) },
					"notes.sent": { guard: "spendsWake", actions: edit((tally) => tally.wakes++) },
					"user.prompted": { actions: edit((tally) => (tally.wakes = 0)) },
				},
			},
		},
	});
