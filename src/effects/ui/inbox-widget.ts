/** The waiting notes, as they stand beside the editor. */
import type { Theme } from "@earendil-works/pi-coding-agent";
import type { View } from "../../machines/views.ts";
import { isUndoNotice, rank } from "../../machines/vocabulary.ts";
import { count, cut, oneLine } from "../base/text.ts";
import type { Values } from "../config/table.ts";
import { SEVERITY_COLORS, SEVERITY_MARKS } from "./cards.ts";

const MOST_NOTES = 3;

/** Enter sends the inbox only while the agent is at rest and the advisor is not paused. */
function keysFor({ inbox, mode, primary }: View): string {
	const all = inbox.length > 1 ? " all" : "";
	const send = primary.atRest && mode !== "paused" ? `enter sends${all} · alt+n reads` : "alt+n reads or sends";
	return `${send} · alt+x dismisses${all}`;
}

/** Without a theme there is no terminal, and so there are no keys either. */
export function widgetLines(view: View, setting: Values["inboxWidget"], command: string, theme?: Theme): string[] {
	const { inbox } = view;
	const notes =
		setting === "auto"
			? inbox.filter(({ severity }) => severity !== "nit").sort((a, b) => rank(a.severity) - rank(b.severity))
			: inbox;
	if (setting === "off" || notes.length === 0) return [];
	const lines = notes.slice(-MOST_NOTES).map(({ advisor, severity, hazard, title, text }) => {
		const kind = isUndoNotice({ advisor }) ? "restored" : severity;
		const label = `${SEVERITY_MARKS[severity]} ${kind}${hazard ? " ⚠ destructive" : ""}`;
		return `${theme?.fg(SEVERITY_COLORS[severity], label) ?? label} ${cut(oneLine(title ?? text), 300)}`;
	});
	const heading = `Advisor inbox · ${count(inbox.length, "note")} · ${theme ? keysFor(view) : `/${command} inbox opens it`}`;
	return [theme?.fg("dim", heading) ?? heading, ...lines];
}
