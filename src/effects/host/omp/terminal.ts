/** What Oh My Pi's terminal has no call for: cards that the model never sees, and Enter on an empty editor. */
import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { type Component, matchesKey, type TUI } from "@earendil-works/pi-tui";
import type { Card } from "../../ports.ts";

const CARDS_IN_A_ROW = 4;
/** The margins of a notification. */
const PADDING = 2;
const PROBE_WIDGET = "advisor:terminal";

export interface Cards {
	render?: (card: Card, theme: Theme) => Component;
	/** `place` changes when the conversation moves on. */
	show(ctx: ExtensionContext, card: Card, place: unknown): void;
}

/** A card is drawn into a notification, since any message that the host shows is also sent to the model. */
export function createCards(): Cards {
	let row: { place: unknown; cards: Card[] } = { place: undefined, cards: [] };
	const cards: Cards = {
		show({ ui }, card, place) {
			// A notification replaces the one right above it, so that one's cards are drawn again.
			row = { place, cards: [...(row.place === place ? row.cards : []), card].slice(-CARDS_IN_A_ROW) };
			const width = (process.stdout.columns || 80) - PADDING;
			const lines = row.cards.flatMap((each) => cards.render?.(each, ui.theme).render(width) ?? each.text);
			ui.notify(lines.join("\n"), "info");
		},
	};
	return cards;
}

type Focus = { getFocused(): { onSubmit?: unknown; isShowingAutocomplete?(): boolean; onEscape?: unknown } | null };

/** `take` says whether it used the key. */
export function watchEmptyEnter({ ui, mode }: ExtensionContext, take: () => boolean): void {
	if (mode !== "tui") return;
	// Raw input includes the Enter of dialogs. Only a widget's factory is shown the screen, which knows the focus.
	let screen: (TUI & Focus) | undefined;
	ui.setWidget(PROBE_WIDGET, (tui) => {
		screen = tui as TUI & Focus;
		return { render: () => [], invalidate() {} };
	});
	ui.setWidget(PROBE_WIDGET, undefined);
	ui.onTerminalInput((data) => {
		if (!matchesKey(data, "enter") || ui.getEditorText().trim() !== "") return undefined;
		const focused = screen?.getFocused();
		// Of the host's editors, only the prompt's has the application's Escape handler.
		const inPrompt = focused?.onEscape !== undefined && focused.isShowingAutocomplete?.() === false;
		return inPrompt && take() ? { consume: true } : undefined;
	});
}
