/**
 * Theory of operation.
 *
 * This is the one model loop, and so the one place where requests leave. Every kind of run describes a job: a system
 * prompt, a prompt as blocks, and tools. `converse` takes it through four steps.
 *
 * 1. Every text is redacted (`redact.ts`), and only then shortened, because half a secret matches no rule.
 * 2. The run's chart is asked before each request and each investigating call. The loop keeps no count of its own.
 * 3. The request is the advisor's history (`memory.ts`) and then the new messages, fitted to the budget (`window.ts`).
 *    History is never trimmed. It expires whole, and a brief takes its place, so that the provider's cache keeps working.
 * 4. Each reply's usage is reported to the charts and to the host. A failure is thrown, for `failure.ts` to classify.
 */
import type { AgentMessage, AgentTool } from "@earendil-works/pi-agent-core";
import { type AssistantMessage, type CacheRetention, isContextOverflow } from "@earendil-works/pi-ai";
import type { RunPlan } from "../../machines/vocabulary.ts";
import { withoutNulls } from "../base/records.ts";
import { messageOf, textOf } from "../base/text.ts";
import { budgetOf, type Route } from "../config/routes.ts";
import type { Settings } from "../config/settings.ts";
import type { Ports } from "../ports.ts";
import { type Block, compose, type Redact, type Rendered, rendered, squeezed } from "../transcript/blocks.ts";
import { toUsage } from "../transcript/restoration.ts";
import { ProviderError } from "./failure.ts";
import type { Feed } from "./feed.ts";
import { expire, type Memory } from "./memory.ts";
import { redactAll } from "./redact.ts";
import { CHARS_PER_TOKEN, fitInto, ourText, tokensOf, withoutRereads } from "./window.ts";

const LONGEST_RESULT_CHARS = 16_000;
/** Of the room that the system prompt and tools leave. */
const BRIEF_SHARE = 0.1;
const PROMPT_SHARE_WITH_TOOLS = 0.65;
/** The provider counted more than we estimated, so the replay aims lower. */
const REPLAY_SHARE = 0.6;
/** Of the prompt. The rest is for the work that the questions are about. */
const QUESTIONS_SHARE = 0.6;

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
	memory: Memory;
	feed: Feed;
}

export type LoopParts = Pick<Ports, "core" | "models" | "branch"> & { settings: Settings };

export interface Job {
	route: Route;
	system: string;
	prompt: Block[];
	/** Blocks that end the prompt, each whole or not at all. */
	questions?: Block[];
	/** How far a block may be shortened before older blocks are left out instead. */
	shortestBlock?: number;
	tools: Tool[];
	/** Opens the conversation whenever there is no history. */
	brief?: (chars: number) => Block[];
	contextTokens?: number;
	maxTokens?: number;
	cacheRetention?: CacheRetention;
	/** A tool has taken the final answer, so no further request is needed. */
	isDone?: () => boolean;
	/** Asked before each request, for words to add to the conversation. */
	interjections?: (finalizing: boolean) => string[];
	onProgress?: (partial: AssistantMessage) => void;
}

export interface Exchange {
	/** The model's latest words. */
	text: string;
	/** What the memory's history becomes if the run completes. */
	history: AgentMessage[];
	/** The prompt did not fit the budget whole. */
	shortened: boolean;
	/** For each question, whether the last request held it. */
	asked: boolean[];
}

function userMessage(text: string): AgentMessage {
	return { role: "user", content: [{ type: "text", text }], timestamp: Date.now() };
}

const asItIs: Redact = async (texts) => texts;

/** Also for a run that another extension carries out, whose request leaves by that extension. */
export function redactorOf(settings: Settings): Redact {
	return settings.config.values["privacy.redact"] ? redactAll : asItIs;
}

