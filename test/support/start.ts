/** Starts pi for one test, and checks after every test what must never happen. */
import { expect, inject, onTestFinished, type TestContext } from "vitest";
import type { Driver } from "./driver.ts";
import { enter } from "./environment.ts";
import { expectJournalsToReplay, hasJournaled } from "./replays.ts";
import { Rpc } from "./rpc.ts";
import { createSandbox, type Sandbox, type Setup } from "./sandbox.ts";
import { openTerminal } from "./tmux.ts";
import { needs } from "./tools.ts";
import { until } from "./until.ts";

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

const NOTHING_REPLAYED =
	"No event was replayed: there is no journal, or other charts wrote it. If none is due, set `noJournal`";

export async function sandbox(setup: Setup = {}) {
	const box = await createSandbox(setup);
	if (box.command[0] === process.execPath) box.command.splice(1, 0, ...SHORT_LIVED);
	onTestFinished(async () => {
		try {
			const replayed = expectJournalsToReplay(box.agentDir);
			if (!setup.noJournal) expect(replayed, NOTHING_REPLAYED).toBeGreaterThan(0);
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

/**
 * Opens a session in a sandbox: a new one, or the one in `file`. In test/session it runs in this process, so quit one
 * before opening the next.
 */
export async function openIn(box: Sandbox, { file = undefined as string | undefined, faults = false } = {}) {
	if (!inject("inProcess")) return startIn(box, file ? ["--session", file] : [], { faults });
	const { InProcess } = await import("./in-process.ts");
	onTestFinished(enter(box.env));
	const pi = await InProcess.start(box, file);
	checkAtEnd(pi, faults);
	return pi;
}

/** Quits, and comes back to the same session. */
export async function resume(pi: Driver, box: Sandbox) {
	const { sessionFile } = await pi.send("get_state");
	await pi.quit();
	return openIn(box, { file: sessionFile });
}

/** A sandbox with a session in it. One that needs a command line is a process in any suite. */
export async function start(setup: Setup = {}) {
	const box = await sandbox(setup);
	return { ...box, box, pi: await (setup.args ? startIn(box) : openIn(box)) };
}

/** Reviews after every turn, which keeps scenarios short. */
export const EVERY_TURN = "maxBehind: 1\n";
export const NO_HOLD = { delivery: { holdHighSeverity: "off" } };

export async function startTerminal(context: TestContext, setup: Setup = {}, size = {}) {
	needs(context, "tmux");
	const box = await sandbox(setup);
	const terminal = await openTerminal(box, size);
	onTestFinished(async () => {
		try {
			// Closing the terminal is no clean exit, so only what is on disk by then can be replayed.
			if (!setup.noJournal) await until(() => hasJournaled(box.agentDir));
		} finally {
			await terminal.close();
		}
	});
	await terminal.reaches(({ mode }) => mode !== undefined);
	// The row is drawn once the keyboard is heard, whatever else it says.
	await terminal.shows(/advisor/i);
	return { ...box, terminal };
}
