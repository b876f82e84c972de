/**
 * What outlives a session: a project's figures, for `/advisor report`, its unsettled notes and its lessons. All are kept
 * in the agent directory, never in the repository. This file follows the state and says what to write. The stores load with the first write.
 */
import { hash } from "node:crypto";
import { type NoteSummary, noteSummaries } from "../../machines/note-states.ts";
import type { Note } from "../../machines/vocabulary.ts";
import { lazy, once } from "../base/lazy.ts";
import type { Commit, Ports } from "../ports.ts";
import { storedNotes } from "../transcript/restoration.ts";
import type { Figure, Figures } from "./figures.ts";
import type { Lesson, Lessons } from "./lessons.ts";
import type { UnsettledNote } from "./unsettled.ts";

export type Settling = "useful" | "wrong" | "dismissed";

export interface ProjectRecord {
	/** Each waits for what is being written, and gives nothing where the session is not stored. */
	figures(): Promise<Figures | undefined>;
	lessons(): Promise<Lessons | undefined>;
	/** What the project's other sessions left open or waiting, newest first. */
	earlierNotes(): Promise<UnsettledNote[]>;
	/** Records the user's last word on one of those. */
	settle(note: UnsettledNote, state: Settling, reason?: string): Promise<void>;
	flush(): Promise<void>;
}

type Needs = Pick<Ports, "core" | "branch" | "platform" | "notices">;

/** The report does not care where an undelivered note waits. */
function stateOf({ state, fate, mark }: NoteSummary): string {
	return mark?.outcome ?? (fate ? state : "waiting");
}

function isAlike(now: NoteSummary, before?: NoteSummary): boolean {
	return before?.severity === now.severity && before.mark === now.mark && stateOf(before) === stateOf(now);
}

/** A fork has the same notes under the same ids, and another session has other notes under them. */
function keyOf({ raisedAt, id }: Note): string {
	return `${raisedAt}-${id}`;
}

function isLesson(summary?: NoteSummary): boolean {
	return summary?.mark?.by === "user" && summary.mark.outcome === "wrong";
}

export function keepRecord({ core, branch, platform, notices }: Needs, root: () => string): ProjectRecord {
	const project = (): string => hash("sha1", root()).slice(0, 16);
	const openFigures = once(async () =>
		(await lazy(() => import("./figures.ts"))).createFigures(platform.agentDir, project),
	);
	const openLessons = once(async () =>
		(await lazy(() => import("./lessons.ts"))).createLessons(platform.agentDir, project),
	);
	const openUnsettled = once(async () =>
		(await lazy(() => import("./unsettled.ts"))).createUnsettledNotes(platform.agentDir, project),
	);
	let writing = Promise.resolve();
	/** Each note as it was last written, or as it was restored. */
	let written = new Map<string, NoteSummary>();

	function write(work: () => Promise<void>): void {
		writing = writing.then(work).catch(notices.crashed);
	}

	function add(figure: Figure): void {
		write(async () => (await openFigures()).add(figure));
	}

	function addNote(summary: NoteSummary, note: Note): void {
		const { id, severity, mark } = summary;
		const [key, state] = [keyOf(note), stateOf(summary)];
		const { advisorName: advisor, model, raisedAt } = note;
		if (!note.advisor.startsWith("@")) {
			add({ kind: "note", advisor, model, key, severity, state, by: mark?.by });
			const text = [note.title, note.text].filter(Boolean).join("\n");
			if (state === "open" || state === "waiting")
				write(async () => (await openUnsettled()).add({ key, advisor, model, severity, state, raisedAt, text }));
			else write(async () => (await openUnsettled()).remove(key));
		}
		if (isLesson(summary)) {
			const lesson: Lesson = { key, markedAt: Date.now(), note: note.text, reason: mark?.reason };
			write(async () => (await openLessons()).add(lesson));
		} else if (isLesson(written.get(id))) write(async () => (await openLessons()).remove(key));
	}

	function followNotes(): void {
		const { notes } = core.view();
		const stored = once(() => storedNotes(branch.entries()));
		for (const summary of noteSummaries(notes)) {
			if (isAlike(summary, written.get(summary.id))) continue;
			const note = notes.pending.find(({ id }) => id === summary.id) ?? stored().get(summary.id);
			if (note) addNote(summary, note);
			written.set(summary.id, summary);
		}
	}

	core.subscribe(({ event, effects }: Commit) => {
		if (event.type === "session.restored")
			written = new Map(noteSummaries(core.view().notes).map((summary) => [summary.id, summary]));
		if (event.type === "session.closed" || !branch.isStored()) return;
		if (event.type === "run.responded") {
			const plan = core.view().runs.find(({ id }) => id === event.run)?.plan;
			add({ kind: "spend", advisor: plan?.name ?? event.advisor, model: plan?.model ?? "", usd: event.usage.usd });
		}
		for (const effect of effects) {
			if (effect.type === "saveSnapshot") followNotes();
			if (
				effect.type === "settleCall" &&
				!effect.atCommit &&
				(effect.outcome === "refused" || effect.outcome === "unanswered")
			)
				add({ kind: "stop", advisor: effect.note?.advisorName ?? "", model: effect.note?.model ?? "" });
			if (effect.type === "endUndo" && effect.outcome === "restored") add({ kind: "restore", advisor: "", model: "" });
			if (effect.type === "finishRun" && effect.outcome.status === "completed" && !effect.plan.advisor.startsWith("@"))
				add({ kind: "review", advisor: effect.plan.name, model: effect.plan.model });
		}
	});

	const whenWritten = <Store>(open: () => Promise<Store>): Promise<Store | undefined> =>
		branch.isStored() ? writing.then(open) : Promise.resolve(undefined);
	return {
		figures: () => whenWritten(openFigures),
		lessons: () => whenWritten(openLessons),
		async earlierNotes() {
			const all = (await (await whenWritten(openUnsettled))?.list()) ?? [];
			const own = new Set([...storedNotes(branch.entries()).values()].map(keyOf));
			return all.filter(({ key }) => !own.has(key));
		},
		settle({ key, advisor, model, severity, text }, state, reason) {
			add({ kind: "note", advisor, model, key, severity, state, by: state === "dismissed" ? undefined : "user" });
			if (state === "wrong")
				write(async () => (await openLessons()).add({ key, markedAt: Date.now(), note: text, reason }));
			write(async () => (await openUnsettled()).remove(key));
			return writing;
		},
		flush: () => writing,
	};
}
