/** What an advisor is shown of the primary's session. docs/security.md lists it row by row. */
import type { AssistantMessage, ToolCall, ToolResultMessage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Protection } from "../base/protected.ts";
import { count, cut, oneLine, textOf } from "../base/text.ts";
import { type Block, inert, literal, shorten, tagged } from "./blocks.ts";
import { diffBlock } from "./diff.ts";
import { keyLines, type Origin, originOf } from "./evidence.ts";
import { type Args, type Exposure, exposes, exposureOf, patchedFiles, withoutProtected } from "./exposure.ts";
import { extensionBlock, extensionMessage } from "./extension-message.ts";
import { cutCommand } from "./hazard.ts";
import { receiptsIn } from "./restoration.ts";

export interface Lens {
	thinking: boolean;
	/** With `all`, every argument of a call is shown, and otherwise only its main one. */
	args: { all: boolean; chars: number };
	/** 0 shows a result's status and size alone. */
	resultChars: number;
	/** Adds the lines that say why a command failed, or how its tests or build ended. */
	failures?: boolean;
	isProtected: Protection;
}

const MAIN_ARGUMENTS = ["command", "pattern", "path", "file_path", "url", "query", "task", "code"];
/** Tools whose result is the user's own words. Others, such as a search engine's `ask`, only sound like it. */
const QUESTION_TOOL =
	/^(ask|(ask_)?questions?|questionnaire|interview|confirm)$|(^|_)(ask_?(user|human|followup)|request_user_input)/;
const QUESTION_CHARS = 1500;
const ERROR_CHARS = 200;

export function isQuestionTool(name: string): boolean {
	return QUESTION_TOOL.test(name.replace(/(?<=[a-z])(?=[A-Z])|-/g, "_").toLowerCase());
}

export function questionBlock(call: ToolCall | undefined, result: ToolResultMessage): Block {
	return {
		texts: [JSON.stringify(call?.arguments ?? {}), textOf(result.content)],
		render: ([asked = "", answer = ""]) =>
			`<question>\nThe agent asked: ${inert(shorten(asked, QUESTION_CHARS))}\n` +
			`The user answered: ${inert(shorten(answer, QUESTION_CHARS))}\n</question>`,
		keep: true,
	};
}

/** A command or a program that names a protected file may hold what it writes there, so little of it is shown. */
export function shownArguments(args: Args, exposure: Exposure, all: boolean): string {
	if (!exposes(exposure)) return all ? JSON.stringify(args) : mainArgument(args);
	const files = exposure.paths.join(" ");
	if (typeof args.command !== "string") return namesFile(args) ? mainArgument(args) : `… ${files} …`;
	const program = /^[\w./-]*/.exec(args.command.trimStart())?.[0];
	return `${program} … ${exposure.unread ? `not shown, because ${exposure.unread}` : `${files} …`}`;
}

function namesFile(args: Args): boolean {
	return args.code === undefined && (args.path ?? args.file_path ?? patchedFiles(args)[0]) !== undefined;
}

function mainArgument(args: Args): string {
	const patched = patchedFiles(args).join(", ") || undefined;
	const main = [patched, ...MAIN_ARGUMENTS.map((key) => args[key]), ...Object.values(args)].find(
		(value) => typeof value === "string",
	);
	return typeof main === "string" ? main : "";
}

function callLine(
	name: string,
	args: Args,
	lens: Lens,
	status: string,
	error = "",
	exposure = exposureOf(args, lens.isProtected),
): Block {
	return {
		texts: [shownArguments(args, exposure, lens.args.all), exposes(exposure) ? "" : error],
		render: ([argument = "", failure = ""]) => {
			const firstLine = cut(oneLine(failure.trimStart().split("\n", 1)[0] ?? ""), ERROR_CHARS);
			return inert(
				`${oneLine(name)}(${cutCommand(argument, lens.args.chars)}) ⇒ ${status}${firstLine && `: ${firstLine}`}`,
			);
		},
	};
}

function lineCount(text: string): string {
	return count(text === "" ? 0 : text.trimEnd().split("\n").length, "line");
}

/** `calls` are the arguments of a call and of those that it made. Without a command or code, nothing ran. */
function originOfCalls(calls: Args[]): Origin | undefined {
	const origins = calls.map(({ command }) => (typeof command === "string" ? originOf(command) : undefined));
	if (!origins.some(Boolean)) return typeof calls[0]?.code === "string" ? "both" : undefined;
	const [first, ...rest] = origins[0] ? origins : origins.slice(1);
	return rest.every((origin) => origin === first) ? first : "both";
}

/** The block holds the whole output, because a secret of several lines is only recognised whole. */
function evidence(output: string, failed: boolean, origin: Origin, lens: Lens): Block[] {
	const pick = (text: string): string => keyLines(text, failed, origin).join("\n");
	const allowed = pick(output) && withoutProtected(output, lens.isProtected);
	if (!pick(allowed)) return [];
	return [{ texts: [allowed], render: ([text = ""]) => `<result>\n${inert(pick(text))}\n</result>` }];
}

