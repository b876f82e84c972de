/** How long a rescue copy of 1,000 small files takes, with the default protected paths, and how long their restore. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { protectedBy } from "../src/effects/base/protected.ts";
import { SETTINGS } from "../src/effects/config/table.ts";
import { openRescueStore } from "../src/effects/tree/rescue/store.ts";
import { writeFiles } from "../test/support/sandbox.ts";

const FILES = 1000;
const FOLDERS = 20;
const TEXT = "export const value = 1;\n".repeat(40);

export async function rescueTimes(rounds: number): Promise<Record<"saves" | "restores" | "stalls", number[]>> {
	const scratch = mkdtempSync(join(tmpdir(), "rescue-bench-"));
	const root = join(scratch, "project");
	const data = join(root, "data");
	const isProtected = protectedBy(SETTINGS["privacy.protectedPaths"].default, root);
	const store = openRescueStore({ agentDir: join(scratch, "agent"), root, isProtected });
	const [saves, restores, stalls]: [number[], number[], number[]] = [[], [], []];
	try {
		const names = Array.from({ length: FILES }, (_, file) => `d${file % FOLDERS}/f${file}.js`);
		writeFiles(data, Object.fromEntries(names.map((name) => [name, TEXT])));
		for (let round = 0; round < rounds; round++) {
			const delays = monitorEventLoopDelay({ resolution: 1 });
			delays.enable();
			const started = performance.now();
			const loss = { command: "rm -rf data", paths: [data], commits: [] };
			const { copy, unsaved } = await store.save(loss, new AbortController().signal);
			saves.push(performance.now() - started);
			delays.disable();
			stalls.push(delays.max / 1e6);
			if (copy?.files !== FILES) throw new Error(`The copy left out ${unsaved.join(", ")}.`);
			rmSync(data, { recursive: true });
			const asked = performance.now();
			await store.restore(copy.id, { overwrite: [] });
			restores.push(performance.now() - asked);
		}
	} finally {
		rmSync(scratch, { recursive: true });
	}
	return { saves, restores, stalls };
}
