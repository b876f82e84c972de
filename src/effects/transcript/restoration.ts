/** Reads back what we keep in the session: snapshots, receipts and spend. */
import type { Usage as HostUsage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { addUsage, toClosed } from "../../machines/ledger.ts";
import { type Changes, type Restoration, SNAPSHOT_VERSION } from "../../machines/snapshot.ts";
import type { ClosedNote, Mark, News, Note, Usage } from "../../machines/vocabulary.ts";
import { fieldsOf, itemsOf } from "../base/records.ts";
import { ADVICE_MESSAGE, REFUSAL_ENTRY } from "./advisory.ts";
import {
	type DamageReport,
	type Data,
	isNewer,
	isNoteId,
	isSeq,
	readDismissal,
	readEnding,
	readMark,
	readNews,
	readNote,
	readSnapshot,
	readTasks,
	readUsage,
} from "./stored.ts";

export const SNAPSHOT_ENTRY = "pi-advisor:snapshot";
/** The `kind` of our usage entries, and the custom type that stands in for them on a host that has none. */
export const USAGE_KIND = "pi-advisor";

export function toUsage({ input, output, cacheRead, cacheWrite, cost }: HostUsage): Usage {
	return { input, output, cacheRead, cacheWrite, usd: cost.total };
}

const MOST_NAMED = 12;
/** Spend whose owner is lost still counts toward the cap. */
const NOBODY = "@unknown";
const ignore: DamageReport = () => {};

/** Other advisors use the same message type. Their notes lack our kind of id, or any word of who wrote them. */
function ownNotes(details: unknown): Data[] {
	return itemsOf(fieldsOf(details).notes)
		.map(fieldsOf)
		.filter((raw) => isNoteId(raw.id) && ("advisorName" in raw || "raisedAt" in raw));
}

/** The notes of an advice message. */
export function notesIn(details: unknown): Note[] {
	return ownNotes(details).flatMap((raw) => readNote(raw, ignore) ?? []);
}

/** The ends of tasks that an advice message told of. */
export function newsIn(details: unknown): News[] {
	return itemsOf(fieldsOf(details).news).flatMap((raw) => readNews(raw, ignore) ?? []);
}

function adviceIn(entry: SessionEntry): unknown {
	if (entry.type === "custom" && entry.customType === REFUSAL_ENTRY) return entry.data;
	return entry.type === "custom_message" && entry.customType === ADVICE_MESSAGE ? entry.details : undefined;
}

export function receiptsIn(entry: SessionEntry): Note[] {
	return notesIn(adviceIn(entry));
}

/** The ids of the notes and tasks for which this entry is the receipt. */
export function idsReceivedIn(entry: SessionEntry): string[] {
	return [...receiptsIn(entry), ...newsIn(adviceIn(entry))].map(({ id }) => id);
}

function snapshotIn(entry: SessionEntry): Data | undefined {
	return entry.type === "custom" && entry.customType === SNAPSHOT_ENTRY ? fieldsOf(entry.data) : undefined;
}

function usageIn(entry: SessionEntry): Data | undefined {
	if (entry.type === "usage" && entry.kind === USAGE_KIND) return fieldsOf(entry);
	return entry.type === "custom" && entry.customType === USAGE_KIND ? fieldsOf(entry.data) : undefined;
}

function numberOf(item: unknown): number {
	const { id } = fieldsOf(item);
	return typeof id === "string" && /^[ns]\d{1,15}$/.test(id) ? Number(id.slice(1)) : 0;
}

/** What holds for the whole session, whichever branch it happened on. */
function readTotals(entries: SessionEntry[], report: DamageReport): { seq: number; usage: Record<string, Usage> } {
	let seq = 0;
	const usage = new Map<string, Usage>();
	for (const entry of entries) {
		const stored = snapshotIn(entry);
		if (isSeq(stored?.seq)) seq = Math.max(seq, stored?.seq as number);
		// An id that is in use is never given out again, whatever became of the stored sequence.
		for (const items of [stored?.notes, stored?.dismissed, stored?.tasks, ownNotes(adviceIn(entry))])
			for (const item of itemsOf(items)) seq = Math.max(seq, numberOf(item));
		const spent = usageIn(entry);
		if (!spent) continue;
		const owner = typeof spent.note === "string" && spent.note ? spent.note : NOBODY;
		if (owner === NOBODY) report("usage.note");
		usage.set(owner, addUsage(usage.get(owner), readUsage(spent.usage, report)));
	}
	return { seq, usage: Object.fromEntries(usage) };
}

/** A task is the whole session's, but what the primary knows of it depends on the branch. */
function awaitedOn(branch: Iterable<SessionEntry>): Set<unknown> {
	const awaited = new Set<unknown>();
	for (const entry of branch) {
		for (const task of itemsOf(snapshotIn(entry)?.tasks).map(fieldsOf))
			awaited[task.awaited === true ? "add" : "delete"](task.id);
		for (const { id } of newsIn(adviceIn(entry))) awaited.delete(id);
	}
	return awaited;
}

/** The user's gestures and the tasks hold for the whole session. What an advisor concluded holds on its own branch. */
function readChanges(entries: SessionEntry[], branch: Set<SessionEntry>, report: DamageReport): Changes {
	const [dismissed, ended, marks] = [
		new Map<unknown, ClosedNote>(),
		new Map<unknown, ClosedNote>(),
		new Map<unknown, Mark>(),
	];
	const readable: Data[] = [];
	for (const entry of entries) {
		const stored = snapshotIn(entry);
		if (!stored || isNewer(stored)) continue;
		readable.push(stored);
		for (const id of itemsOf(stored.restored)) for (const list of [dismissed, ended, marks]) list.delete(id);
		for (const raw of itemsOf(stored.dismissed)) {
			const note = readDismissal(raw, dismissed.get(fieldsOf(raw).id), ignore);
			if (note) dismissed.set(note.id, note);
		}
		for (const note of itemsOf(stored.ended).flatMap((raw) => readEnding(raw, report) ?? []))
			if (branch.has(entry)) ended.set(note.id, note);
		for (const mark of itemsOf(stored.marks).flatMap((raw) => readMark(raw, report) ?? []))
			if (mark.by === "user" || (branch.has(entry) && !marks.has(mark.id))) marks.set(mark.id, mark);
	}
	const awaited = awaitedOn(branch);
	return {
		dismissed: [...dismissed.values()],
		tasks: readTasks(readable, report).map(({ awaited: _elsewhere, ...task }) =>
			awaited.has(task.id) ? { ...task, awaited: true } : task,
		),
		...(ended.size > 0 && { ended: [...ended.values()].filter(({ id }) => !dismissed.has(id)) }),
		...(marks.size > 0 && { marks: [...marks.values()] }),
	};
}

/** Every note that the session has ever stored, in its latest words. The charts keep only the gist of a closed one. */
export function storedNotes(entries: SessionEntry[]): Map<string, Note> {
	const copies = entries.flatMap((entry) => [...itemsOf(snapshotIn(entry)?.notes), ...ownNotes(adviceIn(entry))]);
	const latest = new Map(copies.map((raw) => [fieldsOf(raw).id, raw]));
	return new Map([...latest.values()].flatMap((raw) => readNote(raw, ignore) ?? []).map((note) => [note.id, note]));
}

function describeDamage(fields: string[]): string {
	const named = fields.slice(0, MOST_NAMED).join(", ") + (fields.length > MOST_NAMED ? " and more" : "");
	return (
		`Some of the advisor's saved state in this session is damaged: ${named}. ` +
		"Earlier values or defaults stand in for it, and the rest is restored."
	);
}

export function readRestoration(session: {
	getEntries(): SessionEntry[];
	getBranch(): SessionEntry[];
}): Restoration & { problem?: string } {
	const damaged = new Set<string>();
	const report: DamageReport = (field) => damaged.add(field);
	const entries = session.getEntries();
	const { seq, usage } = readTotals(entries, report);
	const branch = session.getBranch();
	const stored = branch
		.map(snapshotIn)
		.filter((snapshot) => snapshot !== undefined)
		.reverse();
	const newer = stored[0] && isNewer(stored[0]) ? stored[0] : undefined;
	const latest = readSnapshot(newer ? [] : stored.filter((snapshot) => !isNewer(snapshot)), seq, report);

	const receipts = branch.flatMap((entry) => ownNotes(adviceIn(entry)));
	const received = new Set(receipts.map(({ id }) => id));
	const delivered = receipts.flatMap((raw) => readNote(raw, report) ?? []);
	const changes = readChanges(entries, new Set(branch), report);
	const problem = newer
		? `This session holds advisor state in format ${newer.version}, and this version reads format ` +
			`${SNAPSHOT_VERSION}. It is left as it is, so new notes are not saved here. Update pi-advisor to get its notes back.`
		: damaged.size > 0 && describeDamage([...damaged]);
	return {
		snapshot: {
			...latest,
			notes: latest.notes.filter(({ id }) => !received.has(id)),
			...changes,
		},
		delivered: delivered.map((note) => toClosed(note, "delivered")),
		usage,
		...(problem && { problem }),
		...(newer && { readOnly: true }),
	};
}
