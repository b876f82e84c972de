/** `npm run bench [session.jsonl] [-- --only cost,variants,cpu,start,start-omp,long,tree,rescue,audit]`. See docs/measurements.md. */
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import buildIfStale from "../test/support/bundle.ts";
import { timeAudit } from "./audit.ts";
import { billedTokens, coverage, median, ourShare, redactions, restoreMs } from "./measures.ts";
import { generateRecording, type Recording, readScript, repeated } from "./recording.ts";
import { type Reading, replay } from "./replay.ts";
import { rescueTimes } from "./rescue.ts";
import { startUp } from "./start.ts";
import { reviewDelays } from "./tree.ts";

const START_UP_PAIRS = Number(process.env.PAIRS ?? 21);
const CPU_PAIRS = 9;
const RESTORES = 7;
const TREE_REVIEWS = 9;
const RESCUES = 9;

function print(name: string, figure: string): void {
	console.log(`${name.padEnd(36)}${figure}`);
}

function spread(ms: number[]): string {
	return `${median(ms).toFixed(1)} ms (${Math.min(...ms).toFixed(1)} to ${Math.max(...ms).toFixed(1)})`;
}

async function cost(recording: Recording): Promise<void> {
	const { requests, readings, waits } = await replay(recording);
	const billed = billedTokens(requests);
	const { prompts, edits } = coverage(recording, requests);
	const { chars, matches } = await redactions(recording);
	print("Turns, advisor requests", `${readings.at(-1)?.turns}, ${requests.length}`);
	print("Billed input tokens", `${Math.round(billed / 1000)}k`);
	print("  if under 4,096 is not cached", `${Math.round(billedTokens(requests, 4096) / 1000)}k`);
	print("Final checks among them", String(requests.filter(({ last }) => last.includes("<check>")).length));
	print("Prompts seen", prompts.join(" of "));
	print("Edits seen whole", edits.join(" of "));
	print("Waits of the primary", String(waits));
	print("Redactions", `${matches.length} in ${Math.round(chars / 1000)}k characters`);
	for (const match of matches.slice(0, 20)) console.log(`  ${JSON.stringify(match)}`);
}

async function variants(recording: Recording): Promise<void> {
	for (const watchdog of ["triggers: [agent_settled]", "finalCheck: off"]) {
		const { requests } = await replay(recording, { watchdog });
		print(`With ${watchdog}`, `${requests.length} requests, ${Math.round(billedTokens(requests) / 1000)}k`);
	}
}

async function cpu(recording: Recording): Promise<void> {
	const perTurn = async (bare: boolean): Promise<{ all: number; main: number }> => {
		const [first, last] = (await replay(recording, { bare })).readings as [Reading, Reading];
		return {
			all: (last.cpuMs - first.cpuMs) / last.turns,
			main: (last.mainThreadMs - first.mainThreadMs) / last.turns,
		};
	};
	const added: number[] = [];
	const onMain: number[] = [];
	for (let pair = 0; pair < CPU_PAIRS; pair++) {
		const [bare, ours] = [await perTurn(true), await perTurn(false)];
		added.push(ours.all - bare.all);
		onMain.push(ours.main - bare.main);
	}
	print("Added CPU a turn", spread(added));
	print("  of that on the main thread", spread(onMain));
}

async function start(host: "pi" | "omp"): Promise<void> {
	const compare = await startUp(host, START_UP_PAIRS);
	for (const [moment, name] of [
		["ready", `Warm start of ${host}`],
		["replied", "  with the first prompt"],
	] as const) {
		for (const time of ["cpu", "clock"] as const) {
			const { ratio, oursMs, bareMs } = compare(moment, time);
			print(`${name}, ${time}`, `${ratio.toFixed(2)}× (${Math.round(oursMs)} ms, bare ${Math.round(bareMs)} ms)`);
		}
	}
}

async function long(recording: Recording): Promise<void> {
	const tenfold = repeated(recording, 10);
	const ours = await replay(tenfold, { parts: 10, profile: true });
	const bare = await replay(tenfold, { parts: 10, profile: true, bare: true });
	const turns = ours.readings[1]?.turns ?? 1;
	// The first part also loads the model layer, so the second is the one to compare with.
	const [early = 0, late = 0] = [2, 10].map((part) => (ours.readings[part]?.oursMs ?? 0) / turns);
	const [small = 0, large = 0] = [2, 10].map(
		(part) => (ours.readings[part]?.heapMb ?? 0) - (bare.readings[part]?.heapMb ?? 0),
	);
	const restores = await restoreMs(ours.sessionText, RESTORES);
	const share = ourShare(ours.sessionText);
	print("At 10×: our time a turn", `${early.toFixed(2)} ms, then ${late.toFixed(2)} ms`);
	print("At 10×: our heap", `${small.toFixed(1)} MB, then ${large.toFixed(1)} MB`);
	print("At 10×: restore", spread(restores));
	print("At 10×: share of the file", `${(100 * share).toFixed(1)}%`);
}

async function tree(): Promise<void> {
	for await (const [name, delays] of reviewDelays(TREE_REVIEWS)) print(name, spread(delays));
}

async function rescue(): Promise<void> {
	const { saves, restores, stalls } = await rescueTimes(RESCUES);
	print("Rescue copy of 1,000 files", spread(saves));
	print("  longest stall of the main thread", spread(stalls));
	print("  restoring them", spread(restores));
}

async function audit(recording: Recording): Promise<void> {
	const { sessionText } = await replay(recording, { bare: true });
	for (const times of [1, 10]) {
		const { turns, seconds, peakMb } = await timeAudit(sessionText, times);
		print(`Audit of ${turns} turns`, `${seconds.toFixed(1)} s of CPU, ${Math.round(peakMb)} MB at most`);
	}
}

const PARTS = new Map(Object.entries({ cost, variants, cpu, start: () => start("pi"), long, tree, rescue, audit }));
/** Only when asked for, since it installs Oh My Pi. */
const EXTRA_PARTS = new Map([["start-omp", () => start("omp")]]);

try {
	const { values, positionals } = parseArgs({ options: { only: { type: "string" } }, allowPositionals: true });
	const [file] = positionals;
	const recording = file ? await readScript(resolve(process.env.INIT_CWD ?? "", file)) : generateRecording();
	buildIfStale();
	for (const name of values.only?.split(",") ?? PARTS.keys()) {
		const part = PARTS.get(name) ?? EXTRA_PARTS.get(name);
		if (!part) throw new Error(`--only takes ${[...PARTS.keys(), ...EXTRA_PARTS.keys()].join(", ")}, not "${name}".`);
		await part(recording);
	}
} catch (error) {
	console.error(error instanceof Error ? error.message : error);
	process.exitCode = 1;
}
