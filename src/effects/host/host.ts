/** What the rest of the extension needs from pi or Oh My Pi. Nothing outside this folder asks which of them it is. */
import type { Agent, AgentMessage, AgentTool, ThinkingLevel } from "@earendil-works/pi-agent-core";
import type { Api, AssistantMessage, CacheRetention, Model } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import type { Delivery, Notice, StopReceipt } from "../../machines/vocabulary.ts";
import type { Gate } from "./barrier.ts";

export type HostModel = Model<Api>;
export type WorkTool = "read" | "grep" | "find" | "edit" | "write" | "bash";

/** A card that the user sees and the model never does. */
export type Card = Notice | { level: "report" | "plain"; text: string; model?: string };

export interface AgentSetup {
	model: HostModel;
	thinking: ThinkingLevel;
	system: string;
	tools: AgentTool[];
	cacheKey: string;
	cacheRetention?: CacheRetention;
	maxTokens?: number;
	/** Maps the conversation, without its system prompt, to what the next request holds. Throwing ends the loop. */
	prepare(messages: AgentMessage[]): Promise<AgentMessage[]>;
}

/** Moments in the host's life that concern more than the reducer. */
export interface Lifecycle {
	/** A session began, or moved to another branch. Its state has been restored. */
	opened: () => Promise<void>;
	/** The user is about to prompt, or the chat model changed. */
	refresh: () => Promise<void>;
	/** Enter was pressed on an empty editor. Says whether it took the key. */
	emptyEnter: () => boolean;
	/** The session is ending, and the host's handles work for the last time. */
	closing: () => Promise<void>;
}

export interface Host {
	readonly pi: ExtensionAPI;
	/** The context of the latest event. It throws before the first session starts. */
	readonly ctx: ExtensionContext;
	readonly agentDir: string;
	/** The slash command, without its slash. */
	readonly command: string;
	readonly gate: Gate;
	/** How long the primary can be kept at the gate, if the host has a limit. */
	readonly longestWaitMs?: number;
	connect(lifecycle: Lifecycle): void;

	deliver(delivery: Delivery): void;
	showStopReceipt(receipt: StopReceipt): void;
	showCard(card: Card): void;
	renderCards(render: (card: Card, theme: Theme) => Component): void;
	recordUsage(advisor: string, message: AssistantMessage): void;

	/** A model with credentials, by `provider/id` or anything else that the host's `--model` takes. */
	findModel(name: string): HostModel | undefined;
	createAgent(setup: AgentSetup): Promise<Agent>;
	/** A tool with the parameters and output of pi's tool of that name. It is not confined. */
	createTool(name: WorkTool, cwd: string): AgentTool;
	/** A tool's parameters as they are sent, on a host whose schemas are not plain JSON. */
	jsonSchema?(parameters: AgentTool["parameters"]): unknown;
	contextFiles(): { path: string; content: string }[];

	/** `undecided` is the host's default trust, which is no consent. */
	trust(): "distrusted" | "undecided" | "granted";
	isSubagent(): boolean;
}
