/** What happens around a session, apart from the events that the reducer hears. */
import { viewOf } from "../machines/views.ts";
import type { App } from "../effects/app.ts";
import { keepBacklog } from "../effects/advisors/backlog.ts";
import type { Lifecycle } from "../effects/host/host.ts";
import { resumeRoles } from "../effects/ui/roles/register.ts";
import { deliverOnEnter } from "../effects/ui/register.ts";
import { welcome } from "../effects/ui/welcome.ts";

export function createLifecycle(app: App): Lifecycle {
	const { host, runtime, settings, notices, journal } = app;
	const takeUpBacklog = keepBacklog(app);

	/** Nobody will open the inbox of a headless run, so it waits for the last review and prints what is left. */
	async function drain(): Promise<void> {
		runtime.dispatch({ type: "session.draining" });
		await host.gate.passed();
		for (const { severity, advisorName, text } of viewOf(runtime.state).world.notes) {
			notices.autonomous({ level: "note", text: `${severity} from ${advisorName}: ${text}` });
		}
	}

	return {
		async opened() {
			await settings.reload();
			takeUpBacklog();
			await resumeRoles(app);
			welcome(app);
		},
		refresh: () => settings.reload(),
		emptyEnter: () => deliverOnEnter(app),
		async closing() {
			try {
				if (!host.ctx.hasUI) await drain();
			} finally {
				runtime.close();
				await journal.flush().finally(notices.close);
			}
		},
	};
}
