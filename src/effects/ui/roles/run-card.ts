/** The card of a tool call that starts a consult or a role's run. */
import type { Theme, ThemeColor, ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import { isOver, type Task } from "../../../machines/vocabulary.ts";
import { answerOf, type RunDetails, runDetails } from "../../advisors/role/dossier.ts";
import type { Roles } from "../../advisors/role/roles.ts";
import { isRecord } from "../../base/records.ts";
import { oneLine, textOf } from "../../base/text.ts";
import { fitted, markdown, unfailing, wrap } from "../cards.ts";

export const STATUS_COLORS: Record<Task["status"], ThemeColor> = {
	queued: "muted",
	running: "accent",
	completed: "success",
	failed: "error",
	aborted: "warning",
	interrupted: "warning",
};

function drawn(render: (width: number) => readonly string[]): Component {
	return { render: (width) => unfailing(() => render(width)), invalidate() {} };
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

interface ShownRun extends RunDetails {
	text: string;
}

/**
 * A call that left its run at work shows what has become of the run since. It leaves out the run's activity, because
 * the host redraws the whole screen when a row changes that has scrolled away.
 */
function latest(roles: Roles, left: ShownRun): ShownRun | undefined {
	const task = roles.tasks().find(({ id }) => id === left.id);
	if (!task) return undefined;
	if (!isOver(task)) return { ...left, status: task.status, summary: "in the background" };
	const run = roles.find(task.id);
	return { ...runDetails(run), text: answerOf(run) };
}

/** One row under the call's, until it is expanded. A consult has no run of its own, and shows its answer whole. */
export function runResult(roles: Roles): ToolDefinition["renderResult"] {
	return ({ content, details }, { expanded, isPartial }, theme) => {
		if (!isRecord(details) || !("facts" in details)) return markdown(textOf(content));
		const given = { ...(details as unknown as RunDetails), text: textOf(content) };
		let body: { text: string; component: Component } | undefined;
		return drawn((width) => {
			const shown = isPartial || isOver(given) ? given : latest(roles, given);
			if (!shown) return [fitted(theme.fg("muted", `${given.id} ran in the background`), width)];
			const { id, status, summary, facts, text } = shown;
			if (!expanded || status !== "completed")
				return [fitted(`${theme.fg(STATUS_COLORS[status], `${id} ${status}`)} ${oneLine(summary)}`, width)];
			if (body?.text !== text) body = { text, component: markdown(text) };
			return [...body.component.render(width), ...wrap(facts.join("\n"), width).map((line) => theme.fg("dim", line))];
		});
	};
}
