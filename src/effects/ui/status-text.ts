/** The words of the footer's row, fitted to a width. */
import { truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import type { View } from "../../machines/views.ts";
import { isUndoNotice, SEVERITIES } from "../../machines/vocabulary.ts";
import { showDollars } from "../base/amounts.ts";
import { count, cut, oneLine } from "../base/text.ts";
import { splitLevel } from "../config/routes.ts";
import type { SEGMENTS, Values } from "../config/table.ts";
import { SEVERITY_MARKS } from "./cards.ts";

const CAUSE_CHARS = 60;
const SHORTEST_COLUMNS = 16;

/** What a row that is too wide gives up, first to last. A long note and a long cause are cut before they go. */
const SACRIFICES = [
	"total",
	"thinking",
	"model",
	"reviews",
	"pending",
	"severity",
	"longNote",
	"longCause",
	"held",
	"work",
	"latest",
	"queue",
	"cost",
	"wait",
] as const;

/** The texts of the row's pieces. The state is never given up. */
type StatusPieces = Partial<Record<(typeof SACRIFICES)[number] | "state", string | false>>;

export function reviewsOf(view: View): number {
	return view.watchers.reduce((total, { reviews }) => total + reviews, 0);
}

function stateOf({ mode, sealed, watchers: all, overBudget }: View): { state: string; cause?: string } {
	const watchers = all.filter(({ phase }) => phase !== "off");
	if (sealed) return { state: "OFF — SETTINGS BROKEN" };
	if (mode === "paused") return { state: "PAUSED" };
	if (mode !== "on" || watchers.length === 0) return { state: "OFF" };
	if (overBudget) return { state: "SPENDING LIMIT REACHED" };
	const failure = watchers.find((watcher) => watcher.failure)?.failure;
	if (failure) return { state: "ERROR", cause: cut(oneLine(failure.cause), CAUSE_CHARS) };
	return { state: watchers.every(({ phase }) => phase === "no_model") ? "NO MODEL" : "ON" };
}

function iconOf(view: View): string {
	const { state } = stateOf(view);
	if (view.inbox.some((note) => note.severity === "blocker")) return "🛑";
	if (view.inbox.some((note) => note.severity === "concern") || view.sealed || /^(ERROR|SPENDING)/.test(state))
		return "⚠️";
	return { PAUSED: "⏸️", OFF: "💤", "NO MODEL": "⏳" }[state] ?? "🧭";
}

function distinct(texts: (string | undefined)[]): string {
	return [...new Set(texts)].join(", ");
}

function joined(...texts: (string | false | undefined)[]): string {
	return texts.filter(Boolean).join(" · ");
}

function piecesOf(view: View, values: Values): StatusPieces {
	const { inbox, watchers, call, primaryWaits, spentUsd } = view;
	const { state, cause } = stateOf(view);
	const running = view.mode === "on" ? watchers.filter(({ phase }) => phase !== "off") : [];
	const routes = running.flatMap(({ model }) => (model ? splitLevel(model) : []));
	const retrying = watchers.find(({ phase }) => phase === "retrying");
	const reviewing = watchers.some(({ phase }) => phase === "reviewing");
	const unseen = Math.max(0, ...watchers.map((watcher) => watcher.unseen));
	const held = view.underway.filter(({ place }) => place === "held").length;
	const note = inbox.at(-1);
	const levels = distinct(routes.flatMap(({ level }) => (level === "off" ? [] : level)));
	return {
		state,
		longCause: cause,
		model: distinct(routes.map(({ name }) => name.split("/").at(-1))),
		thinking: levels && `${levels} thinking`,
		wait: joined(
			call && (call.stage === "settling" ? `${call.risk} waits` : `checking ${call.risk}`),
			primaryWaits && "agent waits for review",
		),
		work: joined(
			!primaryWaits && (reviewing ? "reviewing" : retrying && `retrying after ${Math.ceil(retrying.retryMs / 1000)} s`),
			view.runs.some(({ plan }) => plan.purpose === "consult") && "getting a second opinion",
		),
		reviews: reviewsOf(view) > 0 && count(reviewsOf(view), "review"),
		pending: unseen > 0 && `${count(unseen, "turn")} to review`,
		held: held > 0 && `${count(held, "note")} to recheck`,
		queue: inbox.length > 0 && `${count(inbox.length, "note")} waiting`,
		severity: SEVERITIES.toReversed()
			.map((level) => [level, inbox.filter((note) => note.severity === level && !isUndoNotice(note)).length] as const)
			.flatMap(([level, notes]) => (notes > 0 ? count(notes, level) : []))
			.join(", "),
		latest: note && SEVERITY_MARKS[note.severity],
		longNote: note && cut(oneLine(note.title ?? note.text), values["statusRow.notePreviewChars"]),
		cost: spentUsd > 0 && showDollars(spentUsd),
		// The host's own figure, in the line above, includes ours.
		total: " (part of the session's cost)",
	};
}

const SEGMENT_TEXTS: Record<(typeof SEGMENTS)[number], (pieces: StatusPieces) => string | false | undefined> = {
	state: ({ state, longCause }) => `advisor: ${state}${longCause ? ` — ${longCause}` : ""}`,
	model: ({ model }) => model,
	thinking: ({ thinking }) => thinking,
	activity: ({ wait, work, reviews, pending, held }) => joined(wait, work, reviews, pending, held),
	queue: ({ queue }) => queue,
	severity: ({ severity }) => severity,
	latest: ({ latest, longNote }) => latest && `${latest} "${longNote}"`,
	cost: ({ cost, total }) => cost && `${cost}${total || ""}`,
};

/** Without `columns`, nothing is left out. */
export function statusRow(view: View, values: Values, columns?: number): string {
	if (!values["statusRow.enabled"]) return "";
	const chosen = values["statusRow.leadingIcon"];
	const icon = chosen.toLowerCase() === "auto" ? iconOf(view) : /^(none|off|false)$/i.test(chosen) ? "" : chosen;
	const pieces = piecesOf(view, values);
	const row = (): string =>
		oneLine(`${icon} ${joined(...values["statusRow.fields"].map((field) => SEGMENT_TEXTS[field](pieces)))}`);
	for (const name of SACRIFICES) {
		const excess = columns ? visibleWidth(row()) - columns : 0;
		if (excess <= 0) break;
		const text = pieces[name] || "";
		pieces[name] =
			(name === "longNote" || name === "longCause") &&
			truncateToWidth(text, Math.max(SHORTEST_COLUMNS, visibleWidth(text) - excess), "…");
	}
	return row();
}
