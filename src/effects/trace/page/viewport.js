/** Zooms and pans the drawing in a scrolling element. At first the whole drawing shows. */

const MARGIN = 4;
/** A small chart is not blown up to fill the stage, and no chart is zoomed past the second of these. */
const LARGEST_WHOLE = 1.35;
const LARGEST_SCALE = 3;
const DRAG_PX = 4;

/** @param {Element[]} parts */
function boxAround(parts) {
	const boxes = parts.map((part) => part.getBoundingClientRect());
	const [left, top] = [Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))];
	const [right, bottom] = [Math.max(...boxes.map((box) => box.right)), Math.max(...boxes.map((box) => box.bottom))];
	return new DOMRect(left, top, right - left, bottom - top);
}

/** @param {HTMLElement} stage */
function panByDragging(stage) {
	stage.addEventListener("pointerdown", (press) => {
		if (press.button !== 0 || press.pointerType !== "mouse") return;
		const { scrollLeft, scrollTop } = stage;
		const dragging = new AbortController();
		/** @param {PointerEvent} pointer */
		const drag = ({ clientX, clientY, pointerId }) => {
			const [dx, dy] = [clientX - press.clientX, clientY - press.clientY];
			// Once captured, the release is no click on a state.
			if (Math.hypot(dx, dy) > DRAG_PX) stage.setPointerCapture(pointerId);
			if (stage.hasPointerCapture(pointerId)) stage.scrollTo(scrollLeft - dx, scrollTop - dy);
		};
		addEventListener("pointermove", drag, dragging);
		addEventListener("pointerup", () => dragging.abort(), dragging);
	});
	// The arrow keys go on stepping after a drag. They pan only if Tab has led here.
	stage.addEventListener("mousedown", (press) => {
		press.preventDefault();
		if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
	});
}

/**
 * @param {HTMLElement} stage
 * @param {() => void} zoomed
 */
export function createViewport(stage, zoomed) {
	/**
	 * The scale of each drawing that the reader has zoomed.
	 * @type {Map<SVGSVGElement, number>}
	 */
	const scales = new Map();
	/** @type {SVGSVGElement | undefined} */
	let svg;

	/** @param {SVGSVGElement} drawing */
	function wholeScale({ viewBox: { baseVal } }) {
		const [width, height] = [stage.offsetWidth - 2 * MARGIN, stage.offsetHeight - 2 * MARGIN];
		return Math.max(0.05, Math.min(LARGEST_WHOLE, width / baseVal.width, height / baseVal.height));
	}

	/** @param {SVGSVGElement} drawing */
	function show(drawing) {
		svg = drawing;
		if (stage.firstChild !== svg) stage.replaceChildren(svg);
		const scale = scales.get(svg) ?? wholeScale(svg);
		const { width, height } = svg.viewBox.baseVal;
		Object.assign(svg.style, { width: `${width * scale}px`, height: `${height * scale}px` });
		stage.classList.toggle("zoomed", scales.has(svg));
	}

	/**
	 * Keeps the point `at` where it is, or else the middle. A factor of 0 shows the whole.
	 * @param {number} factor
	 * @param {{ x: number, y: number }} [at]
	 */
	function zoom(factor, at) {
		if (!svg) return;
		const [view, before] = [stage.getBoundingClientRect(), svg.getBoundingClientRect()];
		const { x, y } = at ?? { x: view.x + view.width / 2, y: view.y + view.height / 2 };
		const scale = Math.min(LARGEST_SCALE, (scales.get(svg) ?? wholeScale(svg)) * factor);
		if (scale > wholeScale(svg) * 1.001) scales.set(svg, scale);
		else scales.delete(svg);
		show(svg);
		const after = svg.getBoundingClientRect();
		const grown = after.width / before.width;
		stage.scrollBy(after.x + (x - before.x) * grown - x, after.y + (y - before.y) * grown - y);
		zoomed();
	}

	/**
	 * Scrolls to the first of these groups of parts that fits, unless it is in view.
	 * @param {Element[][]} groups
	 */
	function reveal(groups) {
		if (!svg || !scales.has(svg)) return;
		const view = stage.getBoundingClientRect();
		const boxes = groups.filter((parts) => parts.length > 0).map(boxAround);
		const box = boxes.find(({ width, height }) => width <= view.width && height <= view.height) ?? boxes.at(-1);
		if (!box || (box.left >= view.left && box.right <= view.right && box.top >= view.top && box.bottom <= view.bottom))
			return;
		stage.scrollBy(
			(box.left + box.right - view.left - view.right) / 2,
			(box.top + box.bottom - view.top - view.bottom) / 2,
		);
	}

	panByDragging(stage);
	/** @param {WheelEvent} wheel */
	function turn(wheel) {
		// A sideways scroll pans. A pinch arrives as a wheel with Ctrl, in much smaller steps.
		if (wheel.shiftKey || Math.abs(wheel.deltaX) > Math.abs(wheel.deltaY)) return;
		wheel.preventDefault();
		zoom(Math.exp(-Math.max(-100, Math.min(100, wheel.deltaY * (wheel.ctrlKey ? 5 : 1))) / 450), wheel);
	}
	stage.addEventListener("wheel", turn, { passive: false });

	return { wholeScale, show, zoom, reveal, isWhole: () => !svg || !scales.has(svg) };
}
