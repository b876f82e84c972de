/** What is known of a role's task beyond its state, and that in words. */

import type { Task, Usage } from "../../../machines/vocabulary.ts";
import { describeUsage } from "../../base/amounts.ts";
import { oneLine } from "../../base/text.ts";
import type { Feed } from "../../model/feed.ts";
import type { Assessment } from "../kind.ts";
import type { TaskInput } from "./role.ts";

export interface Answer extends Assessment {
	text: string;
	error?: string;
	files: string[];
	usage?: Usage;
}

/** The texts of a task, which the charts never hold. */
export interface Dossier {
	task: string;
	feed: Feed;
	result: Answer;
	/** Absent for a task from before a reload. */
	live?: TaskInput;
}

export interface RunDetails {
	id: string;
	status: Task["status"];
	summary: string;
	facts: string[];
}

/** What the primary is told. Cost, files and paths stay in the card. */
export function answerOf({ id, status, result, live }: Task & Dossier): string {
	if (status === "queued" || status === "running") return `Run ${id} is ${status}. subagent_result fetches its answer.`;
	if (status !== "completed") {
		const earlier = result.text && `\n\nIts answer before the follow-up:\n${result.text}`;
		return `Run ${id} ended as ${status}, with no ${earlier && "new "}answer${result.error ? `: ${result.error}` : ""}.${earlier}`;
	}
	return [
		`Run ${id}${result.verdict ? ` · verdict: ${result.verdict} · confidence: ${result.confidence}` : ""}`,
		result.text || "Its answer is no longer on disk.",
		result.stoppedBy && "⏳ turn budget reached, so this answer may be partial. subagent_send continues the run.",
		result.truncated && "Its context was cut to fit contextMaxBytes or the model's window.",
		...(live?.assignment.remarks ?? []),
	]
		.filter(Boolean)
		.join("\n\n");
}

/** Its latest activity while it works, and then the gist of its result. */
export function summaryOf({ status, result, feed }: Task & Dossier): string {
	const activity = feed.items.findLast(({ kind }) => kind === "call" || kind === "said" || kind === "event")?.text;
	const outcome = [result.verdict, result.stoppedBy && "⏳ partial", result.error ?? result.text]
		.filter(Boolean)
		.join(" · ");
	return oneLine((status === "running" ? (activity ?? "thinking") : status === "queued" ? "" : outcome).slice(0, 400));
}

export function runDetails(run: Task & Dossier): RunDetails {
	const { id, status, plan, result } = run;
	const facts = [
		`model: ${plan.model}`,
		`usage: ${result.usage ? describeUsage(result.usage) : "none"}`,
		`files: ${result.files.join(", ") || "none"}`,
		`artifacts: ${plan.artifacts}`,
	];
	return { id, status, summary: summaryOf(run), facts };
}
