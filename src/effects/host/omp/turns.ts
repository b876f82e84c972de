/** Turns the life of an Oh My Pi run into the events that pi's gives: turn ends, boundaries, aborts and settling. */
import { setImmediate } from "node:timers/promises";
import { PRIMARY_SECTION } from "../../transcript/advisory.ts";
import { type Turn, turnEnded } from "../../transcript/turn.ts";
import type { Bridge } from "../bridge.ts";
import { runBeforeYield } from "./before-yield.ts";
import type { OmpSession } from "./session.ts";
import type { Transcript } from "./transcript.ts";

/** Under the host's 30 s. It ends the waits that `Platform.longestWaitMs` does not bound. */
const LONGEST_HANDLER_MS = 28_000;
/** The host continues a run only for a text of its own, which it hides from the user. */
const CONTINUATION = { continue: true, additionalContext: "Weigh the advisory above." };

export interface Turns {
	/** From the start of a run until it has settled, through retries and continuations. */
	readonly running: boolean;
	/** The run is about to end by itself. The answer tells the host whether it goes on. */
	stopping(signal: AbortSignal): Promise<typeof CONTINUATION | undefined>;
	/** Resolves once the reducer has heard all that has happened so far. */
	told(): Promise<void>;
	/** The session was left, and its run with it. */
	forget(): void;
}

export function followTurns(session: OmpSession, transcript: Transcript, bridge: Bridge): Turns {
	const { agent } = session;
	const { dispatch } = bridge.core;
	const aborted = (): void => void dispatch({ type: "primary.aborted" });
	let running = false;
	let runSignal: AbortSignal | undefined;
	/** The last turn ran to its end, and its boundary is still to come. */
	let completed = false;
	let queue = Promise.resolve();

	/** A review reads the branch, which lags behind the events. They wait for it, and keep their order. */
	function onceStored(tell: () => Promise<void> | void): void {
		queue = queue.then(transcript.stored).then(tell).catch(bridge.notices.crashed);
	}

	function endTurn(turn: Turn): void {
		const ended = turnEnded(turn, {
			aborted: runSignal?.aborted,
			cutShort: session.isTtsrAbortPending,
			moreQueued: bridge.ctx.hasPendingMessages(),
		});
		onceStored(() => {
			completed = ended.outcome === "completed";
			return bridge.reportTurn(ended);
		});
	}

	function settle(): void {
		if (!running) return;
		running = false;
		onceStored(() => {
			completed = false;
			// Another run may have begun while the branch caught up.
			if (!running) bridge.reportSettled();
		});
	}

	async function boundary(final: boolean): Promise<boolean> {
		completed = false;
		const { delivery } = dispatch({ type: "boundary.reached", final });
		if (!delivery) return false;
		transcript.add(bridge.post(delivery));
		await transcript.stored();
		bridge.checkReceipts(false);
		return delivery.addsTurn;
	}

	async function beforeRequest(signal?: AbortSignal): Promise<void> {
		runSignal = signal;
		// Set here because `before_agent_start` misses the runs that a note starts.
		const blocks = agent.state.systemPrompt;
		if (!blocks.some((block) => block.includes(PRIMARY_SECTION))) agent.setSystemPrompt([...blocks, PRIMARY_SECTION]);
		// Unlike a handler, this hook may take as long as a review does. It is set only where the user asked for that wait.
		if (bridge.core.view().primary.unattended)
			runBeforeYield(agent, () => waitAfterTurn(signal).catch(bridge.notices.crashed));
		await waitAfterTurn(signal);
		if (completed && !signal?.aborted && transcript.reachesRun) await boundary(false);
	}

	async function waitAfterTurn(signal?: AbortSignal): Promise<void> {
		// The loop runs ahead of its own events, so the end of the last turn may not have been announced yet.
		await setImmediate();
		await queue;
		if (completed && !signal?.aborted) await bridge.barrier.passed(signal, aborted);
	}

	async function waitInHandler(signal: AbortSignal, deadline: number): Promise<void> {
		const limit = setTimeout(() => {
			bridge.barrier.open();
			try {
				bridge.notices.autonomous({ level: "warning", text: "Oh My Pi cannot wait any longer for the last review." });
			} catch (error) {
				// A timer that throws ends the host's session.
				bridge.notices.crashed(error);
			}
		}, deadline - Date.now());
		await bridge.barrier.passed(signal, aborted);
		clearTimeout(limit);
	}

	agent.addBeforeModelCallHook((signal) => beforeRequest(signal).catch(bridge.notices.crashed));
	agent.subscribe((event) => {
		if (event.type === "agent_start") running = true;
		if (event.type === "turn_end") endTurn(event);
	});
	session.subscribe((event) => {
		if (event.type === "auto_compaction_end" && event.aborted) aborted();
		if (event.type !== "agent_end") return;
		if (event.isTerminal !== false) return settle();
		// The host announced more, but a retry can be cancelled and a background job can run for hours.
		session.waitForIdle().then(() => session.isStreaming || settle(), bridge.notices.crashed);
	});

	return {
		get running() {
			return running;
		},
		told: () => queue,
		forget() {
			running = false;
			completed = false;
		},
		async stopping(signal) {
			const deadline = Date.now() + LONGEST_HANDLER_MS;
			await queue;
			if (completed && !signal.aborted) await waitInHandler(signal, deadline);
			if (signal.aborted) return void aborted();
			if (completed && (await boundary(true))) return CONTINUATION;
			if (bridge.ctx.hasUI) return undefined;
			// A headless process gets 2 s to shut down, so this is its last chance to wait for a review.
			settle();
			await queue;
			dispatch({ type: "session.draining" });
			await waitInHandler(signal, deadline);
			return undefined;
		},
	};
}
