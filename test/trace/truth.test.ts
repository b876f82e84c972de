/** Holds what the page and `why` say against what the reducer had, over the sessions that test the charts. */
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { chartsHash } from "../../src/effects/journal/charts-hash.ts";
import { checkpointLine, eventLine, readJournal, toText } from "../../src/effects/journal/format.ts";
import { spendingOf } from "../../src/effects/trace/costs.ts";
import { createSelection } from "../../src/effects/trace/page/selection.js";
import { pageData } from "../../src/effects/trace/page-data.ts";
import { storyOf } from "../../src/effects/trace/story.ts";
import { answer } from "../../src/effects/trace/why.ts";
import { viewOf } from "../../src/machines/views.ts";
import { UNDO } from "../../src/machines/vocabulary.ts";
import { scripts, simulate } from "../charts/simulate.ts";

/** SEED and RUNS look further than the suite does. */
const PARAMETERS = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 150) };
const SEGMENT = 60;
const charts = chartsHash();

/** Every other journal has lost its first segment, as a rotated one has. */
const sessions = (await fc.sample(scripts, PARAMETERS)).map((script, number) => {
	const { log: all, state } = simulate(script);
	const changes = all.filter((record) => record.state !== record.before);
	const log = number % 2 && changes.length > SEGMENT ? changes.slice(SEGMENT) : changes;
	const lines = log.flatMap((record, at) => [
		...(at % SEGMENT === 0 ? [checkpointLine(record.before, at, charts)] : []),
		eventLine(record, at),
	]);
	const reading = readJournal(toText(lines));
	return { number, log, state, reading, page: pageData(reading) };
});

const noteIn = ({ id, chart }) =>
	chart === "hold-reconfirm" || chart === "delivery"
		? id
		: chart === "follow-through"
			? id.slice("outcome:".length)
			: undefined;

/** The note as the reducer had it at one move. A note that leaves its branch is what it was before the event. */
function truthAt({ was, world }, step) {
	const worlds = step.heard === "session.left" ? [was] : [world, was];
	const note = worlds.flatMap(({ notes, closed }) => [...notes, ...closed]).find(({ id }) => id === noteIn(step));
	const { advisor, severity, text = note.gist } = note;
	if (advisor === UNDO) return { advisor, text, label: "notice" };
	return { advisor, text, label: advisor.startsWith("@") ? "report" : severity };
}

function inFlightAt({ was }, advisor) {
	return was.runs.filter(({ plan }) => plan.advisor === advisor).map(({ id }) => id);
}

test("every sentence about a note names the run, text and severity that the reducer had at that event", () => {
	const reached = { rivalStarts: 0, laterRevised: 0, keptText: 0, lostBeginning: 0 };
	for (const { number, log, reading } of sessions) {
		for (const note of storyOf(reading).subjects.filter(({ kind }) => kind === "note")) {
			if (note.partial) reached.lostBeginning++;
			for (const { index, step: position, words, label, text } of note.moments.filter(({ words }) => words)) {
				const record = log[index];
				const step = record.trace[position];
				const where = `session ${number}, event ${index + 1}, ${note.id}: ${words}`;
				const truth = truthAt(record, step);
				expect({ id: note.id, advisor: note.advisor, label, text }, where).toEqual({ id: noteIn(step), ...truth });
				for (const [, severity] of words.matchAll(/(?:as a|and a|lets no) (nit|concern|blocker)/g))
					expect(severity, where).toBe(truth.label);

				const inFlight = inFlightAt(record, truth.advisor);
				for (const [run] of words.matchAll(/\br\d+\b/g)) {
					if (step.heard === "attempt.started")
						expect(
							record.effects.some((effect) => effect.run === run && effect.plan?.advisor === truth.advisor),
							where,
						).toBe(true);
					else expect([run, inFlight.includes(run)], where).toEqual([record.event.run, true]);
				}
				expect(words, where).not.toMatch(/undefined| {2}| [.,]|\b0 immune|-\d/);

				if (step.heard === "attempt.started" && record.effects.filter(({ type }) => type === "startRun").length > 1)
					reached.rivalStarts++;
				if (text !== note.text && label !== note.label) reached.laterRevised++;
				if (step.heard === "note.revised" && text !== record.event.draft.text) reached.keptText++;
			}
		}
	}
	for (const [what, times] of Object.entries(reached)) expect(times, what).toBeGreaterThan(0);
});

