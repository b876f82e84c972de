/** Holds what the page and `why` say against what the reducer had, over the sessions that test the charts. */
import { expect, test } from "vitest";
import { spendingOf } from "../../src/effects/trace/costs.ts";
import { createSelection } from "../../src/effects/trace/page/selection.js";
import { storyOf } from "../../src/effects/trace/story.ts";
import { answer } from "../../src/effects/trace/why.ts";
import { describeVerdict } from "../../src/machines/verdict-view.ts";
import { viewOf } from "../../src/machines/views.ts";
import { REASONS } from "./reasons.ts";
import { sessions } from "./sessions.ts";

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
	const label = advisor === "@undo" ? "notice" : advisor.startsWith("@") ? "report" : severity;
	return { advisor, text, label };
}

/** A setback of its review is told of a deferred note though its chart does not move, so it stands for a move here. */
const moveOf = ({ trace }, { step }, { id }) => (step === undefined ? { id, chart: "hold-reconfirm" } : trace[step]);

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
				const step = moveOf(record, { step: position }, note);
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
					else if (/^Review r\d+ (failed|was cancelled)/.test(words)) expect(inFlight, where).toContain(run);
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

test("every reason that a sentence gives is one that the reducer had, and each kind of reason is reached", () => {
	const untrue = new Map();
	const unreached = new Set(REASONS.map(([pattern]) => String(pattern)));
	for (const session of sessions) {
		const { number, log, whole, reading } = session;
		for (const subject of storyOf(reading).subjects) {
			for (const { index, words } of subject.moments) {
				const where = `session ${number}, event ${index + 1}, ${subject.id}`;
				const record = log[index];
				expect(words, where).not.toMatch(/undefined|Moved to|Stayed in|because \w+ held\.| {2}| [.,]/);
				for (const sentence of words.split("\n")) {
					for (const [pattern, holds] of REASONS) {
						const [match, ...named] = pattern.exec(sentence) ?? [];
						if (!match) continue;
						const past = whole.slice(0, whole.indexOf(record) + 1);
						if (!holds({ ...record, past, subject }, ...named)) untrue.set(pattern, `${where}: ${sentence}`);
						unreached.delete(String(pattern));
					}
				}
			}
		}
	}
	expect({ untrue: [...untrue.values()], unreached: [...unreached] }).toEqual({ untrue: [], unreached: [] });
});

test("a note that waits for a review is told when that review fails or is cancelled", () => {
	const reached = { deferred: 0, held: 0 };
	for (const { number, log, reading } of sessions) {
		const notes = storyOf(reading).subjects.filter(({ kind }) => kind === "note");
		for (const [index, { event, was, effects }] of log.entries()) {
			if (event.type === "session.restored") continue;
			for (const { type, run, plan, outcome } of effects) {
				if (type !== "endAttempt" && outcome?.status !== "cancelled") continue;
				const waiting = was.notes.filter(({ advisor, place }) => advisor === plan.advisor && place in reached);
				for (const { id, place } of waiting) {
					const told = notes.filter((note) => note.id === id).flatMap(({ moments }) => moments);
					const words = told.flatMap((moment) => (moment.index === index ? moment.words : [])).join("\n");
					// Unless it had left its place by then.
					if (/^(Revised|Raised again|A commit came|Put in the inbox|Released)/.test(words)) continue;
					expect(words, `session ${number}, event ${index + 1}, ${id}`).toContain(
						`Review ${run} ${type === "endAttempt" ? "failed (" : "was cancelled, because "}`,
					);
					reached[place]++;
				}
			}
		}
	}
	for (const [what, times] of Object.entries(reached)) expect(times, what).toBeGreaterThan(0);
});

test("every verdict is told in the words that the user was shown, and the page lists it so", () => {
	const reached = new Set();
	for (const { number, log, page } of sessions) {
		const shown = log.flatMap(({ effects }, index) =>
			effects.flatMap(({ verdict }) =>
				verdict ? `${index} ${verdict.cause ? "not checked" : "checked"} ${describeVerdict(verdict)}` : [],
			),
		);
		const listed = page.subjects.filter(({ kind, state }) => kind === "verdict" && state.endsWith("checked"));
		expect(listed.map(({ answer, state, text }) => `${answer} ${state} ${text}`).sort(), `session ${number}`).toEqual(
			shown.sort(),
		);
		for (const { state } of listed) reached.add(state);
	}
	expect(reached.size).toBe(2);
});

test("choosing a subject opens an event that speaks of it, and every event within its filter does", () => {
	for (const { number, page } of sessions.slice(0, 40)) {
		const { filterOf, answerFor, within, leadOf } = createSelection(page);
		for (const [subject, { title }] of page.subjects.entries()) {
			const filter = filterOf(subject);
			const where = `session ${number}, ${title}`;
			expect(within(filter), where).toContain(answerFor(filter));
			expect(new Set(within(filter).map((index) => leadOf({ index, filter }))), where).toEqual(new Set([subject]));
		}
	}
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

				const told = moments.filter(({ words }) => words);
				const said = page.events[index].said.filter(({ subject }) => subject === position);
				expect(
					said.map(({ words }) => words),
					where,
				).toEqual(told.map(({ words }) => words));
				for (const [turn, { heading }] of said.entries()) {
					const { label, text } = truthAt(log[index], moveOf(log[index], told[turn], note));
					const [, who, what] = /^(.*?) from [^:]+: (.*)$/.exec(page.headings[heading]);
					expect([who, what], where).toEqual([`${note.id}, a ${label}`, text]);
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
			expect(cost?.requests ?? 0).toBe(own.length);
			for (const part of ["usd", "input", "output", "cacheRead", "cacheWrite"])
				expect(cost?.usage[part] ?? 0).toBe(own.reduce((sum, { event }) => sum + event.usage[part], 0));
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
