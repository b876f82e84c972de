/** Works out what a note or a run was at an event. The journal holds a note's text only in the event that brought it. */
import { CONSULTANT_NAME } from "../../machines/auto-consult.ts";
import type { PendingNote } from "../../machines/effects.ts";
import {
	CONSULTANT,
	type FollowedNote,
	isFromWatcher,
	type Note,
	type RunPlan,
	rank,
	type Severity,
	UNDO,
} from "../../machines/vocabulary.ts";
import { isNoise } from "../../machines/wording.ts";
import type { EventLine } from "../journal/format.ts";
import type { Content, Subject } from "./subjects.ts";

export type Description = Content & Pick<Subject, "advisor" | "advisorName" | "task">;

function describeUndoNotice(text: string): Description {
	return { advisor: UNDO, advisorName: "your undo", label: "notice", text };
}

export function describeNote({ advisor, advisorName, origin, severity, text }: Note): Description {
	if (advisor === UNDO) return describeUndoNotice(text);
	return { advisor, advisorName, label: isFromWatcher({ origin }) ? severity : "report", text };
}

/** A second opinion that the user sent on has no run of its own. */
export function describeOpinion({ text }: Pick<Note, "text">): Description {
	return { advisor: CONSULTANT, advisorName: CONSULTANT_NAME, label: "report", text };
}

/** Of a note whose life is over, the charts keep only the first words. */
export function describeClosedNote({ advisor, severity, gist }: FollowedNote, advisorName = advisor): Description {
	if (advisor === UNDO) return describeUndoNotice(gist);
	return { advisor, advisorName, label: advisor.startsWith("@") ? "report" : severity, text: gist };
}

export function describeRun({ advisor, name, purpose, model, task }: RunPlan): Description {
	const label = purpose === "role" ? "role run" : purpose === "after-run" ? "review" : purpose;
	return { advisor, advisorName: name, label, text: model, task };
}

/** What an advisor's call asked for. An update that names no severity has that of its `target`. */
export function draftIn({ event }: EventLine, target?: Content): Content {
	const { severity = target?.label ?? "note", text = "" } = ("draft" in event && event.draft) || {};
	return { label: severity, text };
}

/** The note `id` as it was admitted. `target` is the earlier note that the call named. */
export function newNoteIn(line: EventLine, id: string, target?: Content): Content {
	const { event, reply } = line;
	if (event.type === "run.ended") return { label: "report", text: event.report?.text ?? "" };
	if (event.type === "copy.restored") return describeUndoNotice(event.summary ?? "");
	if (reply.text) return { label: "blocker", text: reply.text };
	const { label, text } = draftIn(line, target);
	const admitted = (reply.queue as Pick<PendingNote, "id" | "severity">[] | undefined)?.find((note) => note.id === id);
	// In older journals, empty words were admitted only to raise a blocker again, and then they stood for that blocker's.
	return { label: admitted?.severity ?? label, text: target && isNoise(text) ? target.text : text };
}

/** Raising a note again keeps its text, and only an update replaces it. Neither lowers its severity. */
export function revisionIn(line: EventLine, before: Content): Content {
	if (line.reply.text) return { label: "blocker", text: line.reply.text };
	const { label, text } = draftIn(line, before);
	return {
		label: rank(label as Severity) > rank(before.label as Severity) ? label : before.label,
		text: line.event.type === "advice.updated" ? text : before.text,
	};
}
