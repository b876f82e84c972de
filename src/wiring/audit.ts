/** Assembles the extension a second time, on a recorded session. See `advisors/audit/audit.ts`. */
import type { Audit, AuditOrder, Auditor } from "../effects/advisors/audit/audit.ts";
import { collectFindings } from "../effects/advisors/audit/findings.ts";
import { play } from "../effects/advisors/audit/player.ts";
import { auditConfig, auditPolicy } from "../effects/advisors/audit/settings.ts";
import { silentModels } from "../effects/advisors/audit/silent-model.ts";
import { protectedBy } from "../effects/base/protected.ts";
import { messageOf } from "../effects/base/text.ts";
import type { Config } from "../effects/config/resolve.ts";
import { catalogOf } from "../effects/config/routes.ts";
import type { Settings } from "../effects/config/settings.ts";
import { recordedHost } from "../effects/host/recorded.ts";
import { readRecording } from "../effects/host/recording.ts";
import { redactorOf } from "../effects/model/loop.ts";
import type { Core, Exit, Models, Notices, Ports } from "../effects/ports.ts";
import { toUsage } from "../effects/transcript/restoration.ts";
import { EMPTY_SNAPSHOT } from "../machines/snapshot.ts";
import { AUDITOR } from "../machines/vocabulary.ts";
import { assemble } from "./assemble.ts";

/** The parts of the session in which the audit was asked for. */
type LiveParts = Pick<Ports, "core" | "models" | "project" | "platform"> & {
	settings: Settings;
	exit: Pick<Exit, "failWith">;
	unsaved: Set<Promise<unknown>>;
};

/** A provider that has failed this often in a row will not start to work at the next prompt. */
const MOST_FAILURES = 6;

export function createAuditor(live: LiveParts): Auditor {
	/** The charts of the audits that are running. Each hears what the others spend, since they share one limit. */
	const running = new Set<Core>();

	async function auditWith(config: Config, order: AuditOrder, paid: boolean): Promise<Audit> {
		const { recording } = order;
		const halt = new AbortController();
		const signal = AbortSignal.any([order.signal, halt.signal]);
		const charge: Models["recordUsage"] = (_advisor, reply) => {
			live.models.recordUsage(AUDITOR, reply);
			for (const other of [live.core, ...running])
				if (other !== core) other.dispatch({ type: "audit.spent", usage: toUsage(reply.usage) });
		};
		const ignore = (): void => {};
		const notices: Notices = {
			autonomous: ignore,
			answer: ignore,
			card: ignore,
			confirm: async () => false,
			crashed: (error) => halt.abort(`of a problem (${messageOf(error)})`),
		};
		const host = recordedHost(recording, live, (event) => core.dispatch(event));
		const models = paid ? { ...live.models, recordUsage: charge } : silentModels(live.models);
		const settings = { ...live.settings, config };
		const { core, calls } = assemble({ ...host, models }, { notices: () => notices, settings: () => settings });
		const routes = config.advisors.flatMap((advisor) => advisor.routes[0]?.id ?? []);
		const isProtected = protectedBy(config.values["privacy.protectedPaths"], config.root);
		const { audit, finish } = collectFindings(core, recording, [...new Set(routes)], isProtected);

		let failures = 0;
		core.subscribe(({ effects }) => {
			for (const effect of effects)
				if (effect.type === "endAttempt") failures++;
				else if (effect.type === "finishRun" && effect.outcome.status !== "failed") failures = 0;
			if (failures >= MOST_FAILURES) halt.abort(`${MOST_FAILURES} reviews in a row failed`);
			// The review that reaches the limit may still finish.
			const { overBudget, runs } = core.view();
			if (paid && overBudget && runs.length === 0) halt.abort("limits.sessionUsd was reached");
		});
		const loaded = auditPolicy(config);
		core.dispatch({ type: "session.restored", snapshot: EMPTY_SNAPSHOT, delivered: [], usage: live.core.view().usage });
		core.dispatch(paid ? loaded : { ...loaded, policy: { ...loaded.policy, sessionUsd: null } });
		if (paid) running.add(core);
		// This also lets go of a risky call that is waiting for its review.
		signal.addEventListener("abort", () => queueMicrotask(core.close));

		const onTurn = (turn: number): void => {
			audit.turns = turn;
			order.onProgress((turn - 1) / recording.turns);
		};
		const { branch, reveal } = host;
		await play(recording, { core, config, branch, reveal, calls: await calls(), signal, onTurn }).catch(
			notices.crashed,
		);
		if (signal.aborted) audit.incomplete = String(signal.reason);
		else if (core.view().watchers.some(({ failure }) => failure)) audit.incomplete = "its last review failed";
		running.delete(core);
		core.close();
		return finish(redactorOf(live.settings));
	}

	function auditAll(order: AuditOrder, paid: boolean): Promise<Audit[]> {
		const { config } = live.settings;
		const configs = (order.models.length > 0 ? order.models : [undefined]).map((model) =>
			auditConfig(config, catalogOf(live.models), order.recording, model),
		);
		const done = configs.map(() => 0);
		return Promise.all(
			configs.map((own, index) => {
				const onProgress = (share: number): void => {
					done[index] = share;
					order.onProgress(done.reduce((sum, part) => sum + part) / done.length);
				};
				// A rehearsal sends nothing, so it can do without the slowest step.
				const values = paid ? own.values : { ...own.values, "privacy.redact": false };
				return auditWith({ ...own, values }, { ...order, onProgress }, paid);
			}),
		);
	}

	return {
		read: readRecording,
		rehearse: (order) => auditAll(order, false),
		perform: (order) => auditAll(order, true),
		holdExit(work) {
			live.unsaved.add(work);
			return work.finally(() => live.unsaved.delete(work));
		},
		failProcess: () => live.exit.failWith(1),
	};
}