export async function converse(parts: LoopParts, run: LoopRun, job: Job): Promise<Exchange> {
	const { memory, feed } = run;
	const { route } = job;
	const redact = redactorOf(parts.settings);
	if (memory.system?.raw !== job.system || memory.system.redact !== redact) {
		memory.system = { raw: job.system, sent: (await redact([job.system])).join(""), redact };
		feed.add("system", memory.system.sent);
	}
	const declared = JSON.stringify(
		job.tools.map(({ name, description, parameters }) => ({
			name,
			description,
			parameters: parts.models.jsonSchema?.(parameters) ?? parameters,
		})),
	);
	const overhead = Math.ceil((memory.system.sent.length + declared.length) / CHARS_PER_TOKEN) + 20 * job.tools.length;
	const budget = budgetOf(route, job.contextTokens);

	for (let room = budget - overhead; ; room *= REPLAY_SHARE) {
		const tooSmall = new Error(
			`the request does not fit ${budget} tokens, of which its instructions and tools take ${overhead}. Raise contextTokens`,
		);
		const { last, ...exchange } = await attempt(parts, run, job, { redact, room, tooSmall });
		if (!last) return exchange;
		const overflowed = isContextOverflow(last, route.model.contextWindow || undefined);
		if (overflowed && parts.core.dispatch({ type: "run.overflowed", run: run.id }).verdict === "go") {
			feed.add("event", "The request overflowed the model's window. Trying once more without history.");
			expire(parts.core, run.plan.advisor, memory, "overflow");
		} else if (last.stopReason === "error" || last.stopReason === "aborted") throw new ProviderError(last);
		else if (overflowed) throw new Error("the request overflowed the model's window twice. Lower contextTokens");
		else if (last.stopReason === "length" && !exchange.text)
			throw new Error("the model used up its output before it answered");
		else return exchange;
	}
}

interface Limits {
	redact: Redact;
	room: number;
	tooSmall: Error;
}

/** `last` is the reply that ended the loop. There is none if we ended it. */
async function attempt(
	parts: LoopParts,
	run: LoopRun,
	job: Job,
	limits: Limits,
): Promise<Exchange & { last?: AssistantMessage }> {
	const { memory, feed } = run;
	const { route } = job;
	const { redact, room, tooSmall } = limits;
	const chars = Math.floor(room * CHARS_PER_TOKEN);
	if (chars < 400) throw tooSmall;
	const added: { at: number; message: AgentMessage }[] = [];
	let past = memory.history;
	let sent: AgentMessage[] = [];
	let asked: boolean[] = [];
	/** Why `nextRequest` ended the conversation, if it did. */
	let halt: Error | "finished" | undefined;

	async function openAfresh(): Promise<void> {
		expire(parts.core, run.plan.advisor, memory, "ceiling");
		const blocks = job.brief?.(chars * BRIEF_SHARE) ?? [];
		const brief = blocks.length > 0 ? await compose(blocks, redact, chars * BRIEF_SHARE * 1.2, 300) : "";
		past = brief ? (await redact([brief])).map(userMessage) : [];
		feed.add("sent", brief);
	}

	async function nextRequest(own: AgentMessage[]): Promise<AgentMessage[] | undefined> {
		const current = (): AgentMessage[] =>
			own.flatMap((message, index) => [
				message,
				...added.filter(({ at }) => at === index).map((extra) => extra.message),
			]);
		sent = [...past, ...current()];
		const permit = job.isDone?.() ? {} : parts.core.dispatch({ type: "run.requesting", run: run.id });
		if (permit.verdict !== "go") halt = "finished";
		else {
			for (const text of await redact(job.interjections?.(permit.finalizing === true) ?? [])) {
				added.push({ at: own.length - 1, message: userMessage(text) });
				feed.add("sent", text);
			}
			const expirable = job.brief && memory.history.length > 0;
			if (expirable && tokensOf(withoutRereads([...past, ...current()])) > room) await openAfresh();
			sent = [...past, ...current()];
			const request = fitInto(withoutRereads(sent), room);
			if (request) {
				const opening = ourText(request[past.length] as AgentMessage) ?? "";
				asked = questions.map(({ text }) => opening.includes(text));
				return request;
			}
			halt = tooSmall;
		}
		return undefined;
	}

	if (past.length === 0) await openAfresh();
	const share = job.tools.some((tool) => tool.investigates)
		? PROMPT_SHARE_WITH_TOOLS
		: 1 - (job.brief ? 2 * BRIEF_SHARE : 0.01);
	const whole = await rendered(job.prompt, redact);
	const questions = await rendered(job.questions ?? [], redact);
	const ending = wholeWithin(questions, chars * share * QUESTIONS_SHARE);
	const body = squeezed(whole, chars * share - ending.length, job.shortestBlock);
	// Each source was redacted before it was cut. This pass is over what is really sent, so no route can skip it.
	const prompt = (await redact([body])).join("") + ending;
	run.signal.throwIfAborted();
	const replies: AssistantMessage[] = [];
	feed.add("sent", prompt);
	await parts.models.converse({
		model: route.model,
		thinking: route.thinking,
		system: memory.system?.sent ?? "",
		tools: job.tools.map((tool) => guarded(parts, run, tool, redact)),
		prompt: userMessage(prompt),
		cacheKey: `${parts.branch.sessionId()}-${Buffer.from(run.plan.advisor).toString("base64url")}`.slice(0, 64),
		cacheRetention: job.cacheRetention,
		maxTokens: job.maxTokens,
		signal: run.signal,
		nextRequest,
		onEvent(event) {
			if (run.signal.aborted || !("message" in event)) return;
			const { message } = event;
			if (event.type === "message_update" && message.role === "assistant") job.onProgress?.(message);
			if (event.type !== "message_end") return;
			if (message.role === "toolResult") feed.add("result", textOf(message.content));
			if (message.role === "assistant" && replies.push(message)) account(parts, run, job, message);
		},
	});
	run.signal.throwIfAborted();

	if (halt instanceof Error) throw halt;
	const text = replies.map((reply) => textOf(reply.content).trim()).findLast(Boolean) ?? "";
	const last = halt ? undefined : replies.at(-1);
	const shortened = body.length < whole.map((block) => block.text).join("\n").length;
	return { text, last, shortened, asked, history: last ? [...sent, last] : sent };
}

