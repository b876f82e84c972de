/** Every note of the session, and those that earlier ones left unsettled, with what can be done about each. */
import { type NoteSummary, noteSummaries, tallyStates } from "../../../machines/note-states.ts";
import { cut, oneLine } from "../../base/text.ts";
import { explain } from "../../trace/why.ts";
import { storedNotes } from "../../transcript/restoration.ts";
import { bylineOf, markdown, titleOf, wrap } from "../cards.ts";
import { act, findNote, NOTE_ACTIONS, stateInWords } from "../note-actions.ts";
import { type Parts, panel, type Screen } from "../parts.ts";
import { earlierLines, earlierRows } from "./earlier-notes.ts";
import { showMenu } from "./menu.ts";
import { showPage } from "./pager.ts";
import { closing, leave, onePage, type Row, stay } from "./rows.ts";

const USES = ["branch", "core", "journal", "notices", "platform", "record"] as const;
type Needs = Parts<(typeof USES)[number]>;

const NO_NOTES = "No note has been raised in this session.";

const MEANINGS: Record<NoteSummary["state"], string> = {
	held: "The next review checks that it still applies, and then the agent gets it.",
	waiting: "Waiting in the inbox.",
	sending: "On its way to the agent.",
	open: "The agent has it, and has not been seen to fix it.",
	delivered: "The agent has it.",
	dismissed: "You dismissed it.",
	dropped: "The agent never got it: the next review did not stand by it, or a weightier note took its place.",
	withdrawn: "The advisor withdrew it before the agent got it.",
	fixed: "The advisor saw the agent fix it.",
	declined: "The agent gave a reason not to act on it.",
	wrong: "It was mistaken.",
	useful: "You found it useful.",
};

function meaningOf({ state, mark }: NoteSummary): string {
	return `${MEANINGS[state]}${mark?.reason ? ` Your reason: ${mark.reason}` : ""}`;
}

async function whyPanel(screen: Screen<Omit<Needs, "branch" | "record">>, id: string): Promise<void> {
	const { journal, core, platform } = screen.parts;
	const text = await explain(journal, core.view(), platform.command, id);
	await showPage(screen, { title: () => `Why ${id}`, lines: (width) => wrap(text, width), text: () => text });
}

export const showWhy = panel(["core", "journal", "notices", "platform"], whyPanel);

async function notePanel(screen: Screen<Needs>, typedId: string): Promise<void> {
	const summary = findNote(screen.parts, typedId);
	const note = storedNotes(screen.parts.branch.entries()).get(summary.id);
	const text = note?.text ?? summary.words;
	const foot = `${note ? bylineOf(note, Date.now()) : summary.id}\n${meaningOf(summary)}`;
	const body = screen.ctx.mode === "tui" ? markdown(text) : undefined;
	await showPage(screen, {
		title: () => (note ? titleOf(note) : summary.id),
		lines: (width, theme) => [
			...(body?.render(width) ?? []),
			"",
			...wrap(foot, width).map((line) => theme.fg("dim", line)),
		],
		text: () => `${text}\n${foot}`,
	});
}

export const showNote = panel(USES, notePanel);

async function notesPanel(screen: Screen<Needs>): Promise<void> {
	const { parts, ctx } = screen;
	const all = (): NoteSummary[] => noteSummaries(parts.core.view().notes);
	const earlier = await parts.record.earlierNotes();
	if (all().length + earlier.length === 0) return parts.notices.answer(NO_NOTES);
	const stored = storedNotes(parts.branch.entries());
	const label = (note: NoteSummary): string => `${note.id} ${note.severity} · ${stateInWords(note)}`;
	const headline = ({ id, words }: NoteSummary): string => cut(oneLine(stored.get(id)?.title ?? words), 200);
	if (ctx.mode !== "tui") {
		const lines = all().map((note) => `${label(note)}: ${headline(note)}`);
		const heading = lines.length > 0 ? `Notes: ${tallyStates(all())}` : NO_NOTES;
		return parts.notices.card({ level: "plain", text: [heading, ...lines, ...earlierLines(earlier)].join("\n") });
	}

	async function markWrong(id: string): Promise<void> {
		const reason = await ctx.ui.input(`Why is ${id} wrong? Later advisors are told. You may leave it empty.`);
		if (reason !== undefined) act(parts, "wrong", id, reason);
	}

	const row = (note: NoteSummary): Row => ({
		id: note.id,
		label: label(note),
		value: headline(note),
		about: `${meaningOf(note)}\n${oneLine(stored.get(note.id)?.text ?? note.words)}`,
		enter: leave(() => showNote(screen, note.id)),
		keys: {
			d: (NOTE_ACTIONS.deliver.applies(note) ? closing : stay)(() => act(parts, "deliver", note.id)),
			x: stay(() => act(parts, "dismiss", note.id)),
			r: stay(() => act(parts, "restore", note.id)),
			u: stay(() => act(parts, "useful", note.id)),
			n: leave(() => markWrong(note.id)),
			w: leave(() => showWhy(screen, note.id)),
		},
	});
	const rowsOfEarlier = earlierRows(screen, earlier);
	await showMenu(screen, {
		title: "Advisor notes, newest first",
		pages: onePage(() => [...all().reverse().map(row), ...rowsOfEarlier()]),
		hint: "enter reads · d sends · x dismisses · r restores · w says why\nu marks it useful · n marks it wrong · esc closes",
	});
}

export const showNotes = panel(USES, notesPanel);
