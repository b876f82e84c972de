/**
 * The life of one note, from acceptance to a receipt. An advisor reviews work that the primary has already moved past,
 * so a note that would interrupt is held until the next review finds it still true.
 * The transitions out of `released` are the channel table.
 */
import { chart, edit, type Heard, notify, type Signal, send, tell } from "./chart.ts";
import { type ActiveCall, atRest, callInReview, mayWake, type Situation, unattended, watcherOf } from "./situation.ts";
import { type Note, rank } from "./vocabulary.ts";
import { gist } from "./wording.ts";

export interface NoteContext {
	note: Note;
	/** The review that raised it. */
	run?: string;
}

type Life = Heard<NoteContext>;

function isReport({ origin }: Note): boolean {
	return origin === "done" || origin === "stuck";
}

function mayInterrupt(note: Note, world: Situation): boolean {
	const { interruptFrom } = world.policy;
	return interruptFrom !== "never" && (isReport(note) || rank(note.severity) >= rank(interruptFrom));
}

function blockedByImmunity(note: Note, world: Situation): boolean {
	return world.immune && note.severity !== "blocker" && !isReport(note);
}

function aimedAt({ event }: Life): ActiveCall | undefined {
	return event.world.calls.find(({ id }) => "against" in event && id === event.against);
}

function mustHold({ context: { note }, event: { world } }: Life): boolean {
	const { hold } = world.policy;
	const covered = note.severity === "concern" ? hold !== "off" : note.severity === "blocker" && hold === "all";
	const midRun = world.primary === "working" && !world.stopped;
	return covered && midRun && note.origin === "review" && mayInterrupt(note, world) && !blockedByImmunity(note, world);
}

function stranded({ context, event: { world } }: Life): boolean {
	const watcher = watcherOf(world, context.note.advisor);
	return atRest(world) && !watcher?.reviewing && !watcher?.retrying;
}

function releasable({ context, event }: Life): boolean {
	return event.world.automatic && context.note.hazard === undefined;
}

const applyRevision = edit<NoteContext, Extract<Signal, { type: "note.revised" | "note.aimed" }>>(
	({ note }, { draft }) => {
		const { text, model, hazard, title = note.title, severity = note.severity } = draft;
		Object.assign(note, { text, model, hazard, title });
		if (rank(severity) > rank(note.severity)) note.severity = severity;
	},
);

const markUnconfirmed = edit<NoteContext, Signal>(({ note }) => (note.unconfirmed = true));
const sayDropped = notify("note", ({ context: { note }, event }: Life) => {
	const successor = event.type === "review.completed" ? event.replacements[note.id] : undefined;
	const why = successor ? `raised ${successor} in its place` : "did not confirm it";
	return `Blocker ${note.id} was dropped, because ${note.advisorName} ${why}: ${gist(note.title ?? note.text).replace(/\s+/g, " ")}`;
});
const object = tell((life: Life) => {
	const call = aimedAt(life) ?? callInReview(life.event.world);
	return { type: "call.objected", call: call?.id ?? "", objection: life.context.note, repeated: false };
});
const sayLate = notify("warning", ({ context: { note } }: Life) => `${note.advisorName}: ${note.text}`);
const liftStop = tell(() => ({ type: "user.liftedStop" }));

