/** Draws a menu in the terminal, in the manner of pi's own screens, and turns keys into its actions. */
import { getSelectListTheme, type Theme } from "@earendil-works/pi-coding-agent";
import {
	type Component,
	fuzzyFilter,
	Input,
	type KeyId,
	matchesKey,
	SelectList,
	type TUI,
} from "@earendil-works/pi-tui";
import { messageOf, oneLine } from "../../base/text.ts";
import { fitted, frame, wrap } from "../cards.ts";
import type { Action, Menu, Row } from "./rows.ts";

const SIDEBAR_FROM = 84;
const SIDEBAR_WIDTH = 18;
const ABOUT_LINES = 4;
const BANNER_LINES = 2;
/** The border, the search line, the scroll position, the description, the hint and the gaps between them. */
const CHROME_LINES = 10 + ABOUT_LINES;

/** Outlives the panel, so that a menu comes back as it was left. */
export interface MenuPosition {
	page: number;
	query: string;
	row?: number;
	/** The id of the row that was last drawn as selected. */
	id?: string;
}

/** The rows that have every word of the query, first those that have them in their label. */
function containing(rows: Row[], query: string): Row[] {
	const wanted = query.toLowerCase().split(/\s+/);
	const has = (text: string): boolean => wanted.every((word) => text.toLowerCase().includes(word));
	const found = rows.filter(({ label, words = "" }) => has(`${label} ${words}`));
	return found.sort((a, b) => Number(has(b.label)) - Number(has(a.label)));
}

export class MenuPanel implements Component {
	readonly capturesViewportInput = true;
	private readonly input = new Input();
	private readonly menu: Menu;
	private readonly position: MenuPosition;
	private readonly tui: TUI;
	private readonly theme: Theme;
	private readonly done: (action: Action | undefined) => void;
	private typing: boolean;
	private problem = "";
	/** Actions run one after another, so that two quick toggles do not both read the old value. */
	private keys = Promise.resolve();

	constructor(menu: Menu, position: MenuPosition, tui: TUI, theme: Theme, done: (action: Action | undefined) => void) {
		this.menu = menu;
		this.position = position;
		this.tui = tui;
		this.theme = theme;
		this.done = done;
		this.typing = menu.search === "always";
		this.input.setValue(position.query);
		position.row ??= Math.max(
			0,
			this.rows().findIndex((row) => row.current),
		);
	}

	invalidate(): void {}

	handleInput(data: string): void {
		this.keys = this.keys
			.then(() => this.press(data))
			.catch((error) => {
				this.problem = messageOf(error);
			})
			.then(() => this.tui.requestRender());
	}

	render(width: number): string[] {
		const { theme, menu, position } = this;
		const names = menu.pages().map(({ name }) => name);
		const tab = (name: string, index: number): string =>
			index === position.page && !position.query ? theme.bold(theme.fg("accent", name)) : theme.fg("muted", name);
		return frame(theme, "border", menu.title, width, (inner) => {
			const sidebar = names.length > 1 && inner >= SIDEBAR_FROM;
			const body = this.body(sidebar ? inner - SIDEBAR_WIDTH : inner);
			const tabs = names.map(tab);
			const narrow =
				inner < names.join("  ").length
					? `${tabs[position.page]} (${position.page + 1}/${names.length})`
					: tabs.join("  ");
			const columns = sidebar
				? body.map((line, index) => fitted(tabs[index] ?? "", SIDEBAR_WIDTH) + line)
				: [...(names.length > 1 ? [narrow] : []), ...body];
			const banner = wrap(menu.banner?.() ?? "", inner).filter(Boolean);
			return [...banner, ...columns, ...wrap(menu.hint, inner).map((line) => theme.fg("dim", line))];
		});
	}

