/** The session at a glance: what it cost, and how each verdict, note, risky call and signal turned out. */
/** @import { PageData, PageSubject, Spending } from "./data.ts" */
import { button, byId, counted, element, section } from "./dom.js";

/** @type {[title: string, kind: PageSubject["kind"]][]} */
const LISTS = [
	["Notes", "note"],
	["Risky calls", "call"],
	["Verdicts", "verdict"],
	["Signals", "signal"],
	["Refused notes", "refusal"],
];

/**
 * Returns a function that fills the panel. A long session has thousands of rows, so each is made when it is first seen.
 * @param {PageData} data
 * @param {(subject: number) => void} open
 */
export function createOverview({ subjects, spending }, open) {
	/** @param {number} position */
	function row(position) {
		const { title = "", state = "", kind, text, cost = "No request was answered." } = subjects[position] ?? {};
		const badge = element("span", "badge", state);
		badge.dataset.tone = state;
		const head = element("div", "who", element("b", "", title), state && badge);
		const details = kind === "run" ? [text, cost] : [text];
		return button("row", () => open(position), head, ...details.map((detail) => element("p", "subject", detail)));
	}

	/** @param {Spending["advisors"][number]} advisor */
	function advisorRows({ name, models, total, unlisted, runs }) {
		const head = element("summary", "", element("b", "", name), ` · ${counted(runs.length, "run")}`);
		head.append(element("p", "subject models", models), element("p", "subject", total));
		const rest = unlisted && element("p", "subject", `${unlisted} of this is from no run in this journal.`);
		const details = element("details", "advisor", head, rest);
		details.addEventListener("toggle", () => details.append(...runs.map(row)), { once: true });
		return details;
	}

	return function fill() {
		if (byId("overview").hasChildNodes()) return;
		const kinds = Map.groupBy(subjects.keys(), (position) => subjects[position]?.kind);
		byId("overview").append(
			...section("Cost", [element("p", "total", spending.total), ...spending.advisors.map(advisorRows)]),
			...LISTS.flatMap(([title, kind]) => section(title, (kinds.get(kind) ?? []).map(row))),
		);
	};
}
