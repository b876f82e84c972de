/** Starts and ends the work behind runs, and keeps each advisor's memory and feed between them. */
import { setImmediate } from "node:timers/promises";
import type { Effect } from "../../machines/effects.ts";
import type { Event } from "../../machines/events.ts";
import type { RunOutcome, RunPlan } from "../../machines/vocabulary.ts";
import { lazy } from "../base/lazy.ts";
import { createFeed, type Feed } from "../model/feed.ts";
import { createMemory, expire, type Memory } from "../model/memory.ts";
import type { Ports } from "../ports.ts";
import { findLast } from "../transcript/branch.ts";
import type { Trees } from "../tree/trees.ts";
import type { Run, RunKind, RunResult } from "./kind.ts";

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
	finish: (effect: Of<"finishRun">) => void;
	moveCursor: (effect: Of<"moveCursor">) => void;
	/** Dispatches an event that creates a run or a task, and keeps the input for it. Returns its id. */
	request(event: Event, input: unknown): string;
	/** Called as each run ends. Returns the way to stop. */
	subscribe(listener: (ending: Ending, run: string) => void): () => void;
	/** An owner is a role's task, or else an advisor. */
	memoryOf(owner: string): Memory;
	feedOf(owner: string): Feed;
	forget(owner: string): void;
}

type Needs = Pick<Ports, "core" | "branch" | "notices"> & { trees: Pick<Trees, "drop"> };

export function createRuns({ core, branch, notices, trees }: Needs, kinds: Kinds): Runs {
	const live = new Map<string, { controller: AbortController; result?: RunResult }>();
	const inputs = new Map<string, unknown>();
	const owners = new Map<string, { memory: Memory; feed: Feed }>();
	const listeners = new Set<Parameters<Runs["subscribe"]>[0]>();

	function keptFor(owner: string): Pick<Run, "memory" | "feed"> {
		const kept = owners.get(owner) ?? { memory: createMemory(), feed: createFeed() };
		owners.set(owner, kept);
		return kept;
	}

	async function perform({ run: id, plan, pending }: Of<"startRun">, signal: AbortSignal): Promise<void> {
		try {
			// Lets the host's handler return first, and store the message that it was about.
			await setImmediate();
			const kind = await kinds[plan.purpose]();
			signal.throwIfAborted();
			const input = inputs.get(plan.task ?? id);
			const result = await kind.perform({ id, plan, pending, signal, input, ...keptFor(plan.task ?? plan.advisor) });
			Object.assign(live.get(id) ?? {}, { result });
			const { text, report, unshown, hollow } = result;
			core.dispatch({
				type: "run.ended",
				run: id,
				proseChars: text.length,
				report,
				unshown,
				...(hollow && { hollow }),
			});
		} catch (error) {
			if (signal.aborted) return;
			const failure = await lazy(() => import("../model/failure.ts")).then(
				({ toFailure }) => toFailure(error),
				() => ({ cause: 'a package did not load, so run "npm install" in the folder of pi-advisor', transient: false }),
			);
			core.dispatch({ type: "run.errored", run: id, failure });
		}
	}

	function forget(owner: string): void {
		owners.delete(owner);
		inputs.delete(owner);
		trees.drop(owner);
	}

	return {
		forget,
		memoryOf: (owner) => keptFor(owner).memory,
		feedOf: (owner) => keptFor(owner).feed,

		start(effect) {
			// A run starts again when it falls back to another model.
			live.get(effect.run)?.controller.abort();
			const controller = new AbortController();
			live.set(effect.run, { controller });
			perform(effect, controller.signal).catch(notices.crashed);
		},

		finish({ run: id, plan, outcome }) {
			const { memory, feed } = keptFor(plan.task ?? plan.advisor);
			const result = outcome.status === "completed" ? live.get(id)?.result : undefined;
			Object.assign(memory, result?.remember);
			result?.accept?.();
			if (outcome.status === "failed") {
				memory.lastFailure = { at: Date.now(), model: plan.model, cause: outcome.cause };
				feed.add("event", `The run failed: ${outcome.cause}`);
			}
			live.get(id)?.controller.abort();
			live.delete(id);
			inputs.delete(id);
			for (const listener of listeners) listener({ plan, outcome, result }, id);
		},

		moveCursor({ advisor, move }) {
			const { memory } = keptFor(advisor);
			const before = memory.cursor;
			if (move === "forget") forget(advisor);
			else if (move === "skip") memory.cursor = branch.getLeafId();
			else if (move === "pass") {
				memory.cursor = memory.attempted ?? branch.getLeafId();
				expire(core, advisor, memory, "refused");
			} else if (move === "rewind") {
				const reply = findLast(branch, (entry) => entry.type === "message" && entry.message.role === "assistant");
				if (reply) memory.cursor = reply.parentId;
			} else if (memory.cursor !== null && !findLast(branch, (entry) => entry.id === memory.cursor)) {
				memory.cursor = branch.getLeafId();
				expire(core, advisor, memory, "otherBranch");
			}
			// Work that is passed over must not come back as a change to the working tree.
			if (move !== "rewind" && memory.cursor !== before) trees.drop(advisor);
		},

		request(event, input) {
			const { id } = core.dispatch(event);
			if (!id) throw new Error("The session has ended.");
			inputs.set(id, input);
			return id;
		},

		subscribe(listener) {
			listeners.add(listener);
			return () => listeners.delete(listener);
		},
	};
}
