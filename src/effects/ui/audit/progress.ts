/** Shows how far an audit is, and gives the user a way to stop it. */
import { matchesKey } from "@earendil-works/pi-tui";
import type { AuditOrder } from "../../advisors/audit/audit.ts";
import { frame } from "../cards.ts";
import { OVERLAY } from "../panels/rows.ts";
import type { Parts, Screen } from "../parts.ts";

const STATUS_KEY = "advisor:audit";
const BAR_CELLS = 30;

export async function withProgress<Result>(
	{ parts, ctx }: Screen<Parts<"core">>,
	title: string,
	work: (following: Pick<AuditOrder, "signal" | "onProgress">) => Promise<Result>,
): Promise<Result> {
	const stop = new AbortController();
	const { ui, hasUI, mode } = ctx;
	let percent = 0;
	let show = (before: number): void => {
		if (hasUI) ui.setStatus(STATUS_KEY, `${title}: ${percent}%`);
		else if (Math.floor(percent / 10) > Math.floor(before / 10))
			process.stderr.write(`pi-advisor: ${title}: ${percent}%\n`);
	};
	let hide = (): void => (hasUI ? ui.setStatus(STATUS_KEY, undefined) : undefined);
	const unsubscribe = parts.core.subscribe(({ event }) => {
		if (event.type !== "session.closed" && event.type !== "session.switched") return;
		// The host's handles are stale from here on.
		hide();
		show = hide = () => {};
		stop.abort("the session ended");
	});
	if (mode === "tui") {
		const shown = Promise.withResolvers<void>();
		void ui
			.custom<void>((tui, theme, _keys, done) => {
				show = () => tui.requestRender();
				hide = done;
				shown.resolve();
				const bar = (): string => "█".repeat((percent * BAR_CELLS) / 100).padEnd(BAR_CELLS, "░");
				return {
					invalidate() {},
					render: (width) =>
						frame(theme, "border", title, width, () => [`${bar()} ${percent}%`, theme.fg("dim", "esc stops")]),
					handleInput(data) {
						if (matchesKey(data, "escape") || matchesKey(data, "ctrl+c")) stop.abort("you stopped it");
					},
				};
			}, OVERLAY)
			.catch(shown.reject);
		await shown.promise;
	}
	const onProgress = (done: number): void => {
		const before = percent;
		percent = Math.floor(100 * done);
		if (percent !== before) show(before);
	};
	try {
		return await work({ signal: stop.signal, onProgress });
	} finally {
		unsubscribe();
		hide();
	}
}
