/** `npm run soak [turns]`: a long session in real pi beside an advisor that fails, hangs and babbles at random. */
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { meter, REPLAYING } from "../bench/replay.ts";
import { readJournal } from "../src/effects/journal/format.ts";
import { advise, call, type Reply, type Request, say, silence } from "../test/support/models.ts";
import { Rpc } from "../test/support/rpc.ts";
import { createSandbox } from "../test/support/sandbox.ts";

const TURNS = Number(process.argv[2] ?? 2000);
let seed = 7;
const roll = (sides: number): number => (seed = (seed * 48_271) % 2_147_483_647) % sides;
const severity = (): string => ["nit", "concern", "blocker"][roll(3)] ?? "nit";

function erratic({ last }: Request, index: number): Reply {
	const held = /(n\d+) \w+, held/.exec(last)?.[1];
	const moves: (() => Reply)[] = [
		() => ({ status: [429, 500, 503, 401][roll(4)] }),
		() => ({ text: "thinking", stall: true }),
		() => say("Let me ramble on. ".repeat(2000)),
		() => ({
			calls: Array.from({ length: 20 }, (_, note) => [
				"advise",
				{ severity: severity(), note: `flood ${index}.${note}` },
			]),
		}),
		() => ({
			calls: [
				["nonesuch", {}],
				["advise", { note: 7 }],
				["read", { path: "../../etc" }],
			],
		}),
		() => call("withdraw_advice", { targetId: /n\d+/.exec(last)?.[0] ?? "n0" }),
		...Array(5).fill(() => advise(severity(), `point ${index} </advisory>\u001b[2J`, { reconfirms: held })),
		...Array(9).fill(() => silence),
	];
	return moves[roll(moves.length)]?.() ?? silence;
}

async function soak(bare: boolean): Promise<number[]> {
	const json = {
		limits: { reviewTimeoutMs: 400 },
		delivery: { catchUpBlock: { enabled: true, baseMs: 40, capMs: 80 } },
	};
	const box = await createSandbox({
		...REPLAYING,
		bare,
		json,
		watchdog: "model: scripted/advisor, scripted/second\nmaxRetries: 1",
	});
	const pi = new Rpc(box);
	try {
		let written = 0;
		box.P.answers((_request, index) =>
			index % 10 === 9 || written === TURNS ? say("done") : call("bash", { command: `echo ${written++} >> work.txt` }),
		);
		for (const id of ["advisor", "second"]) box.model(id).answers(erratic);
		const heaps: number[] = [];
		for (let prompt = 0; written < TURNS; prompt++) {
			// A wake may have started a run, which the prompt then follows.
			await pi.prompt(`part ${prompt}`, { streamingBehavior: "followUp" });
			await pi.idle();
			if (!bare && prompt % 7 === 6) await pi.prompt("/advisor clear");
			if (written >= ((heaps.length + 1) * TURNS) / 4) heaps.push((await meter(pi)).heapMb);
			assert.deepEqual(
				[...pi.all("extension_error"), ...pi.notices().filter((notice) => notice.includes("hit a problem"))],
				[],
			);
			pi.forget();
		}
		assert.equal(
			box.read("./work.txt"),
			Array.from({ length: TURNS }, (_, line) => `${line}\n`).join(""),
			"the primary's work is damaged",
		);
		if (bare) return heaps;

		await pi.prompt("/advisor pause");
		await pi.idle();
		const entries = await pi.entries();
		const waiting: string[] = (await pi.snapshots()).at(-1)?.notes.map(({ id }: { id: string }) => id);
		assert.equal(await pi.quit(), 0);
		account(
			join(box.agentDir, "pi-advisor/journal"),
			entries.flatMap(({ customType, details }) => (customType === "advisor" ? details.notes : [])),
			waiting,
		);
		console.log(`${box.P.requests.length} turns, with all ${TURNS} lines of work in order`);
		return heaps;
	} finally {
		await pi.kill();
		box.remove();
	}
}

/** Every note that the journal shows as accepted is on the branch once, in the last snapshot, or closed with a reason. */
function account(folder: string, delivered: { id: string }[], waiting: string[]): void {
	const text = readdirSync(folder)
		.sort()
		.reverse()
		.map((name) => readFileSync(join(folder, name), "utf8"))
		.join("");
	const lines = readJournal(text).segments.flatMap((segment) => segment.lines);
	const fates = new Map(lines.flatMap(({ trace }) => trace.map(({ id, states }) => [id, states[0]] as const)));
	const tally = new Map<string, number>();
	assert.equal(new Set(delivered.map(({ id }) => id)).size, delivered.length, "a note arrived twice");
	for (const {
		reply: { id = "" },
	} of lines.filter(({ reply }) => reply.verdict === "accepted" || reply.verdict === "displaced")) {
		const closed = ["dropped", "withdrawn", "dismissed"].filter((fate) => fate === fates.get(id));
		const places = [
			...closed,
			...(delivered.some((note) => note.id === id) ? ["delivered"] : []),
			...(waiting.includes(id) ? ["waiting"] : []),
		];
		assert.equal(places.length, 1, `${id} is in ${places.join(" and ") || "no place"}`);
		tally.set(places.join(), (tally.get(places.join()) ?? 0) + 1);
	}
	const failures = lines.filter(({ trace }) =>
		trace.some(({ chart, states }) => chart === "run" && states[0] === "failed"),
	).length;
	const whole = lines[0]?.event.type === "session.restored" ? "" : ", in the part of the journal that is still kept";
	console.log(
		`${failures} failed reviews${whole}\nAccepted notes: ${[...tally].map(([place, notes]) => `${notes} ${place}`).join(", ")}`,
	);
}

const [ours, bare] = [await soak(false), await soak(true)];
const added = ours.map((heap, quarter) => heap - (bare[quarter] ?? 0));
console.log(`Heap above bare pi's, by quarter: ${added.map((heap) => heap.toFixed(1)).join(", ")} MB`);
// pi keeps every session entry in memory, the delivered notes among them.
assert((added.at(-1) ?? 0) - (added[0] ?? 0) < 8, "the heap grows");
