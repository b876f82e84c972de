/** Builds everything that needs no screen on a host's ports, each part from those before it. */

import { keepBaselines } from "../effects/advisors/baselines.ts";
import type { RiskyCalls } from "../effects/advisors/risky/calls.ts";
import type { Undo } from "../effects/advisors/risky/undo.ts";
import type { RuntimeProviders } from "../effects/advisors/role/provider.ts";
import type { Roles } from "../effects/advisors/role/roles.ts";
import type { Runs } from "../effects/advisors/runs.ts";
import { createRuns } from "../effects/advisors/runs.ts";
import { lazy, once } from "../effects/base/lazy.ts";
import type { Settings } from "../effects/config/settings.ts";
import { createSettings } from "../effects/config/settings.ts";
import type { Journal } from "../effects/journal/journal.ts";
import { createJournal } from "../effects/journal/journal.ts";
import type { Notices, Ports } from "../effects/ports.ts";
import { keepRecord, type ProjectRecord } from "../effects/record/record.ts";
import type { Runtime } from "../effects/runtime.ts";
import { createRuntime } from "../effects/runtime.ts";
import { createTrees, type Trees } from "../effects/tree/trees.ts";
import { createPerformers } from "./performers.ts";

export type HostPorts = Omit<Ports, "core" | "notices">;

export interface Assembly<OwnNotices extends Notices = Notices> extends HostPorts {
	core: Runtime;
	settings: Settings;
	notices: OwnNotices;
	journal: Journal;
	record: ProjectRecord;
	trees: Trees;
	runs: Runs;
	calls: () => Promise<RiskyCalls>;
	undo: () => Promise<Undo>;
	roles: () => Promise<Roles>;
}

/** What differs between a live session and an audit, apart from the host. */
interface Factories<OwnNotices> {
	notices: (settings: Settings) => OwnNotices;
	settings?: typeof createSettings;
	providers?: RuntimeProviders;
}

export function assemble<OwnNotices extends Notices>(
	{ branch, models, primary, project, platform }: HostPorts,
	{ notices: createNotices, settings: settingsOn = createSettings, providers = () => undefined }: Factories<OwnNotices>,
): Assembly<OwnNotices> {
	const core = createRuntime();
	const settings = settingsOn({ core, branch, models, project, platform });
	const notices = createNotices(settings);
	const journal = createJournal({ branch, platform, notices }, () => settings.config.values["journal.enabled"]);
	const record = keepRecord({ core, branch, platform, notices }, () => settings.config.root);
	const trees = createTrees({ branch, project, platform, settings });
	const advising = { core, branch, models, project, settings, trees };
	const watching = { ...advising, platform, record };
	const calls = once(async () => {
		const { createRiskyCalls } = await lazy(() => import("../effects/advisors/risky/calls.ts"));
		return createRiskyCalls({ core, branch, notices, platform, primary, project, settings });
	});
	const undo = once(async () => {
		const { createUndo } = await lazy(() => import("../effects/advisors/risky/undo.ts"));
		return createUndo({ core, notices, platform, settings });
	});
	const runs = createRuns(
		{ core, branch, notices, trees },
		{
			review: once(async () =>
				(await lazy(() => import("../effects/advisors/review/review.ts"))).createKind({
					...watching,
					calls: await calls(),
				}),
			),
			"after-run": once(async () =>
				(await lazy(() => import("../effects/advisors/after-run.ts"))).createKind(watching),
			),
			consult: once(async () => (await lazy(() => import("../effects/advisors/consult.ts"))).createKind(advising)),
			role: once(async () =>
				(await lazy(() => import("../effects/advisors/role/role.ts"))).createKind({ ...advising, notices }),
			),
		},
	);
	const roles = once(async () => {
		const { createRoles } = await lazy(() => import("../effects/advisors/role/roles.ts"));
		return createRoles({ core, models, primary, project, platform, notices, settings, runs }, providers);
	});
	const showsVerdicts = (): boolean => settings.config.values["notices.verdict"];
	core.start(
		createPerformers({ core, branch, primary, platform, notices, showsVerdicts, runs, calls, undo, roles }),
		notices.crashed,
	);
	core.subscribe(journal.record);
	keepBaselines(core, trees);
	return {
		core,
		branch,
		models,
		primary,
		project,
		platform,
		settings,
		notices,
		journal,
		record,
		trees,
		runs,
		calls,
		undo,
		roles,
	};
}
