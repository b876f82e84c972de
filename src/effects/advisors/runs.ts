/** Starts and ends the work behind runs, and keeps each advisor's cursor, dialogue and feed between them. */
import { setImmediate } from "node:timers/promises";
import type { Effect } from "../../machines/effects.ts";
import type { Event } from "../../machines/events.ts";
import type { RunOutcome, RunPlan } from "../../machines/vocabulary.ts";
import { lazy } from "../base/lazy.ts";
import { createDialogue, type Dialogue } from "../model/dialogue.ts";
import { createFeed, type Feed } from "../model/feed.ts";
import type { Ports } from "../ports.ts";
import { heard } from "../runtime.ts";
import type { Trees } from "../tree/trees.ts";
import { type Cursor, createCursor } from "./cursor.ts";
import type { RunKind, RunResult } from "./kind.ts";

/** Each kind loads with its first run, and not with the host. */
export type Kinds = Record<RunPlan["purpose"], () => Promise<RunKind>>;

export interface Ending {
	plan: RunPlan;
	outcome: RunOutcome;
	/** Only a completed run has one. */
	result?: RunResult;
}

type Of<Type> = Extract<Effect, { type: Type }>;

export interface Runs {
	start: (effect: Of<"startRun">) => void;
	endAttempt: (effect: Of<"endAttempt">) => void;
	finish: (effect: Of<"finishRun">) => void;
	moveCursor: (effect: Of<"moveCursor">) => void;
	/** Dispatches an event that creates a run or a task, and keeps the input for it. Returns its id. */
	request(event: Event, input: unknown): string;
	/** Called as each run ends. Returns the way to stop. */
	subscribe(listener: (ending: Ending, run: string) => void): () => void;
	cursorOf(advisor: string): Pick<Cursor, "position" | "restore">;
	historySize(advisor: string): ReturnType<Dialogue["size"]>;
	/** An owner is a role's task, or else an advisor. */
	feedOf(owner: string): Feed;
	forget(owner: string): void;
}

/** The latest start of a run that has not finished. */
interface Start {
	controller: AbortController;
	result?: RunResult;
}

type Needs = Pick<Ports, "core" | "branch" | "notices"> & { trees: Pick<Trees, "drop"> };

function keptIn<Part>(parts: Map<string, Part>, owner: string, create: () => Part): Part {
	const part = parts.get(owner) ?? create();
	parts.set(owner, part);
	return part;
}

export function createRuns({ core, branch, notices, trees }: Needs, kinds: Kinds): Runs {
	const live = new Map<string, Start>();
	const inputs = new Map<string, unknown>();
	const cursors = new Map<string, Cursor>();
	const dialogues = new Map<string, Dialogue>();
	const feeds = new Map<string, Feed>();
	const listeners = new Set<Parameters<Runs["subscribe"]>[0]>();

	const cursorOf = (advisor: string): Cursor => keptIn(cursors, advisor, () => createCursor(branch));
	const feedOf = (owner: string): Feed => keptIn(feeds, owner, createFeed);
	const dialogueOf = (advisor: string, owner = advisor): Dialogue =>
		keptIn(dialogues, owner, () =>
			createDialogue((reason) => core.dispatch({ type: "history.expired", advisor, reason })),
		);

	async function perform({ run: id, plan, pending }: Of<"startRun">, start: Start): Promise<void> {
		const { signal } = start.controller;
		try {
			// Lets the host's handler return first, and store the message that it was about.
			await setImmediate();
			const kind = await kinds[plan.purpose]();
			signal.throwIfAborted();
			const input = inputs.get(plan.task ?? id);
			const cursor = cursorOf(plan.advisor);
			const dialogue = dialogueOf(plan.advisor, plan.task);
			const feed = feedOf(plan.task ?? plan.advisor);
			start.result = await kind.perform({ id, plan, pending, signal, input, cursor, dialogue, feed });
			// Its end must not be taken for that of a later start.
			signal.throwIfAborted();
			const { text, report, unshown, isEmpty } = start.result;
			core.dispatch({
				type: "run.ended",
				run: id,
				proseChars: text.length,
				report,
				unshown,
				...(isEmpty && { isEmpty }),
			});
		} catch (error) {
			if (signal.aborted) return;
			const failure = await lazy(() => import("../model/failure.ts")).then(
				({ toFailure }) => toFailure(error),
				() => ({ cause: 'a package did not load, so run "npm install" in the folder of pi-advisor', transient: false }),
			);
			if (signal.aborted) return;
			core.dispatch({ type: "run.errored", run: id, failure });
		}
	}

	function forget(owner: string): void {
		for (const kept of [cursors, dialogues, feeds, inputs]) kept.delete(owner);
		trees.drop(owner);
	}

	return {
		forget,
		cursorOf,
		feedOf,
		historySize: (advisor) => dialogueOf(advisor).size(),

		start(effect) {
			const start = { controller: new AbortController() };
			live.set(effect.run, start);
			perform(effect, start).catch(notices.crashed);
		},

		endAttempt({ run: id, plan, cause }) {
			feedOf(plan.task ?? plan.advisor).add("event", `The run failed: ${cause}`);
			live.get(id)?.controller.abort();
		},

		finish({ run: id, plan, outcome }) {
			const result = outcome.status === "completed" ? live.get(id)?.result : undefined;
			result?.accept?.();
			live.get(id)?.controller.abort();
			live.delete(id);
			inputs.delete(id);
			for (const listener of listeners) listener({ plan, outcome, result }, id);
		},

		moveCursor({ advisor, move }) {
			if (move === "forget") return forget(advisor);
			const hasMoved = cursorOf(advisor).move(move);
			if (move === "pass") dialogueOf(advisor).expire("refused");
			if (!hasMoved || move === "rewind") return;
			if (move === "rebase") dialogueOf(advisor).expire("otherBranch");
			// Work that is passed over must not come back as a change to the working tree.
			trees.drop(advisor);
		},

		request(event, input) {
			const { id } = heard(core.dispatch(event));
			if (!id) throw new Error("The run could not be started.");
			inputs.set(id, input);
			return id;
		},

		subscribe(listener) {
			listeners.add(listener);
			return () => listeners.delete(listener);
		},
	};
}
