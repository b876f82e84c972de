/** A review: the watcher's unseen part of the branch goes to its model, after everything that it has seen before. */

import { cut } from "../../base/text.ts";
import { buildOf } from "../../config/to-core.ts";
import { expireIfStale } from "../../model/expiry.ts";
import { cutOffError } from "../../model/failure.ts";
import { converse, redactorOf } from "../../model/loop.ts";
import { type Block, inert } from "../../transcript/blocks.ts";
import { brief } from "../../transcript/brief.ts";
import { isPrompt } from "../../transcript/prompt.ts";
import type { Run, RunKind, RunResult } from "../kind.ts";
import { projectTools } from "../project-tools.ts";
import { lessonsFor, rejections } from "../rejected.ts";
import type { RiskyCalls } from "../risky/calls.ts";
import { callQuestion, notRunYet, unstoredReply } from "../risky/question.ts";
import { createLenses, type Lenses, takeBatch, type WatcherParts } from "../watcher.ts";
import { adviceTools } from "./advice-tools.ts";
import { prepareCheck } from "./final-check.ts";
import { alreadyRaised, openNotes, othersNotes, question, reminders } from "./pending.ts";
import { reviewPrompt } from "./prompt.ts";
import { describeCalls, stopTools } from "./stop-tools.ts";

const CHARS = { argument: 120, excerpt: 600 };

function runningCalls(parts: WatcherParts, run: Run): Block {
	return { texts: [describeCalls(parts, run)], render: ([calls = ""]) => inert(cut(calls, 1000)), keep: true };
}

type Needs = WatcherParts & { calls: Pick<RiskyCalls, "askedOf"> };

async function review(parts: Needs, lenses: Lenses, run: Run): Promise<RunResult> {
	const tree = await parts.trees.changes(run.plan.advisor, run.cursor.position(), {
		redact: redactorOf(parts.settings),
		signal: run.signal,
	});
	const lessons = await lessonsFor(parts.record);
	const batch = takeBatch(parts, run, lenses, tree, await prepareCheck(parts, run, lenses, tree));
	if (!batch) return { text: "" };
	const { core, branch, project } = parts;
	const { dialogue } = run;
	const { advisor, job } = batch;
	expireIfStale(dialogue, {
		...job,
		build: buildOf(advisor),
		hasNewPrompt: batch.entries.some(isPrompt),
		expireAtPercent: advisor.values["context.compactAtPercent"],
	});

	const view = core.view();
	const { stopped } = view.primary;
	const rejected = rejections(view.notes);
	const others = othersNotes(view, advisor.id);
	const mayStop = advisor.tools.includes("request_stop");
	const held = run.pending.filter((note) => note.awaitsReconfirm);
	const waiting = parts.calls.askedOf(run.id);
	const continuing = dialogue.size().messages > 0;
	const { text, keep, asked, cutOff, isEmpty } = await converse(parts, run, {
		...job,
		// Context files are read when the conversation opens. Changing them under a history would only break its cache.
		system: dialogue.systemPrompt() ?? reviewPrompt(advisor, project.contextFiles()),
		prompt: [
			...(waiting ? [...batch.update.map(notRunYet), ...unstoredReply(waiting)] : batch.update),
			...(mayStop ? [runningCalls(parts, run)] : []),
			...(continuing ? [...rejected].flatMap(([key, block]) => (dialogue.wasTold(key) ? [] : block)) : []),
			...alreadyRaised(others),
			...openNotes(view.notes, advisor.id),
			...reminders(run.pending),
			...(waiting ? [callQuestion(waiting, batch.isProtected)] : []),
		],
		questions: held.map((note) => question(note, stopped, others)),
		tools: [
			...adviceTools(parts, run),
			...projectTools(parts, advisor.tools),
			...(mayStop ? stopTools(parts, run) : []),
		],
		brief: (chars) => [...lessons, ...brief(branch, batch.from, core.view().notes.closed, chars, batch.isProtected)],
		contextTokens: advisor.values.contextTokens,
		contextChars: advisor.values.contextChars,
	});
	if (cutOff) throw cutOffError();
	return {
		text,
		isEmpty,
		unshown: held.filter((_, index) => isEmpty || !asked[index]).map(({ id }) => id),
		accept() {
			keep(rejected.keys());
			batch.accept();
		},
	};
}

export function createKind(parts: Needs): RunKind {
	const lenses = createLenses(CHARS);
	return { perform: (run) => review(parts, lenses, run) };
}
