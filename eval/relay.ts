/** Stands in for a model's server: each request becomes a file, and its answer is read from another. */
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import writeFileAtomic from "write-file-atomic";
import { isRecord } from "../src/effects/base/records.ts";
import { messageOf } from "../src/effects/base/text.ts";
import { contentOf, type Reply, type Request } from "../test/support/models.ts";
import { UsageError } from "./credentials.ts";

export const RELAY_WAIT_MS = 3_600_000;
/** Without these settings, pi and the provider's library would give up on a relay within minutes. */
export const PATIENT = { httpIdleTimeoutMs: 0, retry: { enabled: false, provider: { timeoutMs: RELAY_WAIT_MS } } };

const POLL_MS = 100;
const SHAPES = '{"text": "ok"} or {"calls": [{"name": "advise", "arguments": {"severity": "concern", "note": "…"}}]}';

export function readAnswer(path: string): Reply {
	const errors: ParseError[] = [];
	const answer: unknown = parse(new TextDecoder().decode(readFileSync(path)), errors, { allowTrailingComma: true });
	if (errors[0]) throw new Error(`it is not JSON (${printParseErrorCode(errors[0].error)} at ${errors[0].offset})`);
	const { text, calls = [] } = isRecord(answer) ? answer : {};
	const isCall = (call: unknown): boolean =>
		isRecord(call) && typeof call.name === "string" && isRecord(call.arguments);
	if (!Array.isArray(calls) || !calls.every(isCall) || (typeof text !== "string" && calls.length === 0))
		throw new Error("it has neither a text nor well-formed calls");
	return { text: typeof text === "string" ? text : "", calls: calls.map((call) => [call.name, call.arguments]) };
}

/** A request that goes on from the last answered one shows only what is new, since its reader has seen the rest. */
export function readable({ body, system }: Request, before?: Request): string {
	const known = before?.body.messages ?? [];
	const continues = before && JSON.stringify(body.messages.slice(0, known.length)) === JSON.stringify(known);
	const fresh = continues ? body.messages.slice(known.length + 1) : body.messages.slice(1);
	const tools = (body.tools ?? []).map((tool) => JSON.stringify(tool.function)).join("\n");
	const opening = continues
		? ["# The conversation goes on"]
		: ["# A new conversation begins", `## system\n${system}`, `## tools\n${tools}`];
	return [...opening, ...fresh.map((message) => `## ${message.role}\n${contentOf(message)}`)].join("\n\n");
}

export function checkRelayFolder(folder: string): void {
	if (existsSync(folder) && readdirSync(folder).length > 0)
		throw new UsageError(`${folder} is not empty, and its answers could be taken for new ones. Choose another folder.`);
}

export function relayThrough(folder: string): (request: Request, index: number) => Promise<Reply | undefined> {
	mkdirSync(folder, { recursive: true });
	let before: Request | undefined;
	return async (request, index) => {
		const number = String(index + 1).padStart(3, "0");
		const path = (suffix: string): string => join(folder, `${number}.${suffix}`);
		writeFileSync(path("request.json"), JSON.stringify(request.body, undefined, "\t"));
		const how = `Answer in ${number}.answer.json, as ${SHAPES}`;
		await writeFileAtomic(path("request.md"), `${readable(request, before)}\n\n---\n${how}\n`);
		for (; !request.dropped; await setTimeout(POLL_MS)) {
			if (!existsSync(path("answer.json"))) continue;
			try {
				const reply = readAnswer(path("answer.json"));
				rmSync(path("error.txt"), { force: true });
				before = request;
				const [input, output] = [request.body, reply].map((sent) => Math.ceil(JSON.stringify(sent).length / 4));
				return { ...reply, usage: { input: input ?? 0, output } };
			} catch (error) {
				// It may be half written, so the wait goes on.
				writeFileSync(path("error.txt"), `The answer was not taken, because ${messageOf(error)}. ${how}\n`);
			}
		}
		return undefined;
	};
}
