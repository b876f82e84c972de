import { existsSync } from "node:fs";
import { join } from "node:path";
import { keepBacklog } from "../effects/advisors/backlog.ts";
import { lazy, once } from "../effects/base/lazy.ts";
import { messageOf } from "../effects/base/text.ts";
import type { Lifecycle } from "../effects/host/host.ts";
import type { Exit } from "../effects/ports.ts";
import { followEnding } from "../effects/ui/headless/ending.ts";
import type { Assembly } from "./assemble.ts";

type Needs = Pick<
	Assembly,
	| "core"
	| "branch"
	| "primary"
	| "platform"
	| "project"
	| "settings"
	| "notices"
	| "journal"
	| "record"
	| "runs"
	| "calls"
	| "undo"
> & {
	exit: Exit;
	/** Work that the end of the session cuts short, and that then saves what it has. */
	unsaved: Set<Promise<unknown>>;
};

/** `greet` is the screen's part in opening a session. */
export function createLifecycle(parts: Needs, greet: () => Promise<void>): Lifecycle {
	const { core, branch, primary, platform, settings, notices, journal, record, runs, calls, undo, exit, unsaved } =
		parts;
	const ending = followEnding(parts);
	const takeUpBacklog = keepBacklog({ core, branch, platform, runs });

	let stopListening: (() => void) | undefined;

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

	/** Nobody will open the inbox of a headless run, so it waits for the last review. */
	async function drain(): Promise<void> {
		core.dispatch({ type: "session.draining" });
		await primary.released();
	}

	return {
		async opened() {
			// With the charts closed before the host aborts its run, the end of that run starts no review, and nothing waits.
			if (platform.isHeadless()) stopListening ??= exit.onSignal(core.close);
			await ending.begin();
			await settings.reload();
			takeUpBacklog();
			await greet();
		},
		async refresh() {
			// The next prompt of the same command line would overtake the check of the last one.
			if (ending.owesResult() && core.view().check && core.view().primary.atRest) await drain();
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
				stopListening?.();
				await Promise.all([ending.conclude(), Promise.allSettled(unsaved), journal.flush(), record.flush()]);
			}
		},
	};
}
