/** Checks what a session file holds, field by field. Anything may have edited it, and a bad field costs only itself. */
import { EMPTY_SNAPSHOT, SNAPSHOT_VERSION, type Snapshot, type WholeState } from "../../machines/snapshot.ts";
import {
	type ClosedNote,
	type Mark,
	type ModeChoice,
	type News,
	NOTE_OUTCOMES,
	type Note,
	type RunPlan,
	SEVERITIES,
	type StopReceipt,
	type Task,
	TIERS,
	type Usage,
} from "../../machines/vocabulary.ts";
import { amount, type Check, flag, listOf, maybe, oneOf, type Shape, text, words } from "../base/checks.ts";
import { fieldsOf, isRecord, itemsOf } from "../base/records.ts";

export type Data = Record<string, unknown>;
/** Hears the name of each damaged field. */
export type DamageReport = (field: string) => void;

/** An id names a chart, so any other text could replace one. Fifteen digits leave the sequence room to count on. */
export const isNoteId: Check = (value) => typeof value === "string" && /^n\d{1,15}$/.test(value);
const isTaskId: Check = (value) => typeof value === "string" && /^s\d{1,15}$/.test(value);
export const isSeq: Check = (value) => Number.isInteger(value) && amount(value) && (value as number) < 1e15;

const NOTE: Shape<Note> = {
	id: isNoteId,
	text: words,
	severity: oneOf(...SEVERITIES),
	title: maybe(text),
	model: text,
	raisedAt: amount,
	hazard: maybe(text),
	advisor: text,
	advisorName: text,
	origin: oneOf("review", "after-run", "done", "stuck", "pipe", "steer", "inbox"),
	unconfirmed: maybe(flag),
	follows: maybe(text),
};
const CLOSED: Shape<ClosedNote> = {
	id: isNoteId,
	advisor: text,
	severity: NOTE.severity,
	fingerprint: text,
	gist: text,
	fate: oneOf("dismissed"),
};
const ENDED: Shape<ClosedNote> = { ...CLOSED, fate: oneOf("dropped", "withdrawn") };
const MARK: Shape<Mark> = {
	id: isNoteId,
	outcome: oneOf(...NOTE_OUTCOMES),
	by: oneOf("advisor", "user"),
	reason: maybe(text),
};
const STOP: Shape<StopReceipt> = {
	advisorName: text,
	target: text,
	tool: text,
	reason: text,
	observed: oneOf("nothing", "failed", "succeeded"),
};
const PLAN: Shape<RunPlan> = {
	purpose: oneOf("role"),
	advisor: text,
	name: text,
	model: text,
	rounds: amount,
	spareRequests: amount,
	timeoutMs: amount,
	report: oneOf(undefined),
	fallbacks: maybe(listOf(text)),
	maxRetries: maybe(amount),
	background: maybe(flag),
	task: maybe(text),
	artifacts: maybe(text),
};
const TASK: Shape<Task> = {
	id: isTaskId,
	status: oneOf("queued", "running", "completed", "failed", "aborted", "interrupted"),
	unread: flag,
	awaited: maybe(flag),
	plan: isRecord,
};
const NEWS: Shape<News> = { id: isTaskId, role: text, status: TASK.status };
const MODE: Shape<ModeChoice> = { tier: oneOf(null, ...TIERS), profile: (value) => value === null || text(value) };
const TOKENS = { input: amount, output: amount, cacheRead: amount, cacheWrite: amount };
const NONE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** More than the charts keep, which forget the oldest. */
const TASKS_READ = 40;

/** What stands in for a field of which no good copy is left. An id, and a note's text, have no stand-in. */
const UNKNOWN = "unknown";
const SOMEONE = { advisor: UNKNOWN, advisorName: UNKNOWN, model: UNKNOWN, severity: "concern" };
const SPARE = {
	note: { ...SOMEONE, raisedAt: 0, origin: "review" },
	closed: { ...SOMEONE, fingerprint: "", gist: "", fate: "dismissed" },
	stop: { ...SOMEONE, tool: UNKNOWN, reason: UNKNOWN, target: UNKNOWN, observed: "nothing" },
	task: { status: "interrupted", unread: true },
	plan: { ...SOMEONE, purpose: "role", name: UNKNOWN, rounds: 0, spareRequests: 1, timeoutMs: 600_000 },
};

/** Each bad field takes the first good value among `spares`. It gives nothing if some field has none. */
function mend<T>(
	raw: unknown,
	shape: Shape<T>,
	spares: () => unknown[],
	where: string,
	report: DamageReport,
): T | undefined {
	if (!isRecord(raw)) return void report(where);
	const mended: Data = {};
	for (const [field, check] of Object.entries<Check>(shape)) {
		let source: Data | undefined = raw;
		if (!check(raw[field])) {
			report(where ? `${where}.${field}` : field);
			source = spares()
				.filter(isRecord)
				.find((spare) => check(spare[field]));
		}
		if (!source) return undefined;
		if (source[field] !== undefined) mended[field] = source[field];
	}
	return mended as T;
}

export function readNote(raw: unknown, report: DamageReport): Note | undefined {
	return mend(raw, NOTE, () => [SPARE.note], "receipts", report);
}

export function readNews(raw: unknown, report: DamageReport): News | undefined {
	return mend(raw, NEWS, () => [{ ...SPARE.task, role: UNKNOWN }], "receipts", report);
}

