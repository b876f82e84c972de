/**
 * What stands above the editor: an overview of the runs, or one run's conversation in place of Main's. Only the view
 * changes. Whatever is typed still goes to the primary.
 */
import type { Theme } from "@earendil-works/pi-coding-agent";
import { isKeyRelease, type KeyId, matchesKey, type TUI, visibleWidth } from "@earendil-works/pi-tui";
import type { Task } from "../../../machines/vocabulary.ts";
import type { App } from "../../app.ts";
import type { Roles } from "../../advisors/role/roles.ts";
import { count, oneLine } from "../../base/text.ts";
import { fitted, unfailing, wrap } from "../cards.ts";
import { scrollOf } from "../panels/pager.ts";
import { feedLines } from "../panels/stream.ts";
import { runDetails, STATUS_COLORS, summaryOf } from "./run-card.ts";

const WIDGET = "advisor:runs";
const RUNS_IN_CYCLE = 8;
const RUNS_IN_OVERVIEW = 5;
/** Our own three lines, the editor, the footer, and what the host keeps of the transcript. */
const RESERVED_ROWS = 13;

/** The host's screen has this, though its interface does not declare it. Only an editor has the inner method. */
interface Focused {
	getFocusedComponent?(): { isShowingAutocomplete?(): boolean } | null;
}

function focusedEditor(screen: TUI | undefined): ReturnType<Required<Focused>["getFocusedComponent"]> {
	const focused = (screen as Focused | undefined)?.getFocusedComponent?.();
	return focused?.isShowingAutocomplete ? focused : null;
}

/** In fullscreen, pi keeps the page keys for its transcript unless the editor asks for them. Its own answer is inherited. */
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

function needsAttention({ status, unread }: Task): boolean {
	return unread || status === "queued" || status === "running";
}

export function createWorkspace(app: App, getRoles: () => Roles): Workspace {
	let view:
		| { id: string; top: number; last: number; inspector: boolean; lines: ReturnType<typeof feedLines> }
		| undefined;
	let expanded = false;
	let screen: TUI | undefined;
	let installed = false;
	let closed = false;
	const height = (): number => Math.max(3, (screen?.terminal.rows ?? 24) - RESERVED_ROWS);

	function overview(theme: Theme): string[] {
		const tasks = getRoles().tasks().filter(needsAttention);
		// A single run in the foreground has its tool card.
		if (tasks.length === 0 || (tasks.length === 1 && !tasks[0]?.plan.background)) return [];
		const states = tasks.map(({ status, unread }) => (unread ? "unread" : status));
		const counts = [...new Set(states)].map((state) => `${states.filter((other) => other === state).length} ${state}`);
		const rows = (expanded ? tasks.slice(-RUNS_IN_OVERVIEW) : []).flatMap(({ id, plan, status }) => {
			const run = getRoles().find(id);
			const milestones = run.feed.items.filter(({ kind }) => kind === "call").slice(-3, -1);
			return [
				` ${theme.fg(STATUS_COLORS[status], `${id} ${plan.name} · ${status}`)} ${summaryOf(run)}`,
				...milestones.map(({ text }) => theme.fg("dim", `    ${oneLine(text.slice(0, 300))}`)),
			];
		});
		return [theme.fg("muted", ` Runs: ${counts.join(", ")} · alt+s lists them · alt+↓ inspects`), ...rows];
	}

	function conversation(width: number, theme: Theme, shown: NonNullable<typeof view>): string[] {
		const run = getRoles().find(shown.id);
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
		shown.last = Math.max(0, lines.length - height());
		const from = Math.min(shown.top, shown.last);
		const rule = (text: string): string =>
			theme.fg("accent", `── ${text} ${"─".repeat(Math.max(0, width - 4 - visibleWidth(text)))}`);
		return [
			rule(`${run.id} ${run.plan.name} · ${summaryOf(run) || run.plan.model}`),
			...Array.from({ length: height() }, (_, index) => lines[from + index] ?? ""),
			theme.fg("dim", `↑↓ scroll · alt+i inspector${run.unread ? " · alt+a marks read" : ""} · esc Main`),
			rule(`INSPECTING ${run.plan.name} · ${run.status}${run.unread ? " · unread" : ""} ── input → main`),
		];
	}

	/** Keys that are meant for a dialog, a draft or pi's own dequeue are left alone. */
	function press(data: string): boolean {
		const { ctx } = app.host;
		if (focusedEditor(screen)?.isShowingAutocomplete?.() !== false || isKeyRelease(data)) return false;
		const is = (key: KeyId): boolean => matchesKey(data, key);
		const cycle = [
			undefined,
			...getRoles()
				.tasks()
				.slice(-RUNS_IN_CYCLE)
				.reverse()
				.map(({ id }) => id),
		];
		const step = is("alt+down") ? 1 : is("alt+up") && !ctx.hasPendingMessages() ? -1 : 0;
		const empty = ctx.ui.getEditorText() === "";
		const scroll = empty ? scrollOf(data, height()) : undefined;
		if (step !== 0 && cycle.length > 1)
			workspace.focus(cycle.at((Math.max(0, cycle.indexOf(view?.id)) + step) % cycle.length));
		else if (!view) return false;
		else if (is("alt+i"))
			Object.assign(view, { inspector: !view.inspector, top: view.inspector ? Number.POSITIVE_INFINITY : 0 });
		else if (is("alt+a")) app.runtime.dispatch({ type: "task.acknowledged", task: view.id });
		else if (is("escape") && empty) view = undefined;
		else if (scroll === undefined) return false;
		else {
			const next = Math.max(0, Math.min(view.top, view.last) + scroll);
			view.top = next >= view.last ? Number.POSITIVE_INFINITY : next;
		}
		workspace.redraw();
		return true;
	}

	function install(): void {
		const { ui } = app.host.ctx;
		installed = true;
		ui.setWidget(WIDGET, (tui, theme) => {
			screen = tui;
			return {
				invalidate() {},
				render(width) {
					if (
						!getRoles()
							.tasks()
							.some(({ id }) => id === view?.id)
					)
						view = undefined;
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
			const run = id === undefined ? undefined : getRoles().find(id);
			view = run && {
				id: run.id,
				top: Number.POSITIVE_INFINITY,
				last: 0,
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
			if (closed || app.host.ctx.mode !== "tui") return;
			if (!installed) install();
			screen?.requestRender();
		},
	};
	app.runtime.subscribe(({ event, trace }) => {
		closed = event.type === "session.closed";
		if (trace.some(({ chart }) => chart === "task" || chart === "run")) screen?.requestRender();
	});
	return workspace;
}
