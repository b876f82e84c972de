/** What one provider's protocol must supply to be served by `server.ts`, and the parts that several of them share. */
import { createHash } from "node:crypto";
import type { Wire } from "../driver.ts";
import type { Reply, Request } from "../models.ts";

export interface DialectReply extends Reply {
	/** How long the model really thought. `thinking` is only the summary that the provider shows. */
	thoughtTokens?: number;
	headers?: Record<string, string>;
}

export type Message = Request["body"]["messages"][number];

/** A request in the words of chat-completions, which is what scripts read. */
export interface Reading {
	model: string;
	messages: Message[];
	tools: { name: string }[];
	maxTokens?: number;
	/** The full length of the thinking that the request sends back. */
	retained: number;
}

/** A scripted reply after `max_tokens` has been applied to it. */
export interface Answer {
	thinking?: string;
	thoughtTokens: number;
	text?: string;
	calls: NonNullable<Reply["calls"]>;
	cutOff: boolean;
	stall: boolean;
	usage: { input: number; cached: number; output: number };
}

export interface Dialect {
	/** pi's name for the protocol. */
	api: string;
	basePath: string;
	/** Throws a `Refusal` if the real service would refuse the request. */
	read(wire: Wire, url: string): Reading;
	tooLong(tokens: number, window: number): string;
	errorBody(status: number, message: string): object;
	/** The server-sent events of an answer. The server names each after its `type`, if it has one. */
	events(answer: Answer, wire: Wire): Iterable<Wire | "[DONE]">;
}

export class Refusal extends Error {
	status = 400;
}

export function demand(rule: unknown, message: string, status = 400) {
	if (!rule) throw Object.assign(new Refusal(message), { status });
}

/** Code and logs take more tokens than the four characters each that prose is said to. */
export const CHARS_PER_TOKEN = 3.5;
export const tokensIn = (text = "") => Math.ceil(text.length / CHARS_PER_TOKEN);
export const digest = (value: unknown) => createHash("sha256").update(JSON.stringify(value)).digest("hex");

/** Stands for a signature or for encrypted reasoning: base64 that the client must hand back untouched. */
export const seal = (facts: object) => Buffer.from(JSON.stringify(facts)).toString("base64");

export function unseal(sealed = ""): Wire | undefined {
	try {
		return JSON.parse(Buffer.from(sealed, "base64").toString());
	} catch {
		return undefined;
	}
}

export const toolCall = (id: string, name: string, args: unknown) => ({ id, function: { name, arguments: args } });

export const openAiError = (status: number, message: string) => ({
	error: { message, type: status < 500 ? "invalid_request_error" : "server_error" },
});
