/** The selected event: what it meant, the transitions and guards behind that, its effects and its payload. */
/** @import { PageData, PageEdge, PageEvent, PageStep, Sentence } from "./data.ts" */
import { button, byId, clock, element, section } from "./dom.js";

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
export function createInspector({ edges, headings, subjects }, look) {
	const inspector = byId("inspector");
	/** @type {{ event?: PageEvent, lead?: number, steps: [PageStep, HTMLElement][] }} */
	let shown = { steps: [] };

	/** @param {PageStep} step */
	function describeStep(step) {
		const name = step.id === step.chart ? step.id : `${step.id} · ${step.chart}`;
		const head = element("div", "who", element("b", "", name), element("span", "", step.heard));
		const taken = step.edges.flatMap((position) => edges[position] ?? []).map(describeEdge);
		return button("step", () => look(step), head, ...taken);
	}

	/** @type {(subject: number, sayings: Sentence[], leads: boolean) => HTMLElement} */
	function describeSubject(subject, sayings, leads) {
		const { cost } = subjects[subject] ?? {};
		const parts = [...Map.groupBy(sayings, ({ heading }) => heading)].flatMap(([heading, own]) => [
			element("p", "subject", headings[heading]),
			element("p", "words", own.map(({ words }) => words.replaceAll("\n", " ")).join(" ")),
		]);
		return element("div", leads ? "said lead" : "said", ...parts, cost && element("p", "spent", `In all: ${cost}`));
	}

	/** @type {(event: PageEvent, lead: number | undefined) => void} */
	function describe(event, lead) {
		const { at, turn, payload, facts, effects, reply, said } = event;
		const when = `${clock(at)}.${String(at % 1000).padStart(3, "0")} · ${turn > 0 ? `after turn ${turn}` : "before turn 1"}`;
		const told = Map.groupBy(said, ({ subject }) => subject);
		const own = told.get(lead ?? -1);
		const others = [...told].filter(([subject]) => subject !== lead);
		const hadFocus = inspector.contains(document.activeElement);
		shown = { event, lead, steps: event.steps.map((step) => [step, describeStep(step)]) };
		inspector.replaceChildren(
			element("div", "heading", element("h2", "", payload.type), element("span", "", when)),
			...(own ? [describeSubject(lead ?? -1, own, true)] : []),
			...section(
				"Meanwhile",
				others.map(([subject, sayings]) => describeSubject(subject, sayings, false)),
			),
			...section(
				"Transitions",
				shown.steps.map(([, made]) => made),
			),
			...section("Effects", effects.map(describeEffect)),
			...section("Reply", json(reply)),
			...section("Payload", json(payload)),
			...section("Before", json(facts)),
		);
		byId("headline").textContent = inspector.querySelector(".lead .words")?.textContent ?? payload.type;
		if (hadFocus) inspector.focus();
		inspector.scrollTop = 0;
	}

	/**
	 * While the event stays the same its elements do, and with them the focus and whatever was scrolled or opened.
	 * @type {(event: PageEvent, lead: number | undefined, inView: Pick<PageStep, "id" | "chart"> | undefined) => void}
	 */
	return function show(event, lead, inView) {
		if (event !== shown.event || lead !== shown.lead) describe(event, lead);
		for (const [{ id, chart }, made] of shown.steps)
			made.classList.toggle("shown", id === inView?.id && chart === inView.chart);
	};
}
