/** The footer's row, the inbox widget and a subagent's status events: three views that follow the state. */
import type { Theme } from "@earendil-works/pi-coding-agent";
import type { PendingNote } from "../../machines/effects.ts";
import type { View, WatcherView } from "../../machines/views.ts";
import { SEVERITIES } from "../../machines/vocabulary.ts";
import { showDollars } from "../base/amounts.ts";
import { count, cut, oneLine } from "../base/text.ts";
import { splitLevel } from "../config/routes.ts";
import type { SEGMENTS, Values } from "../config/table.ts";
import { fitted, SEVERITY_COLORS } from "./cards.ts";
import type { Parts } from "./parts.ts";

type Needs = Parts<"core" | "platform" | "runs" | "settings" | "surface">;

const CAUSE_CHARS = 60;
const WIDGET_NOTES = 3;
const MARKS = { nit: "•", concern: "▲", blocker: "■" };

function sum(view: View, amount: (watcher: WatcherView) => number): number {
	return view.watchers.reduce((total, watcher) => total + amount(watcher), 0);
}

function stateOf({ mode, sealed, watchers, world }: View): string {
	if (sealed) return "OFF — SETTINGS BROKEN";
	if (mode === "paused") return "PAUSED";
	if (mode !== "on" || watchers.length === 0) return "OFF";
	if (world.overBudget) return "LIMIT REACHED";
	const failure = watchers.find((watcher) => watcher.failure)?.failure;
	if (failure) return `ERROR — ${cut(failure.cause, CAUSE_CHARS)}`;
	return watchers.every(({ phase }) => phase === "no_model") ? "NO MODEL" : "ON";
}

function routesOf(view: View): ReturnType<typeof splitLevel>[] {
	return view.mode === "on" ? view.watchers.flatMap(({ model }) => (model ? splitLevel(model) : [])) : [];
}

function distinct(texts: (string | undefined)[]): string {
	return [...new Set(texts)].join(", ");
}

const SEGMENT_TEXTS: Record<(typeof SEGMENTS)[number], (view: View, values: Values) => string> = {
	state: (view) => `advisor: ${stateOf(view)}`,
	model: (view) => distinct(routesOf(view).map(({ name }) => name.split("/").at(-1))),
	thinking: (view) => distinct(routesOf(view).flatMap(({ level }) => (level === "off" ? [] : level))),
	activity(view) {
		const phases = view.watchers.map(({ phase }) => phase);
		const retrying = view.watchers.find(({ phase }) => phase === "retrying");
		const reviews = sum(view, (watcher) => watcher.reviews);
		const unseen = Math.max(0, ...view.watchers.map((watcher) => watcher.unseen));
		const held = view.underway.filter((note) => note.place === "held").length;
		const parts = [
			view.world.call && `checking ${view.world.call.risk}`,
			view.primaryWaits
				? "agent waits for review"
				: phases.includes("reviewing")
					? "reviewing"
					: retrying && `retrying after ${Math.ceil(retrying.retryMs / 1000)} s`,
			view.runs.some(({ plan }) => plan.purpose === "consult") && "consulting",
			reviews > 0 && count(reviews, "review"),
			unseen > 0 && `${unseen} pending`,
			held > 0 && `${held} held`,
		];
		return parts.filter(Boolean).join(" · ");
	},
	queue: ({ inbox }) => (inbox.length > 0 ? `${inbox.length} queued` : ""),
	severity: ({ inbox }) =>
		SEVERITIES.toReversed()
			.map((level) => [level, inbox.filter((note) => note.severity === level).length] as const)
			.flatMap(([level, notes]) => (notes > 0 ? `${level}×${notes}` : []))
			.join(" "),
	latest({ inbox }, values) {
		const note = inbox.at(-1);
		return note
			? `${MARKS[note.severity]} "${cut(oneLine(note.title ?? note.text), values["statusRow.notePreviewChars"])}"`
			: "";
	},
	cost: ({ spentUsd }) => (spentUsd > 0 ? showDollars(spentUsd) : ""),
};

