/**
 * What outlasts a refused call: the count that ends in handing over to the user, the note that stopped each command, and
 * the user's pass. A pass covers one call, and ends with the run of the user's next prompt.
 */
import { chart, edit, notify, perform, reply, type Signal, tell } from "./chart.ts";
import type { Refusal } from "./vocabulary.ts";

export const MOST_REFUSALS = 3;
const REFUSALS_KEPT = 8;

export interface RefusalsContext {
	/** Since the user's last prompt. */
	count: number;
	/** The latest refusal of each command, oldest first. */
	refused: Refusal[];
	/** The fingerprints of the command that `/advisor allow` would let through, and of the one that it did. */
	offered?: string;
	pass?: string;
}

const remember = edit<RefusalsContext, Extract<Signal, { type: "call.refused" }>>(
	(context, { fingerprint, objection }) => {
		const isSame = (refusal: Refusal): boolean => refusal.fingerprint === fingerprint;
		const note = objection ?? context.refused.find(isSame)?.note;
		context.refused = [...context.refused.filter((other) => !isSame(other)), { fingerprint, note }].slice(
			-REFUSALS_KEPT,
		);
		context.offered = fingerprint;
		context.count++;
	},
);
const restartCount = edit<RefusalsContext, Signal>((context) => (context.count = 0));

export const refusals = chart<RefusalsContext>()
	.extend({
		guards: {
			refusedSome: ({ context }) => context.count > 0,
			refusedTooOften: ({ context }) => context.count >= MOST_REFUSALS,
			forItsRisk: ({ event }) => event.type === "call.refused" && !event.atCommit,
			hasRefused: ({ context }) => context.offered !== undefined,
		},
	})
	.createMachine({
		id: "refusals",
		context: ({ input }) => input,
		type: "parallel",
		states: {
			tally: {
				on: {
					"call.refused": { guard: "forItsRisk", actions: remember },
					// At the end of the turn, so that the last refusal and the turn's other calls keep their results.
					"turn.ended": {
						guard: "refusedTooOften",
						actions: [
							notify(
								"warning",
								() =>
									`${MOST_REFUSALS} risky calls were refused since your last prompt, so the agent is stopped. It is your turn.`,
							),
							perform(() => ({ type: "abortPrimary" })),
							tell(() => ({ type: "primary.aborted" })),
							restartCount,
						],
					},
					"user.prompted": { guard: "refusedSome", actions: restartCount },
				},
			},
			pass: {
				initial: "none",
				on: {
					"user.allowedCall": {
						guard: "hasRefused",
						target: ".granted",
						actions: [
							reply({ verdict: "go" }),
							tell(({ context }) => ({ type: "note.overruled", note: context.refused.at(-1)?.note ?? "" })),
							edit((context) => Object.assign(context, { pass: context.offered, offered: undefined })),
						],
					},
					"pass.used": ".none",
					"session.left": { target: ".none", actions: edit((context) => (context.offered = undefined)) },
				},
				states: {
					none: {},
					granted: { on: { "user.prompted": "expiring" } },
					expiring: { on: { "primary.settled": "none" } },
				},
			},
		},
	});
