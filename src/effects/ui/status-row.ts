/** Keeps the footer's row, the inbox widget and the events for other extensions in step with the state. */
import type { Effect } from "../../machines/effects.ts";
import type { View } from "../../machines/views.ts";
import { splitLevel } from "../config/routes.ts";
import { fitted } from "./cards.ts";
import { widgetLines } from "./inbox-widget.ts";
import type { Parts } from "./parts.ts";
import { reviewsOf, statusRow } from "./status-text.ts";

type Needs = Parts<"core" | "notices" | "platform" | "settings" | "surface">;

function completesReview(effect: Effect): boolean {
	return effect.type === "finishRun" && effect.outcome.status === "completed" && !effect.plan.advisor.startsWith("@");
}

/** What a parent process is told of a subagent's advisor. */
function telemetry(parts: Needs, view: View, closed: boolean, lastReviewAt: number): object {
	const phases = view.watchers.map(({ phase, failure }) => (failure && phase !== "reviewing" ? "error" : phase));
	const known = (["paused", "reviewing", "error", "idle", "no_model"] as const).find((phase) => phases.includes(phase));
	const { advisors, root } = parts.settings.config;
	return {
		state: closed
			? "stopped"
			: root === ""
				? "starting"
				: (known ?? (phases.includes("out_of_budget") ? "paused" : "off")),
		models: view.watchers.map(
			({ spec, model }) => splitLevel(model ?? advisors.find(({ id }) => id === spec.id)?.values.model ?? "").name,
		),
		reviews: reviewsOf(view),
		...(lastReviewAt > 0 && { lastReviewAt }),
	};
}

/** The state as data, for extensions that draw a footer of their own. */
function stateAsData(view: View): object {
	const { mode, sealed, watchers, primaryWaits, spentUsd } = view;
	return {
		mode,
		sealed,
		reviews: reviewsOf(view),
		unseen: Math.max(0, ...watchers.map(({ unseen }) => unseen)),
		held: view.underway.filter(({ place }) => place === "held").length,
		inbox: view.inbox.length,
		phases: watchers.map(({ phase }) => phase),
		failing: watchers.some(({ failure }) => failure),
		primaryWaits,
		consulting: view.runs.some(({ plan }) => plan.purpose === "consult"),
		spentUsd,
	};
}

export function followState(parts: Needs): void {
	const shown = new Map<string, string>();
	const changed = (what: string, value: unknown): boolean => {
		const before = shown.get(what);
		return before !== shown.set(what, JSON.stringify(value)).get(what);
	};

	let lastReviewAt = 0;

	function draw(closed = false): void {
		const view = parts.core.view();
		const status = parts.platform.isSubagent() && telemetry(parts, view, closed, lastReviewAt);
		if (status && changed("telemetry", status)) parts.surface.pi.events.emit("pi-advisor:status", status);
		const summary = stateAsData(view);
		if (!closed && changed("summary", summary)) parts.surface.pi.events.emit("pi-advisor:state", summary);

		const { ui, hasUI, mode } = parts.surface.ctx();
		const { values, root } = parts.settings.config;
		if (!hasUI || closed || root === "") return;
		const row = statusRow(view, values, mode === "tui" ? process.stdout.columns : undefined);
		if (changed("row", row)) ui.setStatus("advisor", row || undefined);

		const placement = values.inboxWidget === "belowEditor" ? "belowEditor" : "aboveEditor";
		const lines = widgetLines(view, values.inboxWidget, parts.platform.command, mode === "tui" ? ui.theme : undefined);
		if (!changed("widget", lines.length > 0 && [placement, lines])) return;
		if (lines.length === 0) ui.setWidget("advisor", undefined);
		else if (mode !== "tui") ui.setWidget("advisor", lines, { placement });
		else
			ui.setWidget(
				"advisor",
				() => ({ render: (width) => lines.map((line) => fitted(` ${line}`, width)), invalidate() {} }),
				{ placement },
			);
	}

	/** The host takes the row as plain text, so a new width needs a new row. */
	function resized(): void {
		try {
			draw();
		} catch (error) {
			parts.notices.crashed(error);
		}
	}

	shown.set("widget", "false");
	parts.core.subscribe(({ event, effects }) => {
		if (effects.some(completesReview)) lastReviewAt = Date.now();
		if (event.type === "session.restored" && parts.surface.ctx().mode === "tui")
			process.stdout.off("resize", resized).on("resize", resized);
		if (event.type === "session.closed") process.stdout.off("resize", resized);
		draw(event.type === "session.closed");
	});
	parts.settings.subscribe(() => draw());
}
