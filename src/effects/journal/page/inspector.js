/** The selected event: what it meant, the transitions and guards behind that, its effects and its payload. */
/** @import { PageData, PageEdge, PageEvent, PageStep } from "./data.ts" */
import { button, byId, clock, element } from "./dom.js";

/** @param {string} path */
function leaf(path) {
	return path.split(".").at(-1) || "any state";
}

/** @param {PageEdge} edge */
function describeEdge({ from, to, guard, passed }) {
	const move = to.length > 0 ? `${leaf(from)} → ${to.map(leaf).join(", ")}` : `within ${leaf(from)}`;
	const guards = [
		...passed.map((name) => element("span", "passed", `✗ ${name}`)),
		...(guard ? [element("span", "held", `✓ ${guard}`)] : []),
	];
	return element("div", "edge", element("span", "move", move), ...guards);
}

/**
 * @param {string} title
 * @param {Node[]} parts
 */
function section(title, parts) {
	return parts.length > 0 ? [element("section", title.toLowerCase(), element("h3", "", title), ...parts)] : [];
}

/** @param {object} value */
function json(value) {
	return Object.keys(value).length > 0 ? [element("pre", "", JSON.stringify(value, null, 2))] : [];
}

/** @param {{ type: string }} effect */
function describeEffect({ type, ...fields }) {
	const plain = Object.values(fields).filter((field) => typeof field !== "object");
	const summary = element("summary", "", element("b", "", type), ` ${plain.join(" ")}`);
	return element("details", "", summary, ...json(fields));
}

/**
 * @param {PageData} data
 * @param {(step: PageStep) => void} look Brings a step's chart into view.
 */
export function createInspector({ edges, headings }, look) {
	/** @type {(step: PageStep, shown: string | undefined) => HTMLElement} */
	function describeStep(step, shown) {
		const name = step.id === step.chart ? step.id : `${step.id} · ${step.chart}`;
		const head = element("div", "who", element("b", "", name), element("span", "", step.heard));
		const taken = step.edges.flatMap((position) => edges[position] ?? []).map(describeEdge);
		return button(step.id === shown ? "step shown" : "step", () => look(step), head, ...taken);
	}

	/** @type {(event: PageEvent, shown: string | undefined) => void} */
	return function show({ at, turn, payload, facts, steps, effects, reply, said }, shown) {
		const when = `${clock(at)}.${String(at % 1000).padStart(3, "0")} · ${turn > 0 ? `after turn ${turn}` : "before turn 1"}`;
		const meanings = [...Map.groupBy(said, ({ subject }) => subject)].map(([, sayings]) => {
			const words = sayings.map((saying) => saying.words).join(" ");
			return element(
				"div",
				"said",
				element("p", "subject", headings[sayings.at(-1)?.heading ?? 0]),
				element("p", "words", words),
			);
		});
		byId("inspector").replaceChildren(
			element("div", "heading", element("h2", "", payload.type), element("span", "", when)),
			...meanings,
			...section(
				"Transitions",
				steps.map((step) => describeStep(step, shown)),
			),
			...section("Effects", effects.map(describeEffect)),
			...section("Reply", json(reply)),
			...section("Payload", json(payload)),
			...section("Before", json(facts)),
		);
	};
}
