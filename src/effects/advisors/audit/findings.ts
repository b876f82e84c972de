/** Listens to the charts of an audit, and keeps what its report needs. */

import type { Note } from "../../../machines/vocabulary.ts";
import type { Protection } from "../../base/protected.ts";
import { addRequest, NO_COST } from "../../base/spend.ts";
import { cut, oneLine } from "../../base/text.ts";
import type { Commit, Core } from "../../ports.ts";
import type { Redact } from "../../transcript/blocks.ts";
import { isReply } from "../../transcript/branch.ts";
import { type Call, onlyReads } from "../../transcript/call.ts";
import { shownSubject } from "../../transcript/call-blocks.ts";
import { callsIn } from "../../transcript/calls.ts";
import type { Audit, AuditedNote, Recording } from "./audit.ts";

const STEP_CHARS = 200;
const TURNS_SEARCHED = 30;

export interface Findings {
	readonly audit: Audit;
	/** Fills in how each note ended, and shortens and redacts what was taken from the session. */
	finish(redact: Redact): Promise<Audit>;
}

/** The words of a note that look like a path or a name in code. */
function namesIn(text: string): string[] {
	return [...new Set(text.split(/[^\w./-]+/))]
		.map((word) => word.replace(/\.$/, ""))
		.filter((word) => word.length > 4 && /[_./]|[a-z][A-Z]/.test(word));
}

export function collectFindings(
	core: Core,
	{ entries }: Recording,
	models: string[],
	isProtected: Protection,
): Findings {
	const audit: Audit = {
		models,
		turns: 0,
		reviews: 0,
		...NO_COST,
		notes: [],
		stoppedCalls: [],
		failures: [],
	};
	const notes = new Map<string, AuditedNote>();
	const turns = entries.filter(isReply).map(callsIn);
	const shown = (call: Call): string => `${call.tool} ${shownSubject(call, isProtected)}`;

	function stepFor({ title = "", text }: Note): AuditedNote["step"] {
		const names = namesIn(`${title} ${text}`);
		const from = Math.max(0, audit.turns - TURNS_SEARCHED);
		const steps = turns.slice(from, audit.turns).flatMap((calls, index) =>
			calls.map((call) => {
				const shared = names.filter((name) => call.json.includes(name)).length;
				// A note is more often about a change than about the reading that led to it.
				return { call, turn: from + index + 1, weight: shared > 0 && onlyReads(call) ? 0.5 : shared };
			}),
		);
		const best = steps.toSorted((a, b) => a.weight - b.weight).at(-1);
		return best && { turn: best.turn, text: shown(best.call) };
	}

	function keep(note: Note): void {
		const { id, advisorName: advisor, severity, title, text } = note;
		const known = notes.get(id) ?? { turn: audit.turns, step: stepFor(note), end: "agent" as const };
		notes.set(id, { ...known, id, advisor, severity, title, text });
	}

	core.subscribe(({ event, effects }: Commit) => {
		if (event.type === "run.responded") Object.assign(audit, addRequest(audit, event.usage));
		for (const effect of effects) {
			if (effect.type === "saveSnapshot") {
				const { notes: pending, ended = [], marks = [] } = effect.snapshot;
				for (const note of pending) keep(note);
				for (const { id, fate } of ended) Object.assign(notes.get(id) ?? {}, { end: fate });
				for (const { id, outcome } of marks) Object.assign(notes.get(id) ?? {}, { outcome });
			}
			if (effect.type === "settleCall" && effect.outcome === "refused") {
				const call = turns[audit.turns - 1]?.find(({ id }) => id === effect.call.id);
				const step = { turn: audit.turns, text: call ? shown(call) : "" };
				audit.stoppedCalls.push({ turn: step.turn, risk: effect.call.risk, command: step.text, note: effect.note?.id });
				Object.assign(notes.get(effect.note?.id ?? "") ?? {}, { step });
			}
			if (effect.type === "finishRun" && effect.outcome.status === "completed") audit.reviews++;
			if (effect.type === "endAttempt")
				audit.failures.push({ turn: audit.turns, advisor: effect.plan.name, cause: effect.cause });
		}
	});

	return {
		audit,
		async finish(redact) {
			const short = async (text: string): Promise<string> => cut(oneLine((await redact([text])).join("")), STEP_CHARS);
			for (const { id } of core.view().notes.pending) Object.assign(notes.get(id) ?? {}, { end: "inbox" });
			for (const note of notes.values()) note.step &&= { ...note.step, text: await short(note.step.text) };
			for (const call of audit.stoppedCalls) call.command = await short(call.command);
			return { ...audit, notes: [...notes.values()] };
		},
	};
}
