/**
 * Keeps each watcher's place in the session for as long as it owes a review, so that a reload or a crash skips no work.
 * It is a small file beside the session and not an entry in it, because it changes with every review.
 */
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { having, listOf, oneOf, parseChecked } from "../base/checks.ts";
import { DAY_MS, filesNamed, prune } from "../base/prune.ts";
import type { Ports } from "../ports.ts";
import { entriesAfter, findLast } from "../transcript/branch.ts";
import type { Runs } from "./runs.ts";

const BACKLOG_VERSION = 1;
const OLDEST_MS = 30 * DAY_MS;
const BACKLOG = having({ version: oneOf(BACKLOG_VERSION), places: listOf(Array.isArray) });

/** An advisor's id, and the last entry that it has reviewed. `null` is the start of the session. */
type StoredCursor = [advisor: string, cursor: string | null];

/** A file that is missing, torn or of another version is no backlog. */
function read(path: string): StoredCursor[] {
	try {
		const backlog = parseChecked<{ places: StoredCursor[] }>(readFileSync(path, "utf8"), BACKLOG);
		return [...new Map(backlog?.places)];
	} catch {
		return [];
	}
}

/** Returns the way to take up what an earlier process left, for when the watchers have been configured. */
export function keepBacklog(parts: Pick<Ports, "core" | "branch" | "platform"> & { runs: Runs }): () => void {
	const folder = join(parts.platform.agentDir, "pi-advisor", "backlog");
	/** The file of the session that was last taken up, and what it holds. */
	let kept: { path: string; places: string } | undefined;

	function save(): void {
		if (!kept) return;
		const owing = parts.core.view().watchers.filter(({ owesReview }) => owesReview);
		const places = owing.map(({ spec }): StoredCursor => [spec.id, parts.runs.cursorOf(spec.id).position()]);
		if (JSON.stringify(places) === kept.places) return;
		kept.places = JSON.stringify(places);
		if (places.length === 0) rmSync(kept.path, { force: true });
		else {
			mkdirSync(folder, { recursive: true, mode: 0o700 });
			writeFileSync(kept.path, JSON.stringify({ version: BACKLOG_VERSION, places }), { mode: 0o600 });
		}
	}

	parts.core.subscribe(({ event }) => {
		// These cancel the review in flight, and that is the very work to remember.
		if (["session.closed", "session.switched", "session.restored"].includes(event.type)) kept = undefined;
		save();
	});

	return () => {
		const session = parts.branch;
		const path = join(folder, `${encodeURIComponent(session.sessionId())}.json`);
		const places = read(path);
		for (const [advisor, cursor] of places) {
			if (cursor !== null && !findLast(session, ({ id }) => id === cursor)) continue;
			const turns = entriesAfter(session, cursor).filter(
				(entry) => entry.type === "message" && entry.message.role === "assistant",
			).length;
			if (turns === 0) continue;
			parts.runs.cursorOf(advisor).restore(cursor);
			parts.core.dispatch({ type: "backlog.restored", advisor, turns });
		}
		kept = { path, places: JSON.stringify(places) };
		save();
		const isInUse = (file: string): boolean => file === kept?.path;
		// Nothing waits for it, and the next session tries again.
		prune(folder, { oldestMs: OLDEST_MS, dateOf: filesNamed(/\.json$/), isInUse }).catch(() => {});
	};
}
