/** Keeps the reader's place in the address, as in `#event=29&filter=note:n2&theme=dark`, for a reload or a link. */

/**
 * @typedef {object} Address
 * @property {number} index The selected event.
 * @property {string} [filter] A filter's key.
 * @property {string} [subject] The position of the subject whose bar was clicked.
 * @property {string} [chart] A chart that stays in view, and `instance` the note or run whose chart it is.
 * @property {string} [instance]
 * @property {string} [detail] How the chart in view is drawn, and `fold` its folded states, if the reader has chosen.
 * @property {string} [fold]
 * @property {string} [panel] `session`, or `none` if the inspector is folded.
 * @property {string} [timeline] `none` if it is folded.
 * @property {string} [theme]
 */

/** Browsers refuse an address that changes much more often than this. */
const ADDRESS_MS = 350;

/**
 * @param {string} hash
 * @param {number} events How many there are.
 * @param {Record<string, (value: string) => boolean>} known What each key other than `event` may be.
 * @returns {{ place: Partial<Address>, faults: string[] }}
 */
export function readAddress(hash, events, known) {
	/** @type {Partial<Address>} */
	const place = {};
	const faults = [];
	// `#29` is short for `#event=29`.
	for (const [key, value] of new URLSearchParams(hash.replace(/^#(?=[^=&]+(&|$))/, "event=").replace(/^#/, ""))) {
		const quoted = `"${value.slice(0, 40)}"`;
		if (key === "event" && /^\d+$/.test(value) && +value >= 1 && +value <= events) place.index = +value - 1;
		else if (key === "event") faults.push(`There is no event ${quoted}: they are numbered from 1 to ${events}.`);
		else if (!Object.hasOwn(known, key)) faults.push(`"${key.slice(0, 40)}" means nothing here.`);
		else if (known[key]?.(value)) Object.assign(place, { [key]: value });
		else faults.push(`There is no ${key} ${quoted}.`);
	}
	return { place, faults };
}

/** Returns a function that puts a place in the address, without adding to the browser's history. */
export function createAddress() {
	let wanted = "";
	let resting = false;

	function write() {
		resting = wanted !== "";
		if (!resting) return;
		history.replaceState(null, "", wanted);
		wanted = "";
		setTimeout(write, ADDRESS_MS);
	}

	/** @param {Address} place */
	return function keep({ index, ...rest }) {
		const pairs = Object.entries({ event: index + 1, ...rest }).filter(([, value]) => value !== undefined);
		wanted = `#${pairs.map(([key, value]) => `${key}=${encodeURIComponent(value).replaceAll("%3A", ":")}`).join("&")}`;
		if (!resting) write();
	};
}
