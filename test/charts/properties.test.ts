import * as fc from "fast-check";
import { expect, test } from "vitest";
import { edgesOf } from "../../src/machines/kernel.ts";
import { CHARTS } from "../../src/machines/state.ts";
import { PROMISES } from "./promises.ts";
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

test("the sessions take every transition of every chart", () => {
	const steps = sessions.flatMap(({ log }) => log.flatMap(({ trace }) => trace));
	const taken = new Set(steps.flatMap(({ chart, edges }) => edges.map(({ id }) => `${chart} ${id}`)));
	const declared = Object.entries(CHARTS).flatMap(([chart, machine]) =>
		edgesOf(machine).map(({ id }) => `${chart} ${id}`),
	);
	expect(declared.filter((edge) => !taken.has(edge))).toEqual([]);
});
