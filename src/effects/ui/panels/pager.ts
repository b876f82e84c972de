/** A scrollable, read-only overlay. Other clients get the text as a message. */
import type { Theme } from "@earendil-works/pi-coding-agent";
import { type KeyId, matchesKey } from "@earendil-works/pi-tui";
import { frame } from "../cards.ts";
import { type Parts, panel, type Screen } from "../parts.ts";
import { OVERLAY } from "./rows.ts";
import { createScroller } from "./scroller.ts";

const USES = ["notices"] as const;
type Needs = Parts<(typeof USES)[number]>;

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

async function pagePanel({ parts, ctx }: Screen<Needs>, page: Page): Promise<KeyId | undefined> {
	if (ctx.mode !== "tui") return void parts.notices.card({ level: "plain", text: page.text() });
	let stop: (() => void) | undefined;
	const closed = ctx.ui.custom<KeyId | undefined>((tui, theme, _keys, done) => {
		const scroller = createScroller(() => Math.max(1, tui.terminal.rows - CHROME_LINES), page.follow ? "end" : "top");
		stop = page.follow?.(() => tui.requestRender());
		return {
			capturesViewportInput: true,
			invalidate() {},
			render: (width) =>
				frame(theme, "border", page.title(), width, (inner) => {
					const lines = page.lines(inner, theme);
					const { from, shown } = scroller.window(lines);
					const where = shown.length < lines.length && `${from + 1}–${from + shown.length}/${lines.length} · ↑↓ scroll`;
					return [...shown, theme.fg("dim", [where, page.hint, "esc closes"].filter(Boolean).join(" · "))];
				}),
			handleInput(data) {
				const key = page.keys?.find((candidate) => matchesKey(data, candidate));
				if (key || matchesKey(data, "escape") || matchesKey(data, "ctrl+c") || matchesKey(data, "q")) return done(key);
				if (scroller.press(data)) tui.requestRender();
			},
		};
	}, OVERLAY);
	return closed.finally(() => stop?.());
}

export const showPage = panel(USES, pagePanel);
