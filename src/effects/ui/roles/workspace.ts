/**
 * What stands above the editor: an overview of the runs, or one run's conversation in place of Main's. Only the view
 * changes. Whatever is typed still goes to the primary.
 */
import type { Theme } from "@earendil-works/pi-coding-agent";
import { isKeyRelease, type KeyId, matchesKey, type TUI, visibleWidth } from "@earendil-works/pi-tui";
import { isOver, type Task } from "../../../machines/vocabulary.ts";
import { runDetails, summaryOf } from "../../advisors/role/dossier.ts";
import type { Roles } from "../../advisors/role/roles.ts";
import { count, oneLine } from "../../base/text.ts";
import type { Feed } from "../../model/feed.ts";
import type { Core } from "../../ports.ts";
import { fitted, unfailing, wrap } from "../cards.ts";
import { feedLines } from "../panels/feed-lines.ts";
import type { Scroller } from "../panels/scroller.ts";
import { createScroller } from "../panels/scroller.ts";
import type { Surface } from "../surface.ts";
import { STATUS_COLORS } from "./run-card.ts";

const WIDGET = "advisor:runs";
const RUNS_IN_CYCLE = 8;
const RUNS_IN_OVERVIEW = 5;
/** Our own three lines, the editor, the footer, and what the host keeps of the transcript. */
const RESERVED_ROWS = 13;

/** The host's screen has this, though its interface does not declare it. Only an editor has the inner method. */
interface FocusTracker {
	getFocusedComponent?(): { isShowingAutocomplete?(): boolean } | null;
}

function focusedEditor(screen: TUI | undefined): ReturnType<Required<FocusTracker>["getFocusedComponent"]> {
	const focused = (screen as FocusTracker | undefined)?.getFocusedComponent?.();
	return focused?.isShowingAutocomplete ? focused : null;
}

/**
 * In fullscreen, pi keeps the page keys for its transcript unless the editor asks for them. The editor's own
 * answer is a property of its class, so deleting ours brings that one back.
 */
function claimPageKeys(editor: object | null, claimed: boolean): void {
	if (claimed) Reflect.defineProperty(editor ?? {}, "capturesViewportInput", { value: true, configurable: true });
	else Reflect.deleteProperty(editor ?? {}, "capturesViewportInput");
}

export interface Workspace {
	/** The run in view. Without one, it is Main. */
	readonly focused: string | undefined;
	focus(id: string | undefined): void;
	expand(expanded: boolean | "toggle"): void;
	redraw: () => void;
}

function needsAttention(task: Task): boolean {
	return task.unread || !isOver(task);
}

