/** Commands that read the journal. What they need loads when they are used. */

import { join } from "node:path";
import { viewOf } from "../../../machines/views.ts";
import type { App } from "../../app.ts";
import { realPath } from "../../base/paths.ts";
import { readJournal } from "../../journal/format.ts";
import { journalFolder, readJournalFile } from "../../journal/store.ts";
import { lazy } from "../../base/lazy.ts";
import { cut, oneLine } from "../../base/text.ts";
import { shortPath } from "../../config/describe.ts";
import type { Command, Option } from "./command.ts";

/** Terminals quote a path that is dropped on them. */
function typedPath(app: App, typed: string): string {
	return realPath(app.host.ctx.cwd, typed.replace(/^(["'])(.*)\1$/s, "$2"));
}

function subjects({ runtime: { state } }: App): Option[] {
	const { notes, closed, runs } = viewOf(state).world;
	const about = (text: string): string => cut(oneLine(text), 60);
	return [
		...notes.map(({ id, text }) => ({ word: id, about: about(text) })),
		...closed.slice(-10).map(({ id, fate, gist }) => ({ word: id, about: about(`${fate}: ${gist}`) })),
		...runs.map(({ id, plan }) => ({ word: id, about: about(`${plan.purpose} by ${plan.name}`) })),
		{ word: "refused", about: "The latest notes that were refused" },
		{ word: "review", about: "Why no review is running" },
	];
}

export const JOURNAL_COMMANDS: Command[] = [
	{
		name: "why",
		usage: "[note|run]",
		about: "Explain what became of a note",
		options: (app, typed) => (typed.length === 0 ? subjects(app) : []),
		async run({ app }, id) {
			const { explain } = await lazy(() => import("../../journal/why.ts"));
			app.notices.card({ level: "plain", text: await explain(app, id) });
		},
	},
	{
		name: "trace",
		usage: "[path]",
		about: "Write this session's statecharts as a web page",
		async run({ app }, typed) {
			const { writeTrace } = await lazy(() => import("../../journal/trace.ts"));
			const name = `${encodeURIComponent(app.host.ctx.sessionManager.getSessionId())}.html`;
			const path = typed ? typedPath(app, typed) : join(journalFolder(app.host.agentDir), name);
			const written = await writeTrace(readJournal(await app.journal.read()), path);
			app.notices.card({ level: "plain", text: `The trace is in ${shortPath(app, written)}` });
		},
	},
	{
		name: "replay",
		usage: "[journal]",
		about: "Rerun a journal and report the first difference",
		async run({ app }, typed) {
			const { describeReplay, replay } = await lazy(() => import("../../journal/replay.ts"));
			const named = typed && typedPath(app, typed);
			const text = await (named ? readJournalFile(named) : app.journal.read());
			const path = named || app.journal.path();
			const source = path ? shortPath(app, path) : "This session's journal is only in memory.";
			app.notices.card({ level: "plain", text: `${source}\n${describeReplay(replay(readJournal(text)))}` });
		},
	},
];
