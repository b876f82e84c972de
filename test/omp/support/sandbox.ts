/** Stands in for test/support/sandbox.ts: the same scratch folders and models, set up for Oh My Pi. */
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { inject } from "vitest";
import { stringify } from "yaml";
import { createSandbox as createForPi, providers, ROOT, type Setup, writeFiles } from "../../support/sandbox.ts";
import { BUN, OMP_CLI } from "./install.ts";
import { adaptPrimary } from "./primary.ts";

export * from "../../support/sandbox.ts";

/** One for all sandboxes, since parsing the extension takes longer than a test. */
const CACHE = join(tmpdir(), "pi-advisor-omp-cache");

/**
 * A test's host lives for seconds, so optimising its code seldom pays off. Nor does bun's cache of transpiled files:
 * the host writes the time into an extension's imports, so each start would add new ones.
 */
const SHORT_LIVED = {
	BUN_JSC_useFTLJIT: "0",
	BUN_JSC_useConcurrentJIT: "0",
	BUN_JSC_thresholdForOptimizeAfterWarmUp: "20000",
	BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0",
};

type Providers = ReturnType<typeof providers>;

/** The thinking levels that pi assumes for a model that reasons. */
function withPiLevels(all: Providers) {
	const thinking = { mode: "effort", efforts: ["minimal", "low", "medium", "high"] };
	for (const model of all.scripted.models) if ("reasoning" in model) Object.assign(model, { thinking });
	return all;
}

export async function createSandbox(setup: Setup = {}, disabledProviders = inject("ompProviders")) {
	const box = await createForPi(setup);
	adaptPrimary(box.P);
	const { compaction } = (setup.settings ?? {}) as { compaction?: object };
	mkdirSync(CACHE, { recursive: true });
	mkdirSync(join(box.home, ".omp"));
	symlinkSync(CACHE, join(box.home, ".omp/cache"));
	for (const name of ["models.json", "settings.json"]) rmSync(join(box.agentDir, name));
	writeFiles(box.agentDir, {
		"models.yml": stringify(
			{ providers: withPiLevels((setup.served?.providers as Providers | undefined) ?? providers(box.server.url)) },
			{ aliasDuplicateObjects: false },
		),
		"config.yml": stringify({
			startup: { checkUpdate: false, setupWizard: false, quiet: true },
			dev: { autoqa: false },
			lsp: { enabled: false },
			marketplace: { autoUpdate: "off" },
			edit: { mode: "replace" },
			modelRoles: { default: "scripted/primary", advisor: "scripted/third" },
			defaultThinkingLevel: "off",
			retry: { enabled: false },
			...setup.settings,
			// A summary by the model when the threshold is passed, as in pi.
			compaction: { methodOrder: ["soft"], asyncEnabled: false, autoContinue: false, ...compaction },
			disabledProviders,
		}),
	});
	const [, , ...asForPi] = box.command;
	const quiet = ["--no-title", "--no-lsp", "--no-skills", "--no-rules"];
	const reader = join(ROOT, "test/omp/support/entries-extension.ts");
	return {
		...box,
		command: [BUN, "--no-install", OMP_CLI, ...quiet, "-e", reader, ...asForPi],
		env: {
			PATH: `${process.env.PATH}:${dirname(BUN)}`,
			HOME: box.home,
			TMPDIR: tmpdir(),
			LANG: "C.UTF-8",
			PI_CODING_AGENT_DIR: box.agentDir,
			...SHORT_LIVED,
			OTEL_SDK_DISABLED: "true",
			DO_NOT_TRACK: "1",
			AWS_EC2_METADATA_DISABLED: "true",
			OMP_SKIP_SETUP: "1",
			// Scripted replies repeat themselves.
			PI_NO_THINKING_LOOP_GUARD: "1",
			...setup.env,
		},
	};
}
