/** The bordered cards in the transcript: advice, stop receipts and notices. */
import { getMarkdownTheme, type Theme, type ThemeColor } from "@earendil-works/pi-coding-agent";
import { type Component, Markdown, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { isFromWatcher, isUndoNotice, type Note, type Severity, type StopReceipt } from "../../machines/vocabulary.ts";
import { TheAdvisor, UNNAMED } from "../../machines/wording.ts";
import { showAge } from "../base/amounts.ts";
import { messageOf, oneLine, printable } from "../base/text.ts";
import { splitLevel } from "../config/routes.ts";
import type { Card } from "../ports.ts";
import {
	ADVICE_MESSAGE,
	type AdviceDetails,
	describeNews,
	describeStop,
	STOP_MESSAGE,
} from "../transcript/advisory.ts";
import { newsIn, notesIn } from "../transcript/restoration.ts";
import type { Surface } from "./surface.ts";

export const SEVERITY_COLORS: Record<Severity, ThemeColor> = { nit: "accent", concern: "warning", blocker: "error" };

export const SEVERITY_MARKS: Record<Severity, string> = { nit: "•", concern: "▲", blocker: "■" };

const CARD_STYLES: Record<Card["level"], [label: string, color: ThemeColor]> = {
	note: ["", "muted"],
	plain: ["", "muted"],
	line: ["", "muted"],
	warning: ["WARNING", "warning"],
	error: ["ERROR", "error"],
	report: ["SECOND OPINION", "accent"],
};

/** The rest of an indented line stays under it, a little further in. */
export function wrap(text: string, width: number): string[] {
	return printable(text)
		.replaceAll("\t", "  ")
		.split("\n")
		.flatMap((line) => {
			const hang = /^ {2}/.test(line) && visibleWidth(line) > width ? "    " : "";
			return wrapTextWithAnsi(line, Math.max(1, width - hang.length)).map((part, index) =>
				index > 0 ? hang + part : part,
			);
		});
}

export function markdown(text: string): Component {
	return new Markdown(printable(text), 0, 0, getMarkdownTheme());
}

export function fitted(line: string, width: number): string {
	const short = visibleWidth(line) > width ? truncateToWidth(line, width, "…") : line;
	return short + " ".repeat(Math.max(0, width - visibleWidth(short)));
}

/** An exception while drawing would end the host. */
export function unfailing(draw: () => readonly string[]): readonly string[] {
	try {
		return draw();
	} catch (error) {
		return [`This cannot be shown: ${oneLine(messageOf(error))}`];
	}
}

/** Draws a border, with the title in its top line. `body` gets the width inside it. */
export function frame(
	theme: Theme,
	color: ThemeColor,
	title: string,
	width: number,
	body: (width: number) => readonly string[],
): string[] {
	const inner = Math.max(1, width - 4);
	const paint = (text: string): string => theme.fg(color, text);
	const heading = fitted(oneLine(title), Math.max(1, inner - 2)).trimEnd();
	return [
		`${paint("╭─ ")}${theme.bold(paint(heading))}${paint(` ${"─".repeat(Math.max(0, inner - 1 - visibleWidth(heading)))}╮`)}`,
		...unfailing(() => body(inner)).map((line) => `${paint("│")} ${fitted(line, inner)} ${paint("│")}`),
		paint(`╰${"─".repeat(inner + 2)}╯`),
	];
}

/** The host draws the whole transcript for each frame, so a card is laid out once for each width. */
function cached(draw: (width: number) => string[]): Component {
	let last: { width: number; lines: string[] } | undefined;
	return {
		render(width) {
			if (last?.width !== width) last = { width, lines: draw(width) };
			return last.lines;
		},
		invalidate() {
			last = undefined;
		},
	};
}

export function titleOf(note: Note): string {
	if (isUndoNotice(note)) return "Advisor · RESTORED";
	const label = isFromWatcher(note) ? note.severity.toUpperCase() : "SECOND OPINION";
	return ["Advisor", label, note.title].filter(Boolean).join(" · ");
}

export function bylineOf(note: Note, now: number): string {
	if (isUndoNotice(note)) return `${note.id} · tells the agent of your undo · ${showAge(now - note.raisedAt)} old`;
	const marks = [
		note.follows && `follows up ${note.follows}`,
		note.unconfirmed && "not rechecked",
		note.hazard && `would have the agent run "${note.hazard}"`,
	];
	const parts = [
		note.id,
		isFromWatcher(note) && note.advisorName !== UNNAMED && note.advisorName,
		splitLevel(note.model).name,
		`${showAge(now - note.raisedAt)} old`,
		...marks,
	];
	return oneLine(parts.filter(Boolean).join(" · "));
}

function noteLines(note: Note, sentAt: number, theme: Theme, width: number): string[] {
	return frame(theme, SEVERITY_COLORS[note.severity], titleOf(note), width, (inner) => [
		...(isUndoNotice(note) ? wrap(note.text, inner) : markdown(note.text).render(inner)),
		...wrap(bylineOf(note, sentAt), inner).map((line) => theme.fg("dim", line)),
	]);
}

function noticeCard(card: Card, theme: Theme): Component {
	const [style, color] = CARD_STYLES[card.level] ?? CARD_STYLES.note;
	if (card.level === "line") {
		const tone = card.text.startsWith("Not checked") ? "warning" : color;
		const text = [`Advisor: ${card.text}`, card.hint].filter(Boolean).join("\n");
		return cached((width) => wrap(text, width - 1).map((line) => ` ${theme.fg(tone, line)}`));
	}
	const label = card.level === "report" ? `${(card.title ?? style).toUpperCase()} · not sent to the agent` : style;
	const foot = card.level === "report" ? oneLine([card.model, card.hint].filter(Boolean).join(" · ")) : "";
	return cached((width) =>
		frame(theme, color, ["Advisor", label].filter(Boolean).join(" · "), width, (inner) =>
			card.level === "report"
				? [...markdown(card.text).render(inner), ...wrap(foot, inner).map((line) => theme.fg("dim", line))]
				: wrap(card.text, inner),
		),
	);
}

export function registerCards(surface: Surface): void {
	surface.renderCards(noticeCard);
	surface.pi.registerMessageRenderer<AdviceDetails>(ADVICE_MESSAGE, ({ details, timestamp }, _options, theme) => {
		const [notes, news] = [notesIn(details), newsIn(details)];
		if (notes.length + news.length === 0) return undefined;
		return cached((width) => [
			...notes.flatMap((note) => noteLines(note, details?.sentAt ?? timestamp, theme, width)),
			...news.map((item) => theme.fg("muted", fitted(oneLine(`Told the agent: ${describeNews(item)}`), width))),
		]);
	});
	surface.pi.registerMessageRenderer<StopReceipt>(STOP_MESSAGE, ({ details: receipt }, _options, theme) => {
		if (!receipt) return undefined;
		const text = describeStop({ ...receipt, advisorName: TheAdvisor(receipt.advisorName) });
		return cached((width) => frame(theme, "error", "Advisor · STOPPED THE AGENT", width, (inner) => wrap(text, inner)));
	});
}
