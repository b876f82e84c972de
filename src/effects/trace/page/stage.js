/** Shows one chart, with its active states and the transitions just taken. */
/** @import { PageData, PageEvent } from "./data.ts" */
/** @import { Drawing, Wish } from "./drawings.js" */
/** @import { ChartState } from "./history.js" */
import { button, byId } from "./dom.js";
import { chooseDrawing, findDrawings, toggleFold } from "./drawings.js";
import { createViewport } from "./viewport.js";

/**
 * A caption stands for one transition, and an arrow for all between its two states.
 * @param {SVGElement} group
 */
function edgesIn({ dataset }) {
	return (dataset.edge ?? dataset.edges)?.split("|") ?? [];
}

/**
 * @param {SVGSVGElement} svg
 * @param {string} name
 * @param {(edge: string) => boolean} test
 */
function markEdges(svg, name, test) {
	for (const group of svg.querySelectorAll("g")) group.classList.toggle(name, edgesIn(group).some(test));
}

/**
 * @param {SVGSVGElement} svg
 * @param {string[]} active
 */
function markStates(svg, active) {
	for (const group of svg.querySelectorAll("g")) {
		const path = group.dataset.state ?? group.dataset.label;
		const within = active.filter((state) => path && `${state}.`.startsWith(`${path}.`));
		group.classList.toggle("active", within.length > 0);
		const summary = path ? group.querySelector(".summary") : null;
		if (!(summary instanceof SVGElement)) continue;
		summary.dataset.text ??= summary.textContent;
		summary.textContent = within[0]?.split(".").at(-1) ?? summary.dataset.text;
	}
}

/**
 * Adds what only the page needs: a wire is too thin to point at, and a fold is a button.
 * @param {SVGSVGElement} svg
 */
function equip(svg) {
	if (svg.role) return;
	svg.role = "group";
	for (const wire of svg.querySelectorAll(".wire")) {
		const reach = /** @type {Element} */ (wire.cloneNode());
		reach.setAttribute("class", "reach");
		wire.before(reach);
	}
	for (const fold of /** @type {NodeListOf<SVGElement>} */ (svg.querySelectorAll("[data-fold]"))) {
		const ariaExpanded = String(!fold.classList.contains("folded"));
		Object.assign(fold, { role: "button", tabIndex: 0, ariaExpanded, ariaLabel: fold.dataset.fold });
	}
}

/**
 * Lights the transitions of whatever the pointer is on: a caption, an arrow, or the state that they leave.
 * @param {PointerEvent} pointer
 */
function pointAt({ target, currentTarget }) {
	const group = /** @type {Element} */ (target).closest("g");
	const svg = /** @type {Element} */ (currentTarget).querySelector("svg");
	const from = group?.matches(".compound") ? undefined : (group?.dataset.label ?? group?.dataset.state);
	const edges = group ? edgesIn(group) : [];
	if (svg) markEdges(svg, "pointed", (id) => edges.includes(id) || (from !== undefined && id.startsWith(`${from}:`)));
}

/**
 * @param {PageData} data
 * @param {(chart: string | undefined) => void} pin Keeps a chart in view, or follows the events again.
 * @param {() => void} redraw
 */
export function createStage(data, pin, redraw) {
	const stage = byId("stage");
	const charts = findDrawings();
	const viewport = createViewport(stage, showZoom);
	/** @type {Map<string, Wish>} */
	const wishes = new Map();
	/** @type {{ chart: string, drawings: Drawing[], drawing: Drawing } | undefined} */
	let current;
	const tabs = new Map([...charts.keys()].map((name) => [name, button("tab", () => pin(name), name)]));
	const follow = button("follow", () => pin(undefined), "Follow");
	follow.title = "Show the chart that each event matters to most";
	byId("tabs").append(follow, ...tabs.values());

	function showZoom() {
		byId("fit").ariaPressed = String(viewport.isWhole());
	}

	/**
	 * A wish for what would be shown anyway is dropped, so that the chart follows the size of the stage again.
	 * @param {Wish} wish
	 */
	function ask(wish) {
		if (!current) return;
		const [asked, usual] = [wish, {}].map((one) => chooseDrawing(current?.drawings ?? [], one, viewport.wholeScale));
		wishes.set(current.chart, asked === usual ? {} : wish);
		redraw();
	}

	/** @param {Event} event */
	function fold(event) {
		const path = /** @type {Element} */ (event.target).closest("[data-fold]")?.getAttribute("data-fold");
		if (!path || !current) return;
		ask({ detail: current.drawing.detail, fold: toggleFold(current.drawings, current.drawing.fold, path) });
		if (event.type === "keydown") /** @type {SVGElement} */ (stage.querySelector(`[data-fold="${path}"]`)).focus();
	}

	stage.addEventListener("click", fold);
	stage.addEventListener("keydown", (press) => {
		if (press.key !== "Enter" && press.key !== " ") return;
		press.preventDefault();
		fold(press);
	});
	for (const type of /** @type {const} */ (["pointerover", "pointerleave"])) stage.addEventListener(type, pointAt);

	/** @param {{ event: PageEvent, chart: string, chartState?: ChartState, pinned: boolean }} scene */
	function show({ event, chart, chartState, pinned }) {
		follow.ariaPressed = String(!pinned);
		for (const [name, tab] of tabs) {
			tab.ariaCurrent = String(name === chart);
			tab.classList.toggle(
				"moved",
				event.steps.some((step) => step.chart === name),
			);
		}
		const states = chartState?.states.map((path) => path.split(".").slice(-2).join("."));
		byId("showing").textContent = chartState ? `${chartState.id} · ${states?.join(", ")}` : "Not started yet";
		const drawings = charts.get(chart) ?? [];
		const drawing = chooseDrawing(drawings, wishes.get(chart) ?? {}, viewport.wholeScale);
		current = drawing && { chart, drawings, drawing };
		if (!drawing) return stage.replaceChildren(`This version has no ${chart} chart.`);

		const { svg } = drawing;
		const edges = event.steps
			.filter((step) => step.id === chartState?.id && step.chart === chart)
			.flatMap((step) => step.edges);
		const taken = edges.flatMap((position) => (data.edges[position]?.drawn ? data.edges[position].id : []));
		equip(svg);
		markStates(svg, chartState?.states ?? []);
		markEdges(svg, "taken", (id) => taken.includes(id));
		viewport.show(svg);
		const active = [...svg.querySelectorAll(".state.active:not(.compound)")];
		const moves = [...svg.querySelectorAll(".taken")];
		viewport.reveal([[...active, ...moves], active, moves.slice(-1), active.slice(0, 1)]);
		byId("labels").ariaPressed = String(drawing.detail === "full");
		showZoom();
	}

	return {
		show,
		charts,
		wishes,
		zoom: viewport.zoom,
		toggleLabels() {
			const { chart = "", drawing } = current ?? {};
			ask({ ...wishes.get(chart), detail: drawing?.detail === "full" ? "map" : "full" });
		},
	};
}
