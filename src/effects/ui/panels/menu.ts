/** A menu as data. The terminal draws it as an overlay, and other clients get the host's plain dialog. */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { KeyId } from "@earendil-works/pi-tui";
import type { App } from "../../app.ts";
import { oneLine } from "../../base/text.ts";
import { answering } from "../register.ts";
import { MenuPanel, type Position } from "./menu-panel.ts";

/** The session, and the client that the user is looking at. */
export interface Screen {
	app: App;
	ctx: ExtensionContext;
}

export interface Action {
	run(): unknown;
	/** `stay` runs under the open menu. `return` needs the screen, and the menu comes back after it. */
	after: "stay" | "return" | "close";
}

export interface Row {
	/** For a row that may move while the menu is open. The cursor moves with it. */
	id?: string;
	label: string;
	value?: string;
	/** Shown below the list while the row is selected. */
	about?: string;
	/** The current choice: ticked, and selected at first. */
	current?: boolean;
	enter: Action;
	keys?: Partial<Record<KeyId, Action>>;
}

export interface Menu {
	title: string;
	/** Asked again for each frame. */
	pages(): { name: string; rows: Row[] }[];
	hint: string;
	/** `modal` leaves letters to the rows' keys until another letter, or `/`, starts the search. */
	search?: "always" | "modal";
	firstPage?: string;
	/** Asked before the menu comes back. */
	isOver?(): boolean;
}

/** Over the editor, where pi's own selectors open. */
export const OVERLAY = {
	overlay: true,
	overlayOptions: { width: "100%", anchor: "bottom-center", margin: { bottom: 1 } },
} as const;

export const stay = (run: Action["run"]): Action => ({ run, after: "stay" });
export const leave = (run: Action["run"]): Action => ({ run, after: "return" });
export const close = (run: Action["run"] = () => {}): Action => ({ run, after: "close" });

export function onePage(rows: () => Row[]): Menu["pages"] {
	return () => [{ name: "", rows: rows() }];
}

export function requireDialogs({ ctx, app }: Screen): void {
	if (!ctx.hasUI)
		throw new Error(`That needs an interactive session. /${app.host.command} help lists the direct commands.`);
}

export async function showMenu(screen: Screen, menu: Menu): Promise<void> {
	requireDialogs(screen);
	const position: Position = {
		page: Math.max(
			0,
			menu.pages().findIndex(({ name }) => name === menu.firstPage),
		),
		query: "",
	};
	for (;;) {
		const action = await (screen.ctx.mode === "tui" ? inOverlay(screen, menu, position) : inDialogs(screen, menu));
		if (action) await answering(screen.app, async () => void (await action.run()));
		if (!action || action.after === "close" || menu.isOver?.()) return;
	}
}

async function inOverlay({ app, ctx }: Screen, menu: Menu, position: Position): Promise<Action | undefined> {
	let stop = (): void => {};
	const chosen = ctx.ui.custom<Action | undefined>((tui, theme, _keys, done) => {
		stop = app.runtime.subscribe(() => tui.requestRender());
		return new MenuPanel(menu, position, tui, theme, done);
	}, OVERLAY);
	return chosen.finally(() => stop());
}

async function inDialogs({ ctx }: Screen, menu: Menu): Promise<Action | undefined> {
	const pages = menu.pages();
	const name =
		pages.length === 1
			? pages[0]?.name
			: (menu.firstPage ??
				(await ctx.ui.select(
					menu.title,
					pages.map((page) => page.name),
				)));
	const rows = pages.find((page) => page.name === name)?.rows ?? [];
	if (rows.length === 0) return undefined;
	const labels = rows.map(({ label, value, current }) =>
		oneLine(`${label}${value ? `: ${value}` : ""}${current ? " ✓" : ""}`),
	);
	const picked = await ctx.ui.select([menu.title, name].filter(Boolean).join(" · "), labels);
	return rows[labels.indexOf(picked ?? "")]?.enter;
}

/** One of a few options, or nothing if the user backs out. */
export async function choose<T>(
	screen: Screen,
	title: string,
	options: (Omit<Row, "enter"> & { is: T })[],
): Promise<T | undefined> {
	let chosen: T | undefined;
	const rows = options.map((option) => ({ ...option, enter: close(() => (chosen = option.is)) }));
	await showMenu(screen, {
		title,
		pages: onePage(() => rows),
		hint: "enter selects · esc backs out",
		search: "always",
	});
	return chosen;
}

/** Several of the options, in the order in which they were switched on. */
export async function chooseMany(
	screen: Screen,
	title: string,
	options: readonly string[],
	initial: string[],
): Promise<string[] | undefined> {
	let ticked = initial;
	let saved: string[] | undefined;
	const save = close(() => (saved = ticked));
	const inTerminal = screen.ctx.mode === "tui";
	const rows = (): Row[] => [
		...options.map((option): Row => {
			const toggle = stay(
				() => (ticked = ticked.includes(option) ? ticked.filter((other) => other !== option) : [...ticked, option]),
			);
			const label = `[${ticked.includes(option) ? "x" : " "}] ${option}`;
			return {
				label,
				about: `In order: ${ticked.join(", ")}`,
				enter: inTerminal ? save : toggle,
				keys: { tab: toggle, space: toggle, "ctrl+s": save },
			};
		}),
		...(inTerminal ? [] : [{ label: "Save", enter: save }]),
	];
	await showMenu(screen, {
		title,
		pages: onePage(rows),
		hint: "tab toggles · enter saves · esc cancels",
		search: "always",
	});
	return saved;
}
