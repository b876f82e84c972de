/** Reads back what we keep in the session: snapshots, receipts and spend. */
import type { Usage as HostUsage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { addUsage, toClosed } from "../../machines/ledger.ts";
import { EMPTY_SNAPSHOT, type Restoration, SNAPSHOT_VERSION, type Snapshot } from "../../machines/snapshot.ts";
import { type ClosedNote, type Note, SEVERITIES, type Usage } from "../../machines/vocabulary.ts";
import { ADVICE_MESSAGE } from "./advisory.ts";
import type { Session } from "./branch.ts";

export const SNAPSHOT_ENTRY = "pi-advisor:snapshot";
/** The `kind` of our usage entries, and the custom type that stands in for them on a host that has none. */
export const USAGE_KIND = "pi-advisor";

export function toUsage({ input, output, cacheRead, cacheWrite, cost }: HostUsage): Usage {
	return { input, output, cacheRead, cacheWrite, usd: cost.total };
}

function isNote(value: Partial<Note> | null): value is Note {
	const texts = [value?.id, value?.text, value?.advisor, value?.advisorName, value?.model];
	return texts.every((text) => typeof text === "string") && SEVERITIES.some((level) => level === value?.severity);
}

function list<T>(value: T[] | undefined): T[] {
	return Array.isArray(value) ? value : [];
}

/** The notes of an advice message. Other advisors use the same message type, and their messages yield none. */
export function notesIn(details: unknown): Note[] {
	return list((details as { notes?: Note[] } | undefined)?.notes).filter(isNote);
}

export function receiptsIn(entry: SessionEntry): Note[] {
	return entry.type === "custom_message" && entry.customType === ADVICE_MESSAGE ? notesIn(entry.details) : [];
}

function snapshotIn(entry: SessionEntry): Partial<Snapshot> | undefined {
	return entry.type === "custom" && entry.customType === SNAPSHOT_ENTRY ? (entry.data ?? {}) : undefined;
}

function usageIn(entry: SessionEntry): { note?: string; usage: HostUsage } | undefined {
	if (entry.type === "usage" && entry.kind === USAGE_KIND) return entry;
	return entry.type === "custom" && entry.customType === USAGE_KIND
		? (entry.data as ReturnType<typeof usageIn>)
		: undefined;
}

export function readRestoration(
	session: Pick<Session, "getEntries" | "getBranch">,
): Restoration & { problem?: string } {
	let seq = 0;
	const dismissed = new Map<string, ClosedNote>();
	const usage = new Map<string, Usage>();
	for (const entry of session.getEntries()) {
		const stored = snapshotIn(entry);
		if (Number.isSafeInteger(stored?.seq)) seq = Math.max(seq, stored?.seq ?? 0);
		if (stored?.version === SNAPSHOT_VERSION) for (const note of list(stored.dismissed)) dismissed.set(note.id, note);
		const spent = usageIn(entry);
		if (spent?.note) usage.set(spent.note, addUsage(usage.get(spent.note), toUsage(spent.usage)));
	}

	const branch = session.getBranch();
	const last = branch.findLast(snapshotIn);
	const stored = (last && snapshotIn(last)) ?? EMPTY_SNAPSHOT;
	const readable = stored.version === SNAPSHOT_VERSION;
	const latest = { ...EMPTY_SNAPSHOT, ...(readable && stored) };
	const delivered = branch.flatMap(receiptsIn);
	const receipts = new Set(delivered.map((note) => note.id));
	const notes = list(latest.notes).filter((note) => isNote(note) && !receipts.has(note.id));
	const problem =
		`This session holds advisor state in format ${stored.version}, and this version reads format ` +
		`${SNAPSHOT_VERSION}. It is left as it is, so new notes are not saved here. Update pi-advisor to get its notes back.`;
	return {
		snapshot: { ...latest, seq, notes, dismissed: [...dismissed.values()] },
		delivered: delivered.map((note) => toClosed(note, "delivered")),
		usage: Object.fromEntries(usage),
		...(!readable && { problem, readOnly: true }),
	};
}
