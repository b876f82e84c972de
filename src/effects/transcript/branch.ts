/**
 * Theory of operation.
 *
 * A host keeps a session as a tree of entries, and the branch is the path from its root to the latest one. Everything in
 * this folder is a pure function of that branch. It does no I/O and imports nothing of the host but types, so a
 * recorded session reads just like a live one.
 *
 * `digest` turns entries into what an advisor is shown, and `brief` gathers what it must not forget. Both return blocks
 * (`blocks.ts`), which keep their source texts whole until the model loop has redacted them. `exposure` says which calls
 * touch a protected file. `advisory` words our own messages, and `restoration` reads back what we stored.
 *
 * The branch is read from its end, so that the cost follows what is new and not the session's length.
 */
import type { SessionEntry } from "@earendil-works/pi-coding-agent";

export interface Branch {
	getLeafId(): string | null;
	getEntry(id: string): SessionEntry | undefined;
}

export function* backwards(branch: Branch, from: string | null = branch.getLeafId()): Generator<SessionEntry> {
	for (let entry = from ? branch.getEntry(from) : undefined; entry; ) {
		yield entry;
		entry = entry.parentId ? branch.getEntry(entry.parentId) : undefined;
	}
}

/** The entries after the one with this id, oldest first. `null` is the start of the session. */
export function entriesAfter(branch: Branch, id: string | null): SessionEntry[] {
	const entries: SessionEntry[] = [];
	for (const entry of backwards(branch)) {
		if (entry.id === id) break;
		entries.push(entry);
	}
	return entries.reverse();
}

export function findLast(branch: Branch, test: (entry: SessionEntry) => boolean): SessionEntry | undefined {
	for (const entry of backwards(branch)) if (test(entry)) return entry;
	return undefined;
}
