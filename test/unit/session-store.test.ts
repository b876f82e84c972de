import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ADVICE_MESSAGE } from "../../src/effects/transcript/advisory.ts";
import { readRestoration } from "../../src/effects/transcript/restoration.ts";
import { noteSummaries } from "../../src/machines/note-states.ts";
import { reduce } from "../../src/machines/reducer.ts";
import { SNAPSHOT_VERSION } from "../../src/machines/snapshot.ts";
import { initialState } from "../../src/machines/state.ts";
import { viewOf } from "../../src/machines/views.ts";
import { Session } from "../charts/session.ts";
import { ROOT } from "../support/sandbox.ts";

const FIXTURE = readFileSync(join(ROOT, "test/fixtures/snapshot-v1.jsonl"), "utf8").trim().split("\n");
const [SPENT, SAVED] = FIXTURE.slice(-2).map((line) => JSON.parse(line));
const GOOD = { ...SAVED.data, version: SNAPSHOT_VERSION };
const [NOTE] = GOOD.notes;

const saved = (data) => ({ ...SAVED, data });
const receipt = (...notes) => ({ type: "custom_message", customType: ADVICE_MESSAGE, details: { notes } });
const restore = (...entries) => readRestoration({ getEntries: () => entries, getBranch: () => entries });

function pathsIn(value) {
	if (typeof value !== "object" || value === null) return [];
	return Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((rest) => [key, ...rest])]);
}

function damage(path, value) {
	const data = structuredClone(GOOD);
	path.slice(0, -1).reduce((node, key) => node[key], data)[path.at(-1)] = value;
	return data;
}

test("a sound snapshot is restored as it is, with no notice", () => {
	const { snapshot, problem } = restore(SAVED);
	expect([SAVED.data.version, snapshot, problem]).toEqual([1, GOOD, undefined]);
});

test("any value in any field costs only that field, and the charts take the result", () => {
	const junk = fc.oneof(fc.constantFrom(null, undefined, [null], {}, "", -1, "__proto__", "mode"), fc.jsonValue());
	fc.assert(
		fc.property(fc.constantFrom(...pathsIn(GOOD)), junk, (path, value) => {
			fc.pre(!(path[0] === "version" && typeof value === "number" && value > SNAPSHOT_VERSION));
			const { problem, ...restoration } = restore(saved(damage(path, value)));
			const { [path[0]]: _hit, seq: _seq, ...others } = GOOD;
			expect(restoration.snapshot).toMatchObject(others);
			expect(restoration.snapshot.seq).toBeGreaterThanOrEqual(GOOD.seq);
			expect(restoration.readOnly).toBeUndefined();
			if (problem) expect(problem).toContain(`damaged: ${path[0]}`);
			expect(restore(saved(restoration.snapshot)).problem).toBeUndefined();

			const { state } = reduce(initialState(), { type: "session.restored", ...restoration });
			const spared = path[0] !== "notes" || (path.length === 3 && path[2] !== "text");
			if (spared) expect(viewOf(state).inbox.map(({ text }) => text)).toEqual([NOTE.text]);
		}),
		{ seed: 5, numRuns: 1000 },
	);
});

test("a field that is lost takes its value from the snapshot before", () => {
	// Nothing tells which earlier item a wholly lost one was, and a stop's receipt has no id.
	const traceable = ([field, ...rest]) => rest.length === 0 || (field !== "stops" && rest.at(-1) !== "0");
	for (const path of pathsIn(GOOD).filter(traceable)) {
		const { snapshot, problem } = restore(saved(GOOD), saved(damage(path, Number.NaN)));
		expect([snapshot, problem], path.join(".")).toEqual([GOOD, expect.stringContaining(`damaged: ${path[0]}`)]);
	}
});

test.for([{}, null, "text", { version: "2" }, { version: 0 }])("%j is damaged, not newer", (data) => {
	const { snapshot, problem, readOnly } = restore(saved(GOOD), saved(data));
	expect([snapshot, problem, readOnly]).toEqual([GOOD, expect.stringContaining("damaged: version, seq"), undefined]);
});

test("two notes with one id are both kept, and bad neighbours cost them nothing", () => {
	const { snapshot } = restore(saved({ ...GOOD, notes: [null, NOTE, 7, { ...NOTE, text: "Another." }] }));
	expect([snapshot.seq, snapshot.notes.map(({ id }) => id)]).toEqual([4, ["n2", "n4"]]);
});

test("damaged spend counts for what can be read of it", () => {
	const { usage, problem } = restore(
		SPENT,
		{ ...SPENT, usage: null },
		{ ...SPENT, usage: { ...SPENT.usage, input: "many", cost: { input: 0.5, total: null } } },
		{ ...SPENT, usage: { ...SPENT.usage, cost: { total: -9 } } },
		{ ...SPENT, note: null },
		{ type: "custom", customType: SPENT.kind, data: null },
	);
	expect(usage).toMatchObject({ default: { input: 2000, usd: 0.75 }, "@unknown": { usd: 0.25 } });
	expect(problem).toContain("usage.cost");
});

test.for(["severity", "text", "model", "title"])(
	"a receipt with a bad %s still keeps its note from being sent twice",
	(field) => {
		const { snapshot, problem } = restore(saved(GOOD), receipt(null, { ...NOTE, [field]: 7 }));
		expect([snapshot.notes, problem]).toEqual([[], expect.stringContaining(`receipts.${field}`)]);
	},
);

test("another advisor's message is no receipt", () => {
	const { snapshot, problem } = restore(saved(GOOD), receipt({ id: "n2", note: "Theirs.", severity: "nit" }));
	expect([snapshot.notes, problem]).toEqual([[NOTE], undefined]);
});

test("a session in format 2 opens whole", () => {
	const lines = readFileSync(join(ROOT, "test/fixtures/snapshot-v2.jsonl"), "utf8").trim().split("\n");
	const { problem, ...restoration } = restore(...lines.map((line) => JSON.parse(line)));
	const { notes } = viewOf(reduce(initialState(), { type: "session.restored", ...restoration }).state);
	expect(problem).toBeUndefined();
	expect(noteSummaries(notes).map(({ state }) => state)).toEqual(["fixed", "open", "dismissed", "wrong", "waiting"]);
});

test.for([
	[
		"dismissal",
		(session, index) => {
			const draft = { text: `Point ${index}. ${"More. ".repeat(30)}`, severity: "nit", model: "m", raisedAt: 0 };
			session.send({ type: "user.askedForReview" });
			const [run] = session.running.keys();
			session.send({ type: "advice.raised", run, draft });
			session.send({ type: "run.ended", run, proseChars: 0 });
			session.send({ type: "user.dismissed" });
		},
	],
	[
		"role run",
		(session) => {
			const plan = { ...GOOD.tasks[0].plan, background: false };
			session.send({ type: "task.requested", plan });
			session.send({ type: "run.ended", run: [...session.running.keys()][0], proseChars: 0 });
		},
	],
])("the hundredth %s stores no more than the tenth", ([, step]) => {
	const session = new Session();
	const sizes = Array.from({ length: 100 }, (_, index) => {
		const from = session.log.length;
		step(session, index);
		const saves = session.log.slice(from).flatMap(({ effects }) => effects.filter(({ snapshot }) => snapshot));
		return JSON.stringify(saves).length;
	});
	expect(sizes[9]).toBeGreaterThan(300);
	expect(sizes[99]).toBeLessThan(sizes[9] * 1.05);
});
