/** Prepares a journal for the trace page, so that the page only has to look things up. */
import { type Edge, edgesOf } from "../../machines/kernel.ts";
import { CHARTS } from "../../machines/state.ts";
import { cut, oneLine } from "../base/text.ts";
import { chartsHash } from "./charts-hash.ts";
import type { Reading } from "./format.ts";
import { filterKeys, lanesOf } from "./lanes.ts";
import type { PageData, PageEdge, PageEvent } from "./page/data.ts";
import { headingOf, type Story, storyOf } from "./story.ts";

const OTHER_CHARTS =
	"Other charts recorded this journal, or part of it. Its transitions are shown as recorded, on today's drawings.";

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

function filtersOf({ subjects }: Story): PageData["filters"] {
	const advisors = new Map(subjects.map(({ advisor, advisorName }) => [advisor, advisorName || "advisor"]));
	const notes = subjects.filter(({ kind }) => kind === "note");
	return [
		...[...advisors].map(
			([id, name]) =>
				({ key: `advisor:${id}`, label: oneLine(name), group: "Advisors", instance: `review:${id}` }) as const,
		),
		...notes.map(
			({ id, label, text }) =>
				({
					key: `note:${id}`,
					label: cut(oneLine(`${id} ${label}: ${text}`), 70),
					group: "Notes",
					instance: id,
				}) as const,
		),
	];
}

export function pageData(reading: Reading): PageData {
	const story = storyOf(reading);
	const charts = chartsHash();
	const { events, edges } = eventsOf(story, charts);
	for (const [position, subject] of story.subjects.entries()) {
		for (const { index, words } of subject.moments) {
			const event = events[index];
			if (!event) continue;
			event.about = [...new Set([...event.about, ...filterKeys(subject)])];
			// What happened to a note matters more than the run that caused it.
			if (words) event.said[subject.kind === "run" ? "push" : "unshift"]({ subject: position, words });
		}
	}
	const foreign = reading.segments.some(({ start }) => start.charts !== charts);
	return {
		events,
		edges,
		headings: story.subjects.map(headingOf),
		lanes: lanesOf(story),
		filters: filtersOf(story),
		warnings: [...(foreign ? [OTHER_CHARTS] : []), ...reading.damage.slice(0, 3)],
	};
}
