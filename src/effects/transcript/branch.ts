/**
 * Theory of operation.
 *
 * A host keeps a session as a tree of entries, and the branch is the path from its root to the latest one. Everything in
 * this folder is a pure function of that branch. It does no I/O and imports nothing of the host but types, so a
 * recorded session reads just like a live one.
 *
 * `call` reads a tool call in any host's form, and `calls` pairs it with its result. All else builds on those two.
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

type Message = Extract<SessionEntry, { type: "message" }>["message"];
type Custom = Pick<Extract<SessionEntry, { type: "custom_message" }>, "customType" | "content" | "details">;

export function messageIn(entry: SessionEntry | undefined): Message | undefined {
	return entry?.type === "message" ? entry.message : undefined;
}

/** A message to the agent from an extension or from the host, which is stored in either of two forms. */
export function customIn(entry: SessionEntry): Custom | undefined {
	if (entry.type === "custom_message") return entry;
	const message = messageIn(entry);
	return message?.role === "custom" ? message : undefined;
}

export function isReply(entry: SessionEntry): boolean {
	return messageIn(entry)?.role === "assistant";
}