export function createWorkspace(parts: { core: Core; surface: Surface }, roles: Roles): Workspace {
	let view: { id: string; scroller: Scroller; inspector: boolean; lines: ReturnType<typeof feedLines> } | undefined;
	let expanded = false;
	let screen: TUI | undefined;
	let installed = false;
	let closed = false;
	const height = (): number => Math.max(3, (screen?.terminal.rows ?? 24) - RESERVED_ROWS);

	function overview(theme: Theme): string[] {
		const tasks = roles.tasks().filter(needsAttention);
		// A single run in the foreground has its tool card.
		if (tasks.length === 0 || (tasks.length === 1 && !tasks[0]?.plan.background)) return [];
		const states = tasks.map(({ status, unread }) => (unread ? "unread" : status));
		const counts = [...new Set(states)].map((state) => `${states.filter((other) => other === state).length} ${state}`);
		const rows = (expanded ? tasks.slice(-RUNS_IN_OVERVIEW) : []).flatMap(({ id, plan, status }) => {
			const run = roles.find(id);
			const milestones = run.feed.items.filter(({ kind }) => kind === "call").slice(-3, -1);
			return [
				` ${theme.fg(STATUS_COLORS[status], `${id} ${plan.name} · ${status}`)} ${summaryOf(run)}`,
				...milestones.map(({ text }) => theme.fg("dim", `    ${oneLine(text.slice(0, 300))}`)),
			];
		});
		return [theme.fg("muted", ` Tasks: ${counts.join(", ")} · alt+s lists them · alt+↓ inspects`), ...rows];
	}

	function conversation(width: number, theme: Theme, shown: NonNullable<typeof view>): string[] {
		const run = roles.find(shown.id);
		const recent = run.feed.items
			.filter(({ kind }) => kind === "call")
			.slice(-5)
			.map(({ text }) => `  ${oneLine(text.slice(0, 200))}`);
		const inspector = [
			`task: ${run.task}`,
			...runDetails(run).facts,
			`recent: ${count(recent.length, "call")}`,
			...recent,
		];
		const lines = shown.inspector ? wrap(inspector.join("\n"), width) : shown.lines(width, theme);
		const visible = shown.scroller.window(lines).shown;
		const rule = (text: string): string =>
			theme.fg("accent", `── ${text} ${"─".repeat(Math.max(0, width - 4 - visibleWidth(text)))}`);
		return [
			rule(`${run.id} ${run.plan.name} · ${summaryOf(run) || run.plan.model}`),
			...Array.from({ length: height() }, (_, index) => visible[index] ?? ""),
			theme.fg("dim", `↑↓ scroll · alt+i inspector${run.unread ? " · alt+a marks read" : ""} · esc Main`),
			rule(`INSPECTING ${run.plan.name} · ${run.status}${run.unread ? " · unread" : ""} ── input → main`),
		];
	}

	/** Keys that are meant for a dialog, a draft or pi's own dequeue are left alone. */
	function press(data: string): boolean {
		const ctx = parts.surface.ctx();
		if (focusedEditor(screen)?.isShowingAutocomplete?.() !== false || isKeyRelease(data)) return false;
		const is = (key: KeyId): boolean => matchesKey(data, key);
		// pi-tui also reads these two as alt+down and alt+up, and the first is the inbox's key.
		if (is("alt+n") || is("alt+p")) return false;
		const cycle = [
			undefined,
			...roles
				.tasks()
				.slice(-RUNS_IN_CYCLE)
				.reverse()
				.map(({ id }) => id),
		];
		const step = is("alt+down") ? 1 : is("alt+up") && !ctx.hasPendingMessages() ? -1 : 0;
		const empty = ctx.ui.getEditorText() === "";
		if (step !== 0 && cycle.length > 1)
			workspace.focus(cycle.at((Math.max(0, cycle.indexOf(view?.id)) + step) % cycle.length));
		else if (!view) return false;
		else if (is("alt+i"))
			Object.assign(view, {
				inspector: !view.inspector,
				scroller: createScroller(height, view.inspector ? "end" : "top"),
			});
		else if (is("alt+a")) parts.core.dispatch({ type: "task.acknowledged", task: view.id });
		else if (is("escape") && empty) view = undefined;
		else if (!empty || !view.scroller.press(data)) return false;
		workspace.redraw();
		return true;
	}

	function install(): void {
		const { ui } = parts.surface.ctx();
		installed = true;
		ui.setWidget(WIDGET, (tui, theme) => {
			screen = tui;
			return {
				invalidate() {},
				render(width) {
					if (!roles.tasks().some(({ id }) => id === view?.id)) view = undefined;
					claimPageKeys(focusedEditor(tui), view !== undefined);
					const lines = unfailing(() => (closed ? [] : view ? conversation(width, theme, view) : overview(theme)));
					return lines.map((line) => fitted(line, width));
				},
			};
		});
		ui.onTerminalInput((data) => (!closed && press(data) ? { consume: true } : undefined));
	}

	const workspace: Workspace = {
		get focused() {
			return view?.id;
		},
		focus(id) {
			const run = id === undefined ? undefined : roles.find(id);
			view = run && {
				id: run.id,
				scroller: createScroller(height, "end"),
				inspector: false,
				lines: feedLines(run.feed),
			};
			workspace.redraw();
		},
		expand(wanted) {
			expanded = wanted === "toggle" ? !expanded : wanted;
			workspace.redraw();
		},
		redraw() {
			if (closed || parts.surface.ctx().mode !== "tui") return;
			if (!installed) install();
			followFeeds();
			screen?.requestRender();
		},
	};
	const followed = new WeakSet<Feed>();
	function followFeeds(): void {
		for (const { feed } of roles
			.tasks()
			.filter((task) => !isOver(task))
			.map(({ id }) => roles.find(id))) {
			if (!followed.has(feed)) feed.subscribe(workspace.redraw);
			followed.add(feed);
		}
	}
	parts.core.subscribe(({ event, trace }) => {
		closed = event.type === "session.closed";
		if (trace.some(({ chart }) => chart === "task" || chart === "run")) screen?.requestRender();
	});
	return workspace;
}
