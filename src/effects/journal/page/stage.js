/** Shows one chart, with its active states and the transitions just taken. */
/** @import { PageData, PageEvent } from "./data.ts" */
/** @import { Standing } from "./history.js" */
import { button, byId } from "./dom.js";

/** Below this the labels cannot be read, so the chart scrolls instead. */
const SMALLEST_SCALE = 0.85;
const LARGEST_SCALE = 1.3;
const MARGIN = 24;

/**
 * A caption stands for one transition, and an arrow for all between its two states.
 * @param {SVGElement} group
 */
function edgesIn({ dataset }) {
	return (dataset.edge ?? dataset.edges ?? "").split("|");
}

/**
 * @param {SVGSVGElement} drawing
 * @param {string[]} active
 * @param {string[]} taken
 */
function highlight(drawing, active, taken) {
	for (const group of drawing.querySelectorAll("g")) {
		const { state } = group.dataset;
		const within = active.some((path) => state && `${path}.`.startsWith(`${state}.`));
		group.classList.toggle("active", within);
		group.classList.toggle(
			"taken",
			edgesIn(group).some((id) => taken.includes(id)),
		);
	}
}

/** @param {Element[]} parts */
function boxAround(parts) {
	const boxes = parts.map((part) => part.getBoundingClientRect());
	const [left, top] = [Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))];
	const [right, bottom] = [Math.max(...boxes.map((box) => box.right)), Math.max(...boxes.map((box) => box.bottom))];
	return new DOMRect(left - MARGIN, top - MARGIN, right - left + 2 * MARGIN, bottom - top + 2 * MARGIN);
}

/**
 * Scrolls to what is highlighted, unless it is in view. If it does not all fit, the last change of state wins.
 * @param {HTMLElement} stage
 * @param {string | undefined} last
 */
function reveal(stage, last) {
	const view = stage.getBoundingClientRect();
	const active = [...stage.querySelectorAll(".active:not(.compound)")];
	const taken = [...stage.querySelectorAll("g")].filter((group) => group.classList.contains("taken"));
	const deciding = taken.filter((group) => edgesIn(group).some((id) => id === last));
	const choices = [[...active, ...taken], [...active, ...deciding], active.length > 1 ? deciding : [], active];
	const boxes = choices.filter((parts) => parts.length > 0).map(boxAround);
	const wide = boxes.find(({ width }) => width <= view.width) ?? boxes[0];
	const tall = boxes.find(({ height }) => height <= view.height) ?? boxes[0];
	if (!wide || !tall) return;
	if (wide.left >= view.left && wide.right <= view.right && tall.top >= view.top && tall.bottom <= view.bottom) return;
	stage.scrollLeft += (wide.left + wide.right - view.left - view.right) / 2;
	stage.scrollTop += (tall.top + tall.bottom - view.top - view.bottom) / 2;
}

/** @param {HTMLElement} stage */
function panByDragging(stage) {
	stage.addEventListener("pointermove", ({ buttons, pointerType, movementX, movementY }) => {
		if (buttons === 1 && pointerType === "mouse") stage.scrollBy(-movementX, -movementY);
	});
}

/**
 * @param {PageData} data
 * @param {(chart: string | undefined) => void} pin Keeps a chart in view, or follows the events again.
 */
export function createStage(data, pin) {
	const stage = byId("stage");
	const { content } = /** @type {HTMLTemplateElement} */ (byId("drawings"));
	const drawings = new Map([...content.querySelectorAll("svg")].map((svg) => [svg.dataset.chart ?? "", svg]));
	const tabs = new Map([...drawings.keys()].map((name) => [name, button("tab", () => pin(name), name)]));
	const follow = button("follow", () => pin(undefined), "Follow");
	follow.title = "Show the chart that each event matters to most";
	byId("tabs").append(follow, ...tabs.values());
	panByDragging(stage);

	/** @param {{ event: PageEvent, chart: string, standing?: Standing, pinned: boolean, fit: boolean }} scene */
	return function show({ event, chart, standing, pinned, fit }) {
		follow.ariaPressed = String(!pinned);
		for (const [name, tab] of tabs) {
			tab.ariaCurrent = String(name === chart);
			tab.classList.toggle(
				"moved",
				event.steps.some((step) => step.chart === name),
			);
		}
		byId("showing").textContent = standing ? `${standing.id} · ${standing.states.join(", ")}` : "Not started yet";
		const drawing = drawings.get(chart);
		if (!drawing) return stage.replaceChildren(`This version has no ${chart} chart.`);
		if (stage.firstChild !== drawing) stage.replaceChildren(drawing);

		const { width, height } = drawing.viewBox.baseVal;
		const whole = Math.min((stage.offsetWidth - MARGIN) / width, (stage.offsetHeight - MARGIN) / height);
		const scale = Math.min(LARGEST_SCALE, Math.max(whole, fit ? 0 : SMALLEST_SCALE));
		Object.assign(drawing.style, { width: `${width * scale}px`, height: `${height * scale}px` });
		const edges = event.steps.filter(({ id }) => id === standing?.id).flatMap((step) => step.edges);
		const taken = edges.flatMap((position) => (data.edges[position]?.drawn ? data.edges[position] : []));
		highlight(
			drawing,
			standing?.states ?? [],
			taken.map(({ id }) => id),
		);
		reveal(stage, (taken.findLast(({ to }) => to.length > 0) ?? taken.at(-1))?.id);
	};
}
