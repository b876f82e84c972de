/** Reads the session's active branch from its end, so that the cost follows what is new and not the session's length. */
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";

export type Session = ExtensionContext["sessionManager"];

export function* backwards(session: Session, from: string | null = session.getLeafId()): Generator<SessionEntry> {
	for (let entry = from ? session.getEntry(from) : undefined; entry; ) {
		yield entry;
		entry = entry.parentId ? session.getEntry(entry.parentId) : undefined;
	}
}

/** The entries after the one with this id, oldest first. `null` is the start of the session. */
export function entriesAfter(session: Session, id: string | null): SessionEntry[] {
	const entries: SessionEntry[] = [];
	for (const entry of backwards(session)) {
		if (entry.id === id) break;
		entries.push(entry);
	}
	return entries.reverse();
}

export function findLast(session: Session, test: (entry: SessionEntry) => boolean): SessionEntry | undefined {
	for (const entry of backwards(session)) if (test(entry)) return entry;
	return undefined;
}
