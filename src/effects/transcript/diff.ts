/** A change to a file, as a fenced unified diff. */
import { type Block, fenced, omission, waterLevel } from "./blocks.ts";

export const LINES_PER_DIFF = 200;
/** The advisor can read the file for more, which costs less than sending it with every edit. */
const CONTEXT_LINES = 2;
const LINE_CHARS = 400;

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
function newCodeFirst(lines: string[], mostLines: number): string[] {
	const places: number[] = [];
	for (const line of lines) places.push(line.startsWith("-") ? (places.at(-1) ?? 0) + 1 : 0);
	const deletions = places.filter((place, index) => place > 0 && !places[index + 1]);
	const room = Math.max(0, mostLines - places.filter((place) => place === 0).length);
	const most = waterLevel(deletions, room);
	return lines.filter((_, index) => (places[index] ?? 0) <= most);
}

function render(diff: string, mostLines: number): string {
	const roomy = withContext(diff.split("\n"), CONTEXT_LINES);
	const changes = roomy.length <= mostLines ? roomy : withContext(diff.split("\n"), 0);
	const lines = newCodeFirst(changes, mostLines);
	const shown = lines
		.slice(0, mostLines)
		.map((line) => (line.length > LINE_CHARS ? `${line.slice(0, LINE_CHARS)} ${omission("the rest")}` : line));
	if (lines.length > mostLines) shown.push(omission(`${lines.length - mostLines} lines`));
	if (changes.length > lines.length) shown.push(omission(`${changes.length - lines.length} deleted lines`));
	return fenced("diff", shown.join("\n"));
}

/** `hunks` is a unified diff without the lines that name its files. */
export function diffBlock(hunks = "", mostLines = LINES_PER_DIFF): Block | undefined {
	return /^[+-]/m.test(hunks) ? { texts: [hunks], render: ([diff = ""]) => render(diff, mostLines) } : undefined;
}

/** Whether a diff in this block would lose changed lines at that length. */
export function outgrows({ texts }: Block, mostLines: number): boolean {
	return texts.some((text) => withContext(text.split("\n"), 0).length > mostLines);
}
