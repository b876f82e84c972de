/** Turns the life of a pi run into turn ends, boundaries, aborts and settling. */
import type { ExtensionContext, TurnEndEvent, TurnEndEventResult } from "@earendil-works/pi-coding-agent";
import { type Turn, type TurnEnded, turnEnded } from "../../transcript/turn.ts";
import type { Bridge } from "../bridge.ts";

function switchable(subscribe: () => () => void): (on: boolean) => void {
	let unsubscribe: (() => void) | undefined;
	return (on) => {
		if (!on) unsubscribe?.();
		unsubscribe = on ? (unsubscribe ?? subscribe()) : undefined;
	};
}

/**
 * pi rebuilds the whole session three times for each boundary that has a handler, and the primary waits for that. So
 * a mid-run turn gets one only if the charts could use it. The end of any other is reported as the next thing happens.
 */
export function followTurns(bridge: Bridge): void {
	const { on } = bridge;
	const { dispatch } = bridge.core;
	const aborted = (): void => void dispatch({ type: "primary.aborted" });
	let unreported: Turn | undefined;

	async function endTurn(turn: Turn, { signal }: ExtensionContext, moreQueued: boolean): Promise<TurnEnded> {
		unreported = undefined;
		const ended = turnEnded(turn, { aborted: signal?.aborted, moreQueued });
		await bridge.reportTurn(ended);
		await bridge.barrier.passed(signal, aborted);
		return ended;
	}

	/** Boundary entries add no turn unless asked to, and survive Escape. */
	function boundary(event: Pick<TurnEndEvent, "entries">, final: boolean): TurnEndEventResult | undefined {
		const { delivery } = dispatch({ type: "boundary.reached", final });
		if (!delivery) return undefined;
		const entries = [...event.entries, { type: "custom_message" as const, ...bridge.post(delivery) }];
		return { entries, ...(delivery.addsTurn && { continue: true }) };
	}

	const hearTurnEnd = switchable(() =>
		on("turn_end", async (event, ctx) => {
			const { outcome, final } = await endTurn(event, ctx, event.continue || event.context.pendingMessages.length > 0);
			return outcome === "completed" && !ctx.signal?.aborted ? boundary(event, final) : undefined;
		}),
	);
	const hearBeforeSettle = switchable(() =>
		on("agent_before_settle", (event) =>
			event.outcome === "completed" ? boundary(event, !event.continue) : undefined,
		),
	);

	on("agent_start", () => void dispatch({ type: "turn.started" }));
	on("turn_start", async (_event, ctx) => {
		if (unreported) await endTurn(unreported, ctx, true);
	});
	on("message_end", ({ message }) => {
		if (message.role === "assistant") {
			unreported = { message, toolResults: [] };
			hearTurnEnd(true);
		} else if (message.role === "toolResult" && unreported) {
			unreported.toolResults.push(message);
			hearTurnEnd(bridge.core.view().needsBoundary);
		}
	});
	on("agent_end", async (_event, ctx) => {
		if (unreported) await endTurn(unreported, ctx, false);
		hearBeforeSettle(bridge.core.view().needsBoundary);
	});
	on("agent_settled", (event) => {
		if (event.aborted) aborted();
		bridge.reportSettled();
	});
	on("session_before_compact", () => void dispatch({ type: "compaction.started" }));
	on("session_compact_failed", (event) => (event.aborted ? aborted() : undefined));
}
