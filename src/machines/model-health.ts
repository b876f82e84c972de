/** Whether a watcher's model is really reviewing. Each kind of trouble is told to the user once. */
import { chart, edit, type Heard, notify, perform, type Signal } from "./chart.ts";
import { type Watcher, watcherOf } from "./situation.ts";
import type { Failure } from "./vocabulary.ts";
import { TheAdvisor, theAdvisor } from "./wording.ts";

/** More than "ok" takes, even from a wordy model. */
const LONG_PROSE_CHARS = 120;
const MOST_EMPTY_REVIEWS = 3;

export interface HealthContext {
	advisor: string;
	reviews: number;
	/** How often its history has expired. */
	resets: number;
	/** Reviews in a row in which the provider sent nothing at all. */
	emptyReviews: number;
	/** The failure that the user was last told of. A completed review clears it. */
	failure?: Failure;
}

type Scope<Type extends Signal["type"] = Signal["type"]> = Heard<HealthContext, Extract<Signal, { type: Type }>>;

function watcher({ context, event }: Heard<HealthContext>): Partial<Watcher> {
	return watcherOf(event.world, context.advisor) ?? {};
}

function nameOf(scope: Heard<HealthContext>): string {
	return watcher(scope).spec?.name ?? scope.context.advisor;
}

const reportFailure = [
	notify(
		"error",
		(scope: Scope<"attempt.failed">) =>
			`A review by ${theAdvisor(nameOf(scope))} (${scope.event.model}) failed: ${scope.event.failure.cause}`,
	),
	perform((scope: Scope<"attempt.failed">) => ({
		type: "logFailure",
		advisorName: nameOf(scope),
		model: scope.event.model,
		build: watcher(scope).spec?.build ?? "",
		cause: scope.event.failure.cause,
	})),
	edit<HealthContext, Scope<"attempt.failed">["event"]>((health, { failure }) => (health.failure = failure)),
];
const sayIfCapped = notify("warning", (scope: Scope<"run.completed">) => {
	const { capped, requests } = scope.event;
	return capped
		? `A review by ${theAdvisor(nameOf(scope))} was ended at its limit of ${requests} requests.`
		: undefined;
});
const warnOfProse = notify(
	"warning",
	(scope: Scope) =>
		`${TheAdvisor(nameOf(scope))} writes prose and never calls a tool, so it delivers no notes. ${watcher(scope).model} may not ` +
		"support tools. Choose another model, or set preset: after-run, which needs none.",
);
const warnOfEmptyReplies = notify(
	"warning",
	(scope: Scope) =>
		`${watcher(scope).model} keeps answering with no content and no usage, so ${theAdvisor(nameOf(scope))} is not really reviewing. ` +
		"Check that model's server, or choose another model.",
);

export const modelHealth = chart<HealthContext>()
	.extend({
		guards: {
			newCause: ({ context, event }) =>
				event.type === "attempt.failed" && event.failure.cause !== context.failure?.cause && !event.world.overBudget,
			calledTool: (scope) =>
				scope.event.type === "run.completed" && (scope.event.toolCalls > 0 || !watcher(scope).spec?.usesTools),
			longProse: ({ event }) => event.type === "run.completed" && event.proseChars > LONG_PROSE_CHARS,
			emptyTooOften: ({ context, event }) =>
				event.type === "run.completed" && event.isEmpty && context.emptyReviews + 1 >= MOST_EMPTY_REVIEWS,
		},
	})
	.createMachine({
		id: "model-health",
		context: ({ input }) => input,
		initial: "watched",
		states: {
			watched: {
				type: "parallel",
				on: {
					"advisor.removed": "removed",
					"session.switched": {
						target: "watched",
						reenter: true,
						actions: edit((health) => Object.assign(health, { reviews: 0, resets: 0, failure: undefined })),
					},
				},
				states: {
					record: {
						on: {
							"attempt.failed": { guard: "newCause", actions: reportFailure },
							"run.completed": {
								actions: [
									edit((health) => Object.assign(health, { failure: undefined, reviews: health.reviews + 1 })),
									sayIfCapped,
								],
							},
							"history.expired": { actions: edit((health) => health.resets++) },
						},
					},
					toolUse: {
						initial: "unproven",
						states: {
							unproven: {
								on: {
									"run.completed": [
										{ guard: "calledTool", target: "known" },
										{ guard: "longProse", target: "doubted" },
									],
								},
							},
							doubted: {
								on: {
									"run.completed": [
										{ guard: "calledTool", target: "known" },
										{ guard: "longProse", target: "known", actions: warnOfProse },
										{ target: "unproven" },
									],
								},
							},
							known: {},
						},
					},
					replies: {
						initial: "sound",
						states: {
							sound: {
								on: {
									"run.completed": [
										{ guard: "emptyTooOften", target: "doubted", actions: warnOfEmptyReplies },
										{
											actions: edit(
												(health, { isEmpty }) => (health.emptyReviews = isEmpty ? health.emptyReviews + 1 : 0),
											),
										},
									],
								},
							},
							doubted: {},
						},
					},
				},
			},
			removed: { type: "final" },
		},
	});
