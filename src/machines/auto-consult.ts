/** What starts a consult: the user asks, the primary asks, the primary is done, or it is stuck. */
import { chart, edit, type Heard, reply, type Signal, tell } from "./chart.ts";
import type { Message } from "./events.ts";
import { mayWake, type Situation } from "./situation.ts";
import { CONSULTANT, type Destination, type Policy, type RunPlan } from "./vocabulary.ts";
import { fingerprint } from "./wording.ts";

export interface ConsultContext {
	errors: number;
	/** How long the loop was at the last consult about it. */
	repeats: number;
	/** The consults that the primary has asked for since the user's last prompt. */
	asked?: number;
}

export const CONSULTANT_NAME = "consultant";

/** A consult has no tools, so it is one request, and one more if that overflowed. */
export function consultPlan({ consult }: Pick<Policy, "consult">, report?: Destination): RunPlan {
	const { model, fallbacks, timeoutMs } = consult;
	const budget = { rounds: 0, spareRequests: 2, timeoutMs };
	return {
		purpose: "consult",
		advisor: CONSULTANT,
		name: CONSULTANT_NAME,
		model: model ?? "",
		...(fallbacks && { fallbacks }),
		...budget,
		report,
	};
}

function isAllowed({ policy, automatic, stopped, overBudget, wakesLeft }: Situation): boolean {
	return policy.consult.model !== null && automatic && !stopped && !overBudget && wakesLeft > 0;
}

function mayConsult(world: Situation): boolean {
	return isAllowed(world) && !world.runs.some(({ plan }) => plan.report === "done" || plan.report === "stuck");
}

function consult(report: Destination) {
	return tell(({ event }: Heard<ConsultContext>) => {
		const plan = consultPlan(event.world.policy, report);
		return {
			type: "run.requested",
			plan: event.type === "user.askedForConsult" ? { ...plan, model: event.model, fallbacks: event.fallbacks } : plan,
		};
	});
}

/** The note that an earlier sending of this second opinion made, while it has not been delivered. */
function pendingCopy(event: Signal): string | undefined {
	const text = event.type === "user.sentOpinion" && event.draft.text;
	return event.world.notes.find((note) => note.advisor === CONSULTANT && note.text === text)?.id;
}

function isDelivered(event: Signal): boolean {
	const said = event.type === "user.sentOpinion" && fingerprint(event.draft.text);
	return event.world.closed.some(
		(note) => note.advisor === CONSULTANT && note.fate === "delivered" && note.fingerprint === said,
	);
}

function proposeOpinion({ event }: Heard<ConsultContext>): Message {
	if (event.type !== "user.sentOpinion") throw new Error("Only the user sends a second opinion on.");
	const content = { ...event.draft, advisor: CONSULTANT, advisorName: CONSULTANT_NAME, origin: "steer" } as const;
	return { type: "note.proposed", content, charged: false };
}

function repeatsIn(event: Signal): number {
	return (event.type === "turn.ended" && event.repeats) || 0;
}

const restartCount = edit<ConsultContext, Signal>((streak, event) =>
	Object.assign(streak, { errors: 0, repeats: repeatsIn(event) }),
);

export const autoConsult = chart<ConsultContext>()
	.extend({
		guards: {
			// A headless run has printed its answer, so a report goes to the user alone.
			forUserAlone: ({ event }) =>
				event.world.policy.headless || (event.type === "user.askedForConsult" && event.destination === "show"),
			pipedOrIdle: ({ event }) =>
				event.type === "user.askedForConsult" && (event.destination ? event.destination === "pipe" : event.hostIdle),
			agentHasIt: ({ event }) => isDelivered(event),
			sentBefore: ({ event }) => pendingCopy(event) !== undefined,
			askedTooOften: ({ context, event }) =>
				(context.asked ?? 0) >= (event.world.policy.consult.maxPerPrompt ?? Number.POSITIVE_INFINITY),
			hasAsked: ({ context }) => Boolean(context.asked),
			reviewsWhenDone: ({ event }) => event.world.policy.consult.onDone,
			finishedByItself: ({ event: { world } }) =>
				world.policy.consult.onDone && world.primary === "finished" && mayWake(world) && mayConsult(world),
			// Otherwise a later change of settings would send the session, and wake an agent that finished long ago.
			missedTheFinish: ({ event: { world } }) =>
				world.primary === "finished" && !(world.policy.consult.onDone && mayWake(world) && isAllowed(world)),
			watchesForStuck: ({ event }) => event.world.policy.consult.whenStuck > 0,
			stuck: ({ context, event }) => {
				const { world } = event;
				if (event.type === "turn.ended" && event.outcome === "aborted") return false;
				const { whenStuck } = world.policy.consult;
				// One call is not yet a repetition.
				const looping =
					repeatsIn(event) - (repeatsIn(event) > context.repeats ? context.repeats : 0) >= Math.max(whenStuck, 2);
				const streak = context.errors >= whenStuck || looping;
				return whenStuck > 0 && streak && mayConsult(world);
			},
		},
	})
	.createMachine({
		id: "auto-consult",
		context: ({ input }) => input,
		type: "parallel",
		states: {
			onRequest: {
				on: {
					"user.askedForConsult": [
						{ guard: "forUserAlone", actions: consult("show") },
						{ guard: "pipedOrIdle", actions: consult("pipe") },
						{ actions: consult("steer") },
					],
					"user.sentOpinion": [
						{ guard: "agentHasIt", actions: reply({ verdict: "duplicate" }) },
						{
							guard: "sentBefore",
							actions: tell(({ event }) => ({ type: "user.delivered", note: pendingCopy(event) })),
						},
						{ actions: tell(proposeOpinion) },
					],
				},
			},
			byPrimary: {
				on: {
					"consult.proposed": [
						{ guard: "askedTooOften", actions: reply({ verdict: "refused" }) },
						{ actions: [edit((tally) => (tally.asked = (tally.asked ?? 0) + 1)), reply({ verdict: "go" })] },
					],
					"user.prompted": { guard: "hasAsked", actions: edit((tally) => (tally.asked = 0)) },
				},
			},
			onDone: {
				initial: "spent",
				states: {
					spent: { on: { "user.prompted": { guard: "reviewsWhenDone", target: "armed" } } },
					armed: {
						on: {
							reconsider: [
								{ guard: "finishedByItself", target: "spent", actions: consult("done") },
								{ guard: "missedTheFinish", target: "spent" },
							],
							"session.left": "spent",
						},
					},
				},
			},
			whenStuck: {
				on: {
					"tool.ended": {
						guard: "watchesForStuck",
						actions: edit((streak, { failed }) => (streak.errors = failed ? streak.errors + 1 : 0)),
					},
					// At the end of the turn the calls and their results are on the branch for the consultant to read.
					"turn.ended": { guard: "stuck", actions: [restartCount, consult("stuck")] },
					"user.prompted": { guard: "watchesForStuck", actions: restartCount },
				},
			},
		},
	});
