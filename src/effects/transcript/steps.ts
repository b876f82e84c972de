/** The agent's tool calls as a list, each with its result, and what kind of thing a call does. */
import { basename } from "node:path";
import type { ToolCall, ToolResultMessage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { readCommandLine, type SimpleCommand } from "../shell/parse.ts";
import type { Branch } from "./branch.ts";
import { backwards, entriesAfter } from "./branch.ts";

/** How far before the entries of interest the same prompt's work is read. */
const EARLIER_ENTRIES = 200;

export interface Step {
	call: ToolCall;
	result: ToolResultMessage;
	/** It is among the entries of interest, and not before them. */
	fresh: boolean;
}

function isPrompt(entry: SessionEntry): boolean {
	return entry.type === "message" && entry.message.role === "user";
}

/** One list for each prompt of the user's that has work after the entry `after`. Each goes back to its prompt. */
export function stepsAfter(branch: Branch, after: string | null): Step[][] {
	const before = [...backwards(branch, after).take(EARLIER_ENTRIES)].reverse();
	const earlier = before.slice(before.findLastIndex(isPrompt) + 1);
	const prompts: Step[][] = [[]];
	let calls: ToolCall[] = [];
	for (const [index, entry] of [...earlier, ...entriesAfter(branch, after)].entries()) {
		if (entry.type !== "message") continue;
		const { message } = entry;
		if (message.role === "user") prompts.push([]);
		if (message.role === "assistant") calls = message.content.filter((block) => block.type === "toolCall");
		const call = message.role === "toolResult" && calls.find(({ id }) => id === message.toolCallId);
		if (call) prompts.at(-1)?.push({ call, result: message, fresh: index >= earlier.length });
	}
	return prompts;
}

/**
 * The simple commands of a shell call, each with its program's bare `name` and its `path` as typed. A call of any other
 * tool, or one that cannot be read, has none.
 */
export function commandsOf({ arguments: args }: ToolCall): (SimpleCommand & { path: string })[] {
	if (typeof args.command !== "string") return [];
	const { commands, unread } = readCommandLine(args.command);
	return unread ? [] : commands.map((command) => ({ ...command, name: basename(command.name), path: command.name }));
}

const READING_TOOLS = /^(?:read|grep|find|glob|ls)$/;
const READING_PROGRAMS =
	/^(?:cat|head|tail|less|nl|wc|ls|tree|stat|file|grep|egrep|rg|ag|fd|find|sed|awk|jq|sort|uniq|cut|tr|diff|which|du)$/;
const READING_GIT = /^(?:status|log|diff|show|blame|grep|ls-files|rev-parse)$/;
/** They neither read nor change anything. */
const NEUTRAL_PROGRAMS = /^(?:cd|pwd|echo|printf|true|test|\[|)$/;
const CHANGING_OPTIONS = /^(?:-delete|-exec|-execdir|-ok|-x|--exec|--in-place.*|--output.*)$/;

export function editsInPlace({ name, words }: SimpleCommand): boolean {
	return /^(?:sed|perl)$/.test(name) && words.some((word) => /^-[a-hj-zA-Z]*i|^--in-place/.test(word));
}

/** The files that a command sends its output to. */
export function redirectedTo({ redirects }: SimpleCommand): string[] {
	return redirects
		.filter(({ operator, target }) => operator.includes(">") && !/^(?:\d|-|\/dev\/\w+)$/.test(target))
		.map(({ target }) => target);
}

function reads(command: SimpleCommand): boolean {
	const { name, words } = command;
	if (editsInPlace(command) || words.some((word) => CHANGING_OPTIONS.test(word))) return false;
	if (name === "xargs")
		return READING_PROGRAMS.test(words.find((word) => !word.startsWith("-")) ?? "") && !words.includes("-i");
	return name === "git"
		? READING_GIT.test(words.find((word) => !word.startsWith("-")) ?? "")
		: READING_PROGRAMS.test(name);
}

export function onlyReads(call: ToolCall): boolean {
	if (READING_TOOLS.test(call.name)) return true;
	const commands = commandsOf(call);
	const harmless = (command: SimpleCommand): boolean =>
		redirectedTo(command).length === 0 && (reads(command) || NEUTRAL_PROGRAMS.test(command.name));
	return commands.some(reads) && commands.every(harmless);
}
