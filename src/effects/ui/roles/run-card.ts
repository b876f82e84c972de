/** A role's run in words: for the primary, and as the card of the tool call that started it. */
import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import type { Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import type { Task } from "../../../machines/vocabulary.ts";
import { isRecord } from "../../config/kinds.ts";
import type { Dossier } from "../../advisors/role/role.ts";
import { oneLine, textOf } from "../../base/text.ts";
import { fitted, markdown, wrap } from "../cards.ts";
import { describeUsage } from "../status-report.ts";

export const STATUS_COLORS: Record<Task["status"], ThemeColor> = {
	queued: "muted",
	running: "accent",
	completed: "success",
	failed: "error",
	aborted: "warning",
	interrupted: "warning",
};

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

function drawn(render: (width: number) => readonly string[]): Component {
	return { render, invalidate() {} };
}

export function runCall(name: string, args: unknown, theme: Theme): Component {
	const words = isRecord(args)
		? [args.agent, args.id, args.task, args.message].filter((word) => typeof word === "string")
		: [];
	return drawn((width) => [
		fitted(
			`${theme.fg("toolTitle", theme.bold(name))} ${theme.fg("muted", oneLine(words.join(" ").slice(0, 400)))}`,
			width,
		),
	]);
}

/** One row under the call's, until it is expanded. A consult has no run of its own, and shows its answer whole. */
export function runResult(
	{ content, details }: AgentToolResult<unknown>,
	{ expanded }: { expanded: boolean },
	theme: Theme,
): Component {
	const body = markdown(textOf(content));
	if (!isRecord(details) || !("facts" in details)) return body;
	const { id, status, summary, facts } = details as unknown as RunDetails;
	const headline = `${theme.fg(STATUS_COLORS[status], `${id} ${status}`)} ${oneLine(summary)}`;
	return drawn((width) =>
		expanded && status === "completed"
			? [...body.render(width), ...wrap(facts.join("\n"), width).map((line) => theme.fg("dim", line))]
			: [fitted(headline, width)],
	);
}
