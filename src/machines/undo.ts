/**
 * Bringing back a rescue copy. Only the user restores, with the primary at rest, and after a preview. A file that has
 * changed since the copy is overwritten only after a yes.
 */
import { chart, edit, type Heard, perform, reply, tell } from "./chart.ts";
import type { Effect } from "./effects.ts";
import type { Message } from "./events.ts";
import { atRest } from "./situation.ts";
import { UNDO } from "./vocabulary.ts";

export interface UndoContext {
	/** The id of the copy. */
	copy: string;
}

type Scope = Heard<UndoContext>;

function restore(overwrites: boolean) {
	return perform(({ context: { copy } }: Scope): Effect => ({ type: "restoreCopy", copy, overwrites }));
}

function end(outcome: Extract<Effect, { type: "endUndo" }>["outcome"]) {
	return {
		target: "#idle",
		actions: perform(({ context: { copy } }: Scope): Effect => ({ type: "endUndo", copy, outcome })),
	};
}

/** It waits in the inbox and goes with the user's next prompt, so it wakes nobody. */
const tellPrimary = tell(({ event }: Scope): Message => {
	const { summary: text = "", at: raisedAt = 0 } = event.type === "copy.restored" ? event : {};
	const content = {
		text,
		severity: "nit",
		model: "",
		raisedAt,
		advisor: UNDO,
		advisorName: "undo",
		origin: "inbox",
	} as const;
	return { type: "note.proposed", content, charged: false };
});

export const undo = chart<UndoContext>()
	.extend({
		guards: {
			primaryBusy: ({ event }) => !atRest(event.world),
			nothingToRestore: ({ event }) => event.type === "copy.previewed" && event.missing + event.changed === 0,
			nobodyToAsk: ({ event }) => event.world.policy.headless,
			userAgrees: ({ event }) => event.type === "user.decidedUndo" && event.restore,
			restoredSome: ({ event }) => event.type === "copy.restored" && event.summary !== undefined,
		},
	})
	.createMachine({
		id: "undo",
		context: ({ input }) => input,
		initial: "idle",
		states: {
			idle: {
				id: "idle",
				on: {
					"user.askedToUndo": [
						{ guard: "primaryBusy", actions: reply({ verdict: "refused" }) },
						{
							target: "preparing",
							actions: [reply({ verdict: "go" }), edit((context, { copy }) => (context.copy = copy))],
						},
					],
				},
			},
			preparing: {
				initial: "previewing",
				on: {
					reconsider: { guard: "primaryBusy", ...end("interrupted") },
					"session.left": end("interrupted"),
					"session.closed": end("interrupted"),
				},
				states: {
					previewing: {
						entry: perform(({ context: { copy } }) => ({ type: "previewCopy", copy })),
						on: {
							"copy.previewed": [
								{ guard: "nothingToRestore", ...end("nothingToRestore") },
								{ guard: "nobodyToAsk", target: "#restoring", actions: restore(false) },
								{ target: "asking" },
							],
						},
					},
					asking: {
						entry: perform(({ context: { copy } }) => ({ type: "askAboutCopy", copy })),
						on: {
							"user.decidedUndo": [
								{ guard: "userAgrees", target: "#restoring", actions: restore(true) },
								end("declined"),
							],
						},
					},
				},
			},
			restoring: {
				id: "restoring",
				on: {
					"copy.restored": [
						{ guard: "restoredSome", target: "idle", actions: [tellPrimary, end("restored").actions] },
						end("failed"),
					],
				},
			},
		},
	});
