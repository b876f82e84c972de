/** The part of an adapter that is the same on every host: sessions, tool calls, turns and receipts. */
import { hash } from "node:crypto";
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ExtensionAPI, ExtensionContext, TurnEndEvent } from "@earendil-works/pi-coding-agent";
import type { HostEvent } from "../../machines/events.ts";
import type { Delivery, StopReceipt } from "../../machines/vocabulary.ts";
import type { App } from "../app.ts";
import { type AdviceDetails, adviceMessage, type CustomMessage, describeStop, stopMessage } from "../transcript/advisory.ts";
import { entriesAfter } from "../transcript/branch.ts";
import { createGate, type Gate } from "./barrier.ts";
import type { Lifecycle } from "./host.ts";
import { rememberedSwitch } from "../config/process-switch.ts";
import { readRestoration, receiptsIn } from "../transcript/restoration.ts";

export type TurnEnded = Extract<HostEvent, { type: "turn.ended" }>;

export interface Bridge {
	readonly ctx: ExtensionContext;
	readonly gate: Gate;
	/** Like `pi.on`, but a fault in the handler costs one notice and never reaches the host. */
	on: ExtensionAPI["on"];
	/** Subscribes to the events that all hosts share. */
	connect(lifecycle: Lifecycle): void;
	/** Restores the state of the current branch. */
	open(lifecycle: Lifecycle): Promise<void>;
	/** The message for a delivery. Its receipts are looked for from here on. */
	post(delivery: Delivery): CustomMessage<AdviceDetails>;
	checkReceipts(conclusive: boolean): void;
	/** These two look for receipts first, so that the charts judge the event knowing what has arrived. */
	reportTurn(ended: TurnEnded): void;
	reportSettled(): void;
	showStopReceipt(receipt: StopReceipt): void;
}

type Handler = (event: unknown, ctx: ExtensionContext) => unknown;

export function turnEnded(
	{ message, toolResults }: Pick<TurnEndEvent, "message" | "toolResults">,
	aborted: boolean,
	moreQueued: boolean,
): TurnEnded {
	const stopReason = message.role === "assistant" ? message.stopReason : undefined;
	const outcome = aborted || stopReason === "aborted" ? "aborted" : stopReason === "error" ? "error" : "completed";
	const final = toolResults.length === 0 && !moreQueued;
	return { type: "turn.ended", outcome, final, toolFailed: toolResults.some((result) => result.isError) };
}

export function createBridge(pi: ExtensionAPI, app: App, isOwnPrompt: (message: AgentMessage) => boolean): Bridge {
	let current: ExtensionContext | undefined;
	/** The leaf at the time of the oldest delivery that has no receipt yet. */
	let awaited: { after: string | null; ids: Set<string> } | undefined;
	const signatures = new Map<string, string>();
	const gate = createGate();

	const on = ((name: string, handler: Handler): (() => void) => {
		return (pi.on as (name: string, handler: Handler) => () => void)(name, async (event, ctx) => {
			current = ctx;
			try {
				return await handler(event, ctx);
			} catch (error) {
				app.notices.crashed(error);
				return undefined;
			}
		});
	}) as ExtensionAPI["on"];

	const bridge: Bridge = {
		gate,
		on,
		get ctx() {
			if (!current) throw new Error("No session has started yet.");
			return current;
		},

		connect(lifecycle) {
			const { dispatch } = app.runtime;
			on("session_start", () => bridge.open(lifecycle));
			on("session_tree", () => bridge.open(lifecycle));
			on("session_shutdown", lifecycle.closing);
			on("turn_start", () => {
				bridge.checkReceipts(false);
				dispatch({ type: "turn.started" });
			});
			on("message_end", ({ message }) => {
				if (message.role === "assistant") dispatch({ type: "message.seen", from: "primary" });
				if (message.role === "user" && !isOwnPrompt(message)) dispatch({ type: "message.seen", from: "user" });
			});
			on("tool_execution_start", ({ toolCallId: call, toolName: tool, args, parentToolCallId }) => {
				if (parentToolCallId) return;
				signatures.set(call, hash("sha1", JSON.stringify([tool, args]), "base64url").slice(0, 12));
				dispatch({ type: "tool.started", call, tool });
			});
			on("tool_execution_end", ({ toolCallId: call, isError, parentToolCallId }) => {
				if (parentToolCallId) return;
				dispatch({ type: "tool.ended", call, failed: isError === true, signature: signatures.get(call) ?? call });
				signatures.delete(call);
			});
		},

		async open(lifecycle) {
			awaited = undefined;
			const { problem, ...restoration } = readRestoration(bridge.ctx.sessionManager);
			app.runtime.dispatch({ type: "session.restored", ...restoration });
			const switched = rememberedSwitch();
			if (switched !== undefined) app.runtime.dispatch({ type: "user.switched", on: switched, remembered: true });
			await lifecycle.opened();
			if (problem) app.notices.autonomous({ level: "warning", text: problem });
		},

		post(delivery) {
			awaited ??= { after: bridge.ctx.sessionManager.getLeafId(), ids: new Set() };
			for (const note of delivery.notes) awaited.ids.add(note.id);
			return adviceMessage(delivery);
		},

		checkReceipts(conclusive) {
			if (!awaited) return;
			const { after, ids } = awaited;
			const stored = entriesAfter(bridge.ctx.sessionManager, after).flatMap(receiptsIn);
			const found = stored.map((note) => note.id).filter((id) => ids.delete(id));
			if (conclusive || ids.size === 0) awaited = undefined;
			app.runtime.dispatch({ type: "receipts.checked", found, conclusive });
		},

		reportTurn(ended) {
			bridge.checkReceipts(false);
			app.settings.retryMissingModels();
			app.runtime.dispatch(ended);
		},

		reportSettled() {
			bridge.checkReceipts(true);
			app.runtime.dispatch({ type: "primary.settled" });
		},

		showStopReceipt(receipt) {
			// A message after the last reply would blank the output of print mode.
			if (bridge.ctx.hasUI) pi.sendMessage(stopMessage(receipt), { triggerTurn: false });
			else app.notices.autonomous({ level: "warning", text: describeStop(receipt) });
		},
	};
	return bridge;
}
