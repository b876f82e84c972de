/**
 * What became of a note after delivery. A concern or blocker is open until its advisor closes it, in a review that happens
 * anyway, or the user marks it. The user may mark any note at any time, which starts this chart again for it. The advisor
 * can close only what is open, so the user's mark wins.
 */

import { chart, type Heard, notify, perform, reply, tell } from "./chart.ts";
import type { Effect } from "./effects.ts";
import type { Message } from "./events.ts";
import { watcherOf } from "./situation.ts";
import type { FollowedNote, Mark, NoteOutcome } from "./vocabulary.ts";

/** Keeps the state small. An older note stays delivered, with no outcome. */
export const MOST_OPEN_NOTES = 30;

type Follow = Heard<FollowedNote>;

function is(outcome: NoteOutcome): (follow: Follow) => boolean {
	return ({ event }) => "outcome" in event && event.outcome === outcome;
}

function markOf({ context: { id }, event }: Follow, outcome: NoteOutcome): Mark {
	if (event.type === "note.overruled") return { id, outcome, by: "user", reason: "The user allowed the call." };
	const reason = "reason" in event && event.reason ? { reason: event.reason } : {};
	return { id, outcome, by: event.type === "user.marked" ? "user" : "advisor", ...reason };
}

function marked(outcome: NoteOutcome) {
	const entry = tell((follow: Follow): Message => ({ type: "note.marked", mark: markOf(follow, outcome) }));
	return { type: "final", entry } as const;
}

function shown(outcome: NoteOutcome) {
	return perform(
		(follow: Follow): Effect => ({ type: "showOutcome", gist: follow.context.gist, mark: markOf(follow, outcome) }),
	);
}

export const followThrough = chart<FollowedNote>()
	.extend({
		guards: {
			// A user who saw a blocker stop its call needs no reminder of it.
			newBlocker({ context, event }) {
				const { refused, policy } = event.world;
				const wasSeen = !policy.headless && refused.some(({ note }) => note === context.id);
				return event.type === "note.opened" && !event.restored && context.severity === "blocker" && !wasSeen;
			},
			isFixed: is("fixed"),
			isDeclined: is("declined"),
			isUseful: is("useful"),
			// The review of the last turn may yet close it. A watcher without tools never does.
			finishedWithIt({ context, event: { world } }) {
				const watcher = watcherOf(world, context.advisor);
				return (
					world.primary === "finished" && !watcher?.reviewing && !watcher?.retrying && watcher?.spec.usesTools !== false
				);
			},
			oldestOfTooMany: ({ context, event: { world } }) =>
				world.open.length > MOST_OPEN_NOTES && world.open[0]?.id === context.id,
		},
	})
	.createMachine({
		id: "follow-through",
		context: ({ input }) => input,
		initial: "new",
		on: {
			"user.marked": [
				{ guard: "isUseful", target: ".useful", actions: reply({ verdict: "go" }) },
				{ target: ".wrong", actions: reply({ verdict: "go" }) },
			],
		},
		states: {
			new: { on: { "note.opened": [{ guard: "newBlocker", target: "open.blocking" }, { target: "open.quiet" }] } },
			open: {
				initial: "quiet",
				on: {
					"note.closed": [
						{ guard: "isFixed", target: "fixed", actions: shown("fixed") },
						{ guard: "isDeclined", target: "declined", actions: shown("declined") },
						{ target: "wrong", actions: shown("wrong") },
					],
					"note.overruled": "declined",
					reconsider: { guard: "oldestOfTooMany", target: "unfollowed" },
					"session.left": "unfollowed",
				},
				states: {
					blocking: {
						on: {
							reconsider: {
								guard: "finishedWithIt",
								target: "quiet",
								actions: notify(
									"warning",
									({ context: { id, gist } }) =>
										`The agent has finished, and blocker ${id} is still open: ${gist.replace(/\s+/g, " ")}`,
								),
							},
						},
					},
					quiet: {},
				},
			},
			fixed: marked("fixed"),
			declined: marked("declined"),
			wrong: marked("wrong"),
			useful: marked("useful"),
			// It has no outcome, and the user can still mark it.
			unfollowed: { type: "final" },
		},
	});
