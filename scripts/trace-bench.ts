/** Measures what the journal costs a turn, and how the trace page copes with 10,000 events. */
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Reading, readJournal } from "../src/effects/journal/format.ts";
import { createJournal } from "../src/effects/journal/journal.ts";
import type { Commit } from "../src/effects/ports.ts";
import { writeTrace } from "../src/effects/trace/trace.ts";
import { reduce } from "../src/machines/reducer.ts";
import { initialState } from "../src/machines/state.ts";
import { launchChromium } from "../test/trace/browser.ts";
import { longSession } from "../test/trace/recorder.ts";

/** Times each action with the layout that it forces. Painting is left out, since there is no GPU here. */
const ACTIONS = `(() => {
	const scrubber = document.getElementById("scrubber");
	const press = (key) => dispatchEvent(new KeyboardEvent("keydown", { key }));
	const jump = (n) => {
		scrubber.value = 1 + ((n * 7919) % scrubber.max);
		scrubber.dispatchEvent(new Event("input"));
	};
	const time = (name, action) => {
		const ms = Array.from({ length: 200 }, (_, n) => {
			const from = performance.now();
			action(n);
			document.body.offsetHeight;
			return performance.now() - from;
		}).sort((a, b) => a - b);
		return name + ": median " + ms[100].toFixed(1) + " ms, 95th percentile " + ms[190].toFixed(1) + " ms";
	};
	const said = [time("step", () => press("ArrowLeft")), time("jump", jump)];
	for (let zoom = 0; zoom < 5; zoom++) press("-");
	return [...said, time("jump, zoomed all the way out", jump)].join("\\n");
})()`;

/** Writes twice a turn, as a session with slow models does: after the model's answer, and after the review. */
async function measureJournal({ segments }: Reading, agentDir: string): Promise<void> {
	let state = initialState();
	const commits = segments.flatMap(({ lines }) =>
		lines.map(({ event }): Commit => {
			const commit = { ...reduce(state, event), event, before: state };
			state = commit.state;
			return commit;
		}),
	);
	const branch = { sessionId: () => "bench", isStored: () => true };
	const journal = createJournal({ branch, platform: { agentDir }, notices: { crashed: console.error } }, () => true);
	const before = process.cpuUsage();
	for (const commit of commits) {
		journal.record(commit);
		if (commit.event.type === "tool.started" || commit.event.type === "run.ended") await journal.flush();
	}
	const { user, system } = process.cpuUsage(before);
	const turns = commits.filter(({ event }) => event.type === "turn.ended").length;
	const [ms, kB] = [(user + system) / 1000 / turns, (await journal.read()).length / 1000 / turns];
	console.log(`journal, ${turns} turns with a review each: ${ms.toFixed(2)} ms CPU and ${kB.toFixed(1)} kB a turn`);
}

async function measurePage(reading: Reading, folder: string): Promise<void> {
	const since = (from: number): string => `${Math.round(performance.now() - from)} ms`;
	const writing = performance.now();
	const path = await writeTrace(reading, folder);
	console.log(`page: ${(statSync(path).size / 1e6).toFixed(1)} MB, written in ${since(writing)}`);
	const browser = await launchChromium();
	try {
		const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
		const opening = performance.now();
		await page.goto(pathToFileURL(path).href);
		console.log(`opens in ${since(opening)}, at event ${await page.textContent("#position")}`);
		console.log(await page.evaluate(ACTIONS));
	} finally {
		await browser.close();
	}
}

const scratch = mkdtempSync(join(tmpdir(), "pi-advisor-bench-"));
try {
	const reading = readJournal(longSession(10_000).text);
	await measureJournal(reading, scratch);
	await measurePage(reading, scratch);
} finally {
	rmSync(scratch, { recursive: true, force: true });
}
