/** Draws a feed: what a model was sent, and what it did. */
import type { Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import type { Feed, FeedItem } from "../../model/feed.ts";
import { wrap } from "../cards.ts";

const EMPTY = "Nothing has been sent yet.";
const STYLES: Record<FeedItem["kind"], [heading: string, color: ThemeColor]> = {
	system: ["system prompt", "dim"],
	sent: ["sent", "muted"],
	thought: ["thinking", "thinkingText"],
	said: ["reply", "text"],
	call: ["tool call", "text"],
	result: ["tool result", "muted"],
	event: ["event", "warning"],
};

/** Lays out each item once for each width, since a feed is drawn again for every key. */
export function feedLines(feed: Feed): (width: number, theme: Theme) => string[] {
	const drawn = new WeakMap<FeedItem, { width: number; lines: string[] }>();
	return (width, theme) => {
		const lines = feed.items.flatMap((item) => {
			const [heading, color] = STYLES[item.kind];
			if (drawn.get(item)?.width !== width) {
				const body = wrap(item.text, width).map((line) => theme.fg(color, line));
				drawn.set(item, { width, lines: [theme.bold(theme.fg("accent", `▸ ${heading}`)), ...body, ""] });
			}
			return drawn.get(item)?.lines ?? [];
		});
		return lines.length > 0 ? lines : [theme.fg("muted", EMPTY)];
	};
}

/** Its latest items, for a client with no overlays. */
export function feedText(feed: Feed): string {
	const items = feed.items.slice(-20).map(({ kind, text }) => `▸ ${STYLES[kind][0]}\n${text}`);
	return items.join("\n\n") || EMPTY;
}
