/** Whether a line of a session file has the fields that we read, with their types. pi's parser takes any JSON. */
import { isRecord } from "../base/records.ts";

type Check = (value: unknown) => boolean;

const isText: Check = (value) => typeof value === "string";
const isNumber: Check = (value) => typeof value === "number";

function maybe(check: Check): Check {
	return (value) => value === undefined || value === null || check(value);
}

function listOf(check: Check): Check {
	return (value) => Array.isArray(value) && value.every(check);
}

function having(fields: Record<string, Check>): Check {
	return (value) => isRecord(value) && Object.entries(fields).every(([name, check]) => check(value[name]));
}

/** A record whose `tag` says which fields it has. Hosts and extensions add kinds, which pass as they are. */
function byKind(tag: string, kinds: Record<string, Record<string, Check>>): Check {
	const checks = new Map<unknown, Check>(Object.entries(kinds).map(([kind, fields]) => [kind, having(fields)]));
	return (value) => isRecord(value) && isText(value[tag]) && (checks.get(value[tag])?.(value) ?? true);
}

const isBlocks = listOf(
	byKind("type", {
		text: { text: isText },
		thinking: { thinking: isText },
		image: { mimeType: maybe(isText) },
		toolCall: { id: isText, name: isText, arguments: isRecord },
	}),
);
const isContent: Check = (value) => isText(value) || isBlocks(value);
const isNestedCall = having({ name: isText, arguments: maybe(isRecord), status: maybe(isText), error: maybe(isText) });

const isMessage = byKind("role", {
	user: { content: isContent },
	assistant: { content: isBlocks, stopReason: maybe(isText), errorMessage: maybe(isText) },
	toolResult: {
		toolCallId: isText,
		toolName: isText,
		content: isBlocks,
		nestedCalls: maybe(having({ calls: listOf(isNestedCall) })),
	},
	bashExecution: { command: isText, output: isText, exitCode: maybe(isNumber) },
	custom: { customType: isText, content: isContent },
	hookMessage: { customType: isText, content: isContent },
	branchSummary: { summary: isText },
	compactionSummary: { summary: isText },
});

export const isSound = byKind("type", {
	message: { message: isMessage, timestamp: maybe(isText) },
	custom_message: { customType: isText, content: isContent, timestamp: maybe(isText) },
	compaction: { summary: isText, firstKeptEntryIndex: maybe(isNumber), timestamp: maybe(isText) },
	branch_summary: { summary: isText, timestamp: maybe(isText) },
});