export const holdReconfirm = chart<NoteContext>()
	.extend({
		guards: {
			askedForByUser: ({ context }) => context.note.origin === "pipe" || context.note.origin === "steer",
			stoppedSinceAsked: ({ context }) => context.note.origin === "inbox",
			report: ({ context }) => isReport(context.note),
			blocker: ({ context }) => context.note.severity === "blocker",
			blockerToAnnounce: ({ context, event }) =>
				context.note.severity === "blocker" && event.world.policy.notifyBlockers,
			becomesBlocker: ({ context, event }) =>
				event.type === "note.revised" && event.draft.severity === "blocker" && context.note.severity !== "blocker",
			severityRises: ({ context, event }) =>
				event.type === "note.revised" && rank(event.draft.severity ?? "nit") > rank(context.note.severity),
			objectsInTime: (life) => aimedAt(life) !== undefined && aimedAt(life)?.stage !== "ran",
			objectsTooLate: (life) => aimedAt(life) !== undefined,
			blockerFromReview: ({ context: { note } }) => note.severity === "blocker" && note.origin === "review",
			isResult: ({ context, event }) =>
				event.type === "call.refused" && event.objection === context.note.id && event.isResult,
			scriptMaySwallowIt: ({ context: { note }, event }) =>
				event.type === "call.refused" && event.objection === note.id && note.hazard === undefined,
			unheeded: ({ context, event }) => !event.world.calls.some(({ objection }) => objection === context.note.id),
			mustHold,
			stranded,
			rewordsHeldNote: ({ context, event }) =>
				event.type === "review.completed" && Object.values(event.replacements).includes(context.note.id),
			replaced: ({ context, event }) => event.type === "review.completed" && context.note.id in event.replacements,
			replacedBlocker: ({ context: { note }, event }) =>
				event.type === "review.completed" && note.id in event.replacements && note.severity === "blocker",
			notShownWhole: ({ context, event }) =>
				event.type === "review.completed" && event.unshown.includes(context.note.id),
			stoppedByUser: ({ event }) => event.world.stopped,
			stoppedAndReleasable: (life) => life.event.world.stopped && releasable(life),
			reviewCapped: ({ event }) => event.type === "review.completed" && event.capped,
			named: ({ event }) => "note" in event && event.note !== undefined,
			markedWrong: ({ event }) => event.type === "user.marked" && event.outcome === "wrong",
			hazardous: ({ context }) => context.note.hazard !== undefined,
			afterRunPreset: ({ context }) => context.note.origin === "after-run",
			pausedOrOff: ({ event }) => !event.world.automatic,
			primaryStopped: ({ event }) => event.world.stopped || event.world.primary === "idle",
			wakesFinishedPrimary: ({ context: { note }, event: { world } }) =>
				world.primary !== "working" && (note.severity === "blocker" || isReport(note)) && mayWake(world),
			primaryFinished: ({ event }) => event.world.primary !== "working",
			reportPastWakeLimit: ({ context, event }) => isReport(context.note) && event.world.wakesLeft <= 0,
			doesNotInterrupt: ({ context, event }) => !mayInterrupt(context.note, event.world),
			immune: ({ context, event }) => blockedByImmunity(context.note, event.world),
			midRun: ({ event }) => event.type === "boundary.reached" && !event.final,
			mayWake: ({ event }) => mayWake(event.world),
			nobodyElseWillAct: ({ context: { note }, event: { world } }) =>
				unattended(world) && mayInterrupt(note, world) && mayWake(world),
			sawLastTurn: ({ context, event }) => {
				const watcher = watcherOf(event.world, context.note.advisor);
				return watcher?.behind === 0 && watcher.run === context.run;
			},
			mayWakeNow: ({ event }) => event.world.primary === "finished" && mayWake(event.world),
			atRest: ({ event }) => atRest(event.world),
			itsTurn: ({ context, event }) =>
				event.type === "boundary.reached" && (event.final || context.note.origin !== "pipe"),
			releasable,
			onBranch: ({ context, event }) => event.type === "receipts.checked" && event.found.includes(context.note.id),
			neverArrived: ({ event }) => event.type === "receipts.checked" && event.conclusive,
		},
	})
	.createMachine({
		id: "hold-reconfirm",
		context: ({ input }) => input,
		initial: "new",
		states: {
			new: {
				on: {
					"note.accepted": [
						{ guard: "askedForByUser", target: "hand", actions: liftStop },
						{ guard: "stoppedSinceAsked", target: "pending.inbox" },
						{ guard: "report", target: "pending.released" },
						{ guard: "objectsInTime", target: "objecting" },
						{ guard: "objectsTooLate", target: "pending.released", actions: [object, sayLate] },
						{
							guard: "blockerToAnnounce",
							target: "pending.assessed",
							actions: notify("warning", ({ context: { note } }) => `Blocker from ${note.advisorName}: ${note.text}`),
						},
						{ guard: "blocker", target: "pending.assessed" },
						{ target: "pending.deferred" },
					],
					"note.restored": "pending.inbox",
					"note.returned": "pending.inbox",
				},
			},
			pending: {
				initial: "deferred",
				on: {
					"note.revised": { actions: applyRevision },
					"note.aimed": [
						{ guard: "objectsInTime", target: "objecting", actions: applyRevision },
						{ target: ".released", actions: [applyRevision, object, sayLate] },
					],
					"note.overruled": "dismissed",
					"note.withdrawn": "withdrawn",
					"note.displaced": "dropped",
					"user.delivered": { guard: "named", target: "hand", actions: liftStop },
					"user.dismissed": { guard: "named", target: "dismissed" },
					"user.marked": { guard: "markedWrong", target: "dismissed" },
					"session.left": "left",
				},
				states: {
					deferred: {
						on: {
							"review.completed": [{ guard: "rewordsHeldNote", target: "released" }, { target: "assessed" }],
							"note.revised": { guard: "becomesBlocker", target: "assessed", actions: applyRevision },
							reconsider: { guard: "stranded", target: "inbox", actions: markUnconfirmed },
						},
					},
					assessed: {
						always: [{ guard: "mustHold", target: "held" }, { target: "released" }],
					},
					held: {
						initial: "waiting",
						on: {
							"hold.lastChance": [
								{ guard: "sawLastTurn", target: "released" },
								{ target: "released", actions: markUnconfirmed },
							],
							reconsider: { guard: "stranded", target: "inbox", actions: markUnconfirmed },
							"run.failed": ".waiting",
							"run.abandoned": ".waiting",
							// The user stopped the agent and goes on before the review is in, so it leaves as from the inbox.
							"user.prompted": [
								{ guard: "stoppedAndReleasable", target: "#sent", actions: [markUnconfirmed, send("inbox")] },
								{ guard: "stoppedByUser", target: "inbox", actions: markUnconfirmed },
							],
							"user.liftedStop": { guard: "stoppedByUser", target: "inbox", actions: markUnconfirmed },
						},
						states: {
							waiting: {
								on: {
									"run.created": "offered",
									"review.completed": { guard: "rewordsHeldNote", target: "#released" },
								},
							},
							offered: {
								on: {
									"note.revised": { target: "reconfirmed", actions: applyRevision },
									"review.completed": [
										{ guard: "reviewCapped", target: "waiting" },
										{ guard: "notShownWhole", target: "waiting" },
										{ guard: "replacedBlocker", target: "#dropped", actions: sayDropped },
										{ guard: "replaced", target: "#dropped" },
										// A stopped agent had no chance to put it right, so silence proves little.
										{ guard: "stoppedByUser", target: "#inbox", actions: markUnconfirmed },
										{ guard: "blocker", target: "#dropped", actions: sayDropped },
										{ target: "#dropped" },
									],
								},
							},
							reconfirmed: {
								always: { guard: "blocker", target: "#released" },
								on: { "review.completed": "#released" },
							},
						},
					},
					released: {
						id: "released",
						always: [
							{
								guard: "hazardous",
								target: "inbox",
								actions: notify(
									"warning",
									({ context: { note } }) =>
										`Note ${note.id} orders "${note.hazard}", which the agent never mentioned. It stays in the inbox ` +
										"until you deliver or dismiss it.",
								),
							},
							{ guard: "afterRunPreset", target: "inbox" },
							{ guard: "pausedOrOff", target: "inbox" },
							{ guard: "primaryStopped", target: "inbox" },
							{ guard: "wakesFinishedPrimary", target: "outbound.steer" },
							{ guard: "primaryFinished", target: "inbox" },
							{ guard: "reportPastWakeLimit", target: "inbox" },
							{ guard: "doesNotInterrupt", target: "outbound.aside" },
							{ guard: "immune", target: "outbound.aside" },
							{ target: "outbound.steer" },
						],
					},
					outbound: {
						initial: "aside",
						on: {
							reconsider: [
								{ guard: "hazardous", target: "released" },
								{ guard: "pausedOrOff", target: "inbox" },
								{ guard: "primaryStopped", target: "inbox" },
								{ guard: "atRest", target: "inbox" },
							],
						},
						states: {
							aside: {
								on: {
									"boundary.reached": [
										{ guard: "midRun", target: "#sent", actions: send("aside") },
										// Immunity spares the agent an interruption, which is no reason to end an unattended run with a known fault.
										{ guard: "nobodyElseWillAct", target: "#sent", actions: send("wake") },
										{ target: "#inbox" },
									],
									"note.revised": { guard: "severityRises", target: "#raisedAgain", actions: applyRevision },
								},
							},
							steer: {
								on: {
									"boundary.reached": [
										{ guard: "midRun", target: "#sent", actions: send("steer") },
										{ guard: "mayWake", target: "#sent", actions: send("wake") },
										{ target: "#inbox" },
									],
									"call.held": { guard: "blockerFromReview", target: "#objecting" },
									reconsider: { guard: "mayWakeNow", target: "#sent", actions: send("wake") },
								},
							},
						},
					},
					raisedAgain: {
						id: "raisedAgain",
						always: [{ guard: "blocker", target: "assessed" }, { target: "deferred" }],
					},
					inbox: {
						id: "inbox",
						on: {
							"user.prompted": { guard: "releasable", target: "#sent", actions: send("inbox") },
							"user.delivered": { target: "#hand", actions: liftStop },
							"user.dismissed": "#dismissed",
							"note.revised": { guard: "becomesBlocker", target: "assessed", actions: applyRevision },
						},
					},
				},
			},
			// It stands against a risky call. If the call is refused, the note is its result.
			objecting: {
				id: "objecting",
				entry: object,
				on: {
					"call.refused": [
						{ guard: "isResult", target: "sent" },
						{ guard: "scriptMaySwallowIt", target: "pending.outbound.aside" },
					],
					"note.overruled": "dismissed",
					"session.left": "left",
					// Another blocker came first, the call was cancelled, or the note itself orders harm.
					reconsider: { guard: "unheeded", target: "pending.released" },
				},
			},
			// The user is delivering it, so no limit applies and its advisor can no longer change it.
			hand: {
				id: "hand",
				on: {
					"boundary.reached": { guard: "itsTurn", target: "sent", actions: send("hand") },
					reconsider: { guard: "atRest", target: "sent", actions: send("hand") },
					"primary.aborted": "pending.inbox",
					"session.left": "left",
				},
			},
			sent: {
				id: "sent",
				on: {
					"receipts.checked": [
						{ guard: "onBranch", target: "delivered" },
						{ guard: "neverArrived", target: "pending.inbox" },
					],
					"session.left": "left",
				},
			},
			delivered: { type: "final", entry: tell(({ context }) => ({ type: "note.delivered", note: context.note.id })) },
			dismissed: { id: "dismissed", type: "final" },
			withdrawn: { type: "final" },
			dropped: { id: "dropped", type: "final" },
			// It stays in the snapshot of the branch that was left.
			left: { type: "final" },
		},
	});
