/** Plays a recording through real pi, beside an advisor that answers at once and stays silent. */
import { readFileSync } from "node:fs";
import { type Request, silence } from "../test/support/models.ts";
import { Rpc } from "../test/support/rpc.ts";
import { createSandbox } from "../test/support/sandbox.ts";
import type { Recording } from "./recording.ts";

export interface Reading {
	turns: number;
	cpuMs: number;
	mainThreadMs: number;
	heapMb: number;
	openMs: number;
	/** Since the reading before, if that asked for a profile. */
	oursMs?: number;
}

export interface Replay {
	requests: Request[];
	readings: Reading[];
	/** How often the primary was made to wait. */
	waits: number;
	sessionText: string;
}

export interface Options {
	bare?: boolean;
	/** A reading is taken before the first part and after each. */
	parts?: number;
	profile?: boolean;
	/** More lines of WATCHDOG.yml. */
	watchdog?: string;
}

export const REPLAYING = {
	extensions: ["meter"],
	args: ["--model", "replay/primary"],
	settings: { compaction: { enabled: false } },
};

export async function meter(pi: Rpc, args = ""): Promise<Omit<Reading, "turns">> {
	return JSON.parse((await pi.command(`/meter ${args}`)).split("\n").find((line) => line.startsWith('{"cpuMs')) ?? "");
}

export async function replay(
	{ runs, calls }: Recording,
	{ bare = false, parts = 1, profile = false, watchdog = "" }: Options = {},
): Promise<Replay> {
	const box = await createSandbox({
		...REPLAYING,
		bare,
		watchdog: `model: scripted/advisor\n${watchdog}`,
		project: { "calls.json": calls },
	});
	const pi = new Rpc(box);
	try {
		const replies = runs.flatMap((run) => run.replies);
		let turns = 0;
		let waits = 0;
		// A real primary takes seconds, so each review ends before its next reply. Otherwise reviews would merge, and cost less.
		const reviewed = async (): Promise<unknown> =>
			pi.send("get_available_thinking_levels").then(() => pi.reaches({ reviewing: false }));
		box.A.answers(silence);
		box.P.answers(() => reviewed().then(() => replies[turns++]));

		const readings = [{ turns, ...(await meter(pi, profile ? "profile" : "")) }];
		for (let part = 0; part < parts; part++) {
			for (const { prompt } of runs.slice((runs.length * part) / parts, (runs.length * (part + 1)) / parts)) {
				// A leading space keeps a recorded prompt from being taken for a command.
				await pi.run(prompt.replace(/^\//, " /"));
				await reviewed();
				waits += pi.ui("setStatus").filter(({ statusText }) => statusText?.includes("agent waits")).length;
				pi.forget();
			}
			readings.push({ turns, ...(await meter(pi, profile ? "profile" : "")) });
		}
		const { sessionFile } = await pi.send("get_state");
		return { requests: box.A.requests, readings, waits, sessionText: readFileSync(sessionFile, "utf8") };
	} finally {
		await pi.kill();
		box.remove();
	}
}
