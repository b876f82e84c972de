/**
 * Theory of operation.
 *
 * This is the one model loop, and so the one place where requests leave. Every kind of run describes a job: a system
 * prompt, a prompt as blocks, and tools. `converse` takes it through four steps.
 *
 * 1. Every text is redacted (`redact.ts`), and only then shortened, because half a secret matches no rule.
 * 2. The run's chart is asked before each request and each investigating call. The loop keeps no count of its own.
 * 3. The request is the advisor's history (`dialogue.ts`) and then the new messages, fitted to the budget (`window.ts`)
 *    and shaped so that any provider takes it (`request.ts`).
 *    History is never trimmed. It expires whole, and a brief takes its place, so that the provider's cache keeps working.
 * 4. Each reply's usage is reported to the charts and to the host. A failure is thrown, for `failure.ts` to classify.
 *    A resumable job leaves its messages in the dialogue as it goes (`unfinished.ts`), and so repeats no work after one.
 */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { type AssistantMessage, isContextOverflow } from "@earendil-works/pi-ai";
import { isAskedFor } from "../../machines/vocabulary.ts";
import { textOf } from "../base/text.ts";
import { budgetOf } from "../config/routes.ts";
import type { Settings } from "../config/settings.ts";
import { compose, type Redact, type Rendered, rendered, shorten, squeezed, waterLevel } from "../transcript/blocks.ts";
import { INSIDE } from "./dialogue.ts";
import { cutOffError, ProviderError } from "./failure.ts";
import { guarded } from "./guarded-tool.ts";
import type { Exchange, Job, LoopParts, LoopRun } from "./job.ts";
import { redactAll } from "./redact.ts";
import { account, excessOf, isEmptyReply, show } from "./replies.ts";
import type { Shaped } from "./request.ts";
import { replyKey, shape, userMessage } from "./request.ts";
import { withEnded } from "./unfinished.ts";
import { CHARS_PER_TOKEN, fitInto, sizeOf, tokensOf, withoutRereads } from "./window.ts";

/** Of the budget. Past it, the project's files and the user's instructions are shortened. */
const SYSTEM_SHARE = 0.4;
const SHORTEST_PARAGRAPH = 600;
/** Less would not hold one update and one tool result. */
const LEAST_CONVERSATION_TOKENS = 1000;
/** Of the room that the system prompt and tools leave. */
const BRIEF_SHARE = 0.1;
const PROMPT_SHARE_WITH_TOOLS = 0.65;
/** The provider counted more than we estimated, so the replay aims lower. */
const REPLAY_SHARE = 0.6;
/** Of the prompt. The rest is for the work that the questions are about. */
const QUESTIONS_SHARE = 0.6;

const asItIs: Redact = async (texts) => texts;

/** Also for a run that another extension carries out, whose request leaves by that extension. */
export function redactorOf(settings: Settings): Redact {
	return settings.config.values["privacy.redact"] ? redactAll : asItIs;
}

async function systemPrompt([first = "", ...rest]: string[], redact: Redact, budget: number): Promise<string> {
	const [opening = "", ...paragraphs] = await redact([first, ...rest]);
	const room = budget * CHARS_PER_TOKEN * SYSTEM_SHARE - opening.length;
	const level = Math.max(
		SHORTEST_PARAGRAPH,
		waterLevel(
			paragraphs.map(({ length }) => length),
			room,
		),
	);
	return [opening, ...paragraphs.map((text) => shorten(text, level))].join("\n\n");
}

