/** Binds the keys, and the buttons that stand for them. */
import { byId } from "./dom.js";

/** @typedef {Record<string, (shift?: boolean) => void>} Keys */

const BUTTONS = {
	back: "arrowleft",
	forward: "arrowright",
	play: " ",
	closer: "+",
	wider: "-",
	enlarge: "z",
	fit: "f",
	labels: "l",
	cost: "s",
	"fold-inspector": "i",
	"fold-timeline": "b",
	theme: "t",
};

/**
 * Whether what has the focus needs this key for itself. The filter keeps Up and Down, and leaves Left and Right.
 * @param {string} key
 */
function isTaken(key) {
	const has = (/** @type {string} */ selector) => document.activeElement?.matches(selector);
	if (key === " ") return has("button, summary, select, [role=button]");
	if (key.startsWith("arrow")) return has("#stage.zoomed");
	return /^(page|home|end)/.test(key) && has(".panel, .panel *");
}

/** @param {Keys} keys */
export function bindControls(keys) {
	for (const [id, key] of Object.entries(BUTTONS)) byId(id).addEventListener("click", () => keys[key]?.());
	byId("shrink").addEventListener("click", () => keys.z?.(true));
	addEventListener("keydown", (press) => {
		const key = press.key.toLowerCase();
		if (!Object.hasOwn(keys, key) || isTaken(key) || press.ctrlKey || press.metaKey || press.altKey) return;
		press.preventDefault();
		// Someone who has scrolled the inspector with the wheel is in it too, though it has no focus.
		const panel = key.startsWith("page") && document.querySelector(".panel:hover");
		if (panel) panel.scrollBy(0, (key === "pageup" ? -0.85 : 0.85) * panel.clientHeight);
		else keys[key]?.(press.shiftKey);
	});
	// So that Space plays after a click, instead of clicking again.
	addEventListener("click", ({ detail }) => {
		const clicked = document.activeElement;
		if (detail === 0 || !(clicked instanceof HTMLButtonElement)) return;
		clicked.blur();
		/** @type {HTMLElement | null} */ (clicked.closest(".panel"))?.focus({ preventScroll: true });
	});
}
