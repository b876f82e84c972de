/** Who does each effect. */
import type { App } from "../effects/app.ts";
import { SNAPSHOT_ENTRY } from "../effects/transcript/restoration.ts";
import { logFailure } from "../effects/journal/error-log.ts";
import type { Performers } from "../effects/runtime.ts";
import { messageOf } from "../effects/base/text.ts";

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
