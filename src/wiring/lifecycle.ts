import { existsSync } from "node:fs";
import { join } from "node:path";
import { keepBacklog } from "../effects/advisors/backlog.ts";
import { lazy, once } from "../effects/base/lazy.ts";
import { messageOf } from "../effects/base/text.ts";
import type { Lifecycle } from "../effects/host/host.ts";
import { isUndoNotice } from "../machines/vocabulary.ts";
import { theAdvisor } from "../machines/wording.ts";
import type { Assembly } from "./assemble.ts";

type Needs = Pick<
	Assembly,
	"core" | "branch" | "primary" | "platform" | "settings" | "notices" | "journal" | "record" | "runs" | "calls" | "undo"
>;

/** `greet` is the screen's part in opening a session. */
export function createLifecycle(parts: Needs, greet: () => Promise<void>): Lifecycle {
	const { core, branch, primary, platform, settings, notices, journal, record, runs, calls, undo } = parts;
	const takeUpBacklog = keepBacklog({ core, branch, platform, runs });

	const signals = once(() => lazy(() => import("../effects/transcript/signals.ts")));

	/** Old copies must go even if no risky call ever comes again. */
	const tidyCopies = once(() => {
		if (!existsSync(join(platform.agentDir, "pi-advisor", "rescue"))) return;
		undo()
			.then(({ tidy }) => tidy())
			.catch(notices.crashed);
	});

	function wantsSignals(): boolean {
		const { switches, consult } = core.view();
		return switches.watching || (switches.automatic && consult.whenStuck > 0);
	}

	/** Nobody will open the inbox of a headless run, so it waits for the last review and prints what is left. */
	async function drain(): Promise<void> {
		core.dispatch({ type: "session.draining" });
		await primary.released();
		for (const { severity, advisorName, text } of core.view().notes.pending.filter((note) => !isUndoNotice(note))) {
			notices.autonomous({ level: "note", text: `${severity} from ${theAdvisor(advisorName)}: ${text}` });
		}
	}

	return {
		async opened() {
			await settings.reload();
			takeUpBacklog();
			await greet();
		},
		async refresh() {
			await settings.reload();
			// The shell parser loads while the agent's first request is out, so that no turn has to wait for it.
			if (wantsSignals()) setTimeout(() => signals().then(calls).catch(notices.crashed)).unref();
			setTimeout(tidyCopies).unref();
		},
		async turnEnding() {
			settings.retryMissingModels().catch(notices.crashed);
			try {
				return wantsSignals() ? (await signals()).assessTurn(branch, settings.config) : {};
			} catch (error) {
				notices.crashed(error);
				return {};
			}
		},
		async calling(call) {
			try {
				return core.view().checksCalls ? await (await calls()).check(call) : undefined;
			} catch (error) {
				notices.crashed(error);
				// A fault of ours is one more reason that no review came, and with `ask` nothing runs for such a reason.
				const mustAsk = settings.config.values["delivery.beforeRisky"] === "ask";
				return mustAsk
					? `This call was not run, because the advisor could not check it: ${messageOf(error)}`
					: undefined;
			}
		},
		async closing() {
			try {
				if (platform.isHeadless()) await drain();
			} finally {
				core.close();
				await Promise.all([journal.flush(), record.flush()]);
			}
		},
	};
}
