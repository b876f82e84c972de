import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Delivery, StopReceipt } from "../../machines/vocabulary.ts";
import { rememberedSwitch, rememberedSwitchedOff } from "../config/process-switch.ts";
import type { Core, Notices } from "../ports.ts";
import {
	type AdviceDetails,
	adviceMessage,
	type CustomMessage,
	describeStop,
	stopMessage,
} from "../transcript/advisory.ts";
import { entriesAfter } from "../transcript/branch.ts";
import { idsReceivedIn, readRestoration } from "../transcript/restoration.ts";
import type { TurnEnded } from "../transcript/turn.ts";
import { type Barrier, createBarrier } from "./barrier.ts";
import type { Connection, Lifecycle } from "./host.ts";
import { guardStrictTemplates } from "./strict-templates.ts";

export interface Bridge {
	readonly ctx: ExtensionContext;
	readonly barrier: Barrier;
	/** Like `pi.on`, but a fault in the handler costs one notice and never reaches the host. */
	on: ExtensionAPI["on"];
	/** These two throw until the adapter is connected. */
	readonly core: Core;
	readonly notices: Notices;
	connect(connection: Connection): void;
	/** Subscribes to the events that all hosts share. */
	listen(lifecycle: Lifecycle): void;
	/** Enter was pressed on an empty editor. Says whether that delivered the inbox. */
	emptyEnter: () => boolean;
	/** Restores the state of the current branch. */
	open(lifecycle: Lifecycle): Promise<void>;
	/** The message for a delivery. Its receipts are looked for from here on. */
	post(delivery: Delivery): CustomMessage<AdviceDetails>;
	checkReceipts(conclusive: boolean): void;
	/** These two look for receipts first, so that the charts judge the event knowing what has arrived. */
	reportTurn(ended: TurnEnded): Promise<void>;
	reportSettled(): void;
	showStopReceipt(receipt: StopReceipt): void;
}

type Handler = (event: unknown, ctx: ExtensionContext) => unknown;

export function createBridge(pi: ExtensionAPI, isOwnPrompt: (message: AgentMessage) => boolean): Bridge {
	let current: ExtensionContext | undefined;
	let connection: Connection | undefined;
	/** The leaf at the time of the oldest delivery that has no receipt yet. */
	let awaited: { after: string | null; ids: Set<string> } | undefined;
	const barrier = createBarrier();

	function connected(): Connection {
		if (!connection) throw new Error("The adapter is not connected yet.");
		return connection;
	}

	const on = ((name: string, handler: Handler): (() => void) => {
		return (pi.on as (name: string, handler: Handler) => () => void)(name, async (event, ctx) => {
			current = ctx;
			try {
				return await handler(event, ctx);
			} catch (error) {
				bridge.notices.crashed(error);
				return undefined;
			}
		});
	}) as ExtensionAPI["on"];

	const bridge: Bridge = {
		barrier,
		on,
		get ctx() {
			if (!current) throw new Error("No session has started yet.");
			return current;
		},

		get core() {
			return connected().core;
		},
		get notices() {
			return connected().notices;
		},
		connect(given) {
			connection = given;
		},
		emptyEnter: () =>
			bridge.core.dispatch({ type: "user.pressedEnter", hostIdle: bridge.ctx.isIdle() }).verdict === "go",

		listen(lifecycle) {
			const { dispatch } = bridge.core;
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
			on("tool_execution_start", ({ toolCallId: call, toolName: tool, parentToolCallId }) => {
				if (parentToolCallId) return;
				dispatch({ type: "tool.started", call, tool });
			});
			on("tool_call", async ({ toolCallId: id, toolName: tool, input, parentToolCallId }, { signal }) => {
				const aborted = (): void => void dispatch({ type: "primary.aborted" });
				signal?.addEventListener("abort", aborted);
				const reason = await lifecycle
					.calling({ id, tool, args: { ...input }, isNested: parentToolCallId !== undefined, signal })
					.finally(() => signal?.removeEventListener("abort", aborted));
				return reason === undefined ? undefined : { block: true, reason };
			});
			on("tool_execution_end", ({ toolCallId: call, isError, parentToolCallId }) => {
				if (parentToolCallId) return;
				dispatch({ type: "tool.ended", call, failed: isError === true });
			});
		},

		async open(lifecycle) {
			awaited = undefined;
			templates.opened();
			const { problem, ...restoration } = readRestoration(bridge.ctx.sessionManager);
			bridge.core.dispatch({ type: "session.restored", ...restoration });
			const switched = rememberedSwitch();
			if (switched !== undefined) bridge.core.dispatch({ type: "user.switched", on: switched, remembered: true });
			for (const advisorId of rememberedSwitchedOff())
				bridge.core.dispatch({ type: "user.switchedAdvisor", advisorId, on: false });
			await lifecycle.opened();
			if (problem) bridge.notices.autonomous({ level: "warning", text: problem });
		},

		post(delivery) {
			templates.beforeSending();
			awaited ??= { after: bridge.ctx.sessionManager.getLeafId(), ids: new Set() };
			for (const { id } of [...delivery.notes, ...(delivery.news ?? [])]) awaited.ids.add(id);
			return adviceMessage(delivery, Date.now());
		},

		checkReceipts(conclusive) {
			if (!awaited) return;
			const { after, ids } = awaited;
			const stored = entriesAfter(bridge.ctx.sessionManager, after).flatMap(idsReceivedIn);
			const found = stored.filter((id) => ids.delete(id));
			if (conclusive || ids.size === 0) awaited = undefined;
			bridge.core.dispatch({ type: "receipts.checked", found, conclusive });
		},

		async reportTurn(ended) {
			const assessment = await connected().lifecycle.turnEnding();
			bridge.checkReceipts(false);
			bridge.core.dispatch({ ...ended, ...assessment });
		},

		reportSettled() {
			bridge.checkReceipts(true);
			bridge.core.dispatch({ type: "primary.settled" });
		},

		showStopReceipt(receipt) {
			// A message after the last reply would blank the output of print mode.
			if (bridge.ctx.hasUI) pi.sendMessage(stopMessage(receipt), { triggerTurn: false });
			else bridge.notices.autonomous({ level: "warning", text: describeStop(receipt) });
		},
	};
	const templates = guardStrictTemplates(bridge);
	return bridge;
}
