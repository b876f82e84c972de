import * as fc from "fast-check";
import { expect, test } from "vitest";
import { edgesOf } from "../../src/machines/kernel.ts";
import { CHARTS } from "../../src/machines/state.ts";
import { PROMISES } from "./promises.ts";
import { RARE } from "./rare.ts";
import { scripts, simulate } from "./simulate.ts";

/** SEED and RUNS look further than the suite does. */
const PARAMETERS = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 500) };

/** Simulating costs more than checking, so every property reads the same sessions. */
const samples = await fc.sample(scripts, PARAMETERS);
const sessions = samples.map(simulate);

test.for(Object.entries(PROMISES))("%s", async ([, check]) => {
	const failing = sessions.findIndex((session) => {
		try {
			return check(session);
		} catch {
			return true;
		}
	});
	// Only a failure is worth running again, to shrink it.
	const examples = failing < 0 ? [] : [[samples[failing]]];
	const property = fc.property(scripts, (script) => check(simulate(script)));
	await fc.assert(property, { ...PARAMETERS, numRuns: 1, examples, interruptAfterTimeLimit: 3000 });
	expect(failing).toBe(-1);
});

test("the sessions take every transition of every chart", async () => {
	const untaken = new Set(
		Object.entries(CHARTS).flatMap(([chart, machine]) => edgesOf(machine).map(({ id }) => `${chart} ${id}`)),
	);
	const strike = ({ log }) => {
		for (const { chart, edges } of log.flatMap(({ trace }) => trace))
			for (const { id } of edges) untaken.delete(`${chart} ${id}`);
	};
	[...sessions, ...RARE].forEach(strike);
	for (const session of RARE) for (const check of Object.values(PROMISES)) check(session);
	// A rare transition may need further sessions, and those must keep the promises too.
	for (const script of await fc.sample(scripts, { seed: PARAMETERS.seed + 1, numRuns: 1500 })) {
		if (untaken.size === 0) break;
		const session = simulate(script);
		const before = untaken.size;
		strike(session);
		if (untaken.size < before) for (const check of Object.values(PROMISES)) check(session);
	}
	expect([...untaken]).toEqual([]);
});

test("the sessions reach a second risky call after a review of the first has failed", () => {
	const reachesIt = ({ log }) => {
		const causes = log.flatMap(({ effects }) => effects.flatMap(({ cause }) => cause ?? []));
		const failed = causes.findIndex((cause) => cause.startsWith("the review failed"));
		return failed >= 0 && causes.slice(failed + 1).some((cause) => cause.startsWith("the last review failed"));
	};
	expect(sessions.filter(reachesIt).length).toBeGreaterThan(0);
});