export function readDismissal(
	raw: unknown,
	earlier: ClosedNote | undefined,
	report: DamageReport,
): ClosedNote | undefined {
	return mend(raw, CLOSED, () => [earlier, SPARE.closed], "dismissed", report);
}

export function readEnding(raw: unknown, report: DamageReport): ClosedNote | undefined {
	return mend(raw, ENDED, () => [{ ...SPARE.closed, fate: "dropped" }], "ended", report);
}

export function readMark(raw: unknown, report: DamageReport): Mark | undefined {
	return mend(raw, MARK, () => [{ by: "user" }], "marks", report);
}

/** A lost total is added up again from its parts, since the spending cap depends on it. */
export function readUsage(raw: unknown, report: DamageReport): Usage {
	const cost = fieldsOf(fieldsOf(raw).cost);
	const parts = Object.keys(NONE).map((kind) => (amount(cost[kind]) ? (cost[kind] as number) : 0));
	if (!amount(cost.total)) report("usage.cost");
	const usd = amount(cost.total) ? (cost.total as number) : parts.reduce((sum, part) => sum + part);
	return { ...(mend<typeof NONE>(raw, TOKENS, () => [NONE], "usage", report) ?? NONE), usd };
}

/** Where the id is what was lost, a note is known by its text, and a task by its folder. */
function isSame(a: Data, b: Data): boolean {
	const mark = ({ text, plan }: Data): unknown => text ?? fieldsOf(plan).artifacts;
	return isNoteId(b.id) || isTaskId(b.id) ? a.id === b.id : mark(a) !== undefined && mark(a) === mark(b);
}

export function isNewer({ version }: Data): boolean {
	return typeof version === "number" && version > SNAPSHOT_VERSION;
}

/** The latest copy of each of the latest tasks, mended from earlier copies. `stored` is oldest first. */
export function readTasks(stored: Data[], report: DamageReport): Task[] {
	const copies = new Map<unknown, unknown[]>();
	for (const raw of stored.flatMap(({ tasks }) => itemsOf(tasks))) {
		const { id } = fieldsOf(raw);
		const key = isTaskId(id)
			? id
			: ([...copies].find(([, [copy]]) => isSame(fieldsOf(copy), fieldsOf(raw)))?.[0] ?? raw);
		copies.set(key, [raw, ...(copies.get(key) ?? []).slice(0, 3)]);
	}
	return [...copies.values()].slice(-TASKS_READ).flatMap(([raw, ...earlier]) => {
		const task = mend(raw, TASK, () => [...earlier, SPARE.task], "tasks", report);
		const plans = (): unknown[] => [...earlier.map((copy) => fieldsOf(copy).plan), SPARE.plan];
		const plan = task && mend(task.plan, PLAN, plans, "tasks.plan", report);
		return task && plan ? { ...task, plan } : [];
	});
}

/** The first of `stored`, mended from those before it, which follow it in the list. `seq` is the highest id in use. */
export function readSnapshot(stored: Data[], seq: number, report: DamageReport): WholeState {
	const [latest = { ...EMPTY_SNAPSHOT }, ...earlier] = stored;
	const shape: Shape<Omit<Snapshot, "ended" | "marks" | "restored">> = {
		version: oneOf(1, SNAPSHOT_VERSION),
		seq: isSeq,
		notes: Array.isArray,
		dismissed: Array.isArray,
		paused: flag,
		stopped: flag,
		stops: Array.isArray,
		models: isRecord,
		mode: isRecord,
		tasks: Array.isArray,
	};
	const top = mend(latest, shape, () => [...earlier, EMPTY_SNAPSHOT], "", report) ?? EMPTY_SNAPSHOT;
	const before = (field: keyof Snapshot): unknown[] => earlier.map((snapshot) => snapshot[field]);
	const copies = (raw: unknown): Data[] =>
		before("notes")
			.flatMap(itemsOf)
			.map(fieldsOf)
			.filter((copy) => isSame(copy, fieldsOf(raw)));

	const taken = new Set<string>();
	const notes = top.notes.flatMap((raw) => {
		const fresh = `n${seq + 1}`;
		const note = mend(raw, NOTE, () => [...copies(raw), { ...SPARE.note, id: fresh }], "notes", report);
		if (!note) return [];
		if (taken.has(note.id)) {
			report("notes.id");
			note.id = fresh;
		}
		if (note.id === fresh) seq++;
		taken.add(note.id);
		return note;
	});
	const models = Object.entries(top.models).flatMap(([id, selector]) => {
		if (!words(selector)) report("models");
		const good = [top.models, ...before("models")].map((models) => fieldsOf(models)[id]).find(words);
		return good === undefined ? [] : [[id, good]];
	});
	for (const raw of top.dismissed) readDismissal(raw, undefined, report);
	return {
		version: SNAPSHOT_VERSION,
		seq,
		notes,
		paused: top.paused,
		stopped: top.stopped,
		models: Object.fromEntries(models),
		stops: top.stops.flatMap((raw) => mend(raw, STOP, () => [SPARE.stop], "stops", report) ?? []),
		mode: mend(top.mode, MODE, () => [...before("mode"), EMPTY_SNAPSHOT.mode], "mode", report) ?? EMPTY_SNAPSHOT.mode,
	};
}
