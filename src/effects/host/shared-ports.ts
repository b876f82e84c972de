/** The parts of the ports that pi's extension API serves in the same way on every host. */
import type { Agent } from "@earendil-works/pi-agent-core";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Conversation, Models, Primary, Project, SessionBranch } from "../ports.ts";
import { PASS_ENTRY, REFUSAL_ENTRY } from "../transcript/advisory.ts";
import { SNAPSHOT_ENTRY } from "../transcript/restoration.ts";
import type { Bridge } from "./bridge.ts";

export function branchOf(pi: ExtensionAPI, bridge: Bridge): SessionBranch {
	return {
		getLeafId: () => bridge.ctx.sessionManager.getLeafId(),
		getEntry: (id) => bridge.ctx.sessionManager.getEntry(id),
		sessionId: () => bridge.ctx.sessionManager.getSessionId(),
		entries: () => bridge.ctx.sessionManager.getEntries(),
		isStored: () => Boolean(bridge.ctx.sessionManager.getSessionFile()),
		saveSnapshot: (snapshot) => pi.appendEntry(SNAPSHOT_ENTRY, snapshot),
	};
}

export function primaryOf(pi: ExtensionAPI, bridge: Bridge): Omit<Primary, "deliver"> {
	return {
		showStopReceipt: bridge.showStopReceipt,
		recordRefusal(note) {
			const { details } = bridge.post({ notes: [{ ...note, channel: "refusal" }], addsTurn: false });
			pi.appendEntry(REFUSAL_ENTRY, details);
			bridge.checkReceipts(false);
		},
		recordPass: (command) => pi.appendEntry(PASS_ENTRY, { command }),
		unstoredReply: () => "",
		abort: () => bridge.ctx.abort(),
		hold: bridge.barrier.close,
		release: bridge.barrier.open,
		released: () => bridge.barrier.passed(),
		setModel: (model) => pi.setModel(model),
		setThinking: (level) => pi.setThinkingLevel(level),
	};
}

/** `record` writes a reply's usage into the session. */
export function modelsOf(
	pi: ExtensionAPI,
	bridge: Bridge,
	record: Models["recordUsage"],
): Omit<Models, "find" | "converse"> {
	return {
		chat() {
			const { model } = bridge.ctx;
			// Until the user has a model, pi holds a placeholder that no provider serves.
			return { model: model?.api === "unknown" ? undefined : model, thinking: pi.getThinkingLevel() ?? "off" };
		},
		available: () => bridge.ctx.modelRegistry.getAvailable(),
		recordUsage(advisor, reply) {
			try {
				record(advisor, reply);
			} catch (error) {
				bridge.notices.crashed(error);
			}
		},
	};
}

export function projectOf(pi: ExtensionAPI, bridge: Bridge): Pick<Project, "cwd" | "exec"> {
	return { cwd: () => bridge.ctx.cwd, exec: (program, args, options) => pi.exec(program, args, options) };
}

/** Runs an agent's loop on a conversation's prompt, until it ends or the conversation is aborted. */
export async function promptUntilAborted(agent: Agent, { prompt, signal }: Conversation): Promise<void> {
	const abort = (): void => agent.abort();
	signal.throwIfAborted();
	signal.addEventListener("abort", abort);
	await agent.prompt(prompt).finally(() => signal.removeEventListener("abort", abort));
}
