import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { readJournal } from "../../src/effects/journal/format.ts";
import { journalFolder } from "../../src/effects/journal/store.ts";
import { describeReplay, replay } from "../../src/effects/trace/replay.ts";

export function journalsIn(agentDir: string) {
	const folder = journalFolder(agentDir);
	try {
		return readdirSync(folder)
			.filter((name) => /\.jsonl(\.1)?$/.test(name))
			.map((name) => join(folder, name))
			.filter((path) => statSync(path).isFile());
	} catch (error) {
		if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return [];
		throw error;
	}
}

function read(path: string) {
	return readJournal(readFileSync(path, "utf8"));
}

export function hasJournaled(agentDir: string) {
	return journalsIn(agentDir).some((path) => read(path).segments.some(({ lines }) => lines.length > 0));
}

/** Fails if a journal replays differently, and returns how many events it reran. A killed pi may tear a line. */
export function expectJournalsToReplay(agentDir: string) {
	let events = 0;
	for (const path of journalsIn(agentDir)) {
		const outcome = replay(read(path));
		expect(outcome.difference, `${path}\n${describeReplay(outcome)}`).toBeUndefined();
		events += outcome.same;
	}
	return events;
}
