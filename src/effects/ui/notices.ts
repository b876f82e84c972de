import { cut, messageOf, oneLine, printable } from "../base/text.ts";
import type { Card, Notices } from "../ports.ts";
import { OPINION_ENTRY } from "../transcript/opinion.ts";
import { logEntry } from "./headless/log.ts";
import type { Parts } from "./parts.ts";

const STATUS_KEY = "advisor:notice";

export function createNotices(parts: Parts<"surface" | "settings">): Notices & { close(): void } {
	const faults = new Set<string>();
	let expiry: NodeJS.Timeout | undefined;
	let closed = false;

	function show(card: Card, route: "card" | "status" | "notify"): void {
		if (closed) return;
		const { ui, hasUI, mode } = parts.surface.ctx();
		const { values } = parts.settings.config;
		const text = printable(card.text);
		const type = card.level === "warning" || card.level === "error" ? card.level : "info";
		if (!hasUI) process.stderr.write(logEntry(card));
		else if (route === "status") {
			ui.setStatus(STATUS_KEY, cut(oneLine(text), values["notices.maxChars"]));
			clearTimeout(expiry);
			const life = values["notices.statusTtlMs"];
			if (life > 0) expiry = setTimeout(() => ui.setStatus(STATUS_KEY, undefined), life);
		} else if (route === "card" && mode === "tui") parts.surface.showCard({ ...card, text });
		else if (card.level === "report") {
			const heading = `${card.title ?? "Second opinion"}, not sent to the agent:`;
			ui.notify([heading, text, card.hint].filter(Boolean).join("\n"), type);
		} else ui.notify(text, type);
	}

	/** A second opinion is kept, so that the user can send it on without paying for another. A role's answer has a title. */
	function showCard(card: Card): void {
		const isOpinion = card.level === "report" && !card.title && !closed && parts.surface.ctx().hasUI;
		if (isOpinion) parts.surface.pi.appendEntry(OPINION_ENTRY, { text: printable(card.text), model: card.model });
		show(isOpinion ? { ...card, hint: "/advise send passes it on to the agent." } : card, "card");
	}

	return {
		autonomous: (notice) => show(notice, parts.settings.config.values["notices.autonomous"]),
		answer: (text, level = "note") => show({ level, text }, parts.settings.config.values["notices.command"]),
		card: showCard,
		// The host's own confirmation starts on Yes, and this one can appear just as the user presses Enter on a prompt.
		confirm: async (title, text, signal) =>
			(await parts.surface.ctx().ui.select(printable(`${title}\n${text}`), ["No", "Yes"], { signal })) === "Yes",
		crashed(error) {
			// The same full disk fails many different writes.
			const key = error instanceof Error && "syscall" in error ? "disk" : messageOf(error);
			if (faults.has(key) || faults.size >= 20) return;
			faults.add(key);
			try {
				// A card is a write to the session, which may be what failed.
				show(
					{ level: "error", text: `The advisor hit a problem and carries on: ${oneLine(messageOf(error))}` },
					"notify",
				);
			} catch {
				// The host is gone, so there is nobody to tell.
			}
		},
		close() {
			closed = true;
			clearTimeout(expiry);
		},
	};
}
