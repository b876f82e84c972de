/** The card of a tool call that starts a consult or a role's run. */
import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import type { Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import type { Task } from "../../../machines/vocabulary.ts";
import type { RunDetails } from "../../advisors/role/dossier.ts";
import { isRecord } from "../../base/records.ts";
import { oneLine, textOf } from "../../base/text.ts";
import { fitted, markdown, wrap } from "../cards.ts";

export const STATUS_COLORS: Record<Task["status"], ThemeColor> = {
	queued: "muted",
	running: "accent",
	completed: "success",
	failed: "error",
	aborted: "warning",
	interrupted: "warning",
};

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