test("the page tells every move of a note, in the reducer's order, under the heading that it had then", () => {
	let movedTwice = 0;
	for (const { number, log, reading, page } of sessions) {
		for (const [position, note] of storyOf(reading).subjects.entries()) {
			if (note.kind !== "note" || note.moments.every(({ step }) => step === undefined)) continue;
			for (const [index, moments] of Map.groupBy(note.moments, ({ index }) => index)) {
				const where = `session ${number}, event ${index + 1}, ${note.id}`;
				const { trace } = log[index];
				const moves = moments.filter(({ step }) => step !== undefined);
				expect(
					moves.map(({ step }) => trace[step]),
					where,
				).toEqual(trace.filter((step) => noteIn(step) === note.id));

				const told = moves.filter(({ words }) => words);
				const said = page.events[index].said.filter(({ subject }) => subject === position);
				expect(
					said.map(({ words }) => words),
					where,
				).toEqual(told.map(({ words }) => words));
				for (const [turn, { heading }] of said.entries()) {
					const { label, text } = truthAt(log[index], trace[told[turn].step]);
					expect(page.headings[heading].replace(/ from [^:]+:/, ":"), where).toBe(`${note.id}, a ${label}: ${text}`);
				}
				if (said.length > 1) movedTwice++;
			}
		}
	}
	expect(movedTwice).toBeGreaterThan(0);
});

test("why gives a note's sentences in order, each after the text and severity that it had then", () => {
	for (const { number, state, reading } of sessions.slice(0, 40)) {
		for (const note of storyOf(reading)
			.subjects.filter(({ kind }) => kind === "note")
			.slice(0, 8)) {
			const read = [];
			let content = "";
			for (const line of answer(reading, viewOf(state), "advisor", note.id).split("\n")) {
				const quoted = /^(?:n\d+, a| {2}At this point it was a) (\w+)[^:]*: (.*)/.exec(line);
				if (quoted) content = `${quoted[1]} ${quoted[2]}`;
				else if (line.startsWith("  ")) read.push(`${content}:${line}`);
			}
			const expected = note.moments.flatMap(({ words, label, text }) =>
				words ? words.split("\n").map((sentence) => `${label} ${text}:  ${sentence}`) : [],
			);
			expect(read, `session ${number}, ${note.id}`).toEqual(expected);
		}
	}
});

test("each advisor's total is the reducer's, and a run's is that of its own requests", () => {
	for (const { number, log, state, reading } of sessions) {
		const story = storyOf(reading);
		expect(Object.fromEntries(spendingOf(story)), `session ${number}`).toEqual(state.ledger.usage);
		for (const { id, cost } of story.subjects.filter(({ kind }) => kind === "run")) {
			const own = log.filter(({ event }) => event.type === "run.responded" && event.run === id);
			expect(cost?.usage.usd ?? 0).toBe(own.reduce((sum, { event }) => sum + event.usage.usd, 0));
		}
	}
});

test("every run belongs to its advisor, and its bar ends with it", () => {
	for (const { number, log, page } of sessions) {
		for (const { to, subject } of page.lanes.flatMap(({ spans }) => spans)) {
			const { kind, id, about } = page.subjects[subject] ?? {};
			if (kind !== "run") continue;
			const end = log.findIndex(({ effects }) => effects.some(({ type, run }) => type === "finishRun" && run === id));
			const { plan } = log[end].effects.find(({ type, run }) => type === "finishRun" && run === id);
			expect([end, end + 1], `session ${number}, ${id}`).toContain(to);
			expect(about, `session ${number}, ${id}`).toEqual([`advisor:${plan.advisor}`]);
		}
	}
});

test("under a filter, the headline and the chart belong to that note or advisor", () => {
	let outranked = 0;
	for (const { number, log, page } of sessions) {
		const { within, leadOf, chartStateOf } = createSelection(page);
		for (const { key: filter } of page.filters.filter(({ key }) => key.includes(":"))) {
			const [kind, wanted] = filter.split(/:(.*)/);
			for (const index of within(filter)) {
				const where = `session ${number}, event ${index + 1}, ${filter}`;
				const [lead, standing] = [leadOf({ index, filter }), chartStateOf({ index, filter })];
				if (lead !== leadOf({ index })) outranked++;
				if (kind === "note") {
					expect([page.subjects[lead].id, noteIn(standing)], where).toEqual([wanted, wanted]);
					continue;
				}
				if (lead !== undefined) expect(page.subjects[lead].about, where).toContain(filter);
				const { was, world } = log[index];
				const owners = [was, world].flatMap(({ notes, closed, runs }) => [
					...[...notes, ...closed].filter(({ id }) => id === noteIn(standing)).map(({ advisor }) => advisor),
					...runs.filter(({ id }) => id === standing.id).map(({ plan }) => plan.advisor),
				]);
				if (standing.chart === "review-cycle") owners.push(standing.id.slice("review:".length));
				for (const owner of owners) expect(owner, where).toBe(wanted);
			}
		}
	}
	expect(outranked).toBeGreaterThan(0);
});

test("a click anywhere on a bar opens an event that speaks of its subject", () => {
	for (const { number, page } of sessions) {
		const { toldOf, leadOf } = createSelection(page);
		for (const { from, to = from + 1, subject } of page.lanes.flatMap(({ spans }) => spans)) {
			if (subject === undefined) continue;
			for (const clicked of [from, to - 1]) {
				const where = `session ${number}, event ${clicked + 1}, ${page.subjects[subject].title}`;
				expect(leadOf({ index: toldOf(subject, clicked), subject: String(subject) }), where).toBe(subject);
			}
		}
	}
});
