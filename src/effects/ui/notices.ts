/** Words for the user that never reach a model. */
import type { Notice } from "../../machines/vocabulary.ts";
import type { App } from "../app.ts";
import type { Card } from "../host/host.ts";
import { cut, messageOf, oneLine, printable } from "../base/text.ts";

const STATUS_KEY = "advisor:notice";

export interface Notices {
	/** Something that the user did not ask about. */
	autonomous(notice: Notice): void;
	/** The answer to a command. */
	answer(text: string, level?: Notice["level"]): void;
	/** Text that is too long for any route but a card. */
	card(card: Card): void;
	/** A fault of ours or of the disk. Each is said once. It never throws. */
	crashed: (error: unknown) => void;
	close(): void;
}

export function createNotices(app: App): Notices {
	const faults = new Set<string>();
	let expiry: NodeJS.Timeout | undefined;
	let closed = false;

	function show(card: Card, route: "card" | "status" | "notify"): void {
		if (closed) return;
		const { ui, hasUI, mode } = app.host.ctx;
		const { values } = app.settings.config;
		const text = printable(card.text);
		const type = card.level === "warning" || card.level === "error" ? card.level : "info";
		if (!hasUI) process.stderr.write(`pi-advisor: ${text}\n`);
		else if (route === "status") {
			ui.setStatus(STATUS_KEY, cut(oneLine(text), values["notices.maxChars"]));
			clearTimeout(expiry);
			const life = values["notices.statusTtlMs"];
			if (life > 0) expiry = setTimeout(() => ui.setStatus(STATUS_KEY, undefined), life);
		} else if (route === "card" && mode === "tui") app.host.showCard({ ...card, text });
		else ui.notify(card.level === "report" ? `Second opinion, not sent to the model:\n${text}` : text, type);
	}

	return {
		autonomous: (notice) => show(notice, app.settings.config.values["notices.autonomous"]),
		answer: (text, level = "note") => show({ level, text }, app.settings.config.values["notices.command"]),
		card: (card) => show(card, "card"),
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
