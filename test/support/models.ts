/** Scripted models behind an OpenAI-compatible endpoint on loopback. */
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readBody } from "node:stream/consumers";
import { until } from "./until.ts";

export interface Reply {
	text?: string;
	thinking?: string;
	calls?: [name: string, args: object][];
	/** An HTTP error instead of an answer. */
	status?: number;
	error?: string;
	finish?: string;
	usage?: { input: number; cached?: number; output?: number };
	/** Sends the text, and never ends the stream. */
	stall?: boolean;
}

interface WireMessage {
	role: string;
	content: string | { text?: string }[] | null;
	tool_calls?: { id: string }[];
	tool_call_id?: string;
}

export interface Request {
	body: { model: string; messages: WireMessage[]; tools?: { function: { name: string } }[] } & Record<string, unknown>;
	system: string;
	/** Every message but the system prompt. */
	text: string;
	/** The messages since the model last spoke, or the last one if it has only been silent. */
	last: string;
	tools: string[];
	/** The caller hung up before the answer ended. */
	dropped: boolean;
	reply(reply: Reply): void;
}

export type Script = (request: Request, index: number) => Reply | undefined | Promise<Reply | undefined>;

export const say = (text: string): Reply => ({ text });
export const call = (name: string, args: object = {}): Reply => ({ calls: [[name, args]] });
export const advise = (severity: string, note: string, more = {}): Reply => call("advise", { severity, note, ...more });
export const silence = say("ok");
/** A turn of the primary that is not its last. */
export const step = (label = "working"): Reply => call("bash", { command: `echo ${label}` });

/** These replies in order, and then always the last one. */
export function inOrder(...replies: Reply[]): Script {
	let next = 0;
	return () => replies[Math.min(next++, replies.length - 1)];
}

export class Model {
	requests: Request[] = [];
	private waiting: Request[] = [];
	private script?: Script;

	/** Answers by itself from now on. Where the script gives nothing, the request waits for `next`. */
	answers(script: Script | Reply | undefined) {
		this.script = typeof script === "object" ? () => script : script;
		for (const request of this.waiting.splice(0)) void this.offer(request);
	}

	/** The oldest request that is not answered yet. */
	next() {
		return until(
			() => this.waiting.shift(),
			() => `a request, after ${this.requests.length}. The last ended with: ${this.requests.at(-1)?.last}`,
		);
	}

	/** Answers the next requests in order, and returns the last of them. */
	async replies(...replies: [Reply, ...Reply[]]) {
		let request: Request | undefined;
		for (const reply of replies) {
			request = await this.next();
			request.reply(reply);
		}
		return request as Request;
	}

	async offer(request: Request) {
		const reply = await this.script?.(request, this.requests.indexOf(request));
		if (reply) request.reply(reply);
		else this.waiting.push(request);
	}
}

export function contentOf({ content }: WireMessage) {
	return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");
}

let calls = 0;

function send(response: ServerResponse, reply: Reply) {
	if (reply.status) {
		response.writeHead(reply.status, { "content-type": "application/json" });
		response.end(JSON.stringify({ error: { message: reply.error ?? "scripted failure" } }));
		return;
	}
	response.writeHead(200, { "content-type": "text/event-stream" });
	const chunk = (delta: object, finish: string | null = null, more = {}) =>
		response.write(
			`data: ${JSON.stringify({ id: "scripted", choices: [{ index: 0, delta, finish_reason: finish }], ...more })}\n\n`,
		);
	if (reply.thinking) chunk({ reasoning_content: reply.thinking });
	chunk({ role: "assistant", content: reply.text ?? "" });
	if (reply.stall) return;
	for (const [index, [name, args]] of (reply.calls ?? []).entries()) {
		chunk({
			tool_calls: [
				{ index, id: `call_${++calls}`, type: "function", function: { name, arguments: JSON.stringify(args) } },
			],
		});
	}
	const { input = 100, cached = 0, output = 10 } = reply.usage ?? {};
	const usage = {
		prompt_tokens: input + cached,
		completion_tokens: output,
		prompt_tokens_details: { cached_tokens: cached },
	};
	chunk({}, reply.finish ?? (reply.calls?.length ? "tool_calls" : "stop"), { usage });
	response.end("data: [DONE]\n\n");
}

/** An advisor that follows the chat model shares its id, and is told apart by its tools. */
function callerOf({ body, tools }: Request) {
	return body.model === "primary" && tools.includes("advise") ? "advisor" : body.model;
}

export async function startModels() {
	const models = new Map<string, Model>();
	const model = (id: string) => models.get(id) ?? (models.set(id, new Model()).get(id) as Model);
	const server = createServer(async (incoming, response) => {
		const raw = await readBody(incoming).catch(() => "");
		if (!raw) return void response.writeHead(404).end();
		const body: Request["body"] = JSON.parse(raw);
		const isSystem = ({ role }: WireMessage) => role === "system" || role === "developer";
		const spoke = body.messages.findLastIndex(({ role }) => role === "assistant");
		const request: Request = {
			body,
			get system() {
				return body.messages.filter(isSystem).map(contentOf).join("\n");
			},
			get text() {
				return body.messages
					.filter((message) => !isSystem(message))
					.map(contentOf)
					.join("\n");
			},
			get last() {
				return body.messages
					.slice(spoke + 1)
					.filter((message) => !isSystem(message))
					.map(contentOf)
					.join("\n");
			},
			tools: (body.tools ?? []).map((tool) => tool.function.name),
			dropped: false,
			reply: (reply) => send(response, reply),
		};
		response.on("close", () => (request.dropped = !response.writableEnded));
		model(callerOf(request)).requests.push(request);
		await model(callerOf(request)).offer(request);
	});
	// A host that is busy loading would not notice that an idle connection was closed, and its next request would fail.
	server.keepAliveTimeout = 0;
	await once(server.listen(0, "127.0.0.1"), "listening");
	return {
		model,
		url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
		close() {
			server.closeAllConnections();
			server.close();
		},
	};
}
