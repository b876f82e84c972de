/** Records each event with what it caused. Lines wait in memory and are written off the primary's path. */
import { join } from "node:path";
import type { Commit, Notices, Platform, SessionBranch } from "../ports.ts";
import { chartsHash } from "./charts-hash.ts";
import { checkpointLine, eventLine, SEGMENT_EVENTS, toText } from "./format.ts";
import { createAppender, type JournalBatch, journalFolder, readJournalFile } from "./store.ts";

const SEGMENTS_IN_MEMORY = 8;
const FLUSH_MS = 1000;

export interface Journal {
	record: (commit: Commit) => void;
	/** Where this session's journal is, unless it is only in memory. */
	path(): string | undefined;
	/** All that is kept of this session's journal. */
	read(): Promise<string>;
	flush(): Promise<void>;
}

/** The journal of one session. */
interface Volume {
	id: string;
	/** A session that the host does not store has none. */
	file?: string;
	/** Missing while the journal is off, so that switching it on opens a segment. */
	append?: (batch: JournalBatch) => Promise<void>;
	/** The latest segments, which are all there is when the file is not being written. */
	recent: { text: string; events: number }[];
	lastWriteFailed: boolean;
}

interface Needs {
	branch: Pick<SessionBranch, "sessionId" | "isStored">;
	platform: Pick<Platform, "agentDir">;
	notices: Pick<Notices, "crashed">;
}

/** `onDisk` says whether the settings let the journal be written to a file. */
export function createJournal(parts: Needs, onDisk: () => boolean): Journal {
	let waiting: { commit: Commit; at: number }[] = [];
	let session: Volume | undefined;
	let configured = false;
	let charts: string | undefined;
	let timer: NodeJS.Timeout | undefined;
	let writing = Promise.resolve();

	/** Until the settings are read, nobody knows whether they switch the journal off. */
	function wantedFile(): string | undefined {
		return configured && onDisk() ? session?.file : undefined;
	}

	function path(): string | undefined {
		return session?.lastWriteFailed ? undefined : wantedFile();
	}

	function follow(): void {
		const id = parts.branch.sessionId();
		if (id === session?.id) return;
		void flush();
		const file = join(journalFolder(parts.platform.agentDir), `${encodeURIComponent(id)}.jsonl`);
		session = { id, file: parts.branch.isStored() ? file : undefined, recent: [], lastWriteFailed: false };
	}

	function remember({ recent }: Volume, batch: JournalBatch): void {
		const open = recent.at(-1);
		if (open && open.events < SEGMENT_EVENTS) {
			open.text += batch.text;
			open.events += batch.events;
		} else recent.push({ text: batch.checkpoint() + batch.text, events: batch.events });
		if (recent.length > SEGMENTS_IN_MEMORY) recent.shift();
	}

	function store(owner: Volume, batch: JournalBatch): void {
		const file = wantedFile();
		const append = (owner.append = file ? (owner.append ?? createAppender(file)) : undefined);
		if (!append) return;
		writing = writing.then(async () => {
			try {
				await append(batch);
				owner.lastWriteFailed = false;
			} catch (error) {
				owner.lastWriteFailed = true;
				parts.notices.crashed(error);
			}
		});
	}

	function flush(): Promise<void> {
		clearTimeout(timer);
		timer = undefined;
		const taken = waiting;
		waiting = [];
		const [first] = taken;
		if (!first || !session) return writing;
		try {
			const batch: JournalBatch = {
				text: toText(taken.map(({ commit, at }) => eventLine(commit, at))),
				events: taken.length,
				// Hashed once, since an update may replace the source under a running pi.
				checkpoint: () => toText([checkpointLine(first.commit.before, first.at, (charts ??= chartsHash()))]),
			};
			remember(session, batch);
			store(session, batch);
		} catch (error) {
			parts.notices.crashed(error);
		}
		return writing;
	}

	return {
		path,
		flush,
		record(commit) {
			const { type } = commit.event;
			if (!session || type === "session.restored") follow();
			configured ||= type === "config.loaded";
			waiting.push({ commit, at: Date.now() });
			if (type === "session.closed" || waiting.length >= SEGMENT_EVENTS) void flush();
			else if (configured) timer ??= setTimeout(flush, FLUSH_MS).unref();
		},
		async read() {
			await flush();
			const file = path();
			const inMemory = (): string => session?.recent.map(({ text }) => text).join("") ?? "";
			return file ? readJournalFile(file).catch(inMemory) : inMemory();
		},
	};
}
