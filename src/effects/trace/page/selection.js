/** What a place in the journal shows: the events within the filter, whose story leads, and which chart goes with it. */
/** @import { Address } from "./address.js" */
/** @import { PageData, PageStep } from "./data.ts" */
/** @import { ChartState } from "./history.js" */
import { createHistory, lastUpTo } from "./history.js";

/** When several charts move, the one nearest to a delivery is shown. */
const INTEREST = ["follow-through", "run", "review-cycle", "admission", "hold-reconfirm", "risky-call", "delivery"];

/**
 * The position in `indexes` of the one that is nearest to an event.
 * @param {number[]} indexes
 * @param {number} index
 */
export function nearest(indexes, index) {
	const before = Math.max(0, lastUpTo(indexes, index, Number));
	const [here = 0, next = Number.POSITIVE_INFINITY] = indexes.slice(before, before + 2);
	return next - index < Math.abs(index - here) ? before + 1 : before;
}

/**
 * Notes and advisors have filters of their own. Any other subject is filtered by its position, as in `only:12`.
 * @param {string | undefined} filter
 */
export function soleSubjectOf(filter) {
	const position = /^only:(\d+)$/.exec(filter ?? "")?.[1];
	return position === undefined ? undefined : +position;
}

/** @param {PageData} data */
export function createSelection(data) {
	const { events, edges, subjects } = data;
	const past = createHistory(data);
	/** @type {Map<string | undefined, number[]>} */
	const passing = new Map([[undefined, [...events.keys()]]]);

	/** @param {PageStep} step */
	function interestOf({ chart, edges: taken }) {
		const changesState = taken.some((position) => edges[position]?.to.length);
		return INTEREST.indexOf(chart) + (changesState || chart === "admission" ? INTEREST.length + 1 : 0);
	}

	/** @type {(mover: Pick<ChartState, "id" | "subject">, filter: string | undefined) => boolean} */
	function belongs({ id, subject = -1 }, filter) {
		return (
			!filter ||
			soleSubjectOf(filter) === subject ||
			id.replace(/^(review|health|pause):/, "advisor:") === filter ||
			!!subjects[subject]?.about.includes(filter)
		);
	}

	/**
	 * The subject whose story heads the event: the one that was clicked, or else the weightiest within the filter.
	 * @param {Address} place
	 */
	function leadOf({ index, filter, subject: clicked }) {
		const told = events[index]?.said.map(({ subject }) => subject) ?? [];
		return (
			told.find((subject) => `${subject}` === clicked) ?? told.find((subject) => belongs({ id: "", subject }, filter))
		);
	}

	/**
	 * The filter in the list that is nearest to this one.
	 * @param {string | undefined} filter
	 */
	function groupOf(filter) {
		return subjects[soleSubjectOf(filter) ?? -1]?.about[0] ?? filter;
	}

	/**
	 * The filter that a chart's instances must pass. A note has no run of its own, so it takes those of its advisor.
	 * @type {(chart: string, filter: string | undefined) => string | undefined}
	 */
	function scopeOf(chart, wanted) {
		const filter = chart === "run" && subjects[soleSubjectOf(wanted) ?? -1]?.kind === "run" ? wanted : groupOf(wanted);
		if (!filter?.includes(":") || chart === "task") return undefined;
		if (!filter.startsWith("note:") || !/^(run|review-cycle|model-health|mid-pause)$/.test(chart)) return filter;
		return subjects.find(({ about }) => about.includes(filter))?.about[0] ?? filter;
	}

	/** @param {Address} place */
	function chartStateOf(place) {
		const { index, filter, chart, instance } = place;
		if (instance) return past.ofInstance(instance, index, chart) ?? past.ofInstance(instance, index);
		const lead = leadOf(place);
		const { kind, about: [advisor] = [] } = subjects[lead ?? -1] ?? {};
		const steps = (events[index]?.steps ?? [])
			.filter((step) => !chart || step.chart === chart)
			.toSorted((a, b) => interestOf(b) - interestOf(a));
		// A review's start and end are decided in its advisor's cycle, unless the reader has asked for the run itself.
		const cycle =
			kind === "run" && !place.subject && soleSubjectOf(filter) === undefined
				? advisor?.replace("advisor:", "review:")
				: undefined;
		const step =
			steps.find(({ id, subject }) => (lead !== undefined && subject === lead) || id === cycle) ??
			steps.find((other) => belongs(other, filter) || (kind === "signal" && other.chart === "review-cycle"));
		if (step) return past.ofInstance(step.id, index, chart);
		if (!chart)
			return (
				past.ofInstance(filter?.replace(/^note:/, "").replace(/^advisor:/, "review:") ?? "", index) ??
				past.ofInstance("primary", index)
			);
		/** @param {string | undefined} wanted */
		const latest = (wanted) => {
			const scope = scopeOf(chart, wanted);
			return past.ofChart(chart, index, (chartState) => chartState.id === chart || belongs(chartState, scope));
		};
		// Without a filter, the chart is that of the headline's note or advisor, if they have one.
		return latest(filter ?? subjects[lead ?? -1]?.about.at(-1)) ?? latest(filter);
	}

	return {
		has: past.has,
		leadOf,
		chartStateOf,
		groupOf,
		/**
		 * The filter that keeps to one subject.
		 * @param {number} subject
		 */
		filterOf: (subject) => subjects[subject]?.about.find((key) => key.startsWith("note:")) ?? `only:${subject}`,
		/**
		 * The event that answers for the one subject of a filter, if it has only one.
		 * @param {string | undefined} filter
		 */
		answerFor(filter = "") {
			const note = filter.startsWith("note:") ? subjects.findLast(({ about }) => about.includes(filter)) : undefined;
			return (note ?? subjects[soleSubjectOf(filter) ?? -1])?.answer;
		},
		/** @type {(subject: number, filter: string | undefined) => boolean} */
		passes: (subject, filter) => belongs({ id: "", subject }, filter),
		/**
		 * The events that a filter lets through.
		 * @param {string | undefined} filter
		 */
		within(filter) {
			const sole = soleSubjectOf(filter);
			/** @param {PageData["events"][number]} event */
			const passes = ({ about, said }) =>
				sole === undefined ? about.includes(filter ?? "") : said.some(({ subject }) => subject === sole);
			const known = passing.get(filter) ?? events.flatMap((event, index) => (passes(event) ? index : []));
			passing.set(filter, known);
			return known;
		},
		/**
		 * The last event up to `index` that says something of a subject, or else the first that does.
		 * @type {(subject: number, index: number) => number}
		 */
		toldOf(subject, index) {
			const last = events.findLastIndex(({ said }, at) => at <= index && said.some((one) => one.subject === subject));
			return last < 0 ? (subjects[subject]?.first ?? index) : last;
		},
		/** The event that chose the latest note's channel, which is what most readers have come for. */
		opening() {
			const decision = events.findLastIndex(({ steps }) =>
				steps.some((step) => step.edges.some((position) => /^(pending\.)?released$/.test(edges[position]?.from ?? ""))),
			);
			return decision < 0 ? events.length - 1 : decision;
		},
	};
}
