/** Starts pi for one test, and checks after every test what must never happen. */
import { expect, onTestFinished, type TestContext } from "vitest";
import { expectJournalsToReplay } from "./replays.ts";
import { Rpc } from "./rpc.ts";
import { createSandbox, type Sandbox, type Setup } from "./sandbox.ts";
import { openTerminal } from "./tmux.ts";
import { needs } from "./tools.ts";

export async function sandbox(setup: Setup = {}) {
	const box = await createSandbox(setup);
	onTestFinished(async () => {
		try {
			await expectJournalsToReplay(box.agentDir);
		} finally {
			box.remove();
		}
	});
	return box;
}

export async function startIn(box: Sandbox, args: string[] = [], { faults = false } = {}) {
	const pi = new Rpc(box, args);
	onTestFinished(async () => {
		// A clean exit writes out the journal, which is replayed next.
		await pi.quit();
		expect(pi.all("extension_error")).toEqual([]);
		if (!faults) expect(pi.notices().filter((notice) => notice.includes("hit a problem"))).toEqual([]);
	});
	await pi.send("get_state");
	return pi;
}

export async function start(setup: Setup = {}) {
	const box = await sandbox(setup);
	return { ...box, box, pi: await startIn(box) };
}

/** Reviews after every turn, which keeps scenarios short. */
export const EVERY_TURN = "maxBehind: 1\n";
export const NO_HOLD = { delivery: { holdHighSeverity: "off" } };

export async function startTerminal(context: TestContext, setup: Setup = {}, size = {}) {
	needs(context, "tmux");
	const box = await sandbox(setup);
	const terminal = await openTerminal(box, size);
	onTestFinished(async () => void (await terminal.close()));
	await terminal.shows("advisor: ");
	return { ...box, terminal };
}
