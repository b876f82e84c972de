/** Lanes over a window of events. Only that window is in the document, so a long journal costs no more than a short. */
/** @import { Lane, PageData, Span } from "./data.ts" */
import { byId, clock, element } from "./dom.js";

const FIRST_WINDOW = 120;
const SMALLEST_WINDOW = 15;
const LARGEST_WINDOW = 2000;
const TICK_PX = 170;
/** The room to the right of the last event, for a mark's label, and how far that label stands from its mark. */
const OVERHANG_PX = 62;
const MARK_PX = 12;
const SCRUB_PX = 4;

/** Returns a function that measures a label in the lanes' font. */
function createRule() {
	const pen = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
	const { fontSize, fontFamily } = getComputedStyle(byId("lanes"));
	pen.font = `${fontSize} ${fontFamily}`;
	/** @param {string} text */
	return (text) => pen.measureText(text).width;
}

/**
 * @param {PageData} data
 * @param {(index: number, subject?: number) => void} select With a subject, its bar was clicked at that event.
 */
export function createTimeline({ events, lanes }, select) {
	const [ruler, list] = [byId("ruler"), byId("lanes")];
	const measure = createRule();
	let size = Math.min(events.length, FIRST_WINDOW);
	let start = 0;
	let width = 0;
	let drawn = "";

	/** @param {number} amount */
	const percent = (amount) => `${(100 * amount) / size}%`;
	/** @param {number} amount */
	const pixels = (amount) => (width * amount) / size;

	/**
	 * A mark's label may run on until the next span begins, but not over one that the mark lies on.
	 * @type {(mark: Span, spans: Span[]) => number}
	 */
	function roomAfter(mark, spans) {
		const rivals = spans.filter((other) => other !== mark && (other.to ?? other.from + 1) > mark.from);
		const limits = rivals.map(({ from }) => pixels(from - mark.from - 0.5));
		return Math.min(pixels(start + size - mark.from - 0.5) + OVERHANG_PX, ...limits) - MARK_PX;
	}

	/**
	 * A label is shown whole or not at all.
	 * @type {(span: Span, position: number, spans: Span[]) => HTMLElement}
	 */
	function drawSpan(span, _position, spans) {
		const { from, to, label, short, tone, subject } = span;
		const left = Math.max(from, start);
		const length = Math.min(to ?? 0, start + size) - left;
		const room = to === undefined ? roomAfter(span, spans) : pixels(length) - 4;
		const words = [label, short].find((text) => text && room > 5 && measure(text) <= room);
		const made = element("div", to === undefined ? "mark" : "span", words && element("span", "", words));
		Object.assign(made.dataset, { tone }, subject !== undefined && { subject, from, to: to ?? from + 1 });
		made.title = label;
		made.style.left = percent(left - start + (to === undefined ? 0.5 : 0));
		if (to !== undefined) made.style.width = percent(length);
		return made;
	}

	/** @type {(lane: Lane, filter: string | undefined) => HTMLElement[]} */
	function drawLane({ title, kind, about, spans }, filter) {
		if (filter && kind !== "primary" && !about.includes(filter)) return [];
		const inView = spans.filter(({ from, to = from + 1 }) => from < start + size && to > start);
		if (kind !== "primary" && kind !== "advisor" && inView.length === 0) return [];
		const name = Object.assign(element("div", "title", title), { title });
		const lane = element("div", `lane ${kind}`, name, element("div", "track", ...inView.map(drawSpan)));
		if (kind === "note") lane.dataset.subject = String(spans[0]?.subject);
		return [lane];
	}

	/** Events are evenly spaced, since a model's minute and a chart's millisecond matter alike. */
	function drawTimes() {
		const count = Math.max(1, Math.min(size, Math.round(width / TICK_PX)));
		const ticks = Array.from({ length: count }, (_, tick) => {
			const offset = Math.floor((tick * size) / count);
			const made = element("div", "tick", clock(events[start + offset]?.at ?? 0));
			made.style.left = percent(offset);
			return made;
		});
		return element("div", "lane times", element("div", "title"), element("div", "track", ...ticks));
	}

	/** @param {PointerEvent} pointer */
	function indexAt({ clientX }) {
		const offset = Math.floor(((clientX - ruler.getBoundingClientRect().left) / width) * size);
		return start + Math.max(0, Math.min(size - 1, offset));
	}

	list.addEventListener("pointerdown", (press) => {
		// The scrollbar belongs to the lanes themselves.
		if (press.button !== 0 || press.target === list) return;
		const bar = /** @type {Element} */ (press.target).closest("[data-subject]");
		const { subject, from = 0, to = events.length } = bar instanceof HTMLElement ? bar.dataset : {};
		select(Math.max(+from, Math.min(+to - 1, indexAt(press))), subject === undefined ? undefined : +subject);
		const scrubbing = new AbortController();
		/** @param {PointerEvent} pointer */
		const scrub = (pointer) => {
			if (Math.abs(pointer.clientX - press.clientX) > SCRUB_PX) list.setPointerCapture(pointer.pointerId);
			if (list.hasPointerCapture(pointer.pointerId)) select(indexAt(pointer));
		};
		addEventListener("pointermove", scrub, scrubbing);
		for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => scrubbing.abort(), scrubbing);
	});
	list.style.setProperty("--lanes", String(lanes.length));

	return {
		/** @param {number} factor */
		zoom(factor) {
			size = Math.min(events.length, LARGEST_WINDOW, Math.max(SMALLEST_WINDOW, Math.round(size * factor)));
		},
		/** @type {(index: number, filter: string | undefined, lead: number | undefined) => void} */
		show(index, filter, lead) {
			if (index < start || index >= start + size) start = index - (size >> 1);
			start = Math.max(0, Math.min(start, events.length - size));
			width = ruler.offsetWidth;
			const wanted = `${start} ${size} ${width} ${filter}`;
			if (wanted !== drawn) list.replaceChildren(drawTimes(), ...lanes.flatMap((lane) => drawLane(lane, filter)));
			drawn = wanted;
			byId("cursor").style.left = percent(index - start + 0.5);
			const lane = list.querySelector(`[data-subject="${lead}"]`)?.closest(".lane");
			list.querySelector(".lead")?.classList.remove("lead");
			lane?.classList.add("lead");
			// Lanes must not move under the pointer that is scrubbing them.
			if (!list.matches(":active")) lane?.scrollIntoView({ block: "nearest" });
		},
	};
}
