/** Exactly what an advisor was sent, and what it did. */
import type { Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import { viewOf } from "../../../machines/views.ts";
import { CONSULTANT } from "../../../machines/vocabulary.ts";
import { suggestion } from "../../config/kinds.ts";
import { slug } from "../../config/layer.ts";
import type { Feed, FeedItem } from "../../model/feed.ts";
import { wrap } from "../cards.ts";
import { choose, type Screen } from "./menu.ts";
import { showPage } from "./pager.ts";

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

export async function showStream(screen: Screen, name: string): Promise<void> {
	const { app } = screen;
	const { consultRoute } = app.settings.config;
	const streams = (): { is: string; label: string; value: string }[] => [
		...viewOf(app.runtime.state).watchers.map(({ spec, model, phase }) => ({
			is: spec.id,
			label: spec.name,
			value: `${model ?? "no model"} · ${phase}`,
		})),
		...(consultRoute ? [{ is: CONSULTANT, label: "consultant", value: consultRoute.id }] : []),
	];
	const named = streams().filter(({ label }) => !name || slug(label) === slug(name));
	if (named.length === 0) {
		throw new Error(
			name
				? `No advisor is called "${name}".${suggestion(
						name,
						streams().map(({ label }) => label),
					)}`
				: "No advisor is configured.",
		);
	}
	const id = named.length === 1 ? named[0]?.is : await choose(screen, "Whose stream?", named);
	if (!id) return;
	const feed = app.runs.feedOf(id);
	await showPage(screen, {
		title() {
			const stream = streams().find(({ is }) => is === id);
			return `Stream · ${stream?.label} · ${stream?.value}`;
		},
		lines: feedLines(feed),
		text: () =>
			feed.items
				.slice(-20)
				.map(({ kind, text }) => `▸ ${STYLES[kind][0]}\n${text}`)
				.join("\n\n") || EMPTY,
		follow(redraw) {
			const stops = [feed.subscribe(redraw), app.runtime.subscribe(redraw)];
			return () => stops.map((stop) => stop());
		},
	});
}
