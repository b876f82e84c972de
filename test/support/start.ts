/** Starts pi for one test, and checks after every test what must never happen. */
import { expect, inject, onTestFinished, type TestContext } from "vitest";
import type { Driver } from "./driver.ts";
import { enter } from "./environment.ts";
import { expectJournalsToReplay } from "./replays.ts";
import { Rpc } from "./rpc.ts";
import { createSandbox, type Sandbox, type Setup } from "./sandbox.ts";
import { openTerminal } from "./tmux.ts";
import { needs } from "./tools.ts";

declare module "vitest" {
	interface ProvidedContext {
		/** Set for test/session. */
		inProcess?: boolean;
	}
}

/**
 * A test's pi lives for a second, so optimising its code and collecting its garbage never pay off. Doing less of both
 * saves a quarter of its CPU time. Benchmarks make their own sandboxes, and run without these flags.
 */
const SHORT_LIVED = ["--no-opt", "--no-maglev", "--liftoff-only", "--single-threaded-gc", "--min-semi-space-size=32"];

export async function sandbox(setup: Setup = {}) {
	const box = await createSandbox(setup);
	if (box.command[0] === process.execPath) box.command.splice(1, 0, ...SHORT_LIVED);
	onTestFinished(async () => {
		try {
			await expectJournalsToReplay(box.agentDir);
		} finally {
			box.remove();
		}
	});
	return box;
}

function checkAtEnd(pi: Driver, faults = false) {
	onTestFinished(async () => {
		// A clean exit writes out the journal, which is replayed next.
		await pi.quit();
		expect(pi.all("extension_error")).toEqual([]);
		if (!faults) expect(pi.notices().filter((notice) => notice.includes("hit a problem"))).toEqual([]);
	});
}

/** Starts a process of the host, in any suite. With `faults`, the test expects the extension to hit a problem. */
export async function startIn(box: Sandbox, args: string[] = [], { faults = false } = {}) {
	const pi = new Rpc(box, args);
	checkAtEnd(pi, faults);
	await pi.send("get_state");
	return pi;
}

async function startInProcess(box: Sandbox) {
	const { InProcess } = await import("./in-process.ts");
	onTestFinished(enter(box.env));
	const pi = await InProcess.start(box);
	checkAtEnd(pi);
	return pi;
}

/** A sandbox with a session in it. In test/session that runs in this process, unless it needs a command line. */
export async function start(setup: Setup = {}) {
	const box = await sandbox(setup);
	return { ...box, box, pi: await (inject("inProcess") && !setup.args ? startInProcess(box) : startIn(box)) };
}

/** Reviews after every turn, which keeps scenarios short. */
export const EVERY_TURN = "maxBehind: 1\n";
export const NO_HOLD = { delivery: { holdHighSeverity: "off" } };

export async function startTerminal(context: TestContext, setup: Setup = {}, size = {}) {
	needs(context, "tmux");
	const box = await sandbox(setup);
	const terminal = await openTerminal(box, size);
	onTestFinished(async () => void (await terminal.close()));
	await terminal.reaches(({ mode }) => mode !== undefined);
	// The row is drawn once the keyboard is heard, whatever else it says.
	await terminal.shows(/advisor/i);
	return { ...box, terminal };
}
