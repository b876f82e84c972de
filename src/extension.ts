/** The composition root. It builds each part from those below it, and connects the host last. */

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { listenForProviders } from "./effects/advisors/role/provider.ts";
import { lazy, once } from "./effects/base/lazy.ts";
import { detectHost } from "./effects/host/detect.ts";
import { offerTools } from "./effects/tools/offer.ts";
import { registerCards } from "./effects/ui/cards.ts";
import { createNotices } from "./effects/ui/notices.ts";
import { reportProblems } from "./effects/ui/problems.ts";
import { registerControls } from "./effects/ui/register.ts";
import { remarkOnFiles } from "./effects/ui/remarks.ts";
import { activateSavedTier, registerRoles } from "./effects/ui/roles/register.ts";
import { followState } from "./effects/ui/status-row.ts";
import { welcome } from "./effects/ui/welcome.ts";
import { assemble } from "./wiring/assemble.ts";
import { createLifecycle } from "./wiring/lifecycle.ts";

export default async function piAdvisor(pi: ExtensionAPI): Promise<void> {
	const host = await detectHost(pi);
	if (!host) return;
	const { surface } = host;
	const providers = listenForProviders(surface.pi.events);
	const assembly = assemble(host, { notices: (settings) => createNotices({ surface, settings }), providers });
	const { branch, exit, models, platform, primary, project } = host;
	const { calls, core, journal, notices, record, roles, runs, settings, trees, undo } = assembly;

	const workspace = once(async () => {
		const { createWorkspace } = await lazy(() => import("./effects/ui/roles/workspace.ts"));
		return createWorkspace({ core, surface }, await roles());
	});
	const unsaved = new Set<Promise<unknown>>();
	const auditor = once(async () => {
		const { createAuditor } = await lazy(() => import("./wiring/audit.ts"));
		return createAuditor({ core, exit, models, platform, project, settings, unsaved });
	});
	reportProblems({ core, notices, platform, settings });
	remarkOnFiles({ core, notices, platform, settings });
	followState({ core, notices, platform, settings, surface });
	registerCards(surface);
	registerRoles({ core, models, notices, platform, roles, settings, workspace }, surface.pi);
	registerControls(
		{
			auditor,
			branch,
			calls,
			core,
			journal,
			models,
			notices,
			platform,
			project,
			record,
			roles,
			runs,
			settings,
			trees,
			undo,
		},
		surface.pi,
	);
	offerTools({ core, platform, settings, runs, roles }, surface.pi, () =>
		lazy(() => import("./effects/ui/roles/run-card.ts")),
	);

	async function greet(): Promise<void> {
		await activateSavedTier({ core, notices, platform, settings });
		welcome({ core, notices, platform });
	}
	const lifecycle = createLifecycle(
		{ branch, calls, core, exit, journal, notices, platform, primary, project, record, runs, settings, undo, unsaved },
		greet,
	);
	host.connect({
		core,
		notices,
		lifecycle: { ...lifecycle, closing: () => lifecycle.closing().finally(notices.close) },
		wantedWaitMs() {
			const { values } = settings.config;
			return values["delivery.catchUpBlock.enabled"] ? values["delivery.catchUpBlock.capMs"] : 0;
		},
	});
}
