/**
 * The parts of Oh My Pi's SDK that the adapter uses. Its extension events give no abort signal, no awaited turn
 * boundary and no end of a run, so those come from the session object, which its agent registry hands out.
 */

import type { AgentEvent, AgentMessage } from "@earendil-works/pi-agent-core";
import type { AssistantMessage, TextContent } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { HostModel } from "../../ports.ts";
import type { Yielding } from "./before-yield.ts";

type AfterToolCall = (call: { context: { messages: AgentMessage[] } }, signal?: AbortSignal) => unknown;

export interface PrimaryAgent extends Yielding {
	readonly state: { systemPrompt: string[]; messages: AgentMessage[] };
	afterToolCall?: AfterToolCall;
	beforeToolCall?: (call: { assistantMessage: AssistantMessage }, signal?: AbortSignal) => unknown;
	setSystemPrompt(blocks: string[]): void;
	subscribe(listener: (event: AgentEvent) => void): () => void;
	addBeforeModelCallHook(hook: (signal?: AbortSignal) => Promise<void>): () => void;
	emitExternalEvent(event: AgentEvent): void;
}

export interface OmpSession {
	readonly agent: PrimaryAgent;
	readonly sessionManager: unknown;
	readonly isStreaming: boolean;
	readonly isCompacting: boolean;
	/** One of Oh My Pi's stream rules has cut the reply short, and will ask for it again. */
	readonly isTtsrAbortPending: boolean;
	subscribe(listener: (event: { type: string; isTerminal?: boolean; aborted?: boolean }) => void): () => void;
	isAdvisorEnabled(): boolean;
	sendUserMessage(content: string | TextContent[], options?: unknown): Promise<void>;
	settleInFlightMessagePersistence(): Promise<void>;
	waitForIdle(): Promise<void>;
}

export interface Registration {
	kind: "main" | "sub" | "advisor";
	session: OmpSession | null;
}

export interface OmpSdk {
	AgentRegistry?: { global(): { list(): Registration[] } };
	discoverContextFiles(cwd: string): Promise<{ path: string; content: string }[]>;
}

export type OmpContext = ExtensionContext & {
	models: { resolve(name: string): HostModel | undefined };
	sessionManager: { appendModelUsage?(usage: object, owner: { sessionId: string; parentId: string | null }): void };
	modelRegistry: { resolver(model: HostModel, sessionId: string): unknown };
};

export function sdkOf(pi: ExtensionAPI): OmpSdk {
	return (pi as ExtensionAPI & { pi: OmpSdk }).pi;
}

/** Subagents run in the same process, each with an instance of the extension and a session of its own. */
export function findRegistration(pi: ExtensionAPI, ctx: ExtensionContext): Registration | undefined {
	const all = sdkOf(pi).AgentRegistry?.global().list() ?? [];
	return all.find(({ session }) => session?.sessionManager === ctx.sessionManager);
}

/** The SDK promises less stability than the extension API, so a release that lacks a part is noticed at the start. */
export function isUsable(session: OmpSession | null | undefined): session is OmpSession {
	if (!session?.agent) return false;
	const { agent } = session;
	return [
		...[session.subscribe, session.settleInFlightMessagePersistence, session.waitForIdle, session.isAdvisorEnabled],
		session.sendUserMessage,
		...[agent.subscribe, agent.addBeforeModelCallHook, agent.emitExternalEvent, agent.setSystemPrompt],
	].every((part) => typeof part === "function");
}
