/** Prepares a journal for the trace page, so that the page only has to look things up. */
import { type Edge, edgesOf } from "../../machines/kernel.ts";
import { CHARTS } from "../../machines/state.ts";
import { chartsHash } from "../journal/charts-hash.ts";
import type { Reading } from "../journal/format.ts";
import { lanesOf } from "./lanes.ts";
import type { PageData, PageEdge, PageEvent } from "./page/data.ts";
import { filterKeys, filtersOf, spendingIn, subjectsOf } from "./page-subjects.ts";
import { type Story, storyOf } from "./story.ts";
import { headingOf, type Moment, type Subject } from "./subjects.ts";

const OTHER_CHARTS =
	"Other charts recorded this journal, or part of it. Its transitions are shown as recorded, on today's drawings.";
const UNMOVED = "Its beginning is not in this journal, and nothing happens to it here.";
/** What happened to a note matters more than the run that caused it. */
const WEIGHT: Subject["kind"][] = ["note", "refusal", "call", "verdict", "signal", "run"];

function annotate(edge: Edge, declared: Edge[], sameCharts: boolean): PageEdge {
	const drawn = declared.find(({ id }) => id === edge.id);
	const rivals = declared.filter(({ from, on }) => from === edge.from && on === edge.on);
	const earlier = drawn && sameCharts ? rivals.slice(0, rivals.indexOf(drawn)) : [];
	return {
		...edge,
		drawn: drawn !== undefined && drawn.guard === edge.guard && drawn.to.join() === edge.to.join(),
		passed: earlier.flatMap(({ guard }) => guard ?? []),
	};
}

function eventsOf({ lines }: Story, charts: string): Pick<PageData, "events" | "edges"> {
	const declared = new Map(Object.entries(CHARTS).map(([name, machine]) => [name, edgesOf(machine)]));
	const edges: PageEdge[] = [];
	const positions = new Map<string, number>();
	let recordedBy = "";

	function position(chart: string, edge: Edge): number {
		const key = `${recordedBy} ${chart} ${edge.id}`;
		const known =
			positions.get(key) ?? edges.push(annotate(edge, declared.get(chart) ?? [], recordedBy === charts)) - 1;
		positions.set(key, known);
		return known;
	}

	const events = lines.map(({ at, turn, event: payload, facts, trace, effects, reply, opens }): PageEvent => {
		recordedBy = opens?.charts ?? recordedBy;
		const steps = trace.map((step) => ({ ...step, edges: step.edges.map((edge) => position(step.chart, edge)) }));
		const about = trace.flatMap(({ id }) => (id.startsWith("review:") ? id.replace("review", "advisor") : []));
		const checkpoint = opens?.checkpoint.instances.map(({ id, chart }) => ({
			id,
			chart,
			states: opens.states[id] ?? [],
		}));
		return { at, turn, payload, facts, steps, effects, reply, said: [], about, checkpoint };
	});
	return { events, edges };
}

/** Gives each event what it meant for each subject, and each of its moves the subject that moved. */
function narrate(events: PageEvent[], { subjects }: Story): string[] {
	const headings = new Map<string, number>();

	function say(position: number, subject: Subject, moment: Moment): void {
		const event = events[moment.index];
		if (!event || !moment.words) return;
		const text = headingOf(subject, moment);
		const heading = headings.get(text) ?? headings.set(text, headings.size).size - 1;
		event.said.push({ subject: position, heading, words: moment.words });
		event.about = [...new Set([...event.about, ...filterKeys(subject)])];
	}

	const byWeight = [...subjects.entries()].sort(([, a], [, b]) => WEIGHT.indexOf(a.kind) - WEIGHT.indexOf(b.kind));
	for (const [position, subject] of byWeight) {
		for (const moment of subject.moments) {
			const event = events[moment.index];
			const step = event?.steps[moment.step ?? -1];
			const mover = step ?? event?.checkpoint?.find(({ id }) => id === subject.id);
			if (mover) mover.subject ??= position;
			say(position, subject, moment);
		}
	}
	// What is known only from a checkpoint still has a bar, and a click on that has to open something.
	for (const [position, subject] of byWeight) {
		const [first] = subject.moments;
		if (first && subject.partial && subject.moments.every(({ words }) => !words))
			say(position, subject, { ...first, words: UNMOVED });
	}
	return [...headings.keys()];
}

export function pageData(reading: Reading): PageData {
	const story = storyOf(reading);
	const charts = chartsHash();
	const { events, edges } = eventsOf(story, charts);
	const foreign = reading.segments.some(({ start }) => start.charts !== charts);
	const headings = narrate(events, story);
	const keys = new Set(events.flatMap(({ about }) => about));
	return {
		events,
		edges,
		headings,
		subjects: subjectsOf(story),
		lanes: lanesOf(story),
		filters: filtersOf(story).filter(({ key }) => keys.has(key)),
		spending: spendingIn(story),
		warnings: [...(foreign ? [OTHER_CHARTS] : []), ...reading.damage.slice(0, 3)],
	};
}
