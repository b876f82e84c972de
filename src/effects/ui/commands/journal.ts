/** Commands that read the journal. What they need loads when they are used. */

import { join } from "node:path";
import { lazy } from "../../base/lazy.ts";
import { cut, oneLine } from "../../base/text.ts";
import { shortPath } from "../../config/describe.ts";
import { readJournal } from "../../journal/format.ts";
import { journalFolder, readJournalFile } from "../../journal/store.ts";
import type { CommandParts, Parts } from "../parts.ts";
import { type Command, command, isOneWord, type Option, typedPath } from "./command.ts";

function isPath(args: string): boolean {
	return isOneWord(args) || /^["'~./]|^[a-z]:\\|\.(html?|jsonl)$/i.test(args);
}

function subjects({ core }: Parts<"core">): Option[] {
	const { notes, runs } = core.view();
	const about = (text: string): string => cut(oneLine(text), 60);
	return [
		...notes.pending.map(({ id, text }) => ({ word: id, about: about(text) })),
		...notes.closed.slice(-10).map(({ id, fate, gist }) => ({ word: id, about: about(`${fate}: ${gist}`) })),
		...runs.map(({ id, plan }) => ({ word: id, about: about(`${plan.purpose} by ${plan.name}`) })),
		{ word: "refused", about: "The latest notes that were refused" },
		{ word: "verdict", about: "The latest verdict, and why work was not checked" },
		{ word: "review", about: "Why no review is running" },
	];
}

export const JOURNAL_COMMANDS: Command<CommandParts>[] = [
	command({
		name: "why",
		usage: "[id]",
		about: "Explain what became of a note",
		uses: ["core", "journal", "notices", "platform"],
		fits: isOneWord,
		options: (parts, typed) => (typed.length === 0 ? subjects(parts) : []),
		async run({ parts }, id) {
			const { explain } = await lazy(() => import("../../trace/why.ts"));
			parts.notices.card({
				level: "plain",
				text: await explain(parts.journal, parts.core.view(), parts.platform.command, id),
			});
		},
	}),
	command({
		name: "trace",
		usage: "[path]",
		about: "Write a web page of this session's decisions",
		uses: ["branch", "journal", "notices", "platform", "project", "settings"],
		fits: isPath,
		async run({ parts }, typed) {
			const { writeTrace } = await lazy(() => import("../../trace/trace.ts"));
			const name = `${encodeURIComponent(parts.branch.sessionId())}.html`;
			const path = typed ? typedPath(parts, typed) : join(journalFolder(parts.platform.agentDir), name);
			const written = await writeTrace(readJournal(await parts.journal.read()), path);
			parts.notices.card({ level: "plain", text: `The trace is in ${shortPath(parts.settings, written)}` });
		},
	}),
	command({
		name: "replay",
		usage: "[journal]",
		about: "Check that a journal gives the same decisions",
		uses: ["journal", "notices", "project", "settings"],
		fits: isPath,
		async run({ parts }, typed) {
			const { describeReplay, replay } = await lazy(() => import("../../trace/replay.ts"));
			const named = typed && typedPath(parts, typed);
			const text = await (named ? readJournalFile(named) : parts.journal.read());
			const path = named || parts.journal.path();
			const source = path ? shortPath(parts.settings, path) : "This session's journal is only in memory.";
			parts.notices.card({ level: "plain", text: `${source}\n${describeReplay(replay(readJournal(text)))}` });
		},
	}),
];