	/** A search covers every page, starting with the one in view. */
	private rows(): Row[] {
		const pages = this.menu.pages();
		const { page, query } = this.position;
		if (!query) return pages[page]?.rows ?? [];
		const search = (filter: (rows: Row[]) => Row[]): Row[] =>
			[...pages.slice(page), ...pages.slice(0, page)].flatMap(({ name, rows }) =>
				filter(rows).map((row) => (name ? { ...row, label: `${name} › ${row.label}` } : row)),
			);
		// The letters of almost any word can be picked out of a long title, so titles match loosely only as a last resort.
		const titled = pages.some(({ rows }) => rows.some(({ words }) => words));
		const exact = titled ? search((rows) => containing(rows, query)) : [];
		return exact.length > 0 ? exact : search((rows) => fuzzyFilter(rows, query, (row) => row.label));
	}

	private list(rows: Row[], width: number): SelectList {
		const items = rows.map(({ label, value, current }, index) => ({
			value: String(index),
			label: oneLine(`${label}${current ? " ✓" : ""}`),
			description: value && oneLine(value),
		}));
		const layout = { minPrimaryColumnWidth: 12, maxPrimaryColumnWidth: Math.max(12, Math.min(60, width - 18)) };
		const list = new SelectList(
			items,
			this.height(),
			{ ...getSelectListTheme(), noMatch: () => this.theme.fg("muted", "  Nothing here") },
			layout,
		);
		const { position } = this;
		const followed = position.id === undefined ? -1 : rows.findIndex(({ id }) => id === position.id);
		position.row = followed >= 0 ? followed : Math.max(0, Math.min(position.row ?? 0, rows.length - 1));
		position.id = rows[position.row]?.id;
		list.setSelectedIndex(position.row);
		return list;
	}

	private height(): number {
		const longest = Math.max(...this.menu.pages().map(({ rows }) => rows.length));
		const chrome = CHROME_LINES + (this.menu.banner ? BANNER_LINES : 0);
		return Math.max(3, Math.min(longest, this.tui.terminal.rows - chrome));
	}

	private body(width: number): string[] {
		const rows = this.rows();
		const list = this.list(rows, width);
		const about = this.problem || (rows[Number(list.getSelectedItem()?.value)]?.about ?? "");
		const aboutLines = wrap(about, width - 2)
			.slice(0, ABOUT_LINES)
			.map((line) => this.theme.fg(this.problem ? "error" : "muted", `  ${line}`));
		const padded = (lines: readonly string[], length: number): string[] =>
			Array.from({ length }, (_, index) => lines[index] ?? "");
		const search = this.typing
			? this.input.render(width)
			: [this.theme.fg("dim", `> ${oneLine(this.position.query) || "/ to search"}`)];
		return [
			...(this.menu.search ? [...search, ""] : []),
			...padded([...list.render(width), "", ...aboutLines], this.height() + 2 + ABOUT_LINES),
		];
	}

	private async press(data: string): Promise<void> {
		const { menu, position } = this;
		const rows = this.rows();
		const list = this.list(rows, SIDEBAR_FROM);
		const row = rows[Number(list.getSelectedItem()?.value)];
		const is = (...keys: KeyId[]): boolean => keys.some((key) => matchesKey(data, key));
		const keyed = Object.entries({ ...menu.keys, ...row?.keys }).find(
			([key]) => is(key as KeyId) && !(this.typing && /^(shift\+)?.$/.test(key)),
		);
		const action = keyed?.[1] ?? (is("enter") ? row?.enter : undefined);
		this.problem = "";

		if (action?.after === "stay") await action.run();
		else if (action) this.done(action);
		else if (is("escape", "ctrl+c")) {
			if (this.typing && menu.search === "modal") this.typing = false;
			else this.done(undefined);
		} else if (is("tab", "shift+tab")) {
			const pages = menu.pages().length;
			Object.assign(position, {
				page: (position.page + (is("tab") ? 1 : pages - 1)) % pages,
				row: 0,
				id: undefined,
				query: "",
			});
			this.input.setValue("");
		} else if (is("up", "down", "pageUp", "pageDown")) {
			list.handleInput(data);
			Object.assign(position, { row: Number(list.getSelectedItem()?.value ?? 0), id: undefined });
		} else if (menu.search && !this.typing && is("/")) this.typing = true;
		else if (menu.search) {
			this.input.handleInput(data);
			if (this.input.getValue() === position.query) return;
			this.typing = true;
			Object.assign(position, { query: this.input.getValue(), row: 0, id: undefined });
		}
	}
}
