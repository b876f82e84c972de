/** Holds a risky call of the primary's until its chart has settled it. Its command stays here, out of the journal. */

import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import type { Effect } from "../../../machines/effects.ts";
import type { RiskyCall } from "../../../machines/vocabulary.ts";
import { lazy } from "../../base/lazy.ts";
import { absolute } from "../../base/paths.ts";
import { messageOf } from "../../base/text.ts";
import type { Settings } from "../../config/settings.ts";
import type { Ports, Primary } from "../../ports.ts";
import { whyUnheard } from "../../runtime.ts";
import { everyProgramMatches } from "../../shell/match.ts";
import { OWN_LABEL } from "../../shell/risk.ts";
import { findLast } from "../../transcript/branch.ts";
import { type Made, readCall } from "../../transcript/call.ts";
import { shownSubject } from "../../transcript/call-blocks.ts";
import { commitOfCall, riskOfCall } from "../../transcript/call-risk.ts";
import { callsAfter } from "../../transcript/calls.ts";
import { isPrompt } from "../../transcript/prompt.ts";
import { forecast, protectionOf, rescue, storeOf } from "./copies.ts";
import { cardFor, commandOf, type HeldCall, lineFor, questionFor, type Rescue, resultFor } from "./words.ts";

type Of<Type> = Extract<Effect, { type: Type }>;

export interface Proposal extends Made {
	/** Another call made it, as a script does in code mode. */
	isNested?: boolean;
	/** Aborts when the run that made the call is stopped, on a host that says so. */
	signal?: AbortSignal;
}

export interface RiskyCalls {
	/** Resolves to the result that the call gets instead of running, or to nothing if it may run. */
	check(proposal: Proposal): Promise<string | undefined>;
	/** The command that `/advisor allow` would let through. */
	lastRefused(): string;
	/** The call that waits for this review. */
	askedOf(run: string): HeldCall | undefined;
	weigh: (effect: Of<"weighCall">) => Promise<void>;
	save: (effect: Of<"saveCall">) => Promise<void>;
	ask: (effect: Of<"askAboutCall">) => void;
	settle: (effect: Of<"settleCall">) => void;
}

type Needs = Pick<Ports, "core" | "branch" | "notices" | "platform" | "project"> & {
	primary: Pick<Primary, "recordRefusal" | "recordPass" | "unstoredReply">;
	settings: Settings;
};

interface Waiting extends HeldCall {
	resolve(result?: string): void;
	/** Withdraws the weighing, the question or the copy that is under way. */
	work: AbortController;
}

/** It stands until the copy ends, since the chart may stop waiting for that. */
const UNFINISHED: Rescue = { unsaved: ["its targets (there was not enough time)"], unreached: [], fellShort: true };

export function createRiskyCalls({ core, branch, notices, platform, primary, project, settings }: Needs): RiskyCalls {
	const waiting = new Map<string, Waiting>();
	let lastRefused = "";

	function startWork(held: Waiting): AbortSignal {
		held.work.abort();
		held.work = new AbortController();
		return held.work.signal;
	}

	/** A copy that no call ran after would only hide the one that the user wants back. */
	function dropCopy({ rescue }: Waiting): void {
		const id = rescue?.copy?.id;
		if (id)
			storeOf(settings)
				.then((store) => store.remove(id))
				.catch(notices.crashed);
	}

	return {
		lastRefused: () => lastRefused,
		askedOf: (run) => waiting.get(core.view().calls.find(({ reviews }) => reviews.includes(run))?.id ?? ""),

		async check({ isNested, signal, ...made }) {
			const { values } = settings.config;
			const call = readCall(made);
			const exists = (path: string): boolean => existsSync(absolute(project.cwd(), path));
			const harm = riskOfCall(call, { ownPatterns: values["delivery.riskyCommands"], exists });
			const commit = commitOfCall(call);
			const risk = harm ?? commit;
			if (!risk) return undefined;
			// The charts have already heard of the stop, so nothing would cancel this call.
			if (signal?.aborted) return resultFor({ outcome: "cancelled" });
			const { promise, resolve } = Promise.withResolvers<string | undefined>();
			waiting.set(call.id, { call, risk, reply: primary.unstoredReply(), resolve, work: new AbortController() });
			const fingerprint = hash("sha1", JSON.stringify([call.subject.trim(), call.folder, call.env])).slice(0, 16);
			const isSafe = call.line !== undefined && everyProgramMatches(call.line, values["delivery.safeCommands"]);
			const commits = commit && (harm ? "too" : "only");
			const proposed: RiskyCall = { id: call.id, risk: risk.label, fingerprint, isNested, isSafe, commits };
			const reply = core.dispatch({ type: "call.proposed", call: proposed });
			if (reply.id) return promise;
			waiting.delete(call.id);
			throw new Error(`a risky call could not be checked. ${whyUnheard(reply) ?? "No chart took it."}`);
		},

		async weigh({ call: { id } }) {
			const held = waiting.get(id);
			if (!held) return;
			const signal = startWork(held);
			const { weigh } = await lazy(() => import("../../tree/loss.ts"));
			const prompt = findLast(branch, isPrompt);
			const ownEdits = callsAfter(branch, prompt?.id ?? null).filter(({ by }) => by === "agent");
			const promptedAt = Date.parse(prompt?.timestamp ?? "") || Date.now();
			const where = { project, cwd: project.cwd(), root: settings.config.root, promptedAt, ownEdits };
			const forecasting = core.view().copiesTargets ? forecast({ project, settings }, held.call, signal) : undefined;
			const measured = forecasting?.then((unsavable) => (held.unsavable = unsavable), notices.crashed);
			held.loss = await weigh(held.call, where, signal);
			await measured;
			// The user may have other reasons than lost files for a pattern of their own.
			const isHarmless = held.loss.isHarmless && held.risk.label !== OWN_LABEL;
			core.dispatch({ type: "call.weighed", call: id, isHarmless });
		},

		async save({ call: { id } }) {
			const held = waiting.get(id);
			if (!held) return;
			const signal = startWork(held);
			dropCopy(held);
			held.rescue = UNFINISHED;
			const made = await rescue({ project, settings }, held.call, signal).catch(
				(error): Rescue => ({ ...UNFINISHED, unsaved: [`its targets (${messageOf(error)})`] }),
			);
			if (signal.aborted) return;
			held.rescue = made;
			core.dispatch({ type: "call.saved", call: id, copy: made.copy?.id, fellShort: made.fellShort });
		},

		ask(effect) {
			const held = waiting.get(effect.call.id);
			if (!held) return;
			const signal = startWork(held);
			notices
				.confirm(`Run this risky call (${effect.call.risk})?`, questionFor(held, effect), signal)
				.catch(() => false)
				.then((allow) => signal.aborted || core.dispatch({ type: "user.decidedCall", call: effect.call.id, allow }));
		},

		settle(settlement) {
			const { call, outcome, note, told, allowedBy } = settlement;
			const held = waiting.get(call.id);
			if (!held) return;
			waiting.delete(call.id);
			held.work.abort();
			held.resolve(resultFor(settlement));
			if (allowedBy) primary.recordPass(shownSubject(held.call, protectionOf(settings)));
			if (outcome !== "run") dropCopy(held);
			const line = lineFor(held, settlement, platform);
			if (line) notices.autonomous(line);
			if (outcome === "run" || outcome === "cancelled") return;
			if (!settlement.atCommit) lastRefused = commandOf(held);
			if (note && told === "now") primary.recordRefusal(note);
			notices.card({ level: "warning", text: cardFor(held, settlement, platform) });
		},
	};
}
