/** The only way in which the page makes elements. Strings become text nodes, so nothing recorded is ever markup. */

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string | false | undefined)} children
 */
export function element(tag, className, ...children) {
	const made = document.createElement(tag);
	if (className) made.className = className;
	made.append(...children.filter((child) => child !== false && child !== undefined));
	return made;
}

/**
 * @param {string} className
 * @param {() => void} onClick
 * @param {...(Node | string)} children
 */
export function button(className, onClick, ...children) {
	const made = element("button", className, ...children);
	made.addEventListener("click", onClick);
	return made;
}

/** @param {string} id */
export function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {number} at */
export function clock(at) {
	return new Date(at).toTimeString().slice(0, 8);
}

/**
 * @param {number} amount
 * @param {string} noun
 */
export function counted(amount, noun) {
	return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

/**
 * @param {string} title
 * @param {Node[]} parts
 */
export function section(title, parts) {
	const name = title.toLowerCase().replace(" ", "-");
	return parts.length > 0 ? [element("section", name, element("h3", "", title), ...parts)] : [];
}
