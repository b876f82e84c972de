/** Facts with no life cycle of their own: the id sequence, settings, spend, and what became of past notes. */
import { produce } from "immer";
import type { Event, Message } from "./events.ts";
import {
	AUDITOR,
	type ClosedNote,
	type Fate,
	type Mark,
	type Note,
	type Policy,
	type Usage,
	type Verdict,
} from "./vocabulary.ts";
import { fingerprint, gist } from "./wording.ts";

/** How many notes of each fate are remembered. Delivered and dismissed ones are what refuses a repeat. */
export const REMEMBERED: Record<Fate, number> = { delivered: 200, dismissed: 1000, withdrawn: 50, dropped: 50 };

const MARKS_REMEMBERED = 1000;
const VERDICTS_REMEMBERED = 20;
const NOTHING_TO_CHECK: Verdict = { isAsked: true, files: 0, fixed: 0, declined: 0, sent: 0, open: [], waiting: [] };

export interface Ledger {
	seq: number;
	/** The risky calls of this process. A provider may use the same id for two. */
	calls: number;
	policy: Policy;
	closed: ClosedNote[];
	/** At most one for each note, oldest first. */
	marks: Mark[];
	/** The latest of this process, oldest first. */
	verdicts: Verdict[];
	usage: Record<string, Usage>;
	models: Record<string, string>;
	/** The last snapshot that was written or restored, as JSON, without its id sequence and its changes. */
	saved: string;
	readOnly?: boolean;
}

export const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, usd: 0 };

export const EMPTY_LEDGER: Ledger = {
	seq: 0,
	calls: 0,
	// Inert until the settings are loaded.
	policy: {
		watchByDefault: false,
		headless: false,
		hold: "all",
		catchUp: { enabled: false, baseMs: 0, capMs: 0 },
		interruptFrom: "never",
		notifyBlockers: false,
		reviewTimeoutMs: 0,
		wakesPerPrompt: 0,
		sessionUsd: null,
		concurrentRuns: 1,
		consult: { model: null, onDone: false, whenStuck: 0, timeoutMs: 0 },
	},
	closed: [],
	marks: [],
	verdicts: [],
	usage: {},
	models: {},
	saved: "",
};

export function addUsage(a: Usage = NO_USAGE, b: Usage): Usage {
	return {
		input: a.input + b.input,
		output: a.output + b.output,
		cacheRead: a.cacheRead + b.cacheRead,
		cacheWrite: a.cacheWrite + b.cacheWrite,
		usd: a.usd + b.usd,
	};
}

export function spentUsd(ledger: Ledger): number {
	return Object.values(ledger.usage).reduce((sum, usage) => sum + usage.usd, 0);
}

export function toClosed({ id, advisor, severity, text }: Note, fate: Fate): ClosedNote {
	return { id, advisor, severity, fingerprint: fingerprint(text), gist: gist(text), fate };
}

export function close(ledger: Ledger, note: Note, fate: Fate): Ledger {
	return produce(ledger, ({ closed }) => {
		closed.push(toClosed(note, fate));
		const alike = closed.filter((other) => other.fate === fate);
		if (alike.length > REMEMBERED[fate])
			closed.splice(
				closed.findIndex((other) => other.fate === fate),
				1,
			);
	});
}

/** A result is about every prompt of its process, so none may be forgotten there. */
function withVerdict(ledger: Ledger, verdict: Verdict): Ledger {
	const verdicts = [...ledger.verdicts, verdict];
	return { ...ledger, verdicts: ledger.policy.owesResult ? verdicts : verdicts.slice(-VERDICTS_REMEMBERED) };
}

export function record(ledger: Ledger, event: Event | Message): Ledger {
	switch (event.type) {
		case "config.loaded":
			return { ...ledger, policy: event.policy };
		case "run.requested":
		case "task.requested":
		case "note.proposed":
			return { ...ledger, seq: ledger.seq + 1 };
		case "call.proposed":
			return { ...ledger, calls: ledger.calls + 1 };
		case "run.responded":
		case "audit.spent": {
			const owner = event.type === "audit.spent" ? AUDITOR : event.advisor;
			return { ...ledger, usage: { ...ledger.usage, [owner]: addUsage(usageOf(ledger.usage, owner), event.usage) } };
		}
		case "verdict.reached":
			return withVerdict(ledger, event.verdict);
		case "change.absent":
			return ledger.policy.owesResult ? withVerdict(ledger, NOTHING_TO_CHECK) : ledger;
		case "note.marked": {
			const others = ledger.marks.filter(({ id }) => id !== event.mark.id);
			return { ...ledger, marks: [...others, event.mark].slice(-MARKS_REMEMBERED) };
		}
		case "note.returned": {
			const other = ({ id }: { id: string }): boolean => id !== event.note;
			return { ...ledger, closed: ledger.closed.filter(other), marks: ledger.marks.filter(other) };
		}
		case "user.choseModel":
			return produce(ledger, ({ models }) => {
				if (event.selector === null) delete models[event.advisorId];
				else models[event.advisorId] = event.selector;
			});
		case "session.restored": {
			const { snapshot, delivered, usage } = event;
			const closed = [
				...(snapshot.ended ?? []).slice(-REMEMBERED.dropped),
				...delivered.slice(-REMEMBERED.delivered),
				...snapshot.dismissed.slice(-REMEMBERED.dismissed),
			];
			return {
				...ledger,
				seq: Math.max(ledger.seq, snapshot.seq),
				closed,
				marks: (snapshot.marks ?? []).slice(-MARKS_REMEMBERED),
				usage,
				models: snapshot.models,
				readOnly: event.readOnly,
			};
		}
		default:
			return ledger;
	}
}

/** Only own keys count, because an advisor may be called `constructor`. */
export function usageOf(usage: Record<string, Usage>, advisor: string): Usage {
	return (Object.hasOwn(usage, advisor) && usage[advisor]) || NO_USAGE;
}
