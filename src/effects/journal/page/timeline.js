/** Lanes over a window of events. Only that window is in the document, so a long journal costs no more than a short. */
/** @import { Lane, PageData, Span } from "./data.ts" */
import { byId, clock, element } from "./dom.js";

const FIRST_WINDOW = 120;
const SMALLEST_WINDOW = 15;
const LARGEST_WINDOW = 2000;
const TICKS = 6;

/**
 * @param {PageData} data
 * @param {(index: number) => void} select
 */
export function createTimeline({ events, lanes }, select) {
	const ruler = byId("ruler");
	let size = Math.min(events.length, FIRST_WINDOW);
	let start = 0;
	let drawn = "";

	/** @param {number} amount */
	const percent = (amount) => `${(100 * amount) / size}%`;

	/** @param {Span} span */
	function drawSpan({ from, to, label, tone }) {
		const made = element("div", to === undefined ? "mark" : "span", element("span", "", label));
		made.dataset.tone = tone;
		made.title = label;
		const left = Math.max(from, start);
		made.style.left = percent(left - start + (to === undefined ? 0.5 : 0));
		if (to !== undefined) made.style.width = percent(Math.min(to, start + size) - left);
		return made;
	}

	/** @type {(lane: Lane, filter: string) => HTMLElement[]} */
	function drawLane({ title, kind, about, spans }, filter) {
		if (filter && kind !== "primary" && !about.includes(filter)) return [];
		const inView = spans.filter(({ from, to = from + 1 }) => from < start + size && to > start);
		if (kind === "note" && inView.length === 0) return [];
		const track = element("div", "track", ...inView.map(drawSpan));
		const lane = element("div", `lane ${kind}`, element("div", "title", title), track);
		if (kind === "note") lane.dataset.key = about.at(-1);
		return [lane];
	}

	/**
	 * Scrolls to the lane of the note that an event moves.
	 * @param {number} index
	 */
	function revealLane(index) {
		const about = events[index]?.about ?? [];
		const lane = [...byId("lanes").children].find((row) => about.includes(row.getAttribute("data-key") ?? ""));
		// Lanes must not move under the pointer that is scrubbing them.
		if (!byId("lanes").matches(":active")) lane?.scrollIntoView({ block: "nearest" });
	}

	/** Events are evenly spaced, since a model's minute and a chart's millisecond matter alike. */
	function drawTimes() {
		const ticks = Array.from({ length: Math.min(TICKS, size) }, (_, tick) => {
			const offset = Math.floor((tick * size) / Math.min(TICKS, size));
			const made = element("div", "tick", clock(events[start + offset]?.at ?? 0));
			made.style.left = percent(offset);
			return made;
		});
		return element("div", "lane times", element("div", "title"), element("div", "track", ...ticks));
	}

	/** @param {PointerEvent} pointer */
	function scrub({ buttons, clientX, target }) {
		const { left, width } = ruler.getBoundingClientRect();
		// The scrollbar belongs to the lanes themselves.
		if (buttons !== 1 || clientX < left || target === byId("lanes")) return;
		select(start + Math.min(size - 1, Math.floor(((clientX - left) / width) * size)));
	}
	byId("lanes").addEventListener("pointerdown", scrub);
	byId("lanes").addEventListener("pointermove", scrub);

	return {
		/** @param {number} factor */
		zoom(factor) {
			size = Math.min(events.length, LARGEST_WINDOW, Math.max(SMALLEST_WINDOW, Math.round(size * factor)));
		},
		/** @type {(index: number, filter: string) => void} */
		show(index, filter) {
			if (index < start || index >= start + size) start = index - (size >> 1);
			start = Math.max(0, Math.min(start, events.length - size));
			const wanted = `${start} ${size} ${filter}`;
			if (wanted !== drawn)
				byId("lanes").replaceChildren(drawTimes(), ...lanes.flatMap((lane) => drawLane(lane, filter)));
			drawn = wanted;
			byId("cursor").style.left = percent(index - start + 0.5);
			revealLane(index);
		},
	};
}
