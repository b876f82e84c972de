/** Who does each effect. */
import type { App } from "./app.ts";
import { SNAPSHOT_ENTRY } from "./host/session-store.ts";
import { logFailure } from "./journal/error-log.ts";
import type { Performers } from "./runtime.ts";
import { messageOf } from "./text.ts";

export function createPerformers(app: App): Performers {
	const { host, runs, notices } = app;
	return {
		saveSnapshot: ({ snapshot }) => host.pi.appendEntry(SNAPSHOT_ENTRY, snapshot),
		startRun: runs.start,
		finishRun: runs.finish,
		moveCursor: runs.moveCursor,
		deliver: ({ delivery }) => host.deliver(delivery),
		switchMode: ({ choice, keepsSavedTier }) =>
			void app
				.roles()
				.then((roles) => roles.routes.switchTo(choice, keepsSavedTier))
				.then(
					() => app.runtime.dispatch({ type: "mode.switched", choice }),
					(error) => app.runtime.dispatch({ type: "mode.switchFailed", cause: messageOf(error) }),
				),
		holdPrimary: host.gate.close,
		releasePrimary: host.gate.open,
		abortPrimary: () => host.ctx.abort(),
		showStopReceipt: ({ receipt }) => host.showStopReceipt(receipt),
		showReport: ({ text, model }) => notices.card({ level: "report", text, model }),
		notify: ({ notice }) => notices.autonomous(notice),
		logFailure: (failure) => void logFailure(host.agentDir, failure).catch(notices.crashed),
	};
}