function iconOf(view: View): string {
	const state = stateOf(view);
	if (view.inbox.some((note) => note.severity === "blocker")) return "🛑";
	if (view.inbox.some((note) => note.severity === "concern") || view.sealed || /^(ERROR|LIMIT)/.test(state)) return "⚠️";
	return { PAUSED: "⏸️", OFF: "💤", "NO MODEL": "⏳" }[state] ?? "🧭";
}

export function statusRow(view: View, values: Values): string {
	const chosen = values["statusRow.leadingIcon"];
	const icon = chosen.toLowerCase() === "auto" ? iconOf(view) : /^(none|off|false)$/i.test(chosen) ? "" : chosen;
	const segments = values["statusRow.fields"].map((field) => SEGMENT_TEXTS[field](view, values)).filter(Boolean);
	return values["statusRow.enabled"] ? oneLine(`${icon} ${segments.join(" · ")}`) : "";
}

function widgetLines(inbox: PendingNote[], theme: Theme | undefined): string[] {
	const lines = inbox.slice(-WIDGET_NOTES).map(({ severity, title, text }) => {
		const label = `${MARKS[severity]} ${severity}`;
		return `${theme?.fg(SEVERITY_COLORS[severity], label) ?? label} ${cut(oneLine(title ?? text), 300)}`;
	});
	const heading = `Advisor inbox · ${count(inbox.length, "note")} · alt+n opens it`;
	return [theme?.fg("dim", heading) ?? heading, ...lines];
}

/** What a parent process is told of a subagent's advisor. */
function telemetry(parts: Needs, view: View, closed: boolean): object {
	const phases = view.watchers.map(({ phase, failure }) => (failure && phase !== "reviewing" ? "error" : phase));
	const known = (["paused", "reviewing", "error", "idle", "no_model"] as const).find((phase) => phases.includes(phase));
	const { advisors, root } = parts.settings.config;
	const lastReviewAt = Math.max(0, ...view.watchers.map(({ spec }) => parts.runs.memoryOf(spec.id).lastReviewAt ?? 0));
	return {
		state: closed
			? "stopped"
			: root === ""
				? "starting"
				: (known ?? (phases.includes("out_of_budget") ? "paused" : "off")),
		models: view.watchers.map(
			({ spec, model }) => splitLevel(model ?? advisors.find(({ id }) => id === spec.id)?.values.model ?? "").name,
		),
		reviews: sum(view, (watcher) => watcher.reviews),
		...(lastReviewAt > 0 && { lastReviewAt }),
	};
}

/** The state as data, for extensions that draw a footer of their own. */
function stateAsData(view: View): object {
	const { mode, sealed, watchers, primaryWaits, spentUsd } = view;
	return {
		mode,
		sealed,
		reviews: sum(view, (watcher) => watcher.reviews),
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

	function draw(closed = false): void {
		const view = parts.core.view();
		const status = parts.platform.isSubagent() && telemetry(parts, view, closed);
		if (status && changed("telemetry", status)) parts.surface.pi.events.emit("pi-advisor:status", status);
		const summary = stateAsData(view);
		if (!closed && changed("summary", summary)) parts.surface.pi.events.emit("pi-advisor:state", summary);

		const { ui, hasUI, mode } = parts.surface.ctx();
		const { values, root } = parts.settings.config;
		if (!hasUI || closed || root === "") return;
		const row = statusRow(view, values);
		if (changed("row", row)) ui.setStatus("advisor", row || undefined);

		const placement = values.inboxWidget;
		const lines =
			placement !== "off" && view.inbox.length > 0
				? widgetLines(view.inbox, mode === "tui" ? ui.theme : undefined)
				: [];
		if (!changed("widget", lines.length > 0 && [placement, lines])) return;
		if (placement === "off" || lines.length === 0) ui.setWidget("advisor", undefined);
		else if (mode !== "tui") ui.setWidget("advisor", lines, { placement });
		else
			ui.setWidget(
				"advisor",
				() => ({ render: (width) => lines.map((line) => fitted(` ${line}`, width)), invalidate() {} }),
				{ placement },
			);
	}

	shown.set("widget", "false");
	parts.core.subscribe(({ event }) => draw(event.type === "session.closed"));
	parts.settings.subscribe(() => draw());
}
