/**
 * How a released note, or a consult's report, reaches the primary. The transitions out of `released` are the channel
 * table. A note counts as delivered only once it is found on the branch.
 */
import { chart, notify, type Signal, send, tell } from "./chart.ts";
import type { Message, Release } from "./events.ts";
import {
	applyRevision,
	ENDINGS,
	isKeptOutByImmunity,
	mayInterrupt,
	NOTE_GUARDS,
	type NoteContext,
	type NoteScope,
	WHILE_PENDING,
} from "./note-steps.ts";
import { atRest, callInReview, mayWake, unattended } from "./situation.ts";
import { isReport, mayOnlyWait, rank } from "./vocabulary.ts";

function isReleasedBy(event: Signal, by: Release): boolean {
	return event.type === "note.released" && event.by === by;
}

function isHazardous({ context }: NoteScope): boolean {
	return context.note.hazard !== undefined;
}

const liftStop = tell(() => ({ type: "user.liftedStop" }));
const sayKeptBack = notify(
	"warning",
	({ context: { note } }: NoteScope) =>
		`Note ${note.id} would have the agent run "${note.hazard}", which the agent never mentioned. It stays in the inbox until you ` +
		"send or dismiss it.",
);
const recall = tell(({ context, event }: NoteScope): Message => {
	const against = event.type === "call.held" ? callInReview(event.world)?.id : "against" in event && event.against;
	return { type: "note.recalled", note: context.note.id, content: context, ...(against && { against }) };
});

