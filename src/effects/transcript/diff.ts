/** The change that an `edit` or `write` made, as a fenced unified diff. */
import { type Block, fenced, omission, waterLevel } from "./blocks.ts";

const MOST_LINES = 200;
/** The advisor can read the file for more, which costs less than sending it with every edit. */
const CONTEXT_LINES = 2;
const LINE_CHARS = 400;

type Fields = Record<string, unknown>;

function signed(sign: string, text: unknown): string[] {
	return typeof text === "string" && text !== ""
		? text
				.replace(/\n$/, "")
				.split("\n")
				.map((line) => sign + line)
		: [];
}

/** Hosts that give no patch give `+12 text`. The number of a hunk's first line becomes its header. */
function fromNumbered(diff: string): string[] {
	let fresh = true;
	return diff.split("\n").flatMap((line) => {
		const [, sign, number, text] = /^([ +-])\s*(\d+)[ |]?(.*)/s.exec(line) ?? [];
		const header = fresh && number ? [`@@ -${number} +${number} @@`] : [];
		fresh = !number;
		return number ? [...header, `${sign}${text}`] : [];
	});
}

function linesOf(tool: string, args: Fields, details: Fields): string[] {
	if (tool === "write") return signed("+", args.content);
	if (typeof details.patch === "string") return details.patch.slice(details.patch.indexOf("@@")).trimEnd().split("\n");
	if (typeof details.diff === "string")
		return details.diff.startsWith("@@") ? details.diff.split("\n") : fromNumbered(details.diff);
	const edits: Fields[] = Array.isArray(args.edits) ? args.edits : [args];
	return edits.flatMap((edit) => ["@@", ...signed("-", edit?.oldText), ...signed("+", edit?.newText)]);
}

/** Keeps the lines near a change, and gives each remaining stretch the line number at which it now starts. */
function withContext(lines: string[], context: number): string[] {
	const changed = (line = ""): boolean => /^[+-]/.test(line);
	const kept: string[] = [];
	let number: number | undefined;
	let gap = false;
	for (const [index, line] of lines.entries()) {
		if (line.startsWith("@@")) {
			number = Number(/\+(\d+)/.exec(line)?.[1]) || undefined;
			gap = true;
			continue;
		}
		const near = lines.slice(Math.max(0, index - context), index + context + 1).some(changed);
		if (near) kept.push(...(gap ? [number ? `@@ +${number} @@` : "@@"] : []), line);
		gap = !near;
		if (number && /^[ +]/.test(line)) number++;
	}
	return kept;
}

/** Deleted lines get the room that new code leaves. It is shared out, so that a short deletion outlasts a long one. */
function newCodeFirst(lines: string[]): string[] {
	const places: number[] = [];
	for (const line of lines) places.push(line.startsWith("-") ? (places.at(-1) ?? 0) + 1 : 0);
	const deletions = places.filter((place, index) => place > 0 && !places[index + 1]);
	const room = Math.max(0, MOST_LINES - places.filter((place) => place === 0).length);
	const most = waterLevel(deletions, room);
	return lines.filter((_, index) => (places[index] ?? 0) <= most);
}

function render(diff: string): string {
	const roomy = withContext(diff.split("\n"), CONTEXT_LINES);
	const changes = roomy.length <= MOST_LINES ? roomy : withContext(diff.split("\n"), 0);
	const lines = newCodeFirst(changes);
	const shown = lines
		.slice(0, MOST_LINES)
		.map((line) => (line.length > LINE_CHARS ? `${line.slice(0, LINE_CHARS)} ${omission("the rest")}` : line));
	if (lines.length > MOST_LINES) shown.push(omission(`${lines.length - MOST_LINES} lines`));
	if (changes.length > lines.length) shown.push(omission(`${changes.length - lines.length} deleted lines`));
	return fenced("diff", shown.join("\n"));
}

export function diffBlock(tool: string, args: Fields, details: unknown): Block | undefined {
	const lines = tool === "edit" || tool === "write" ? linesOf(tool, args, (details ?? {}) as Fields) : [];
	return lines.length > 0 ? { texts: [lines.join("\n")], render: ([diff = ""]) => render(diff) } : undefined;
}
