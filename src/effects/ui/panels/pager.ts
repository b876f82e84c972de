/** A scrollable, read-only overlay. Other clients get the text as a message. */
import type { Theme } from "@earendil-works/pi-coding-agent";
import { type KeyId, matchesKey } from "@earendil-works/pi-tui";
import { frame } from "../cards.ts";
import { OVERLAY, type Screen } from "./menu.ts";

const CHROME_LINES = 4;

export interface Page {
	title(): string;
	lines(width: number, theme: Theme): readonly string[];
	/** For clients without overlays. */
	text(): string;
	/** Starts at the end, and stays there as the content grows. Returns the way to stop. */
	follow?(redraw: () => void): () => void;
	/** Each closes the pager, which then resolves to the key. */
	keys?: KeyId[];
	hint?: string;
}

/** How far a key scrolls, in lines. */
export function scrollOf(data: string, height: number): number | undefined {
	const half = Math.ceil(height / 2);
	const moves: [KeyId, number][] = [
		["up", -1],
		["down", 1],
		["pageUp", -height],
		["pageDown", height],
		["ctrl+u", -half],
		["ctrl+d", half],
		["home", Number.NEGATIVE_INFINITY],
		["end", Number.POSITIVE_INFINITY],
	];
	return moves.find(([key]) => matchesKey(data, key))?.[1];
}

export async function showPage({ app, ctx }: Screen, page: Page): Promise<KeyId | undefined> {
	if (ctx.mode !== "tui") return void app.notices.card({ level: "plain", text: page.text() });
	let stop: (() => void) | undefined;
	const closed = ctx.ui.custom<KeyId | undefined>((tui, theme, _keys, done) => {
		let top = page.follow ? Number.POSITIVE_INFINITY : 0;
		let last = 0;
		const height = (): number => Math.max(1, tui.terminal.rows - CHROME_LINES);
		stop = page.follow?.(() => tui.requestRender());
		return {
			capturesViewportInput: true,
			invalidate() {},
			render: (width) =>
				frame(theme, "border", page.title(), width, (inner) => {
					const lines = page.lines(inner, theme);
					last = Math.max(0, lines.length - height());
					const from = Math.min(top, last);
					const shown = lines.slice(from, from + height());
					const where = last > 0 && `${from + 1}–${from + shown.length}/${lines.length} · ↑↓ scroll`;
					return [...shown, theme.fg("dim", [where, page.hint, "esc closes"].filter(Boolean).join(" · "))];
				}),
			handleInput(data) {
				const key = page.keys?.find((candidate) => matchesKey(data, candidate));
				if (key || matchesKey(data, "escape") || matchesKey(data, "ctrl+c") || matchesKey(data, "q")) return done(key);
				const next = Math.max(0, Math.min(top, last) + (scrollOf(data, height()) ?? 0));
				top = next >= last ? Number.POSITIVE_INFINITY : next;
				tui.requestRender();
			},
		};
	}, OVERLAY);
	return closed.finally(() => stop?.());
}
