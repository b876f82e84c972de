/** Records each event with what it caused. Lines wait in memory and are written off the primary's path. */
import { appendFile, mkdir, readdir, readFile, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { activeStates } from "../../machines/kernel.ts";
import { type State, toCheckpoint } from "../../machines/state.ts";
import { factsOf } from "../../machines/views.ts";
import type { App } from "../app.ts";
import type { Commit } from "../runtime.ts";
import { chartsHash } from "./charts-hash.ts";
import { type CheckpointLine, type EventLine, JOURNAL_VERSION, recorded } from "./format.ts";

const SEGMENT_EVENTS = 500;
/** A file that passes this becomes `<name>.1`, in place of the one before. */
const FILE_BYTES = 8 * 1024 * 1024;
const FOLDER_BYTES = 200 * 1024 * 1024;
const OLDEST_MS = 14 * 24 * 3_600_000;
const SEGMENTS_IN_MEMORY = 4;
const FLUSH_MS = 1000;

export interface Journal {
	record: (commit: Commit) => void;
	/** Where this session's journal is, unless it is only in memory. */
	path(): string | undefined;
	/** All that is kept of this session's journal. */
	read(): Promise<string>;
	flush(): Promise<void>;
}

export function checkpointLine(state: State, at: number): CheckpointLine {
	const states = Object.values(state.instances).map(({ id, snapshot }) => [id, activeStates(snapshot)]);
	return {
		journal: JOURNAL_VERSION,
		at,
		charts: chartsHash(),
		checkpoint: toCheckpoint(state),
		states: Object.fromEntries(states),
	};
}

export function eventLine(commit: Commit, at: number): EventLine {
	return { at, event: commit.event, facts: factsOf(commit.before), ...recorded(commit) };
}

/** A journal file, after the part of it that was rotated out. */
export async function readJournalFile(path: string): Promise<string> {
	const older = await readFile(`${path}.1`, "utf8").catch(() => "");
	return older + new TextDecoder().decode(await readFile(path));
}

async function prune(folder: string): Promise<void> {
	const names = (await readdir(folder)).filter((name) => /\.jsonl(\.1)?$/.test(name));
	const files = await Promise.all(
		names.map((name) =>
			stat(join(folder, name)).then(
				(stats) => ({ name, stats }),
				() => undefined,
			),
		),
	);
	let bytes = 0;
	for (const { name, stats } of files
		.filter((file) => file !== undefined)
		.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
		bytes += stats.size;
		if (bytes > FOLDER_BYTES || Date.now() - stats.mtimeMs > OLDEST_MS) await rm(join(folder, name), { force: true });
	}
}

export function createJournal(app: App): Journal {
	let waiting: { commit: Commit; at: number }[] = [];
	/** The latest segments. They are the whole journal of a session that has no file. */
	let recent: string[][] = [];
	/** The file that the open segment is in. */
	let target: string | undefined;
	let session: string | undefined;
	let timer: NodeJS.Timeout | undefined;
	let writing = Promise.resolve();
	const opened = new Set<string>();

	function path(): string | undefined {
		const { sessionManager } = app.host.ctx;
		if (!app.settings.config.values["journal.enabled"] || !sessionManager.getSessionFile()) return undefined;
		return join(
			app.host.agentDir,
			"pi-advisor",
			"journal",
			`${encodeURIComponent(sessionManager.getSessionId())}.jsonl`,
		);
	}

	async function write(file: string, text: string, opensSegment: boolean): Promise<void> {
		if (!opened.has(file))
			await mkdir(dirname(file), { recursive: true, mode: 0o700 }).then(() => prune(dirname(file)));
		opened.add(file);
		if (
			opensSegment &&
			(await stat(file).then(
				({ size }) => size > FILE_BYTES,
				() => false,
			))
		)
			await rename(file, `${file}.1`);
		// A crash may have left half a line.
		await appendFile(file, opensSegment ? `\n${text}` : text, { mode: 0o600 });
	}

	function flush(): Promise<void> {
		clearTimeout(timer);
		timer = undefined;
		const batch = waiting;
		const [first] = batch;
		if (!first) return writing;
		waiting = [];
		const file = path();
		const id = app.host.ctx.sessionManager.getSessionId();
		if (id !== session) recent = [];
		const opensSegment = file !== target || (recent.at(-1)?.length ?? SEGMENT_EVENTS) >= SEGMENT_EVENTS;
		[target, session] = [file, id];
		if (opensSegment) recent = [...recent, []].slice(-SEGMENTS_IN_MEMORY);
		const lines = [
			...(opensSegment ? [checkpointLine(first.commit.before, first.at)] : []),
			...batch.map(({ commit, at }) => eventLine(commit, at)),
		];
		const texts = lines.map((line) => `${JSON.stringify(line)}\n`);
		for (const text of texts) recent.at(-1)?.push(text);
		if (file) {
			writing = writing
				.then(() => write(file, texts.join(""), opensSegment))
				.catch((error) => {
					// What follows a lost write cannot be replayed without a new checkpoint.
					target = undefined;
					app.notices.crashed(error);
				});
		}
		return writing;
	}

	return {
		path,
		flush,
		record(commit) {
			waiting.push({ commit, at: Date.now() });
			if (commit.event.type === "session.closed" || waiting.length >= SEGMENT_EVENTS) void flush();
			else timer ??= setTimeout(() => void Promise.resolve().then(flush).catch(app.notices.crashed), FLUSH_MS).unref();
		},
		async read() {
			await flush();
			const file = path();
			const inMemory = (): string => recent.flat().join("");
			return file ? readJournalFile(file).catch(inMemory) : inMemory();
		},
	};
}
