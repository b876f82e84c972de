import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createSettings } from "../../src/effects/config/settings.ts";
import { createRuntime } from "../../src/effects/runtime.ts";
import { enter } from "../support/environment.ts";
import { fauxModels } from "../support/ports.ts";
import { writeFiles } from "../support/sandbox.ts";

test("settings that the charts failed to take are sent again, and then no more", async () => {
	const home = mkdtempSync(join(tmpdir(), "pi-advisor-settings-"));
	onTestFinished(enter({ HOME: home }));
	onTestFinished(() => rmSync(home, { recursive: true }));
	writeFiles(home, { "agent/WATCHDOG.yml": "maxBehind: 7", "project/README.md": "" });
	const runtime = createRuntime();
	runtime.start({}, () => {});
	onTestFinished(() => runtime.close());
	const statuses = [];
	// The first event reaches the reducer without its fields, and makes it throw.
	const dispatch = (event) => statuses.push(runtime.dispatch(statuses.length ? event : { type: event.type }).status);
	const settings = createSettings({
		core: { ...runtime, dispatch },
		branch: { isStored: () => false },
		models: fauxModels().models,
		project: { cwd: () => join(home, "project") },
		platform: { agentDir: join(home, "agent"), isHeadless: () => false, isSubagent: () => false },
	});
	for (let reloads = 0; reloads < 3; reloads++) await settings.reload();
	expect(statuses).toEqual(["failed", "handled"]);
	expect(runtime.view().watchers.map(({ spec }) => spec.maxBehind)).toEqual([7]);
});
