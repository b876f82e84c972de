/** Recalls what the user said earlier about the files that an update changes. It goes by name, so any language will do. */
import { relative, resolve } from "node:path";
import { cut, oneLine } from "../base/text.ts";
import { type Block, inert } from "./blocks.ts";
import { type Branch, backwards } from "./branch.ts";
import { type Call, withNested } from "./call.ts";
import { promptIn } from "./prompt.ts";

const MOST_FILES = 50;
const LONGEST_PATH_CHARS = 300;
const PASSAGE_CHARS = 240;
const RECALL_CHARS = 1000;

const BARE_PATH = /^\s*[\w./`*-]+\s*$/;

/** The files that the agent's calls write, move or delete, or are about to, as the calls name them. */
export function changedFiles(calls: Call[]): string[] {
	return withNested(calls.filter(({ by }) => by === "agent"))
		.flatMap(({ changes }) => changes)
		.flatMap(({ how, from, path }) => (how === "move" && from ? [from, path] : path));
}

function endsOf(parts: string[]): string[] {
	return parts.map((_, index) => parts.slice(index).join("/"));
}

/** For src/v1/api.js: that path and its ends down to `api.js`, and the folders `src/`, `v1/` and `src/v1`. */
function namesOf(file: string, cwd: string): string[] {
	const path = resolve(cwd, file);
	const parts = relative(cwd, path).split(/[\\/]/);
	const folders = parts.slice(1).flatMap((_, index) => endsOf(parts.slice(0, index + 1)));
	const names = [path, ...endsOf(parts), ...folders.map((folder) => (folder.includes("/") ? folder : `${folder}/`))];
	return names.filter((name) => /[^./]/.test(name));
}

/** Only Latin letters extend a name, because Chinese and Japanese put no space around one. */
function mentionOf(files: string[], cwd: string): RegExp | undefined {
	const names = new Set(files.flatMap((file) => namesOf(file, cwd)));
	const choices = [...names].map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
	return choices ? new RegExp(`(?<![\\w./-])(?:\\./)?(?:${choices})(?![\\w-]|[./]\\w)`, "i") : undefined;
}

function isItem(line: string): boolean {
	return /^\s*(?:[-*•]|\d+[.)]) /.test(line) || BARE_PATH.test(line);
}

/** Each sentence that names a file, with the next one if that fits: "See api.js. It is frozen." */
function passages(prompt: string, mention: RegExp): string[] {
	// Pasted code and stack frames name files without saying anything about them.
	const prose = prompt.replace(/^```[\s\S]*?^```|^[ \t]+(?:at |File ").*/gm, "");
	return prose.split("\n").flatMap((line, row, lines) => {
		if (!mention.test(line)) return [];
		// An item of a list means little without the line that introduces the list.
		const lead = isItem(line) ? lines.slice(Math.max(0, row - 20), row).findLast((text) => text && !isItem(text)) : "";
		const heading = lead && /[:：]\s*$/.test(lead) ? `${oneLine(lead).slice(-100).toWellFormed()} ` : "";
		if (!heading && BARE_PATH.test(line)) return [];
		const sentences = line.split(/(?<=[.!?])\s+|(?<=[。！？])/);
		return sentences.flatMap((sentence, index) => {
			const at = sentence.search(mention);
			if (at < 0) return [];
			const next = sentences[index + 1] ?? "";
			const from = sentence.length > PASSAGE_CHARS ? Math.max(0, at - PASSAGE_CHARS / 2) : 0;
			const goesOn = sentence.length + next.length < PASSAGE_CHARS && !mention.test(next);
			const said = `${from > 0 ? "…" : ""}${sentence.slice(from)} ${goesOn ? next : ""}`;
			return heading + cut(oneLine(said), PASSAGE_CHARS).toWellFormed();
		});
	});
}

/** When not all fit, the oldest and the newest stay: a rule tends to be set early, and lifted late. */
function fitting(said: string[]): string[] {
	const fromEnd = (index: number): number => Math.min(index, said.length - 1 - index);
	let left = RECALL_CHARS;
	const kept = new Set(
		[...said.keys()].sort((a, b) => fromEnd(a) - fromEnd(b)).filter((at) => (left -= said[at]?.length ?? 0) >= 0),
	);
	return said.filter((_, index) => kept.has(index));
}

/** `upTo` is the last entry before the update, whose own prompts the advisor reads anyway. */
export function recall(branch: Branch, upTo: string | null, files: string[], cwd: string): Block[] {
	const paths = [...new Set(files)].filter((file) => file.length <= LONGEST_PATH_CHARS).slice(0, MOST_FILES);
	const mention = mentionOf(paths, cwd);
	if (!upTo || !mention) return [];
	const prompts = [...backwards(branch, upTo)]
		.flatMap((entry) => promptIn(entry)?.words ?? [])
		.filter((prompt) => mention.test(prompt) && passages(prompt, mention).length > 0)
		.reverse();
	if (prompts.length === 0) return [];
	const render = (texts: string[]): string => {
		// A sentence that was said twice takes its later place, because later words override earlier ones.
		const said = [...new Set(texts.flatMap((text) => passages(text, mention)).reverse())].reverse();
		return `[What the user said earlier about files that changed here, oldest first.]\n<user>\n${inert(fitting(said).join("\n"))}\n</user>`;
	};
	return [{ texts: prompts, render, keep: true }];
}
