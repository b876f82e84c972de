/** The runtime, with the host's events, the ends of runs, timers and the close arriving in any order. */
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { createRuntime, heard } from "../../src/effects/runtime.ts";
import { reduce } from "../../src/machines/reducer.ts";
import { EMPTY_SNAPSHOT } from "../../src/machines/snapshot.ts";
import { initialState, toCheckpoint } from "../../src/machines/state.ts";
import { POLICY, SPEC } from "../charts/session.ts";

const TURN = [
	{ type: "turn.started" },
	{ type: "turn.ended", outcome: "completed", final: false, toolFailed: false },
	{ type: "boundary.reached", final: false },
];
const HOST = [{ type: "user.prompted" }, ...TURN, ...TURN, ...TURN, { type: "primary.settled" }];
const FAULT = new Error("the disk is full");

async function play(scheduler, endings) {
	const seen = { commits: [], performed: [], errors: [], uncommitted: 0, nested: 0 };
	const later = (label, work) => void scheduler.schedule(Promise.resolve(), label).then(work);
	let busy = false;
	let runs = 0;

	function startRun({ run }) {
		if (!runtime.view().runs.some(({ id }) => id === run)) seen.uncommitted++;
		const ending = endings[runs++ % endings.length];
		const end = () => runtime.dispatch({ type: "run.ended", run, proseChars: 0 });
		const draft = { text: `The test in ${run}.ts asserts nothing.`, severity: "nit", model: "m", raisedAt: 0 };
		const failure = { cause: "overloaded", transient: true };
		if (ending === "at once") end();
		if (ending === "with a note")
			later(`${run} advises`, () => runtime.dispatch({ type: "advice.raised", run, draft }));
		if (ending === "with a note" || ending === "silently") later(`${run} ends`, end);
		if (ending === "in failure") later(`${run} fails`, () => runtime.dispatch({ type: "run.errored", run, failure }));
	}

	function perform(effect) {
		if (busy) seen.nested++;
		seen.performed.push(effect);
		if (effect.type === "saveSnapshot") throw FAULT;
		busy = true;
		if (effect.type === "startRun") startRun(effect);
		busy = false;
	}

	const runtime = createRuntime();
	runtime.start(new Proxy({}, { get: () => perform }), (error) => seen.errors.push(error));
	runtime.subscribe((commit) => seen.commits.push(commit));
	runtime.dispatch({ type: "session.restored", snapshot: EMPTY_SNAPSHOT, delivered: [], usage: {} });
	const advisors = ["a", "b"].map((id) => ({ ...SPEC, id, name: id, maxBehind: 1 }));
	runtime.dispatch({ type: "config.loaded", policy: POLICY, advisors });

	// The host's own steps keep their order, and all else may come between them.
	const steps = [...HOST.map((event) => () => runtime.dispatch(event)), runtime.close];
	const next = () => steps.length > 0 && later("host", () => [steps.shift()(), next()]);
	next();
	for (let tick = 0; tick < 3; tick++) later("timer", () => vi.advanceTimersToNextTimer());
	await scheduler.waitIdle();
	return { ...seen, state: seen.commits.at(-1).state };
}

test("in any order, it commits first, performs each effect once and in turn, and leaves nothing after its close", async () => {
	vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
	onTestFinished(() => void vi.useRealTimers());
	const reached = new Set();
	const ending = fc.constantFrom("at once", "silently", "with a note", "in failure", "never");
	const property = fc.asyncProperty(fc.scheduler(), fc.array(ending, { minLength: 1 }), async (scheduler, endings) => {
		const { commits, performed, errors, uncommitted, nested, state } = await play(scheduler, endings);
		const of = (type) => performed.filter((effect) => effect.type === type);
		const runsOf = (type) => of(type).map(({ run }) => run);
		const replayed = commits.reduce((before, { event }) => reduce(before, event).state, initialState());

		expect({ uncommitted, nested, timers: vi.getTimerCount() }).toEqual({ uncommitted: 0, nested: 0, timers: 0 });
		expect(toCheckpoint(replayed)).toEqual(toCheckpoint(state));
		expect(performed).toEqual(commits.flatMap(({ effects }) => effects).filter(({ type }) => !type.endsWith("Timer")));
		expect(errors).toEqual(of("saveSnapshot").map(() => FAULT));
		expect(runsOf("finishRun").sort()).toEqual([...new Set(runsOf("startRun"))].sort());
		expect(commits.at(-1).event.type).toBe("session.closed");
		for (const { event } of commits) reached.add(event.type);
		if (errors.length > 0) reached.add("a fault");
	});
	await fc.assert(property, { seed: 1, numRuns: 200 });
	expect([...reached]).toEqual(
		expect.arrayContaining(["run.ended", "run.errored", "advice.raised", "timer.fired", "a fault"]),
	);
});

test("a dispatch says what became of its event, and a listener's copy of the reply does not", () => {
	const runtime = createRuntime();
	const [errors, replies, inner] = [[], [], []];
	const prompt = { type: "user.prompted" };
	const early = runtime.dispatch(prompt);
	runtime.start(new Proxy({}, { get: () => () => {} }), (error) => errors.push(error));
	runtime.subscribe(({ event, reply }) => {
		replies.push(reply);
		if (event === prompt) inner.push(runtime.dispatch({ type: "primary.settled" }));
	});
	const handled = runtime.dispatch(prompt);
	const ignored = runtime.dispatch({ type: "user.allowedCall" });
	const failed = runtime.dispatch({ type: "session.restored" });
	runtime.close();
	const late = runtime.dispatch(prompt);

	const statuses = [early, handled, ...inner, ignored, failed, late].map(({ status }) => status);
	expect(statuses).toEqual(["closed", "handled", "queued", "ignored", "failed", "closed"]);
	expect(errors).toHaveLength(1);
	expect(replies.slice(0, 2)).toEqual([{}, {}]);
	expect([heard(handled), heard(ignored)]).toEqual([handled, ignored]);
	expect(() => heard(inner[0])).toThrow("takes this one next");
	expect(() => heard(failed)).toThrow("internal error");
	expect(() => heard(late)).toThrow("The session has ended.");
});
