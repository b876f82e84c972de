/** What is known of a role's task beyond its state, and that in words. */

import { isOver, type Task } from "../../../machines/vocabulary.ts";
import { describeUsage } from "../../base/amounts.ts";
import { oneLine } from "../../base/text.ts";
import type { Feed } from "../../model/feed.ts";
import type { Answer, Recorder } from "./artifacts.ts";
import type { TaskInput } from "./role.ts";

/** The texts of a task, which the charts never hold. */
export interface Dossier {
	task: string;
	feed: Feed;
	result: Answer;
	/** These two are absent for a task from before a reload. */
	live?: TaskInput;
	recorder?: Recorder;
}

export interface RunDetails {
	id: string;
	status: Task["status"];
	summary: string;
	facts: string[];
}

/** What the primary is told. Cost, files and paths stay in the card. */
export function answerOf({ id, status, result, live }: Task & Dossier): string {
	if (!isOver({ status }))
		return `Run ${id} is ${status}. Its end will not wake you, so if you need its answer before you finish, wait for it with subagent_result.`;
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