export async function converse(parts: LoopParts, run: LoopRun, job: Job): Promise<Exchange> {
	const { dialogue, feed } = run;
	const inside = dialogue[INSIDE];
	const { route } = job;
	const redact = redactorOf(parts.settings);
	const budget = budgetOf(route, job.contextTokens);
	const known = inside.system;
	if (known?.raw.join() !== job.system.join() || known.redact !== redact || known.budget !== budget) {
		inside.system = { raw: job.system, sent: await systemPrompt(job.system, redact, budget), redact, budget };
		feed.add("system", inside.system.sent);
	}
	const system = inside.system?.sent ?? "";
	const declared = JSON.stringify(
		job.tools.map(({ name, description, parameters }) => ({
			name,
			description,
			parameters: parts.models.jsonSchema?.(parameters) ?? parameters,
		})),
	);
	inside.overhead = Math.ceil((system.length + declared.length) / CHARS_PER_TOKEN) + 20 * job.tools.length;
	const conversation = job.contextChars && Math.max(job.contextChars / CHARS_PER_TOKEN, LEAST_CONVERSATION_TOKENS);
	const ceiling = conversation ? budgetOf(route, inside.overhead + Math.ceil(conversation)) : budget;
	const setting = conversation ? "contextChars" : "contextTokens";
	const remedy =
		ceiling < budgetOf(route)
			? `Raise ${setting}`
			: `The model's window of ${route.model.contextWindow} tokens is too small`;
	const tooSmall = new Error(
		`the request does not fit ${ceiling} tokens, of which its instructions and tools take ${inside.overhead}. ${remedy}`,
	);

	for (let room = ceiling - inside.overhead; ; room *= REPLAY_SHARE) {
		const { last, headers, ...exchange } = await attempt(parts, run, job, { system, redact, room, tooSmall });
		if (!last) return exchange;
		const overflowed = isContextOverflow(last, route.model.contextWindow || undefined);
		if (overflowed && parts.core.dispatch({ type: "run.overflowed", run: run.id }).verdict === "go") {
			feed.add("event", "The request overflowed the model's window. Trying once more without history.");
			dialogue.expire("overflow");
		} else if (last.stopReason === "error" || last.stopReason === "aborted") throw new ProviderError(last, headers);
		else if (overflowed) throw new Error(`the request overflowed the model's window twice. Lower ${setting}`);
		else if (exchange.cutOff && !exchange.text) throw cutOffError();
		else return exchange;
	}
}

interface Limits {
	system: string;
	redact: Redact;
	room: number;
	tooSmall: Error;
}

/** `last` is the reply that ended the loop, and `headers` came with it. There is none if we ended it. */
type Attempt = Exchange & { last?: AssistantMessage; headers: Record<string, string> };

