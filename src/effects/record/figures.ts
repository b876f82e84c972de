/**
 * A project's figures: one file for each day, one line for each fact, and no text of any note. Lines are only ever appended,
 * each in one write, so two processes need no lock.
 */
import { createReadStream } from "node:fs";
import { appendFile, mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Mark, Severity } from "../../machines/vocabulary.ts";
import { type Check, having, number, oneOf, parseChecked, text } from "../base/checks.ts";
import { once } from "../base/lazy.ts";
import { DAY_MS, filesNamed, prune } from "../base/prune.ts";
import { fieldsOf } from "../base/records.ts";

const FIGURES_VERSION = 1;
export const DAYS_KEPT = 365;
/** For all projects together. */
const FOLDER_BYTES = 50 * 1024 * 1024;

/** A later line about a note replaces the earlier ones with its key. What no advisor did has an empty `advisor`. */
export type Figure = { advisor: string; model: string } & (
	| { kind: "spend"; usd: number }
	| { kind: "review" | "stop" | "restore" }
	| { kind: "note"; key: string; severity: Severity; state: string; by?: Mark["by"] }
);

export interface Figures {
	add(figure: Figure): Promise<void>;
	/** Hands over each figure, oldest first. `unread` counts the lines that are damaged, or of a newer format. */
	read(days: number, take: (figure: Figure) => void): Promise<{ unread: number }>;
}

function dayOf(time: number): string {
	return new Date(time).toISOString().slice(0, 10);
}

const FIGURE = having({ version: oneOf(FIGURES_VERSION), at: number, advisor: text, model: text });
const MORE_BY_KIND = new Map<unknown, Check>([
	["spend", having({ usd: number })],
	["note", having({ key: text, severity: text, state: text })],
]);

function parse(line: string): (Figure & { at: number }) | undefined {
	return parseChecked(line, (figure) => FIGURE(figure) && (MORE_BY_KIND.get(fieldsOf(figure).kind)?.(figure) ?? true));
}

/** Reads a piece at a time, so that the host draws and hears keys in between, however long the file is. */
async function eachLine(path: string, take: (line: string) => void): Promise<void> {
	let unfinished = "";
	try {
		for await (const piece of createReadStream(path, "utf8")) {
			const lines: string[] = piece.split("\n");
			lines[0] = unfinished + lines[0];
			unfinished = lines.pop() ?? "";
			for (const line of lines) take(line);
		}
	} catch (error) {
		// Another process may have pruned it since the folder was listed.
		if (fieldsOf(error).code !== "ENOENT") throw error;
	}
	take(unfinished);
}

export function createFigures(agentDir: string, project: () => string): Figures {
	const folder = join(agentDir, "pi-advisor", "figures");
	const create = (): Promise<unknown> => mkdir(folder, { recursive: true, mode: 0o700 });
	const retention = { mostBytes: FOLDER_BYTES, oldestMs: DAYS_KEPT * DAY_MS, dateOf: filesNamed(/\.jsonl$/) };
	// A file that will not go must not stop the figures.
	const tidy = once(() => prune(folder, retention).catch(() => {}));
	return {
		async add(figure) {
			await create();
			await tidy();
			const at = Date.now();
			// The newline comes first, so that it ends the half line that a crash may have left.
			const line = `\n${JSON.stringify({ version: FIGURES_VERSION, at, ...figure })}`;
			await appendFile(join(folder, `${project()}-${dayOf(at)}.jsonl`), line, { mode: 0o600 });
		},

		async read(days, take) {
			await create();
			const since = Date.now() - days * DAY_MS;
			const names = (await readdir(folder)).filter(
				(name) => name.startsWith(project()) && name >= `${project()}-${dayOf(since)}`,
			);
			let unread = 0;
			for (const name of names.sort()) {
				await eachLine(join(folder, name), (line) => {
					if (!line.trim()) return;
					const figure = parse(line);
					if (!figure) unread++;
					else if (figure.at >= since) take(figure);
				});
			}
			return { unread };
		},
	};
}
