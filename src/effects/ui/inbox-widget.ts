/** The waiting notes, as they stand beside the editor. */
import type { Theme } from "@earendil-works/pi-coding-agent";
import type { View } from "../../machines/views.ts";
import { isUndoNotice, rank } from "../../machines/vocabulary.ts";
import { count, cut, oneLine } from "../base/text.ts";
import type { Values } from "../config/table.ts";
import { SEVERITY_COLORS, SEVERITY_MARKS } from "./cards.ts";

const MOST_NOTES = 3;

/** Enter sends the inbox only while the agent is at rest and the advisor is not paused. */
function enterSends({ mode, primary }: View): boolean {
	return primary.atRest && mode !== "paused";
}

/** For the verdict on a review that the user asked for. The widget may be off, and it leaves nits out. */
export function howToSend(view: View): string | undefined {
	if (view.inbox.length === 0) return undefined;
	const [notes, them] = view.inbox.length > 1 ? ["notes", "them"] : ["note", "it"];
	return enterSends(view)
		? `Press enter to send the ${notes} to the agent, or alt+n to read ${them} first.`
		: `Press alt+n to read the ${notes}, and to send ${them} to the agent.`;
}

function keysFor(view: View): string {
	const all = view.inbox.length > 1 ? " all" : "";
	const send = enterSends(view) ? `enter sends${all} · alt+n reads` : "alt+n reads or sends";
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