async function attempt(parts: LoopParts, run: LoopRun, job: Job, limits: Limits): Promise<Attempt> {
	const { dialogue, feed, plan } = run;
	const inside = dialogue[INSIDE];
	const { route } = job;
	const { system, redact, room, tooSmall } = limits;
	const chars = Math.floor(room * CHARS_PER_TOKEN);
	if (chars < 400) throw tooSmall;
	const added: { at: number; message: AgentMessage }[] = [];
	const resumed = inside.unfinished?.run === run.id ? inside.unfinished : undefined;
	let past = inside.history;
	let sent: AgentMessage[] = [];
	let asked: boolean[] = [];
	let prefix = "";
	let headers: Attempt["headers"] = {};
	/** Why we ended the conversation, if we did. */
	let halt: Error | "finished" | undefined;

	async function openAfresh(): Promise<void> {
		dialogue.expire("ceiling");
		const blocks = job.brief?.(chars * BRIEF_SHARE) ?? [];
		const brief = blocks.length > 0 ? await compose(blocks, redact, chars * BRIEF_SHARE * 1.2, 300) : "";
		past = brief ? (await redact([brief])).map(userMessage) : [];
		feed.add("sent", brief);
	}

	function fitted(): Shaped | undefined {
		const messages = withoutRereads(sent);
		const whole = shape(system, messages, inside.replyKeys);
		const size = sizeOf(whole.messages, inside.overhead);
		if (size <= room) return whole;
		// Cutting drops the thinking. Where there is none, the provider simply counts more for each character than we do.
		const thinks = whole.messages.some(
			(message) => message.role === "assistant" && message.content.some(({ type }) => type === "thinking"),
		);
		inside.replyKeys.clear();
		const bare = shape(system, messages, inside.replyKeys).messages;
		const cut = fitInto(bare, thinks ? room : (room * tokensOf(bare)) / size) ?? fitInto(bare, room);
		return cut && shape(system, cut, inside.replyKeys);
	}

	/** Once this start of the run is aborted, the dialogue may belong to the next. */
	function saveProgress(messages: AgentMessage[]): void {
		// A prompt alone is better fitted anew, since the next model may have another window.
		if (job.resumable && !signal.aborted && messages.length > 1)
			inside.unfinished = { run: run.id, messages, shortened };
	}

	async function nextRequest(own: AgentMessage[]): Promise<AgentMessage[] | undefined> {
		const current = (): AgentMessage[] =>
			own.flatMap((message, index) => [
				...(index === 0 && resumed ? resumed.messages : [message]),
				...added.filter(({ at }) => at === index).map((extra) => extra.message),
			]);
		sent = [...past, ...current()];
		const permit = job.isDone?.() ? undefined : parts.core.dispatch({ type: "run.requesting", run: run.id });
		if (permit?.verdict !== "go") {
			halt ??= "finished";
			return undefined;
		}
		for (const text of await redact(job.interjections?.(permit.finalizing === true) ?? [])) {
			added.push({ at: own.length - 1, message: userMessage(text) });
			feed.add("sent", text);
		}
		if (job.brief && inside.history.length > 0) {
			const { messages } = shape(system, withoutRereads([...past, ...current()]), inside.replyKeys);
			if (sizeOf(messages, inside.overhead) > room) await openAfresh();
		}
		sent = [...past, ...current()];
		saveProgress(current());
		const request = fitted();
		if (!request) halt = tooSmall;
		prefix = request?.prefix ?? "";
		const latest = textOf(request?.messages.findLast((message) => message.role === "user")?.content ?? "");
		asked = questions.map(({ text }) => latest.includes(text));
		return request?.messages;
	}

	if (past.length === 0 && !resumed) await openAfresh();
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
	const shortened = resumed?.shortened || body.length < whole.map((block) => block.text).join("\n").length;
	const replies = resumed?.messages.filter((message) => message.role === "assistant") ?? [];
	const refusal = new AbortController();
	const signal = AbortSignal.any([run.signal, refusal.signal]);
	if (!resumed) feed.add("sent", prompt);
	await parts.models.converse({
		model: route.model,
		thinking: route.thinking,
		system,
		tools: job.tools.map((tool) => guarded(parts.core, { ...run, signal }, tool, redact)),
		prompt: userMessage(prompt),
		cacheKey: `${parts.branch.sessionId()}-${Buffer.from(plan.advisor).toString("base64url")}`.slice(0, 64),
		cacheRetention: job.cacheRetention,
		maxTokens: job.maxTokens,
		automatic: !isAskedFor(plan),
		signal,
		nextRequest: async (own) => (signal.aborted ? undefined : nextRequest(own)),
		onHeaders: (given) => (headers = given),
		onEvent(event) {
			if (event.type !== "message_update" && event.type !== "message_end") return;
			const { message } = event;
			const ended = event.type === "message_end";
			if (ended && job.resumable)
				saveProgress(withEnded(inside.unfinished?.messages ?? sent.slice(past.length), message));
			if (message.role === "toolResult" && ended && !signal.aborted) feed.add("result", textOf(message.content));
			if (message.role !== "assistant") return;
			const excess = signal.aborted ? undefined : excessOf(message);
			if (excess) refusal.abort(new Error(`the model's reply ${excess}, so it was not read`));
			if (!signal.aborted && !ended) job.onProgress?.(message);
			if (!ended) return;
			if (!signal.aborted) show(feed, message);
			replies.push(message);
			inside.replyKeys.add(replyKey(prefix, message));
			account(parts, run, job, message);
		},
	});
	signal.throwIfAborted();

	if (halt instanceof Error) throw halt;
	const text = replies.map((reply) => textOf(reply.content).trim()).findLast(Boolean) ?? "";
	const last = halt ? undefined : replies.at(-1);
	const cutOff = replies.at(-1)?.stopReason === "length";
	const isEmpty = replies.length > 0 && replies.every(isEmptyReply);
	const history = last ? [...sent, last] : sent;
	const endedOnTool = history.at(-1)?.role === "toolResult";
	function keep(told: Iterable<string> = []): void {
		inside.history = history;
		inside.told = new Set(told);
		inside.unfinished = undefined;
	}
	return { text, last, headers, shortened, cutOff, isEmpty, endedOnTool, asked, keep };
}

/** As many of the blocks as fit uncut, each after an empty line. */
function wholeWithin(blocks: Rendered[], chars: number): string {
	return blocks.reduce((kept, { text }) => (kept.length + text.length + 2 > chars ? kept : `${kept}\n\n${text}`), "");
}
