/** A review: the watcher's unseen part of the branch goes to its model, after everything that it has seen before. */

import type { ExpiryReason } from "../../../machines/vocabulary.ts";
import { cut } from "../../base/text.ts";
import { buildOf } from "../../config/to-core.ts";
import { cutOffError } from "../../model/failure.ts";
import { converse, redactorOf } from "../../model/loop.ts";
import { expire, type Memory } from "../../model/memory.ts";
import { sizeOf } from "../../model/window.ts";
import { type Block, inert } from "../../transcript/blocks.ts";
import { brief } from "../../transcript/brief.ts";
import { isPrompt } from "../../transcript/prompt.ts";
import type { Run, RunKind, RunResult } from "../kind.ts";
import { projectTools } from "../project-tools.ts";
import { lessonsFor, rejections } from "../rejected.ts";
import type { RiskyCalls } from "../risky/calls.ts";
import { callQuestion, notRunYet } from "../risky/question.ts";
import { type Batch, takeBatch, type WatcherParts } from "../watcher.ts";
import { adviceTools } from "./advice-tools.ts";
import { alreadyRaised, openNotes, othersNotes, question, reminders } from "./pending.ts";
import { reviewPrompt } from "./prompt.ts";
import { describeCalls, stopTools } from "./stop-tools.ts";

const CHARS = { argument: 120, excerpt: 600 };
/** At a new prompt, history beyond this is mostly about a finished task, and would be paid for in every request. */
const STALE_AT_PROMPT_TOKENS = 8000;
/** Without a cache, history is paid for in full, and above this size the brief is the better buy. */
const STALE_WHEN_COLD_TOKENS = 4000;
const CACHE_LIFE_MS = { short: 300_000, long: 3_600_000, none: Number.POSITIVE_INFINITY };

/** Why history should expire before the ceiling forces it, if it should. */
function staleness(memory: Memory, { advisor: { values }, entries, job }: Batch): ExpiryReason | undefined {
	const tokens = sizeOf(memory.history, memory.overhead);
	const limit = (job.route.model.contextWindow * values["context.compactAtPercent"]) / 100;
	if (limit > 0 && memory.reportedTokens >= limit) return "nearWindow";
	const prompted = entries.some(isPrompt);
	if (prompted && tokens > STALE_AT_PROMPT_TOKENS) return "newPrompt";
	const retention = job.cacheRetention ?? (process.env.PI_CACHE_RETENTION === "long" ? "long" : "short");
	const cold = Date.now() - memory.lastRequestAt > CACHE_LIFE_MS[retention];
	return cold && tokens > STALE_WHEN_COLD_TOKENS ? "coldCache" : undefined;
}

function runningCalls(parts: WatcherParts, run: Run): Block {
	return { texts: [describeCalls(parts, run)], render: ([calls = ""]) => inert(cut(calls, 1000)), keep: true };
}

type Needs = WatcherParts & { calls: Pick<RiskyCalls, "askedOf"> };

async function review(parts: Needs, run: Run): Promise<RunResult> {
	const tree = await parts.trees.changes(run.plan.advisor, run.memory.cursor, {
		redact: redactorOf(parts.settings),
		signal: run.signal,
	});
	const lessons = await lessonsFor(parts.record);
	const batch = takeBatch(parts, run, CHARS, tree);
	if (!batch) return { text: "" };
	const { core, branch, project } = parts;
	const { memory } = run;
	const { advisor, job } = batch;
	const owner = `${buildOf(advisor)} ${job.route.id}`;
	const reason = memory.owner === owner ? staleness(memory, batch) : "rebuilt";
	if (reason) expire(core, advisor.id, memory, reason);
	memory.owner = owner;

	const view = core.view();
	const { stopped } = view.primary;
	const rejected = rejections(view.notes);
	const others = othersNotes(view, advisor.id);
	const mayStop = advisor.tools.includes("request_stop");
	const held = run.pending.filter((note) => note.awaitsReconfirm);
	const waiting = parts.calls.askedOf(run.id);
	const continuing = memory.history.length > 0;
	const { text, history, asked, cutOff, hollow } = await converse(parts, run, {
		...job,
		// Context files are read when the conversation opens. Changing them under a history would only break its cache.
		system: (continuing && memory.system?.raw) || reviewPrompt(advisor, project.contextFiles()),
		prompt: [
			...(waiting ? batch.update.map(notRunYet) : batch.update),
			...(mayStop ? [runningCalls(parts, run)] : []),
			...(continuing ? [...rejected].flatMap(([key, block]) => (memory.rejectionsTold?.has(key) ? [] : block)) : []),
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
		hollow,
		unshown: held.filter((_, index) => hollow || !asked[index]).map(({ id }) => id),
		accept: tree.accept,
		remember: {
			cursor: batch.to,
			history,
			lastReviewAt: Date.now(),
			rejectionsTold: new Set(rejected.keys()),
		},
	};
}

export function createKind(parts: Needs): RunKind {
	return { perform: (run) => review(parts, run) };
}
