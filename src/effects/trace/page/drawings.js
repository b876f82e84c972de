/** Each chart comes in several drawings, made by `npm run charts`. This picks the one to show. */
import { byId } from "./dom.js";

/**
 * @typedef {object} Drawing
 * @property {SVGSVGElement} svg
 * @property {string} detail `full` writes out every transition, and `map` none.
 * @property {string} fold The folded states' paths, with spaces between them.
 */
/** @typedef {Partial<Pick<Drawing, "detail" | "fold">>} Wish */

const READABLE_PX = 11;
/** The size of a drawing's smallest text, from chart.css. */
const TEXT_PX = { full: 12, map: 14 };

/** By chart, with the most detailed first. */
export function findDrawings() {
	const { content } = /** @type {HTMLTemplateElement} */ (byId("drawings"));
	/** @param {Drawing} drawing */
	const amountIn = ({ svg, detail }) => svg.querySelectorAll(".state").length + (detail === "full" ? 1000 : 0);
	const charts = Map.groupBy(content.querySelectorAll("svg svg"), (svg) => svg.getAttribute("data-chart") ?? "");
	return new Map(
		[...charts].map(([name, found]) => {
			const drawings = /** @type {SVGSVGElement[]} */ (found).map((svg) => {
				return { svg, detail: svg.dataset.detail ?? "", fold: svg.dataset.folded ?? "" };
			});
			return [name, drawings.sort((a, b) => amountIn(b) - amountIn(a))];
		}),
	);
}

/**
 * Of the drawings that the reader's wish allows, the most detailed that can be read whole, or else the most legible.
 * Unasked, it folds only a map, and no outermost state, which would hide most of the chart.
 * @param {Drawing[]} drawings
 * @param {Wish} wish
 * @param {(svg: SVGSVGElement) => number} wholeScale
 */
export function chooseDrawing(drawings, wish, wholeScale) {
	/** @param {Drawing} drawing */
	const textSize = ({ svg, detail }) => wholeScale(svg) * (detail === "map" ? TEXT_PX.map : TEXT_PX.full);
	/** @param {Drawing} drawing */
	const isModest = ({ detail, fold }) =>
		!fold || (detail === "map" && fold.split(" ").every((path) => path.includes(".")));
	const allowed = drawings
		.filter(({ detail }) => detail === (wish.detail ?? detail))
		.filter((drawing) => (wish.fold === undefined ? isModest(drawing) : drawing.fold === wish.fold));
	const largest = Math.max(...allowed.map(textSize));
	// Where none can be read with ease, a little more size is not worth a fold.
	const legible = largest >= READABLE_PX ? READABLE_PX : 0.95 * largest;
	return allowed.find((drawing) => textSize(drawing) >= legible) ?? drawings[0];
}

/**
 * The folding that results if one state is folded or opened.
 * @param {Drawing[]} drawings
 * @param {string} fold
 * @param {string} path
 */
export function toggleFold(drawings, fold, path) {
	const before = fold.split(" ").filter(Boolean);
	const others = before.filter((other) => !`${other}.`.startsWith(`${path}.`));
	const after = (before.includes(path) ? others : [...others, path]).sort().join(" ");
	return drawings.find((drawing) => drawing.fold.split(" ").sort().join(" ") === after)?.fold ?? fold;
}
