/** The calls here are only checked, and nothing runs them. */
import { expect, test } from "vitest";
import { summaryOf } from "../../src/effects/advisors/risky/copy-words.ts";
import { toCore } from "../../src/effects/config/to-core.ts";
import { LONGEST_WAIT_MS } from "../../src/effects/host/omp/caveats.ts";
import { complete } from "../../src/effects/ui/commands/dispatch.ts";
import { LONGEST_SAVING_MS, LONGEST_WEIGHING_MS } from "../../src/machines/risky-call.ts";
import { assembled } from "../support/ports.ts";
import { writeFiles } from "../support/sandbox.ts";
import { until } from "../support/until.ts";

async function checking(command: string, exec?: () => Promise<unknown>) {
	const parts = await assembled({ isStored: true, json: { delivery: { beforeRisky: "off" } } });
	Object.assign(parts.project, { exec });
	writeFiles(parts.project.cwd(), { "data/rows.csv": "1\n" });
	parts.core.dispatch({ type: "turn.started" });
	return { ...parts, result: (await parts.calls()).check({ id: "1", tool: "bash", args: { command } }) };
}

test("Escape during the copy stops the call, and leaves no copy", async () => {
	const asked = Promise.withResolvers();
	const { core, result, told, undo } = await checking("rm -rf data; git reset --hard", () => {
		asked.resolve();
		return new Promise(() => {});
	});
	await asked.promise;
	expect(core.view().calls[0].stage).toBe("saving");
	core.dispatch({ type: "primary.aborted" });
	expect(await result).toBe("This call was not run, because the run was stopped.");
	expect([told, await (await undo()).copies()]).toEqual([[], []]);
});

test("a copy that the chart stops waiting for is said not to be saved", async () => {
	const { core, result, told } = await checking("git reset --hard", () => new Promise(() => {}));
	await until(() => core.view().calls[0]?.stage === "saving");
	core.dispatch({ type: "timer.fired", owner: "call:1", delay: "saving" });
	expect(await result).toBeUndefined();
	expect(told).toEqual(["Not saved before git reset --hard: its targets (there was not enough time)."]);
});

test("undo completes its words and the ids of the copies", async () => {
	const parts = await checking("rm -rf data");
	await parts.result;
	const [{ id }] = await (await parts.undo()).copies();
	expect((await complete(parts, "undo ")).map(({ value }) => value)).toEqual(["undo list", "undo clear", `undo ${id}`]);
	expect(await complete(parts, `undo ${id} `)).toBeNull();
});

test("a restore of protected files alone names none", () => {
	expect(summaryOf([".env", "id_rsa"], () => true)).toMatch(/^The user has restored 2 files from a rescue copy/);
});

test.for(["review", "ask"])("on a host that waits 30 s, the slowest call under %s ends in time", async (mode) => {
	const { settings } = await assembled({ json: { delivery: { beforeRisky: mode, riskyWaitMs: 600_000 } } });
	const process = { headless: false, subagent: false, isStored: true, longestWaitMs: LONGEST_WAIT_MS };
	const { waitMs, askMs } = toCore(settings.config, process).policy.risky;
	const question = mode === "ask" ? askMs + LONGEST_SAVING_MS : 0;
	expect(LONGEST_WEIGHING_MS + waitMs + LONGEST_SAVING_MS + question).toBeLessThan(28_000);
});
