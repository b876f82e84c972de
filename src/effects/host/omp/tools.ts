/**
 * File tools with pi's parameters and output. Oh My Pi's own read a path as a small language of selectors, lists, URLs
 * and archives, so a path that was checked could still lead elsewhere. Here a path is only ever a path.
 */
import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { AgentTool, AgentToolResult } from "@earendil-works/pi-agent-core";
import * as sdk from "@earendil-works/pi-coding-agent";
import { textOf } from "../../base/text.ts";
import type { ProjectTool } from "../../ports.ts";
import { find, grep, type Search } from "./search.ts";

const MOST_LINES = 2000;
const MOST_BYTES = 50_000_000;

interface SearchArguments extends Search {
	offset?: number;
	limit?: number;
	content: string;
	edits: { oldText: string; newText: string }[];
}

async function readText(path: string): Promise<string> {
	if ((await stat(path)).size > MOST_BYTES) throw new Error(`${basename(path)} is too large to read. Use grep.`);
	const text = await readFile(path, "utf8");
	if (text.includes("\0")) throw new Error(`${basename(path)} is not a text file.`);
	return text;
}

const TOOLS: Record<Exclude<ProjectTool, "bash">, (args: SearchArguments, signal?: AbortSignal) => Promise<string>> = {
	grep,
	find,

	async read({ path, offset = 1, limit = MOST_LINES }) {
		const lines = (await readText(path)).split("\n");
		const from = Math.max(0, Math.floor(offset) - 1);
		if (from >= lines.length) throw new Error(`Offset ${offset} is beyond the file's ${lines.length} lines.`);
		const to = from + Math.max(1, Math.min(Math.floor(limit), MOST_LINES));
		const rest = to < lines.length ? `\n\n[${lines.length - to} more lines. Use offset=${to + 1} to continue.]` : "";
		return lines.slice(from, to).join("\n") + rest;
	},

	async edit({ path, edits }) {
		const before = await readText(path);
		const withEndings = (text: string): string => (before.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text);
		const spans = edits.map((edit, index) => {
			const old = withEndings(edit.oldText);
			const from = old ? before.indexOf(old) : -1;
			if (from < 0) throw new Error(`The oldText of edits[${index}] is not in the file. It must match exactly.`);
			if (before.includes(old, from + 1)) throw new Error(`The oldText of edits[${index}] is not unique.`);
			return { from, to: from + old.length, text: withEndings(edit.newText) };
		});
		let after = "";
		let done = 0;
		for (const { from, to, text } of spans.sort((a, b) => a.from - b.from)) {
			if (from < done) throw new Error("Two edits overlap. Merge them into one.");
			after += before.slice(done, from) + text;
			done = to;
		}
		await writeFile(path, after + before.slice(done));
		return `Successfully replaced ${edits.length} block(s) in ${path}.`;
	},

	async write({ path, content }) {
		await mkdir(dirname(path), { recursive: true });
		await writeFile(path, content);
		return `Successfully wrote to ${path}`;
	},
};

async function bash(cwd: string, args: unknown, signal?: AbortSignal): Promise<AgentToolResult<unknown>> {
	const result = await (sdk.createBashTool(cwd) as AgentTool).execute("advisor", args, signal);
	return { ...result, ...asResult(textOf(result.content).replace(/(?<!\n)\n*^Wall time: [\d.]+ seconds$/m, "")) };
}

function asResult(text: string): AgentToolResult<unknown> {
	return { content: [{ type: "text", text }], details: {} };
}

export function createTool(name: ProjectTool, cwd: string): AgentTool {
	const execute: AgentTool["execute"] = async (_call, given, signal) => {
		if (name === "bash") return bash(cwd, given, signal);
		const args = given as SearchArguments;
		const path = args.path?.startsWith("file://") ? fileURLToPath(args.path) : resolve(cwd, args.path ?? ".");
		return asResult(await TOOLS[name]({ ...args, path }, signal));
	};
	return { name, execute } as AgentTool;
}