export const delivery = chart<NoteContext>()
	.extend({
		guards: {
			...NOTE_GUARDS,
			askedForByUser: ({ context: { note }, event }) =>
				note.origin === "pipe" || note.origin === "steer" || isReleasedBy(event, "user"),
			isResult: ({ event }) => isReleasedBy(event, "refusal"),
			unconfirmed: ({ event }) => isReleasedBy(event, "nobody"),
			hazardous: isHazardous,
			mayOnlyWait: ({ context }) => mayOnlyWait(context.note),
			pausedOrOff: ({ event }) => !event.world.automatic,
			primaryStopped: ({ event }) => event.world.stopped || event.world.primary === "idle",
			wakesFinishedPrimary: ({ context: { note }, event: { world } }) =>
				world.primary !== "working" && (note.severity === "blocker" || isReport(note)) && mayWake(world),
			primaryFinished: ({ event }) => event.world.primary !== "working",
			reportPastWakeLimit: ({ context, event }) => isReport(context.note) && event.world.wakesLeft <= 0,
			// The script's next call must not be refused by it too, as it would be by a blocker that waits to steer.
			followsScript: ({ event }) => isReleasedBy(event, "script"),
			doesNotInterrupt: ({ context, event }) => !mayInterrupt(context.note, event.world),
			immune: ({ context, event }) => isKeptOutByImmunity(context.note, event.world),
			noLongerFits(scope) {
				const { world } = scope.event;
				return isHazardous(scope) || !world.automatic || world.stopped || atRest(world);
			},
			severityRises: ({ context, event }) =>
				event.type === "note.revised" && rank(event.draft.severity ?? "nit") > rank(context.note.severity),
			blockerFromReview: ({ context: { note } }) => note.severity === "blocker" && note.origin === "review",
			midRun: ({ event }) => event.type === "boundary.reached" && !event.final,
			mayWake: ({ event }) => mayWake(event.world),
			nobodyElseWillAct: ({ context: { note }, event: { world } }) =>
				unattended(world) && mayInterrupt(note, world) && mayWake(world),
			mayWakeNow: (scope) =>
				scope.event.world.primary === "finished" && mayWake(scope.event.world) && !isHazardous(scope),
			releasable: (scope) => scope.event.world.automatic && !isHazardous(scope),
			itsTurn: ({ context, event }) =>
				event.type === "boundary.reached" && (event.final || context.note.origin !== "pipe"),
			atRest: ({ event }) => atRest(event.world),
			onBranch: ({ context, event }) => event.type === "receipts.checked" && event.found.includes(context.note.id),
			neverArrived: ({ event }) => event.type === "receipts.checked" && event.conclusive,
		},
	})
	.createMachine({
		id: "delivery",
		context: ({ input }) => input,
		initial: "new",
		on: { "session.left": ".left" },
		states: {
			new: {
				on: {
					"note.accepted": "released",
					"note.released": "released",
					"note.restored": "pending.inbox",
					"note.returned": "pending.inbox",
				},
			},
			released: {
				id: "released",
				always: [
					{ guard: "askedForByUser", target: "hand", actions: liftStop },
					{ guard: "isResult", target: "sent" },
					{ guard: "unconfirmed", target: "pending.inbox" },
					{ guard: "hazardous", target: "pending.inbox", actions: sayKeptBack },
					{ guard: "mayOnlyWait", target: "pending.inbox" },
					{ guard: "pausedOrOff", target: "pending.inbox" },
					{ guard: "primaryStopped", target: "pending.inbox" },
					{ guard: "wakesFinishedPrimary", target: "pending.outbound.steer" },
					{ guard: "primaryFinished", target: "pending.inbox" },
					{ guard: "reportPastWakeLimit", target: "pending.inbox" },
					{ guard: "followsScript", target: "pending.outbound.aside" },
					{ guard: "doesNotInterrupt", target: "pending.outbound.aside" },
					{ guard: "immune", target: "pending.outbound.aside" },
					{ target: "pending.outbound.steer" },
				],
			},
			pending: {
				initial: "inbox",
				on: {
					...WHILE_PENDING,
					"note.aimed": { target: "recalled", actions: applyRevision },
					"note.overruled": "dismissed",
					"user.delivered": { guard: "chosen", target: "hand", actions: liftStop },
				},
				states: {
					outbound: {
						initial: "aside",
						on: {
							reconsider: { guard: "noLongerFits", target: "#released" },
							// That turn was the last, and it may not add one.
							"boundary.reached": "inbox",
						},
						states: {
							aside: {
								on: {
									"boundary.reached": [
										{ guard: "midRun", target: "#sent", actions: send("aside") },
										// Immunity spares the agent an interruption, which is no reason to end an unattended run with a known fault.
										{ guard: "nobodyElseWillAct", target: "#sent", actions: send("wake") },
									],
									"note.revised": { guard: "severityRises", target: "#recalled", actions: applyRevision },
								},
							},
							steer: {
								on: {
									"boundary.reached": [
										{ guard: "midRun", target: "#sent", actions: send("steer") },
										{ guard: "mayWake", target: "#sent", actions: send("wake") },
									],
									"call.held": { guard: "blockerFromReview", target: "#recalled" },
									reconsider: { guard: "mayWakeNow", target: "#sent", actions: send("wake") },
								},
							},
						},
					},
					inbox: {
						on: {
							"user.prompted": { guard: "releasable", target: "#sent", actions: send("inbox") },
							"note.revised": { guard: "becomesBlocker", target: "#recalled", actions: applyRevision },
						},
					},
				},
			},
			// The user is delivering it, so no limit applies and its advisor can no longer change it.
			hand: {
				on: {
					"boundary.reached": { guard: "itsTurn", target: "sent", actions: send("hand") },
					reconsider: { guard: "atRest", target: "sent", actions: send("hand") },
					"primary.aborted": "pending.inbox",
				},
			},
			sent: {
				id: "sent",
				on: {
					"receipts.checked": [
						{ guard: "onBranch", target: "delivered" },
						{ guard: "neverArrived", target: "pending.inbox" },
					],
				},
			},
			delivered: { type: "final", entry: tell(({ context }) => ({ type: "note.delivered", note: context.note.id })) },
			// It has become more severe, or stands against a risky call, so `hold-reconfirm` judges it again.
			recalled: { id: "recalled", type: "final", entry: recall },
			...ENDINGS,
		},
	});
