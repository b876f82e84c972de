import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { describe, expect, test } from "vitest";
import { BEHAVIOUR, fixturePaths, rerecord } from "../../scripts/regression.ts";
import { chartsHash } from "../../src/effects/journal/charts-hash.ts";
import { readJournal } from "../../src/effects/journal/format.ts";
import { pageData } from "../../src/effects/trace/page-data.ts";
import { describeReplay, replay } from "../../src/effects/trace/replay.ts";
import { storyOf } from "../../src/effects/trace/story.ts";
import { renderTrace } from "../../src/effects/trace/trace.ts";
import { expectJournalsToReplay } from "../support/replays.ts";
import { writeFiles } from "../support/sandbox.ts";
import { longSession, steerThenAside } from "./recorder.ts";
import { scratch } from "./scratch.ts";

const report = (text: string) => describeReplay(replay(readJournal(text)));
const fromOtherCharts = (text: string) => text.replaceAll(chartsHash(), "0ther");
const withOtherChannel = (text: string) => text.replace('"channel":"steer"', '"channel":"aside"');

describe("a replay", () => {
	test("repeats every event of every segment", () => {
		const session = longSession(1200);
		expect(readJournal(session.text).segments).toHaveLength(3);
		expect(report(session.text)).toBe(`Replayed ${session.events} events with no difference.`);
	});

	test("reports the first difference, and where it is", () => {
		expect(report(withOtherChannel(steerThenAside().text))).toMatch(
			/^The first difference is at event \d+, boundary.reached, in reply.delivery.notes.0.channel.\n {2}recorded: "aside"\n {2}replayed: "steer"$/,
		);
	});

	test("reports an event on which the reducer throws", () => {
		expect(report(steerThenAside().text.replace('"advisors":', '"lost":'))).toContain("config.loaded, in the reducer");
	});

	test("does not rerun what other charts recorded, while why still tells it", () => {
		const session = steerThenAside();
		session.text = fromOtherCharts(session.text);
		expect(report(session.text)).toMatch(/^Not rerun: \d+ events that other charts recorded/);
		expect(session.why("n2")).toContain("Sent as a steer");
	});

	test("that differs fails the check that follows a real-pi test", () => {
		const agentDir = scratch();
		const session = steerThenAside();
		expect(expectJournalsToReplay(agentDir)).toBe(0);
		writeFiles(agentDir, { "pi-advisor/journal/a.jsonl": session.text.slice(0, -20) });
		expect(expectJournalsToReplay(agentDir)).toBe(session.events - 1);
		writeFiles(agentDir, { "pi-advisor/journal/b.jsonl.1": withOtherChannel(session.text) });
		expect(() => expectJournalsToReplay(agentDir)).toThrow(/first difference/);
	});
});

describe("damage costs only itself", () => {
	const { text } = longSession(1200);
	const lengths = (journal: string) => readJournal(journal).segments.map(({ lines }) => lines.length);
	const last = lengths(text)[2] ?? 0;
	const withLine = (index: number, line: string) => text.split("\n").with(index, line).join("\n");

	test("in a torn last line", () => {
		expect(lengths(text.slice(0, -30))).toEqual([500, 500, last - 1]);
	});

	test.for(["\0\0\0", "null", "7", '{"event":{"type":"x"},"facts":{},"reply":{},"effects":[],"trace":[null]}'])(
		"in a line that reads %j",
		(line) => {
			expect(lengths(withLine(11, line))).toEqual([10, 500, last]);
			expect(report(withLine(11, line))).toMatch(/no difference.\nLine 12 is damaged/);
		},
	);

	test("in a checkpoint, whose events are not mistaken for the previous segment's", () => {
		expect(lengths(withLine(501, '{"journal":1,"checkp'))).toEqual([500, last]);
	});

	test("in a segment of a newer format", () => {
		expect(report(withLine(501, '{"journal":2}'))).toMatch(/no difference.\n.*has format 2[^\n]*$/);
	});
});

describe("as a regression case, a journal", () => {
	const check = (text: string) => replay(readJournal(text), BEHAVIOUR);

	test.for(fixturePaths().map((path) => [basename(path), path]))("%s behaves as it did", async ([, path = ""]) => {
		const reading = readJournal(readFileSync(path, "utf8"));
		const outcome = replay(reading, BEHAVIOUR);
		const advice = "If that is meant, run: node scripts/launch.mjs scripts/rerecord.ts";
		expect(outcome.difference, `${describeReplay(outcome)}\n${advice}`).toBeUndefined();
		expect(outcome.same).toBeGreaterThan(0);
		expect(await renderTrace(reading)).toContain("<svg");
	});

	test("survives a new chart, a renamed state and a new field", () => {
		const session = longSession(1200);
		const older = fromOtherCharts(session.text)
			.replace(/\{"id":"admission","chart":"admission","address":\{\},"value":"gate","context":\{\}\},/g, "")
			.replaceAll('"attentive"', '"awake"')
			.replaceAll(',"spareRequests":5,"timeoutMs":120000},"pending"', '},"pending"');
		expect(check(older)).toMatchObject({ same: session.events });
	});

	test("fails on other behaviour, until it is recorded again", () => {
		const changed = withOtherChannel(fromOtherCharts(steerThenAside().text));
		expect(check(changed).difference?.where).toBe("reply.delivery.notes.0.channel");
		expect(rerecord(readJournal(changed))).toBe(steerThenAside().text);
	});
});

test("a journal in which an earlier release decided on risky calls is still told and drawn", async () => {
	const reading = readJournal(
		readFileSync(new URL("../fixtures/journal-v1-risky-calls.jsonl", import.meta.url), "utf8"),
	);
	const { subjects } = storyOf(reading);
	const said = (kind: string) =>
		subjects.flatMap((subject) => (subject.kind === kind ? subject.moments.map(({ words }) => words) : [])).join("\n");
	expect(said("call")).toMatch(/made to wait.*stood against it.*did not run/s);
	expect(said("call") + said("note") + said("run")).not.toMatch(/Moved to|Stayed in|undefined/);
	expect(pageData(reading).subjects.filter(({ kind, state }) => kind === "call" && state === "waiting")).toEqual([]);
	expect(await renderTrace(reading)).toContain("<svg");
});

test("a journal of the first release opens whole, and is still told and drawn", async () => {
	const reading = readJournal(readFileSync(new URL("../fixtures/journal-v1.jsonl", import.meta.url), "utf8"));
	const said = storyOf(reading).subjects.flatMap(({ moments }) => moments.map(({ words }) => words));
	expect(reading.damage).toEqual([]);
	expect(said.join("\n")).toMatch(/Held until.*Delivered/s);
	expect(said.join("\n")).not.toMatch(/Moved to|Stayed in|undefined/);
	expect(await renderTrace(reading)).toContain("<svg");
});
