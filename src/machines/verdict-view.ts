/** The verdict in numbers and in words. The terminal, `/advisor review`, the report file and the exit code all use this. */
import { type NoteState, noteSummaries } from "./note-states.ts";
import type { Situation } from "./situation.ts";
import { type Mark, SEVERITIES, type Tally, type Verdict } from "./vocabulary.ts";
import { count } from "./wording.ts";

const QUOTED_CHARS = 50;
const WAITING: NoteState[] = ["held", "waiting", "sending"];

const TESTS: Record<NonNullable<Verdict["tests"]>, string> = {
	passed: "",
	failed: " The last test run failed.",
	unfinished: " The last test run has not ended.",
	stale: " Tests have not run since the last edit.",
};

export function isWaiting(state: NoteState): boolean {
	return WAITING.includes(state);
}

/** What has become of the watchers' notes, from the one with this number on. */
export function tallyOf({ notes: pending, closed, open, marks }: Situation, firstNote: number): Tally {
	const notes = noteSummaries({ pending, closed, open, marks }).filter(
		({ id, advisor }) => Number(id.slice(1)) >= firstNote && !advisor.startsWith("@"),
	);
	const having = (...states: NoteState[]): Tally["open"] =>
		notes.filter(({ state }) => states.includes(state)).map(({ severity }) => severity);
	return {
		fixed: having("fixed").length,
		declined: having("declined").length,
		sent: having("delivered", "useful").length,
		open: having("open"),
		waiting: having(...WAITING),
	};
}

export function bySeverity(severities: Tally["open"], state: string): string[] {
	return SEVERITIES.toReversed().flatMap((level) => {
		const alike = severities.filter((severity) => severity === level);
		return alike.length > 0 ? `${count(alike.length, level)} ${state}` : [];
	});
}

export function describeVerdict(verdict: Verdict): string {
	const { files = 0, isWhole = true, tests = "passed", cause, fixed, declined, sent, open, waiting } = verdict;
	const findings = [
		...(fixed > 0 ? [`${fixed} fixed`] : []),
		...(declined > 0 ? [`${declined} declined`] : []),
		...(sent > 0 ? [`${count(sent, "note")} sent`] : []),
		...bySeverity(open, "open"),
		...bySeverity(waiting, "waiting"),
	].join(", ");
	if (cause !== undefined) return `Not checked: ${cause}.${findings && ` So far: ${findings}.`}${TESTS[tests]}`;
	const what = isWhole ? `Checked ${count(files, "file")}` : `Checked part of the change to ${count(files, "file")}`;
	return `${what}: ${findings || "nothing found"}.${TESTS[tests]}`;
}

export function describeOutcome({ id, outcome, reason }: Mark, gist: string): string {
	const note = `Note ${id} (${gist.replace(/\s+/g, " ").slice(0, QUOTED_CHARS).toWellFormed()}${gist.length > QUOTED_CHARS ? "…" : ""})`;
	if (outcome === "declined") return `${note} was declined by the agent${reason ? `: ${reason}` : "."}`;
	return outcome === "fixed" ? `${note} is fixed.` : `${note} was mistaken.`;
}
