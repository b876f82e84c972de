/** The composition root. */
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { App } from "./effects/app.ts";
import { createSettings } from "./effects/config/settings.ts";
import { detectHost } from "./effects/host/detect.ts";
import { createJournal } from "./effects/journal/journal.ts";
import { createLifecycle } from "./wiring/lifecycle.ts";
import { createRuns } from "./effects/advisors/runs.ts";
import { createPerformers } from "./wiring/performers.ts";
import { registerRoles } from "./effects/ui/roles/register.ts";
import { createRuntime } from "./effects/runtime.ts";
import { offerTools } from "./effects/tools/offer.ts";
import { registerCards } from "./effects/ui/cards.ts";
import { createNotices } from "./effects/ui/notices.ts";
import { registerControls } from "./effects/ui/register.ts";
import { followState } from "./effects/ui/status-row.ts";

export default async function piAdvisor(pi: ExtensionAPI): Promise<void> {
	const app = {} as { -readonly [Part in keyof App]: App[Part] };
	const host = await detectHost(pi, app);
	if (!host) return;
	app.host = host;
	app.notices = createNotices(app);
	app.settings = createSettings(app);
	app.runs = createRuns(app);
	app.journal = createJournal(app);
	app.roles = registerRoles(app);
	app.runtime = createRuntime(createPerformers(app), app.notices.crashed);

	app.runtime.subscribe(app.journal.record);
	followState(app);
	registerCards(app);
	registerControls(app);
	offerTools(app);
	host.connect(createLifecycle(app));
}
