/** Which states were active when, for any event, without stepping through those before it. */
/** @import { PageData } from "./data.ts" */

/** @typedef {{ index: number, id: string, chart: string, states: string[] }} Standing */

/**
 * The last standing at or before an event.
 * @param {Standing[]} standings
 * @param {number} index
 */
function latest(standings, index) {
	let [low, high] = [0, standings.length];
	while (low < high) {
		const middle = (low + high) >> 1;
		if ((standings[middle]?.index ?? 0) <= index) low = middle + 1;
		else high = middle;
	}
	return standings[low - 1];
}

/** @param {PageData} data */
export function createHistory({ events }) {
	const all = events.flatMap(({ checkpoint = [], steps }, index) =>
		[...checkpoint, ...steps].map(({ id, chart, states }) => ({ index, id, chart, states })),
	);
	const ofId = Map.groupBy(all, ({ id }) => id);
	const ofChart = Map.groupBy(all, ({ chart }) => chart);
	return {
		/** @type {(id: string, index: number) => Standing | undefined} */
		ofInstance: (id, index) => latest(ofId.get(id) ?? [], index),
		/**
		 * The instance of this chart that moved last.
		 * @type {(chart: string, index: number) => Standing | undefined}
		 */
		ofChart: (chart, index) => latest(ofChart.get(chart) ?? [], index),
	};
}
