/** What the calls in a stretch of the session say about files. Pure. */
import type { ToolCall, ToolResultMessage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { readCall } from "../transcript/call.ts";

type Args = Record<string, unknown>;

export function callsIn(entry: SessionEntry | undefined): ToolCall[] {
	const content = entry?.type === "message" && entry.message.role === "assistant" ? entry.message.content : [];
	return content.filter((block) => block.type === "toolCall");
}

const READING_TOOLS = new Set(["read", "grep", "find", "ls", "glob"]);

export interface Call {
	tool: string;
	args: Args;
	details?: unknown;
	state: "running" | "ok" | "failed";
}

export function mayHaveWritten(entry: SessionEntry): boolean {
	if (entry.type !== "message") return false;
	const { message } = entry;
	return message.role === "bashExecution" || (message.role === "toolResult" && !READING_TOOLS.has(message.toolName));
}

function ended({ name, arguments: args }: ToolCall, result: ToolResultMessage): Call[] {
	const nested = (result.nestedCalls?.calls ?? []).map(
		(made): Call => ({
			tool: made.name,
			args: (made.arguments ?? {}) as Args,
			state: made.status === "ok" ? "ok" : "failed",
		}),
	);
	return [{ tool: name, args, details: result.details, state: result.isError ? "failed" : "ok" }, ...nested];
}

/** The calls that ended in these entries, and then those still running. `earlier` were made before the entries. */
export function callsOf(entries: SessionEntry[], earlier: ToolCall[]): Call[] {
	let open = earlier;
	const calls = entries.flatMap((entry): Call[] => {
		if (entry.type !== "message") return [];
		const { message } = entry;
		if (message.role === "assistant") open = message.stopReason === "aborted" ? [] : callsIn(entry);
		if (message.role === "bashExecution") return [{ tool: "!", args: { command: message.command }, state: "ok" }];
		const call = message.role === "toolResult" && open.find(({ id }) => id === message.toolCallId);
		if (!call) return [];
		open = open.filter((other) => other !== call);
		return ended(call, message);
	});
	return [...calls, ...open.map(({ name, arguments: args }): Call => ({ tool: name, args, state: "running" }))];
}

/** The paths that an `edit` or `write` names, as they were typed. */
export function editedBy({ tool, args }: Call): string[] {
	return tool === "edit" || tool === "write" ? readCall({ id: "", tool, args }).changes.map(({ path }) => path) : [];
}
