/** The data of the chart that makes the primary wait, and the actions with which it settles a risky call. */
import { edit, type Heard, notify, perform, type Signal, tell } from "./chart.ts";
import type { Effect } from "./effects.ts";
import type { Event, Message } from "./events.ts";
import type { CallOutcome, Note, RiskyCall } from "./vocabulary.ts";

export interface CatchUpContext {
	/** Catch-up waits that timed out in a row. Each doubles the next. */
	timeouts: number;
	/** The latest risky call, and the blocker that was raised against it. */
	call?: RiskyCall;
	objection?: Note;
	/** Calls refused since the user's last prompt. */
	refusals?: number;
	/** The prints of the last command that was refused, and of one that the user lets through once. */
	refused?: string;
	allowed?: string;
}

export type Wait = Heard<CatchUpContext>;

export const MOST_REFUSALS = 3;
const NO_CALL: RiskyCall = { id: "", risk: "", print: "" };

export function callOf({ context, event }: Wait): RiskyCall {
	return event.type === "call.proposed" ? event.call : (context.call ?? NO_CALL);
}

export function settle(outcome: CallOutcome) {
	return perform((wait: Wait): Effect => {
		const { objection } = wait.context;
		// A note that itself orders something destructive reaches the agent only through the user.
		const note = outcome === "refused" && !objection?.hazard ? objection : undefined;
		return { type: "settleCall", call: callOf(wait), outcome, ...(note && { note }) };
	});
}

export function refuse(outcome: "refused" | "unanswered") {
	return [
		settle(outcome),
		tell(
			({ context }: Wait): Message => ({
				type: "call.refused",
				note: (outcome === "refused" && context.objection?.id) || "",
			}),
		),
		edit<CatchUpContext, Signal>((wait) =>
			Object.assign(wait, { refusals: (wait.refusals ?? 0) + 1, refused: wait.call?.print }),
		),
	];
}

export const sayUnreviewed = notify(
	"warning",
	(wait: Wait) =>
		`A risky call (${callOf(wait).risk}) runs without a review, because the review failed or took too long.`,
);

export const sayGaveUp = notify(
	"warning",
	({ event }: Wait) =>
		`The last review did not end within ${event.world.policy.catchUp.capMs / 1000} s (delivery.catchUpBlock.capMs), so the agent goes on without it.`,
);

export const handOver = [
	notify(
		"warning",
		() => `${MOST_REFUSALS} risky calls were refused since your last prompt, so the agent is stopped. It is your turn.`,
	),
	perform((): Effect => ({ type: "abortPrimary" })),
	tell((): Event => ({ type: "primary.aborted" })),
	edit<CatchUpContext, Signal>((wait) => (wait.refusals = 0)),
];
