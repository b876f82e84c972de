import { CONSULTANT } from "../../../machines/vocabulary.ts";
import { suggestion } from "../../config/kinds.ts";
import { slug } from "../../config/read-layer.ts";
import { type Parts, panel, type Screen } from "../parts.ts";
import { PHASES } from "../status-report.ts";
import { feedLines, feedText } from "./feed-lines.ts";
import { choose } from "./menu.ts";
import { showPage } from "./pager.ts";

const USES = ["core", "notices", "platform", "runs", "settings"] as const;
type Needs = Parts<(typeof USES)[number]>;

async function streamPanel(screen: Screen<Needs>, name: string): Promise<void> {
	const { parts } = screen;
	const { consultRoute } = parts.settings.config;
	const streams = (): { is: string; label: string; value: string }[] => [
		...parts.core.view().watchers.map(({ spec, model, phase }) => ({
			is: spec.id,
			label: spec.name,
			value: `${model ?? "no model"} · ${PHASES[phase]}`,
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
				: "There is no advisor in your settings.",
		);
	}
	const id = named.length === 1 ? named[0]?.is : await choose(screen, "Whose stream?", named);
	if (!id) return;
	const feed = parts.runs.feedOf(id);
	await showPage(screen, {
		title() {
			const stream = streams().find(({ is }) => is === id);
			return `Stream · ${stream?.label} · ${stream?.value}`;
		},
		lines: feedLines(feed),
		text: () => feedText(feed),
		follow(redraw) {
			const stops = [feed.subscribe(redraw), parts.core.subscribe(redraw)];
			return () => stops.map((stop) => stop());
		},
	});
}

export const showStream = panel(USES, streamPanel);
