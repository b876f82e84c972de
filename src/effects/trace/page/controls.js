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
 * How far a key scrolls a panel, in its heights. The browser would animate this, and go on into the next event.
 * @type {Record<string, number>}
 */
const SCROLLS = { arrowup: -0.1, arrowdown: 0.1, pageup: -0.85, pagedown: 0.85, home: -1e5, end: 1e5 };

/**
 * Whether what has the focus needs this key for itself. The filter keeps Up and Down, and leaves Left and Right.
 * @param {string} key
 */
function isTaken(key) {
	const has = (/** @type {string} */ selector) => document.activeElement?.matches(selector);
	if (key === " ") return has("button, summary, select:not([data-chosen]), [role=button]");
	return key.startsWith("arrow") && has("#stage.zoomed");
}

/**
 * The panel that a key scrolls, if any. Someone who has used the wheel there is in it too, though it has no focus.
 * @param {string} key
 */
function panelFor(key) {
	if (!Object.hasOwn(SCROLLS, key)) return null;
	const hovered = key.startsWith("page") ? document.querySelector(".panel:hover") : null;
	return document.activeElement?.closest(".panel") ?? hovered;
}

/** @param {Keys} keys */
export function bindControls(keys) {
	for (const [id, key] of Object.entries(BUTTONS)) byId(id).addEventListener("click", () => keys[key]?.());
	byId("shrink").addEventListener("click", () => keys.z?.(true));
	addEventListener("keydown", (press) => {
		const key = press.key.toLowerCase();
		const panel = panelFor(key);
		if (!(panel || Object.hasOwn(keys, key)) || isTaken(key) || press.ctrlKey || press.metaKey || press.altKey) return;
		press.preventDefault();
		// Firefox opens a list that has the focus even so.
		if (key === " ") byId("filter").blur();
		if (panel) panel.scrollBy(0, (SCROLLS[key] ?? 0) * panel.clientHeight);
		else keys[key]?.(press.shiftKey);
	});
	// Space opens the filter's list until a choice is made. Then it plays, while Up and Down still go through the list.
	const filter = byId("filter");
	filter.addEventListener("change", () => filter.toggleAttribute("data-chosen", true));
	filter.addEventListener("blur", () => filter.toggleAttribute("data-chosen", false));
	// So that Space plays after a click, instead of clicking again.
	addEventListener("click", ({ detail }) => {
		const clicked = document.activeElement;
		if (detail === 0 || !(clicked instanceof HTMLButtonElement)) return;
		clicked.blur();
		/** @type {HTMLElement | null} */ (clicked.closest(".panel"))?.focus({ preventScroll: true });
	});
}
