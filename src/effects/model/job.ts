/** What a kind of run asks of the model loop, and what it gets back. */
import type { AgentTool } from "@earendil-works/pi-agent-core";
import type { AssistantMessage, CacheRetention } from "@earendil-works/pi-ai";
import type { RunPlan } from "../../machines/vocabulary.ts";
import type { Route } from "../config/routes.ts";
import type { Settings } from "../config/settings.ts";
import type { Ports } from "../ports.ts";
import type { Block } from "../transcript/blocks.ts";
import type { Dialogue } from "./dialogue.ts";
import type { Feed } from "./feed.ts";

export interface Tool {
	name: string;
	description: string;
	parameters: AgentTool["parameters"];
	/** It looks at or changes the project, and so uses up a round. */
	investigates?: boolean;
	resultChars?: number;
	/** Throws to give the model an error. */
	run(args: never, signal: AbortSignal): Promise<string> | string;
}

/** The run that a job is done for. */
export interface LoopRun {
	id: string;
	plan: RunPlan;
	signal: AbortSignal;
	dialogue: Dialogue;
	feed: Feed;
}

export type LoopParts = Pick<Ports, "core" | "models" | "branch"> & { settings: Settings };

export interface Job {
	route: Route;
	/** The paragraphs of the system prompt. All but the first may be shortened for a small model. */
	system: string[];
	prompt: Block[];
	/** Blocks that end the prompt, each whole or not at all. */
	questions?: Block[];
	/** How far a block may be shortened before older blocks are left out instead. */
	shortestBlock?: number;
	tools: Tool[];
	/** Opens the conversation whenever there is no history. */
	brief?: (chars: number) => Block[];
	contextTokens?: number;
	/** A ceiling on the conversation alone. With it, `contextTokens` bounds only the system prompt. */
	contextChars?: number | null;
	maxTokens?: number;
	cacheRetention?: CacheRetention;
	/** If its run starts again, it goes on from the messages that it has, in place of the prompt. It has no `brief`. */
	resumable?: boolean;
	/** A tool has taken the final answer, so no further request is needed. */
	isDone?: () => boolean;
	/** Asked before each request, for words to add to the conversation. */
	interjections?: (finalizing: boolean) => string[];
	onProgress?: (partial: AssistantMessage) => void;
}

export interface Exchange {
	/** The model's latest words. */
	text: string;
	/** Adds the exchange to the dialogue's history. `told` are the keys of all the facts that the model now knows. */
	keep(told?: Iterable<string>): void;
	/** The loop ended before the model had seen the result of its last call. */
	endedOnTool: boolean;
	/** The prompt did not fit the budget whole. */
	shortened: boolean;
	/** The last reply ran into the output limit, so `text` is not the whole answer. */
	cutOff: boolean;
	/** The provider sent neither content nor usage, which is no answer at all. */
	isEmpty: boolean;
	/** For each question, whether the last request held it. */
	asked: boolean[];
}
