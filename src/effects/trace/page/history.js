/** Which states were active when, for any event, without stepping through those before it. */
/** @import { PageData } from "./data.ts" */

/** @typedef {{ index: number, id: string, chart: string, states: string[], subject?: number }} ChartState */

/**
 * The position of the last item at or before an event, or -1.
 * @template T
 * @param {T[]} items In the order of their events.
 * @param {number} index
 * @param {(item: T) => number} indexOf
 */
export function lastUpTo(items, index, indexOf) {
	let [low, high] = [0, items.length];
	while (low < high) {
		const middle = (low + high) >> 1;
		if (indexOf(/** @type {T} */ (items[middle])) <= index) low = middle + 1;
		else high = middle;
	}
	return low - 1;
}

/** @type {(chartStates: ChartState[] | undefined, index: number, test?: (chartState: ChartState) => boolean) => ChartState | undefined} */
function latest(chartStates = [], index, test = () => true) {
	for (let at = lastUpTo(chartStates, index, (chartState) => chartState.index); at >= 0; at--) {
		const chartState = chartStates[at];
		if (chartState && test(chartState)) return chartState;
	}
	return undefined;
}

/** @param {PageData} data */
export function createHistory({ events }) {
	const all = events.flatMap(({ checkpoint = [], steps }, index) =>
		[...checkpoint, ...steps].map(({ id, chart, states, subject }) => ({ index, id, chart, states, subject })),
	);
	const ofId = Map.groupBy(all, ({ id }) => id);
	const ofChart = Map.groupBy(all, ({ chart }) => chart);
	return {
		/** @param {string} id */
		has: (id) => ofId.has(id),
		/**
		 * A note goes through two charts under one id. Without a `chart`, it is the one that the note was in last.
		 * @type {(id: string, index: number, chart?: string) => ChartState | undefined}
		 */
		ofInstance: (id, index, chart) => latest(ofId.get(id), index, (one) => !chart || one.chart === chart),
		/**
		 * The instance of this chart that moved last, of those that pass the test.
		 * @type {(chart: string, index: number, test: (chartState: ChartState) => boolean) => ChartState | undefined}
		 */
		ofChart: (chart, index, test) => latest(ofChart.get(chart), index, test),
	};
}
