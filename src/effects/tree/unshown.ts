/** What happened to one file, less what the diffs of `edit` and `write` have shown. */

import type { FileChange } from "../shell/files.ts";
import type { Redact } from "../transcript/blocks.ts";
import { type Hunk, redactedHunks } from "./patch.ts";
import { ended, linesOf, plain } from "./version.ts";

export type Edit = Pick<FileChange, "how" | "content" | "replacements" | "diff">;

export interface Unshown {
	/** What writes replaced, as a patch. */
	removed: string;
	/** The patch from what the watcher believes to the real file. */
	changed: string;
	/** The file differs from that belief, but only where it is redacted. */
	inSecret: boolean;
}

/** The text after an edit, if each of its replacements fits in one place. As in pi, all are matched against the original. */
function replayed(text: string, { replacements = [] }: Edit): string | undefined {
	const places = replacements
		.map((replacement) => ({ old: plain(replacement.old), now: plain(replacement.new) }))
		.map((place) => ({ ...place, start: text.indexOf(place.old) }))
		.sort((a, b) => a.start - b.start);
	let result = "";
	let end = 0;
	for (const { old, now, start } of places) {
		if (start < end || text.includes(old, start + old.length)) return undefined;
		result += text.slice(end, start) + now;
		end = start + old.length;
	}
	return places.length > 0 ? result + text.slice(end) : undefined;
}

/** Replays the edits on the old text, which gives the file as the watcher believes it to be. */
export async function unshown(old: string, now: string, edits: Edit[], redact: Redact): Promise<Unshown> {
	let believed = old;
	const removed: Hunk[] = [];
	/** The lines of the edits that could not be replayed, as with a host's own patch format. */
	const shown = new Set<string>();
	const isNews = (line: string): boolean => /^[+-]/.test(line) && !shown.has(line);
	for (const edit of edits) {
		if (edit.how === "write" && edit.content !== undefined) {
			const written = plain(edit.content);
			const hunks = believed ? await redactedHunks(believed, written, redact) : [];
			const deletions = hunks.map((hunk) => hunk.filter((line) => /^[@-]/.test(line)));
			removed.push(...deletions.filter((hunk) => hunk.some(isNews)));
			believed = written;
			shown.clear();
			continue;
		}
		const next = replayed(believed, edit);
		if (next === undefined) for (const line of linesOf(plain(edit.diff ?? ""))) shown.add(line);
		believed = next ?? believed;
	}
	const hunks = await redactedHunks(believed, now, redact);
	const changed = hunks.filter((hunk) => hunk.some(isNews));
	const inSecret = hunks.length === 0 && ended(believed) !== ended(now);
	return { removed: removed.flat().join("\n"), changed: changed.flat().join("\n"), inSecret };
}
