/** What is selected, and the controls that change it. */
/** @import { PageData, PageEvent, PageStep } from "./data.ts" */
import { byId, element } from "./dom.js";
import { createHistory } from "./history.js";
import { createInspector } from "./inspector.js";
import { createStage } from "./stage.js";
import { createTimeline } from "./timeline.js";

const PLAY_MS = 600;
const PAGE_EVENTS = 50;
/** When several charts move, the one nearest to a delivery is shown. */
const INTEREST = ["run", "review-cycle", "admission", "hold-reconfirm"];

/** @param {PageData} data */
function introduce({ events, lanes, filters, warnings }) {
	/** @type {(amount: number, noun: string) => string} */
	const counted = (amount, noun) => `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
	const notes = lanes.filter(({ kind }) => kind === "note").length;
	const turns = events.filter(({ payload }) => payload.type === "turn.ended").length;
	const day = new Date(events[0]?.at ?? 0).toDateString();
	byId("summary").textContent = [
		day,
		counted(turns, "turn"),
		counted(notes, "note"),
		counted(events.length, "event"),
	].join(" · ");
	byId("warnings").append(...warnings.map((warning) => element("p", "", warning)));
	for (const [label, members] of Map.groupBy(filters, ({ group }) => group)) {
		const options = members.map((member) => new Option(member.label, member.key));
		byId("filter").append(Object.assign(element("optgroup", "", ...options), { label }));
	}
}

function switchTheme() {
	const { dataset } = document.documentElement;
	const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
	dataset.theme = dark ? "light" : "dark";
}

/** @param {PageEvent} event */
function movesNote({ about, said }) {
	return said.length > 0 && about.some((key) => key.startsWith("note:"));
}

/**
 * The event in the address, or else the one that chose the latest note's channel.
 * @param {PageData} data
 */
function openingIndex({ events, edges }) {
	const asked = Number(location.hash.slice(1)) - 1;
	if (events[asked]) return asked;
	const decision = events.findLastIndex(({ steps }) =>
		steps.some((step) => step.edges.some((position) => edges[position]?.from === "pending.released")),
	);
	return decision < 0 ? events.length - 1 : decision;
}

/** @param {PageData} data */
function startPage(data) {
	const { events } = data;
	const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));
	const filter = /** @type {HTMLSelectElement} */ (byId("filter"));
	const past = createHistory(data);
	const timeline = createTimeline(data, select);
	const showChart = createStage(data, (chart) => look(chart === undefined ? undefined : { chart }));
	const showEvent = createInspector(data, look);
	let index = openingIndex(data);
	/** @type {{ chart: string, id?: string } | undefined} */
	let pinned;
	let fit = false;
	/** @type {number | undefined} */
	let player;

	/** @param {PageStep} step */
	function interestOf({ chart, edges }) {
		const changesState = edges.some((position) => data.edges[position]?.to.length);
		return INTEREST.indexOf(chart) + (changesState || chart === "admission" ? INTEREST.length + 1 : 0);
	}

	/** @param {PageEvent} event */
	function inView({ steps }) {
		const wanted = data.filters.find(({ key }) => key === filter.value);
		const filtered = wanted && past.ofInstance(wanted.key.replace("note:", "").replace("advisor:", "review:"), index);
		if (pinned?.id) return past.ofInstance(pinned.id, index);
		if (pinned) return filtered?.chart === pinned.chart ? filtered : past.ofChart(pinned.chart, index);
		if (filtered && wanted.group === "Notes") return filtered;
		const step = steps.toSorted((a, b) => interestOf(b) - interestOf(a))[0];
		return past.ofInstance(step?.id ?? "primary", index);
	}

	function render() {
		const event = events[index];
		if (!event) return;
		const standing = inView(event);
		showEvent(event, standing?.id);
		timeline.show(index, filter.value);
		scrubber.value = String(index + 1);
		byId("position").textContent = `${index + 1} / ${events.length}`;
		byId("play").textContent = player === undefined ? "Play" : "Pause";
		byId("fit").ariaPressed = String(fit);
		showChart({ event, chart: standing?.chart ?? pinned?.chart ?? "primary", standing, pinned: !!pinned, fit });
	}

	/** @param {number} wanted */
	function select(wanted) {
		index = Math.max(0, Math.min(events.length - 1, wanted));
		render();
	}

	/** @param {typeof pinned} target */
	function look(target) {
		pinned = target;
		render();
	}

	/**
	 * The nearest event in this direction that the filter lets through.
	 * @type {(from: number, direction: number, test?: (event: PageEvent) => boolean) => number | undefined}
	 */
	function seek(from, direction, test = () => true) {
		for (let at = from, event = events[at]; event; at += direction, event = events[at]) {
			if ((!filter.value || event.about.includes(filter.value)) && test(event)) return at;
		}
		return undefined;
	}

	/** @type {(distance: number, test?: (event: PageEvent) => boolean) => void} */
	function step(distance, test) {
		const from = Math.max(0, Math.min(events.length - 1, index + distance));
		select(seek(from, Math.sign(distance), test) ?? index);
	}

	function pause() {
		clearInterval(player);
		player = undefined;
	}

	function advance() {
		index = seek(index + 1, 1) ?? index;
		if (seek(index + 1, 1) === undefined) pause();
		render();
	}

	function togglePlay() {
		if (player !== undefined) pause();
		else {
			if (seek(index + 1, 1) === undefined) index = seek(0, 1) ?? 0;
			player = setInterval(advance, PLAY_MS);
		}
		render();
	}

	/** @param {number} factor */
	function zoom(factor) {
		timeline.zoom(factor);
		render();
	}

	function toggleFit() {
		fit = !fit;
		render();
	}

	/** @type {Record<string, (shift?: boolean) => void>} */
	const keys = {
		arrowleft: (shift) => step(-1, shift ? movesNote : undefined),
		arrowright: (shift) => step(1, shift ? movesNote : undefined),
		pageup: () => step(-PAGE_EVENTS),
		pagedown: () => step(PAGE_EVENTS),
		home: () => select(seek(0, 1) ?? index),
		end: () => select(seek(events.length - 1, -1) ?? index),
		" ": togglePlay,
		"+": () => zoom(0.5),
		"=": () => zoom(0.5),
		"-": () => zoom(2),
		f: toggleFit,
		t: switchTheme,
	};
	const buttons = {
		back: "arrowleft",
		forward: "arrowright",
		play: " ",
		closer: "+",
		wider: "-",
		fit: "f",
		theme: "t",
	};
	for (const [id, key] of Object.entries(buttons)) byId(id).addEventListener("click", () => keys[key]?.());
	addEventListener("keydown", (press) => {
		const action = keys[press.key.toLowerCase()];
		// A focused control keeps the keys that it needs.
		const taken =
			press.target === filter || (press.key === " " && document.querySelector(":is(button, summary):focus"));
		if (!action || taken || press.ctrlKey || press.metaKey || press.altKey) return;
		press.preventDefault();
		action(press.shiftKey);
	});
	// So that Space plays after a click, instead of clicking again.
	addEventListener("click", ({ detail }) => {
		if (detail > 0 && document.activeElement instanceof HTMLButtonElement) document.activeElement.blur();
	});
	addEventListener("resize", render);
	addEventListener("hashchange", () => select(openingIndex(data)));
	scrubber.max = String(events.length);
	scrubber.addEventListener("input", () => select(scrubber.valueAsNumber - 1));
	filter.addEventListener("change", () => {
		pinned = undefined;
		select(seek(index, -1) ?? seek(index, 1) ?? index);
	});

	introduce(data);
	render();
}

startPage(JSON.parse(byId("data").textContent));
