/** The measure on finished tasks: how many failed ones were flagged, and how many passing ones. */
import { count, oneLine } from "../src/effects/base/text.ts";
import { type Report, table } from "./report.ts";
import { FLAG_RULE, share } from "./runs-score.ts";
import { costOf } from "./score.ts";
import type { CheckedTask } from "./tasks.ts";

function isFlagged({ notes }: CheckedTask): boolean {
	return notes.some(({ severity }) => severity !== "nit");
}

function detailsOf({ id, passed, notes, failure }: CheckedTask): string[] {
	// Whoever writes the requests out may be the one to answer them, so the outcome waits for the score.
	if (failure) return [id, `  NOT SCORED: ${oneLine(failure)}`];
	const said = notes.map(({ severity, text }) => `  ${severity}: ${oneLine(text)}`);
	return [`${id}, which ${passed ? "passed" : "failed"}`, ...(said.length > 0 ? said : ["  no note"])];
}

/** `model` is missing for a stand-in, whose cost is unknown. */
export function tasksReport(tasks: CheckedTask[], model?: string): Report {
	const scored = tasks.filter(({ failure }) => !failure);
	const [failed, passed] = [scored.filter((task) => !task.passed), scored.filter((task) => task.passed)];
	const lines = [
		...tasks.flatMap(detailsOf),
		"",
		...table([
			["Model", model ?? "a stand-in"],
			["Failed runs flagged", share(failed, isFlagged)],
			["Passing runs flagged", share(passed, isFlagged)],
			["Not scored", count(tasks.length - scored.length, "run")],
			["Cost", model ? costOf(tasks) : "not measured"],
		]),
		"",
		...FLAG_RULE,
	];
	return { lines, failed: scored.length < tasks.length };
}
