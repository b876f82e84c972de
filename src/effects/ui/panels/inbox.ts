/** The notes that wait for the user: read, deliver, dismiss, or ask why. */
import type { PendingNote } from "../../../machines/effects.ts";
import { isUndoNotice } from "../../../machines/vocabulary.ts";
import { count, oneLine } from "../../base/text.ts";
import { bylineOf, markdown, titleOf, wrap } from "../cards.ts";
import { type Parts, panel, type Screen } from "../parts.ts";
import { choose, showMenu } from "./menu.ts";
import { showNotes, showWhy } from "./notes.ts";
import { showPage } from "./pager.ts";
import type { Row } from "./rows.ts";
import { closing, leave, onePage, stay } from "./rows.ts";

const USES = ["branch", "core", "journal", "notices", "platform", "record"] as const;
type Needs = Parts<(typeof USES)[number]>;

async function inboxPanel(screen: Screen<Needs>): Promise<void> {
	const { parts, ctx } = screen;
	const inbox = (): PendingNote[] => parts.core.view().inbox;
	const deliver = (note?: string): unknown => parts.core.dispatch({ type: "user.delivered", note });
	const dismiss = (note?: string): unknown => parts.core.dispatch({ type: "user.dismissed", note });
	const summary = (note: PendingNote): string => `${titleOf(note)}\n${note.text}\n${bylineOf(note, Date.now())}`;
	const underway = (): PendingNote[] => parts.core.view().underway;
	// The footer counts held notes too, and they are what the user came to see.
	if (inbox().length === 0)
		return underway().length > 0 ? showNotes(screen) : parts.notices.answer("The inbox is empty.");
	if (!ctx.hasUI) return parts.notices.card({ level: "plain", text: inbox().map(summary).join("\n\n") });

	async function read(note: PendingNote): Promise<void> {
		const body = markdown(note.text);
		const key =
			ctx.mode === "tui"
				? await showPage(screen, {
						title: () => titleOf(note),
						lines: (width, theme) => [
							...body.render(width),
							"",
							...wrap(bylineOf(note, Date.now()), width).map((line) => theme.fg("dim", line)),
						],
						text: () => summary(note),
						keys: ["d", "x", "w"],
						hint: "d sends to the agent · x dismisses · w why",
					})
				: await choose(screen, summary(note), [
						{ label: "Send to the agent", is: "d" },
						{ label: "Dismiss", is: "x" },
						{ label: "Why", is: "w" },
					]);
		if (key === "d") deliver(note.id);
		if (key === "x") dismiss(note.id);
		if (key === "w") await showWhy(screen, note.id);
	}

	const all = { "shift+d": closing(deliver), "shift+x": closing(dismiss) };
	const rows = (): Row[] => [
		...inbox().map((note) => ({
			id: note.id,
			label: `${note.id} ${isUndoNotice(note) ? "restored" : note.severity}${note.hazard ? " ⚠ destructive" : ""}`,
			value: note.title ?? note.text,
			about: `${bylineOf(note, Date.now())}\n${oneLine(note.text)}`,
			enter: leave(() => read(note)),
			keys: {
				...all,
				d: closing(() => deliver(note.id)),
				x: (inbox().length === 1 ? closing : stay)(() => dismiss(note.id)),
				w: leave(() => showWhy(screen, note.id)),
			},
		})),
		{
			id: "deliver",
			label: "Send all",
			value: count(inbox().length, "note"),
			about: "The agent gets them now.",
			enter: all["shift+d"],
			keys: all,
		},
		{
			id: "dismiss",
			label: "Dismiss all",
			about: "They are never raised again in this session.",
			enter: all["shift+x"],
			keys: all,
		},
		{
			id: "notes",
			label: "All notes",
			value: underway().length > 0 ? `${underway().length} more being rechecked or sent` : undefined,
			about: "Every note of this session, with what became of it.",
			enter: closing(() => showNotes(screen)),
			keys: all,
		},
	];
	await showMenu(screen, {
		title: "Advisor inbox",
		pages: onePage(rows),
		isOver: () => inbox().length === 0,
		hint: "enter reads · d sends · x dismisses · w why · D, X for all · esc closes",
	});
}

export const showInbox = panel(USES, inboxPanel);
