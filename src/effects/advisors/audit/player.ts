/** Tells the charts what a recorded agent did, as a live host would have. Nothing is executed. */
import { setImmediate } from "node:timers/promises";
import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Config } from "../../config/resolve.ts";
import type { Core } from "../../ports.ts";
import { type Branch, messageIn } from "../../transcript/branch.ts";
import { madeIn } from "../../transcript/calls.ts";
import { assessTurn } from "../../transcript/signals.ts";
import { outcomeOf, type Turn, turnEnded } from "../../transcript/turn.ts";
import type { RiskyCalls } from "../risky/calls.ts";
import type { Recording } from "./audit.ts";

export interface Stage {
	core: Core;
	config: Config;
	branch: Branch;
	calls: Pick<RiskyCalls, "check">;
	/** Puts the recording on the branch, up to this many entries. */
	reveal(entries: number): void;
	signal: AbortSignal;
	onTurn(turn: number): void;
}

/** The waits that bring a review nearer follow the recording's clock. Returns the way to move it to an entry's time. */
function recordedClock({ core, config }: Stage): (entry: SessionEntry) => void {
	const timers = new Map<string, { owner: string; delay: string; at: number }>();
	let now = 0;
	core.subscribe(({ effects }) => {
		for (const effect of effects) {
			if (effect.type !== "startTimer" && effect.type !== "cancelTimer") continue;
			const { owner, delay } = effect;
			const values = config.advisors.find(({ id }) => owner === `review:${id}` || owner === `pause:${id}`)?.values;
			const ms = delay === "flush" ? values?.flushTimeoutMs : delay === "quiet" ? values?.midPauseMs : undefined;
			if (effect.type === "startTimer" && ms) timers.set(`${owner} ${delay}`, { owner, delay, at: now + ms });
			else timers.delete(`${owner} ${delay}`);
		}
	});
	return ({ timestamp }) => {
		now = Date.parse(timestamp) || now;
		for (const [key, { owner, delay, at }] of [...timers])
			if (at <= now && timers.delete(key)) core.dispatch({ type: "timer.fired", owner, delay });
	};
}

/** A real agent takes seconds for a turn. Waiting for each review gives every model the same batches, whatever its speed. */
async function reviewed({ core, signal }: Stage): Promise<void> {
	const isQuiet = (): boolean => !core.view().reviewUnderway;
	if (isQuiet() || signal.aborted) return;
	const { promise, resolve } = Promise.withResolvers<void>();
	const wake = (): void => resolve();
	const stop = core.subscribe(() => isQuiet() && wake());
	signal.addEventListener("abort", wake);
	await promise;
	signal.removeEventListener("abort", wake);
	stop();
}

export async function play({ entries }: Recording, stage: Stage): Promise<void> {
	const { core, signal } = stage;
	const { dispatch } = core;
	const passTimeTo = recordedClock(stage);
	let turn = 0;

	function reachBoundary(final: boolean): void {
		const found = dispatch({ type: "boundary.reached", final }).delivery?.notes.map(({ id }) => id);
		if (found) dispatch({ type: "receipts.checked", found, conclusive: false });
	}

	/** Plays the reply at this position with its results, and returns the position of the last of them. */
	async function playTurn(position: number, reply: AssistantMessage): Promise<number> {
		stage.onTurn(++turn);
		dispatch({ type: "turn.started" });
		stage.reveal(position + 1);
		dispatch({ type: "message.seen", from: "primary" });
		let last = position;
		const played: Turn = { message: reply, toolResults: [] };
		const completed = outcomeOf(played) === "completed";
		for (const made of completed ? madeIn(entries[position]) : []) await stage.calls.check(made);
		let next = position + 1;
		for (; next < entries.length; next++) {
			const message = messageIn(entries[next]);
			if (message?.role === "user" || message?.role === "assistant") break;
			if (message?.role !== "toolResult") continue;
			stage.reveal((last = next) + 1);
			played.toolResults.push(message);
			dispatch({ type: "tool.ended", call: message.toolCallId, failed: message.isError === true });
		}
		const ended = turnEnded(played);
		const { final, outcome } = ended;
		dispatch({ ...ended, ...assessTurn(stage.branch) });
		if (completed) reachBoundary(final);
		const retried = outcome === "error" && messageIn(entries[next])?.role === "assistant";
		if ((final || !completed) && !retried) dispatch({ type: "primary.settled" });
		return last;
	}

	for (let position = 0; position < entries.length && !signal.aborted; position++) {
		const entry = entries[position] as SessionEntry;
		const message = messageIn(entry);
		passTimeTo(entry);
		await reviewed(stage);
		if (message?.role === "assistant") position = await playTurn(position, message);
		else if (message?.role === "user") {
			// In mid-run, the user's message is a steer and no new prompt.
			if (!core.view().primary.working) dispatch({ type: "user.prompted" });
			stage.reveal(position + 1);
			dispatch({ type: "message.seen", from: "user" });
		} else stage.reveal(position + 1);
		await reviewed(stage);
		// A long stretch with no review must not hold up the host.
		await setImmediate();
	}
	if (!signal.aborted && core.view().primary.working) dispatch({ type: "primary.settled" });
	await reviewed(stage);
}