/** As many of the blocks as fit uncut, each after an empty line. */
function wholeWithin(blocks: Rendered[], chars: number): string {
	return blocks.reduce((kept, { text }) => (kept.length + text.length + 2 > chars ? kept : `${kept}\n\n${text}`), "");
}

function account(parts: LoopParts, run: LoopRun, { tools }: Job, reply: AssistantMessage): void {
	const { memory, feed } = run;
	const calls = reply.content.filter((block) => block.type === "toolCall");
	for (const block of reply.content) {
		if (block.type === "toolCall") feed.add("call", `${block.name} ${JSON.stringify(block.arguments)}`);
		else if (block.type === "text") feed.add("said", block.text);
		else if (block.type === "thinking") feed.add("thought", block.thinking);
	}
	const usage = toUsage(reply.usage);
	memory.requests++;
	memory.toolCalls += calls.length;
	memory.lastRequestAt = Date.now();
	memory.reportedTokens = usage.input + usage.cacheRead + usage.cacheWrite;
	const investigates = calls.some((call) => tools.find((tool) => tool.name === call.name)?.investigates);
	const { advisor } = run.plan;
	parts.core.dispatch({ type: "run.responded", run: run.id, advisor, usage, toolCalls: calls.length, investigates });
	if (memory.reportedTokens + usage.output > 0) parts.models.recordUsage(advisor, reply);
}

function guarded(parts: LoopParts, run: LoopRun, tool: Tool, redact: Redact): AgentTool {
	const { name, description, parameters } = tool;
	const outbound = (text: string): Promise<string> =>
		compose(
			[{ texts: [text], render: ([clean = ""]) => clean, keep: true }],
			redact,
			tool.resultChars ?? LONGEST_RESULT_CHARS,
		);
	return {
		name,
		label: name,
		description,
		parameters,
		prepareArguments: withoutNulls,
		async execute(_call, args) {
			if (tool.investigates && parts.core.dispatch({ type: "run.investigating", run: run.id }).verdict !== "go") {
				throw new Error("No investigating rounds are left. Conclude with what you have.");
			}
			try {
				return {
					content: [{ type: "text", text: await outbound(await tool.run(args as never, run.signal)) }],
					details: {},
				};
			} catch (error) {
				throw new Error(await outbound(messageOf(error)));
			}
		},
	};
}
