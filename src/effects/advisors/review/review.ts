/** A watcher's run: its unseen part of the branch goes to its model, after everything that it has seen before. */
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { survey } from "../../../machines/survey.ts";
import type { App } from "../../app.ts";
import type { Advisor } from "../../config/resolve.ts";
import type { Route } from "../../config/routes.ts";
import { buildOf } from "../../config/to-core.ts";
import { backwards, entriesAfter } from "../../transcript/branch.ts";
import { cut } from "../../base/text.ts";
import { adviceTools } from "./advice-tools.ts";
import { protectedBy } from "../../base/protected.ts";
import { describeCalls, stopTools } from "./stop-tools.ts";
import { workTools } from "../project-tools.ts";
import { AFTER_RUN_CHARS, isShortRun, raiseListed } from "../after-run.ts";
import { inert, literal } from "../../transcript/blocks.ts";
import { brief, settledNote } from "../../transcript/brief.ts";
import { callsIn, digest, type View } from "../../transcript/digest.ts";
import { converse } from "../../model/loop.ts";
import { expire, type Memory } from "../../model/memory.ts";
import { question, reminders } from "./pending.ts";
import { reviewPrompt } from "../instructions.ts";
import type { Work } from "../runs.ts";
import { CHARS_PER_TOKEN, tokensOf } from "../../model/window.ts";

const LONGEST_REPLY_TOKENS = 16_384;
const EXCERPT_CHARS = 600;
/** At a new prompt, history beyond this is mostly about a finished task, and would be paid for in every request. */
const STALE_AT_PROMPT_TOKENS = 8000;
/** Without a cache, history is paid for in full, and above this size the brief is the better buy. */
const STALE_WHEN_COLD_TOKENS = 4000;
const CACHE_LIFE_MS = { short: 300_000, long: 3_600_000, none: Number.POSITIVE_INFINITY };

function viewOf({ values }: Advisor, root: string): View {
	const afterRun = values.preset === "after-run";
	return {
		thinking: values.includePrimaryThinking,
		args: { all: false, chars: afterRun ? 200 : 120 },
		resultChars: values.toolResults === "status" ? 0 : afterRun ? 300 : EXCERPT_CHARS,
		isProtected: protectedBy(values["privacy.protectedPaths"], root),
	};
}

/** Whether to expire history before the ceiling forces it. */
function isStale(memory: Memory, batch: SessionEntry[], { values }: Advisor, { model }: Route): boolean {
	const tokens = tokensOf(memory.history);
	const percent = values["context.compactAtPercent"];
	const nearWindow =
		percent > 0 && model.contextWindow > 0 && memory.reportedTokens >= (model.contextWindow * percent) / 100;
	const prompted = batch.some((entry) => entry.type === "message" && entry.message.role === "user");
	const cold = Date.now() - memory.lastRequestAt > CACHE_LIFE_MS[values.cacheRetention];
	return nearWindow || (prompted && tokens > STALE_AT_PROMPT_TOKENS) || (cold && tokens > STALE_WHEN_COLD_TOKENS);
}

function progressOf(app: App): string {
	return survey(app.runtime.state).primary === "working" ? "the agent is still working" : "the agent has stopped";
}

export const review: Work = async (app, run) => {
	const { config } = app.settings;
	const advisor = config.advisors.find(({ id }) => id === run.plan.advisor);
	const route = advisor?.routes.find(({ id }) => id === run.plan.model);
	if (!advisor || !route) throw new Error(`${run.plan.model} is no longer configured`);
	const { values, tools } = advisor;
	const session = app.host.ctx.sessionManager;
	const memory = app.runs.memoryOf(advisor.id);
	const from = memory.cursor;
	const to = session.getLeafId();
	const batch = entriesAfter(session, from);
	const earlier = from
		? backwards(session, from).find(
				(entry) => callsIn(entry).length > 0 || (entry.type === "message" && entry.message.role === "user"),
			)
		: undefined;
	const build = buildOf(advisor);
	if (memory.view?.build !== build) memory.view = { ...viewOf(advisor, config.root), build };
	const observed = digest(batch, memory.view, callsIn(earlier));

	const afterRun = values.preset === "after-run";
	const held = run.pending.filter((note) => note.awaitsReconfirm);
	const nothingNew = observed.every((block) => block.texts.length === 0) && held.length === 0;
	if (nothingNew || (afterRun && isShortRun(batch)))
		return { proseChars: 0, unshown: held.map(({ id }) => id), commit: () => Object.assign(memory, { cursor: to }) };

	// History that was kept under looser privacy settings must not be sent under stricter ones.
	const owner = JSON.stringify([build, route.id, values["privacy.redact"], values["privacy.protectedPaths"]]);
	if (afterRun || memory.owner !== owner || isStale(memory, batch, advisor, route)) expire(memory);
	memory.owner = owner;
	// Context files are read when the conversation opens. Changing them under a history would only break its cache.
	const system =
		(memory.history.length > 0 && memory.system?.raw) || reviewPrompt(advisor, route.model, app.host.contextFiles());
	const dismissed = app.runtime.state.ledger.closed.filter(({ fate }) => fate === "dismissed");
	const told = dismissed.findIndex(({ id }) => id === memory.lastDismissal);
	const mayStop = tools.includes("request_stop");

	const { text, history, asked } = await converse(app, run, {
		route,
		system,
		memory,
		feed: app.runs.feedOf(advisor.id),
		prompt: [
			literal(`<update status="${progressOf(app)}">`),
			...observed,
			literal("</update>"),
			...(mayStop
				? [
						{
							texts: [describeCalls(app, run)],
							render: ([calls = ""]: string[]) => inert(cut(calls, 1000)),
							keep: true,
						},
					]
				: []),
			...(memory.history.length > 0 ? dismissed.slice(told + 1).map(settledNote) : []),
			...reminders(run.pending),
		],
		questions: afterRun ? [] : held.map((note) => question(note, survey(app.runtime.state).stopped)),
		tools: afterRun
			? []
			: [...adviceTools(app, run), ...workTools(app, tools), ...(mayStop ? stopTools(app, run) : [])],
		brief: afterRun ? undefined : (chars) => brief(session, from, app.runtime.state.ledger.closed, chars),
		contextTokens: afterRun
			? Math.min(values.contextTokens, (AFTER_RUN_CHARS + system.length) / CHARS_PER_TOKEN)
			: values.contextTokens,
		maxTokens: Math.min(route.model.maxTokens || LONGEST_REPLY_TOKENS, LONGEST_REPLY_TOKENS),
		// Unset, the provider layer follows PI_CACHE_RETENTION.
		cacheRetention: advisor.sources.cacheRetention ? values.cacheRetention : undefined,
	});
	if (afterRun) raiseListed(app, run, text);
	return {
		proseChars: text.length,
		unshown: held.filter((_, index) => !asked[index]).map(({ id }) => id),
		commit: () =>
			Object.assign(memory, { cursor: to, history, lastReviewAt: Date.now(), lastDismissal: dismissed.at(-1)?.id }),
	};
};
