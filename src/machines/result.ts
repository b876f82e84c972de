/** What a headless process comes to. Its last lines, its report and its exit code all show this one view. */
import type { NotesView } from "./named-views.ts";
import { type NoteSummary, noteSummaries } from "./note-states.ts";
import { bySeverity, isWaiting } from "./verdict-view.ts";
import { rank, type Severity, type Verdict } from "./vocabulary.ts";

export const FAILING_LEVELS = ["concern", "blocker"] as const satisfies Severity[];
export type FailingLevel = (typeof FAILING_LEVELS)[number];

/** The hosts use 1, and 128 and above for a signal. */
export const EXIT_CODES = { passed: 0, badFlag: 2, noteLeft: 3, notChecked: 4 } as const;

export interface Result {
	/** A note outranks a gap in the check, so that a job which tolerates an outage still fails for what was found. */
	status: "passed" | "noteLeft" | "notChecked";
	/** The status with its reason, in one sentence. */
	summary: string;
	verdicts: Verdict[];
	notes: NoteSummary[];
}

/** It never reached the primary, or it did and nobody has closed it. */
export function isLeft({ state }: NoteSummary): boolean {
	return state === "open" || isWaiting(state);
}

/** A pass needs a verdict, and each must cover its whole change. A later prompt's says nothing of an earlier one's work. */
function gapIn(verdicts: Verdict[]): string | undefined {
	if (verdicts.length === 0) return "no prompt or review came to a verdict";
	const cause = verdicts.find((verdict) => verdict.cause !== undefined)?.cause;
	if (cause !== undefined) return cause;
	return verdicts.some(({ isWhole }) => isWhole === false) ? "the review saw only a part of the change" : undefined;
}

export function resultOf(view: { verdicts: Verdict[]; notes: NotesView }, failOn: FailingLevel): Result {
	const { verdicts } = view;
	const notes = noteSummaries(view.notes);
	// A second opinion is an answer, and no finding.
	const failing = notes.filter(
		(note) => isLeft(note) && !note.advisor.startsWith("@") && rank(note.severity) >= rank(failOn),
	);
	if (failing.length > 0) {
		const open = failing.filter(({ state }) => state === "open").map(({ severity }) => severity);
		const waiting = failing.filter(({ state }) => state !== "open").map(({ severity }) => severity);
		const amounts = [...bySeverity(open, "open"), ...bySeverity(waiting, "waiting")];
		return { status: "noteLeft", summary: `Failed: ${amounts.join(", ")}.`, verdicts, notes };
	}
	const gap = gapIn(verdicts);
	if (gap !== undefined)
		return { status: "notChecked", summary: `Failed, as the work was not checked: ${gap}.`, verdicts, notes };
	const levels = FAILING_LEVELS.filter((level) => rank(level) >= rank(failOn)).join(" or ");
	return { status: "passed", summary: `Passed: no ${levels} is left.`, verdicts, notes };
}
