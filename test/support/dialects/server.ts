/** Scripted models behind one provider's protocol, on loopback. Scripts are written as for `../models.ts`. */
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readBody } from "node:stream/consumers";
import type { Wire } from "../driver.ts";
import { contentOf, Model, type Request } from "../models.ts";
import { anthropic } from "./anthropic.ts";
import {
	type Answer,
	CHARS_PER_TOKEN,
	type Dialect,
	type DialectReply,
	demand,
	type Reading,
	Refusal,
	tokensIn,
} from "./dialect.ts";
import { gemini } from "./gemini.ts";
import { responses } from "./responses.ts";
import { template } from "./template.ts";

export const DIALECTS = { anthropic, responses, gemini, template };
export type DialectName = keyof typeof DIALECTS;
export const DIALECT_NAMES = Object.keys(DIALECTS) as DialectName[];

export interface DialectRequest extends Request {
	/** The body as it was sent. `body` is its translation into chat-completions. */
	wire: Wire;
	headers: IncomingHttpHeaders;
	/** The input that the server counts, with retained thinking at its full length. */
	tokens: number;
	maxTokens?: number;
	/** The answer did not fit `maxTokens`. */
	cutOff?: boolean;
}

const DEFAULT_WINDOW = 200_000;

function inputTokens({ messages, tools, retained }: Reading) {
	const texts = messages.map(
		(message) => contentOf(message) + (message.tool_calls ?? []).map((each) => JSON.stringify(each)),
	);
	return tokensIn(texts.join("") + JSON.stringify(tools)) + retained;
}

/** Thinking is spent first, then text, then calls. A call that does not fit is never sent. */
function within(limit: number, reply: DialectReply, input: number): Answer {
	const thought = reply.thoughtTokens ?? tokensIn(reply.thinking);
	const calls = reply.calls ?? [];
	const wanted = thought + tokensIn(reply.text) + tokensIn(calls.map((each) => JSON.stringify(each)).join(""));
	const over = wanted > limit;
	return {
		thinking: reply.thinking,
		thoughtTokens: Math.min(thought, limit),
		text: over ? reply.text?.slice(0, Math.max(0, limit - thought) * CHARS_PER_TOKEN) : reply.text,
		calls: over ? [] : calls,
		cutOff: over || reply.finish === "length",
		stall: reply.stall === true,
		usage: { input, cached: 0, output: Math.min(wanted, limit), ...reply.usage },
	};
}

function toRequest(reading: Reading) {
	const { model, messages, tools } = reading;
	const isSystem = ({ role }: { role: string }) => role === "system" || role === "developer";
	const said = (some: typeof messages) => some.flatMap((each) => (isSystem(each) ? [] : contentOf(each))).join("\n");
	return {
		body: { model, messages, tools: tools.map((tool) => ({ function: tool })) },
		system: messages.filter(isSystem).map(contentOf).join("\n"),
		text: said(messages),
		last: said(messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)),
		tools: tools.map(({ name }) => name),
		tokens: inputTokens(reading),
		maxTokens: reading.maxTokens,
		dropped: false,
	};
}

/** `windows` gives the context window of each model, by its id. */
export async function startDialect(name: DialectName, windows: Record<string, number> = {}) {
	const dialect: Dialect = DIALECTS[name];
	const models = new Map<string, Model>();
	const model = (id: string) =>
		(models.get(id) ?? models.set(id, new Model()).get(id)) as Model & { requests: DialectRequest[] };
	/** Why each refused request was refused. No script sees such a request. */
	const refused: string[] = [];

	function fail(response: ServerResponse, { status = 400, error = "scripted failure", headers }: DialectReply) {
		response.writeHead(status, { "content-type": "application/json", ...headers });
		response.end(JSON.stringify(dialect.errorBody(status, error)));
	}

	function send(response: ServerResponse, request: DialectRequest, reply: DialectReply) {
		if (reply.status) return fail(response, reply);
		const room = (windows[request.body.model] ?? DEFAULT_WINDOW) - request.tokens;
		const answer = within(Math.min(request.maxTokens ?? room, room), reply, request.tokens);
		request.cutOff = answer.cutOff;
		response.writeHead(200, { "content-type": "text/event-stream", ...reply.headers });
		for (const event of dialect.events(answer, request.wire)) {
			if (event === "[DONE]") response.write(`data: ${event}\n\n`);
			else response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
		}
		if (!answer.stall) response.end();
	}

	const server = createServer(async (incoming, response) => {
		const raw = await readBody(incoming).catch(() => "");
		if (!raw) return void response.writeHead(404).end();
		const wire = JSON.parse(raw);
		let request: DialectRequest;
		try {
			const read = toRequest(dialect.read(wire, incoming.url ?? ""));
			const window = windows[read.body.model] ?? DEFAULT_WINDOW;
			demand(read.tokens < window, dialect.tooLong(read.tokens, window));
			request = { ...read, wire, headers: incoming.headers, reply: (reply) => send(response, request, reply) };
		} catch (error) {
			if (!(error instanceof Refusal)) throw error;
			refused.push(`${wire.model ?? incoming.url}: ${error.message}`);
			return fail(response, { status: error.status, error: error.message });
		}
		response.on("close", () => (request.dropped = !response.writableEnded));
		model(request.body.model).requests.push(request);
		await model(request.body.model).offer(request);
	});
	server.keepAliveTimeout = 0;
	await once(server.listen(0, "127.0.0.1"), "listening");
	return {
		model,
		refused,
		api: dialect.api,
		url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${dialect.basePath}`,
		close() {
			server.closeAllConnections();
			server.close();
		},
	};
}
