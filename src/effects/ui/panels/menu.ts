import { oneLine } from "../../base/text.ts";
import { answering } from "../answering.ts";
import { type Parts, panel, type Screen } from "../parts.ts";
import { MenuPanel, type MenuPosition } from "./menu-panel.ts";
import type { Action, Menu, Row } from "./rows.ts";
import { closing, OVERLAY, onePage, stay } from "./rows.ts";

const USES = ["core", "notices", "platform"] as const;
type Needs = Parts<(typeof USES)[number]>;

export function requireDialogs({ ctx, parts }: Screen<Needs>): void {
	if (!ctx.hasUI)
		throw new Error(`That needs an interactive session. /${parts.platform.command} help lists the direct commands.`);
}

async function menuPanel(screen: Screen<Needs>, menu: Menu): Promise<void> {
	requireDialogs(screen);
	const position: MenuPosition = {
		page: Math.max(
			0,
			menu.pages().findIndex(({ name }) => name === menu.firstPage),
		),
		query: "",
	};
	for (;;) {
		const action = await (screen.ctx.mode === "tui" ? inOverlay(screen, menu, position) : inDialogs(screen, menu));
		if (action) await answering(screen.parts, async () => void (await action.run()));
		if (!action || action.after === "close" || menu.isOver?.()) return;
	}
}

export const showMenu = panel(USES, menuPanel);

async function inOverlay(
	{ parts, ctx }: Screen<Needs>,
	menu: Menu,
	position: MenuPosition,
): Promise<Action | undefined> {
	let stop = (): void => {};
	const chosen = ctx.ui.custom<Action | undefined>((tui, theme, _keys, done) => {
		stop = parts.core.subscribe(() => tui.requestRender());
		return new MenuPanel(menu, position, tui, theme, done);
	}, OVERLAY);
	return chosen.finally(() => stop());
}

async function inDialogs({ ctx }: Screen<Needs>, menu: Menu): Promise<Action | undefined> {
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
	const title = [menu.title, name].filter(Boolean).join(" · ");
	const picked = await ctx.ui.select([title, menu.banner?.()].filter(Boolean).join("\n"), labels);
	return rows[labels.indexOf(picked ?? "")]?.enter;
}

/** One of a few options, or nothing if the user backs out. */
export async function choose<T>(
	screen: Screen<Needs>,
	title: string,
	options: (Omit<Row, "enter"> & { is: T })[],
): Promise<T | undefined> {
	let chosen: T | undefined;
	const rows = options.map((option) => ({ ...option, enter: closing(() => (chosen = option.is)) }));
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
	screen: Screen<Needs>,
	title: string,
	options: readonly string[],
	initial: string[],
): Promise<string[] | undefined> {
	let ticked = initial;
	let saved: string[] | undefined;
	const save = closing(() => (saved = ticked));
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