function resultBlocks(call: ToolCall | undefined, result: ToolResultMessage, lens: Lens): Block[] {
	if (isQuestionTool(result.toolName) && !result.isError) return [questionBlock(call, result)];
	const args = call?.arguments ?? {};
	const body = textOf(result.content);
	const inner = (result.nestedCalls?.calls ?? []).map((made) => {
		const innerArgs = (made.arguments ?? {}) as Args;
		return { ...made, args: innerArgs, exposure: exposureOf(innerArgs, lens.isProtected) };
	});
	// A call that makes other calls holds what it passes to them, and may return what they read.
	const own = exposureOf(args, lens.isProtected);
	const exposure = {
		...own,
		paths: [...new Set([own, ...inner.map((made) => made.exposure)].flatMap(({ paths }) => paths))],
	};
	const guarded = exposes(exposure) || inner.some((made) => exposes(made.exposure));
	// Without every call there is no telling which file the result came from.
	const hidden = guarded || !call || result.nestedCalls?.complete === false;
	const status = `${result.isError ? "error" : "ok"} · ${lineCount(body)}${guarded ? " · protected, not shown" : ""}`;
	const diff = hidden || result.isError || lens.args.all ? undefined : diffBlock(result.toolName, args, result.details);
	const nested = inner.flatMap((made) => {
		const change = made.status === "ok" && !exposes(made.exposure) && diffBlock(made.name, made.args, undefined);
		const failure = made.arguments ? withoutProtected(made.error ?? "", lens.isProtected) : "";
		const line = callLine(`↳ ${made.name}`, made.args, lens, made.status, failure, made.exposure);
		return change ? [line, change] : line;
	});
	const excerpted = lens.resultChars > 0 && !diff;
	const shown = !hidden && (excerpted || result.isError) ? withoutProtected(body, lens.isProtected) : "";
	const excerpt = excerpted && shown ? [tagged("result", shown, lens.resultChars)] : [];
	const origin = lens.failures && !hidden ? originOfCalls([args, ...inner.map((made) => made.args)]) : undefined;
	const found = origin ? evidence(body, result.isError, origin, lens) : [];
	// The first line of a command's output is seldom the cause, and may be that of a printed file.
	const explained = found.length > 0 || (origin !== undefined && typeof args.command === "string");
	const line = callLine(result.toolName, args, lens, status, result.isError && !explained ? shown : "", exposure);
	return [line, ...nested, ...(diff ? [diff] : [...excerpt, ...found])];
}

function replyBlocks(reply: AssistantMessage, lens: Lens, answered: Set<string>): Block[] {
	// The host retries a failed reply and hides it from the primary too.
	if (reply.stopReason === "error") return [];
	const blocks = reply.content.flatMap((block) => {
		if (block.type === "text") return block.text.trim() ? tagged("agent", block.text) : [];
		if (block.type === "thinking")
			return lens.thinking && block.thinking.trim() ? tagged("thinking", block.thinking) : [];
		if (block.type !== "toolCall" || answered.has(block.id) || reply.stopReason === "aborted") return [];
		return callLine(block.name, block.arguments, lens, "still running");
	});
	return reply.stopReason === "aborted" ? [...blocks, literal("[the run was interrupted]")] : blocks;
}

export function callsIn(entry: SessionEntry | undefined): ToolCall[] {
	const content = entry?.type === "message" && entry.message.role === "assistant" ? entry.message.content : [];
	return content.filter((block) => block.type === "toolCall");
}

/** `earlier` are the calls of the reply before these entries, whose results may be among them. */
export function digest(entries: SessionEntry[], lens: Lens, earlier: ToolCall[] = []): Block[] {
	const messages = entries.flatMap((entry) => (entry.type === "message" ? entry.message : []));
	const lastReply = messages.findLastIndex((message) => message.role === "assistant");
	const answered = new Set(
		messages.slice(lastReply + 1).flatMap((message) => (message.role === "toolResult" ? message.toolCallId : [])),
	);
	let calls = earlier;
	let lastTold: string | undefined;
	return entries.flatMap((entry): Block[] => {
		if (entry.type === "compaction") return [literal("[the agent's context was compacted]")];
		const notes = receiptsIn(entry);
		if (notes.length > 0) {
			return notes.map(({ id, text }) => ({
				texts: [text],
				render: ([said = ""]) => `[the agent received note ${id}: ${inert(cut(oneLine(said), 120))}]`,
			}));
		}
		const told = extensionMessage(entry);
		// Some extensions repeat themselves at every prompt.
		if (told && told.text !== lastTold) {
			lastTold = told.text;
			return [extensionBlock(told, lens.isProtected)];
		}
		if (entry.type !== "message") return [];
		const { message } = entry;
		switch (message.role) {
			case "user":
				return [{ ...tagged("user", textOf(message.content)), keep: !lens.args.all }];
			case "assistant":
				calls = callsIn(entry);
				return replyBlocks(
					message,
					lens,
					message === messages[lastReply] ? answered : new Set(calls.map(({ id }) => id)),
				);
			case "toolResult":
				return resultBlocks(
					calls.find((call) => call.id === message.toolCallId),
					message,
					lens,
				);
			case "bashExecution": {
				const status = `${message.cancelled ? "cancelled" : `exit ${message.exitCode}`} · ${lineCount(message.output)}`;
				if (message.excludeFromContext) return [];
				const { command, output, exitCode } = message;
				const exposure = exposureOf({ command }, lens.isProtected);
				const open = lens.failures && !exposes(exposure);
				return [
					callLine("the user ran", { command }, lens, status, "", exposure),
					...(open ? evidence(output, Boolean(exitCode), originOf(command), lens) : []),
				];
			}
			default:
				return [];
		}
	});
}
