/**
 * What the extension needs from the program that it runs in, as a few narrow interfaces called ports. pi and Oh My Pi
 * each have an adapter in `host/` that implements them. Any other part names the ports that it uses, as in
 * `Pick<Ports, "core" | "branch">`, and is handed only those.
 */
import type { AgentEvent, AgentMessage, AgentTool, ThinkingLevel } from "@earendil-works/pi-agent-core";
import type { Api, AssistantMessage, CacheRetention, Model } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Reply } from "../machines/effects.ts";
import type { Event } from "../machines/events.ts";
import type { Reduction } from "../machines/reducer.ts";
import type { Snapshot } from "../machines/snapshot.ts";
import type { State } from "../machines/state.ts";
import type { View } from "../machines/views.ts";
import type { Delivery, Note, Notice, StopReceipt } from "../machines/vocabulary.ts";
import type { Branch } from "./transcript/branch.ts";

export interface Ports {
	core: Core;
	branch: SessionBranch;
	models: Models;
	primary: Primary;
	project: Project;
	platform: Platform;
	notices: Notices;
}

/** One event, and all that came of it. */
export interface Commit extends Reduction {
	event: Event;
	before: State;
}

/** What became of a dispatched event. Only one that was `handled` has anything else in its reply. */
export type DispatchStatus =
	/** It changed the state. */
	| "handled"
	/** The charts heard it, and none had a use for it. */
	| "ignored"
	/** It was raised while another event was being performed, so it waits its turn and its reply is lost. */
	| "queued"
	/** The session has ended, or has not begun. */
	| "closed"
	/** The reducer threw. The state is unchanged, and the fault has been reported. */
	| "failed";

/** The status is the runtime's own, so the journal does not record it. */
export interface Dispatched extends Reply {
	status: DispatchStatus;
}

/** The way to the charts. `runtime.ts` implements it. */
export interface Core {
	/** It never throws. Whoever reads a meaning into an empty reply passes it through `heard` first. */
	dispatch: (event: Event) => Dispatched;
	view: () => View;
	/** Called after each event that changed something, once its effects are performed. Returns the way to stop. */
	subscribe: (listener: (commit: Commit) => void) => () => void;
}

/** The active branch of whichever session is open. */
export interface SessionBranch extends Branch {
	sessionId(): string;
	/** Every entry of the session, on whichever branch. */
	entries(): SessionEntry[];
	/** False where the host keeps the session in memory only. */
	isStored(): boolean;
	saveSnapshot(snapshot: Snapshot): void;
}

export type HostModel = Model<Api>;

/** A prompt, and the requests that follow for as long as the model calls tools. */
export interface Conversation {
	model: HostModel;
	thinking: ThinkingLevel;
	system: string;
	tools: AgentTool[];
	prompt: AgentMessage;
	cacheKey: string;
	cacheRetention?: CacheRetention;
	maxTokens?: number;
	/** Nobody typed a command for it. Copilot bills such requests differently. */
	automatic: boolean;
	signal: AbortSignal;
	/** Gets the messages so far, without the system prompt. Returns those to send, or nothing to end the conversation. */
	nextRequest(messages: AgentMessage[]): Promise<AgentMessage[] | undefined>;
	onEvent(event: AgentEvent): void;
	/** The HTTP headers of each response, an error's too, where the host tells them. */
	onHeaders(headers: Record<string, string>): void;
}

export interface Models {
	/** What the primary runs on. */
	chat(): { model: HostModel | undefined; thinking: ThinkingLevel };
	/** The models that have credentials. */
	available(): HostModel[];
	/** One of those, by `provider/id` or anything else that the host's `--model` takes. */
	find: (name: string) => HostModel | undefined;
	/** Resolves on a provider's error and after an abort too. The last reply says which it was. */
	converse(conversation: Conversation): Promise<void>;
	/** A tool's parameters as they are sent, on a host whose schemas are not plain JSON. */
	jsonSchema?(parameters: AgentTool["parameters"]): unknown;
	/** Adds a reply's cost to the host's totals. It never throws. */
	recordUsage(
		advisor: string,
		reply: Pick<AssistantMessage, "provider" | "model" | "usage"> & Partial<AssistantMessage>,
	): void;
}

/** The agent that is being watched. */
export interface Primary {
	deliver(delivery: Delivery): void;
	showStopReceipt(receipt: StopReceipt): void;
	/** Stores the receipt of a note that is a refused call's result, and reports it to the charts. */
	recordRefusal(note: Note): void;
	/** Stores that the user let a risky call run, so that the watchers read it with the call. */
	recordPass(command: string): void;
	/** The words of the reply that makes the call now being checked, on a host that stores it only afterwards. */
	unstoredReply(): string;
	abort(): void;
	/** It waits at its next boundary from `hold` until `release`. */
	hold(): void;
	release(): void;
	released(): Promise<void>;
	/** Says whether the host took the model. */
	setModel(model: HostModel): Promise<boolean>;
	setThinking(level: ThinkingLevel): void;
}

export type ProjectTool = "read" | "grep" | "find" | "edit" | "write" | "bash";

export interface ContextFile {
	path: string;
	content: string;
}

export interface Project {
	cwd(): string;
	/** `undecided` is the host's default trust, which is no consent. */
	trust(): "distrusted" | "undecided" | "granted";
	/** The files, such as AGENTS.md, that the host gives the primary. */
	contextFiles(): ContextFile[];
	/** A tool with the parameters and output of pi's tool of that name. It is not confined. */
	createTool(name: ProjectTool, cwd: string): AgentTool;
	exec(
		program: string,
		args: string[],
		options: { cwd: string; signal: AbortSignal; timeout: number },
	): Promise<{ code: number; stdout: string; stderr: string }>;
}

/** Facts about the host's process. */
export interface Platform {
	readonly agentDir: string;
	/** Our slash command, without its slash. */
	readonly command: string;
	/** How long the primary can be held, if the host has a limit. */
	readonly longestWaitMs?: number;
	/** Print or JSON mode. */
	isHeadless(): boolean;
	isSubagent(): boolean;
	/** The process was started with `--advisor-wait`. */
	hasWaitFlag?(): boolean;
	/** It gives nothing if neither flag was given. */
	resultFlags?(): ResultFlags | undefined;
}

/** The values of `--advisor-fail-on` and `--advisor-report`, as typed. */
export interface ResultFlags {
	failOn?: string;
	report?: string;
}

/** How the host's process ends. */
export interface Exit {
	/** The process is to end with this code, unless the host or an earlier call has a failing one. */
	failWith(code: number): void;
	now(code: number): never;
	/** Calls the listener before the host hears of a signal that ends it. Returns the way to stop listening. */
	onSignal(listener: () => void): () => void;
}

/** A card that the user sees and the model never does. A report without a title is a second opinion, and a line has no frame. */
/** A `hint` says what the user can do next. */
export type Card =
	Notice | { level: "report" | "plain" | "line"; text: string; model?: string; title?: string; hint?: string };

/** Words for the user. */
export interface Notices {
	/** Something that the user did not ask about. */
	autonomous(notice: Notice): void;
	/** The answer to a command. */
	answer(text: string, level?: Notice["level"]): void;
	/** Text that is too long for anything but a card. */
	card(card: Card): void;
	/** A question that the user answers with yes or no. It is withdrawn when the signal aborts. */
	confirm(title: string, text: string, signal: AbortSignal): Promise<boolean>;
	/** A fault of ours or of the disk. Each is said once. It never throws. */
	crashed: (error: unknown) => void;
}
