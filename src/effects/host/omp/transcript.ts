/**
 * Adds our messages to the primary's conversation. None of Oh My Pi's own routes will do: a steer backgrounds the
 * running command, an aside that misses its step adds a turn, and a message from the `context` event ends prompt
 * caching from there on.
 */
import { setTimeout } from "node:timers/promises";
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { CustomMessage } from "../../transcript/advisory.ts";
import { type Branch, entriesAfter } from "../../transcript/branch.ts";
import type { OmpSession } from "./session.ts";

const LONGEST_STORE_MS = 5000;

export interface Transcript {
	/** Whether a message that is added now would be in the next request of the run in progress. */
	readonly reachesRun: boolean;
	/** Shows and stores a message, and starts no turn. */
	add(message: CustomMessage<unknown>): void;
	/** Resolves once all that was said or added so far is on the branch. */
	stored(): Promise<void>;
	/** The words of the reply whose calls are being checked. The host stores that reply only afterwards. */
	readonly unstoredReply: string;
}

export function openTranscript(session: OmpSession, branch: Branch): Transcript {
	const { agent } = session;
	/** A run works on its own copy of the conversation, which only its tool hooks are shown. */
	let copy: AgentMessage[] | undefined;
	let storing: Promise<unknown> = Promise.resolve();

	const earlier = agent.afterToolCall;
	agent.afterToolCall = (call, signal) => {
		copy = call.context.messages;
		return earlier?.(call, signal);
	};
	let unstoredReply = "";
	const checkCall = agent.beforeToolCall;
	agent.beforeToolCall = async (call, signal) => {
		const texts = call.assistantMessage.content.flatMap((part) => (part.type === "text" ? part.text : []));
		unstoredReply = texts.join("\n");
		try {
			return await checkCall?.(call, signal);
		} finally {
			unstoredReply = "";
		}
	};
	agent.subscribe(({ type }) => {
		if (type === "agent_start" || type === "agent_end") copy = undefined;
	});

	/** The host stores a message after every extension has seen it, and does not say when. */
	async function arrival({ customType }: CustomMessage<unknown>, after: string | null): Promise<void> {
		const deadline = Date.now() + LONGEST_STORE_MS;
		const arrived = (): boolean =>
			entriesAfter(branch, after).some((entry) => entry.type === "custom_message" && entry.customType === customType);
		while (!arrived() && Date.now() < deadline) await setTimeout(2);
	}

	return {
		get reachesRun() {
			return copy !== undefined;
		},
		get unstoredReply() {
			return unstoredReply;
		},
		add(custom) {
			const message = { ...custom, role: "custom" as const, attribution: "agent", timestamp: Date.now() };
			storing = Promise.all([storing, arrival(custom, branch.getLeafId())]);
			// What the user has steered in is in the copy already, and is stored after this.
			copy?.splice(copy.findLastIndex(({ role }) => role === "toolResult" || role === "assistant") + 1, 0, message);
			agent.emitExternalEvent({ type: "message_start", message });
			agent.emitExternalEvent({ type: "message_end", message });
		},
		async stored() {
			await session.settleInFlightMessagePersistence();
			await storing;
		},
	};
}
