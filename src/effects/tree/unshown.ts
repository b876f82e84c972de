/** What happened to one file, less what the diffs of `edit` and `write` have shown. Pure. */
import { structuredPatch } from "diff";
import type { FileEdit } from "../model/memory.ts";
import { editsOf } from "../transcript/edits.ts";
import { plain } from "./scan.ts";

/** Comparing runs on the host's thread. Past this much difference, lines are matched without regard to their order. */
const MOST_EDITS = 400;

type Hunk = string[];

function linesOf(text: string): string[] {
	return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

function hunksOf(old: string, now: string): Hunk[] {
	const ended = (text: string): string => (text === "" || text.endsWith("\n") ? text : `${text}\n`);
	const patch = structuredPatch("", "", ended(old), ended(now), "", "", { context: 2, maxEditLength: MOST_EDITS });
	if (patch) return patch.hunks.map(({ oldStart, newStart, lines }) => [`@@ -${oldStart} +${newStart} @@`, ...lines]);
	const only = (sign: string, text: string, other: string): string[] => {
		const known = new Set(linesOf(other));
		return linesOf(text).flatMap((line) => (known.has(line) ? [] : sign + line));
	};
	const lines = [...only("+", now, old), ...only("-", old, now)];
	return [["@@", ...(lines.length > 0 ? lines : linesOf(now).map((line) => `+${line}`))]];
}

/** The text after an edit, if each of its replacements fits. */
function replayed(text: string, { args }: FileEdit): string | undefined {
	let result = text;
	for (const edit of Array.isArray(args.edits) ? args.edits : [args]) {
		const { oldText, newText } = edit ?? {};
		if (typeof oldText !== "string" || typeof newText !== "string" || !result.includes(plain(oldText)))
			return undefined;
		result = result.replace(plain(oldText), () => plain(newText));
	}
	return result;
}

/**
 * Replays the edits on the old text, which gives the file as the watcher believes it to be. `removed` is what writes
 * replaced on the way, and `changed` leads from that belief to the real file. Each is a patch, or empty.
 */
export function unshown(old: string, now: string, edits: FileEdit[]): { removed: string; changed: string } {
	let believed = old;
	const removed: Hunk[] = [];
	/** The lines of the edits that could not be replayed, as with a host's own patch format. */
	const shown = new Set<string>();
	const isNews = (line: string): boolean => /^[+-]/.test(line) && !shown.has(line);
	for (const edit of edits) {
		if (edit.tool === "write" && typeof edit.args.content === "string") {
			const written = plain(edit.args.content);
			const hunks = hunksOf(believed, written).map((hunk) => hunk.filter((line) => /^[@-]/.test(line)));
			removed.push(...hunks.filter((hunk) => hunk.some(isNews)));
			believed = written;
			shown.clear();
			continue;
		}
		const next = replayed(believed, edit);
		if (next !== undefined) believed = next;
		else for (const line of linesOf(plain(editsOf(edit.args, edit.details)[0]?.diff ?? ""))) shown.add(line);
	}
	const changed = hunksOf(believed, now).filter((hunk) => hunk.some(isNews));
	return { removed: removed.flat().join("\n"), changed: changed.flat().join("\n") };
}
