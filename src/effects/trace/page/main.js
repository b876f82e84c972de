/** The reader's place in the journal. Every control changes it, and the whole page is then drawn from it. */
/** @import { Address } from "./address.js" */
/** @import { PageData } from "./data.ts" */
import { createAddress, readAddress } from "./address.js";
import { bindControls } from "./controls.js";
import { button, byId, counted, element } from "./dom.js";
import { createInspector } from "./inspector.js";
import { createOverview } from "./overview.js";
import { createSelection, nearest, soleSubjectOf } from "./selection.js";
import { createStage } from "./stage.js";
import { createTimeline } from "./timeline.js";

const PLAY_MS = 600;
const PAGE_EVENTS = 50;
const ZOOM_STEP = 1.4;

/** @param {PageData} data */
function introduce({ events, subjects, filters, spending }) {
	const notes = subjects.filter(({ kind }) => kind === "note").length;
	const turns = events.filter(({ payload }) => payload.type === "turn.ended").length;
	const day = new Date(events[0]?.at ?? 0).toDateString();
	const amounts = [counted(turns, "turn"), counted(notes, "note"), counted(events.length, "event")];
	byId("summary").append(element("span", "day", `${day} · `), amounts.join(" · "));
	byId("cost").textContent = `Cost ${spending.dollars}`;
	for (const [label, members] of Map.groupBy(filters, ({ group }) => group)) {
		const options = members.map((member) => new Option(member.label, member.key));
		byId("filter").append(Object.assign(element("optgroup", "", ...options), { label }));
	}
}

/** @type {(text: string, kind: string, ...offers: HTMLElement[]) => void} */
function warn(text, kind, ...offers) {
	const close = Object.assign(
		button("", () => warning.remove(), "×"),
		{ ariaLabel: "Dismiss" },
	);
	const warning = element("p", kind, element("span", "", text, ...offers), close);
	byId("warnings").append(warning);
}

/** @param {string} kind */
function forget(kind) {
	byId("warnings").querySelector(`.${kind}`)?.remove();
}

/**
 * A filter for one run, call or verdict is in the list only while it is in use.
 * @type {(filter: string | undefined, subjects: PageData["subjects"]) => void}
 */
function showFilter(filter = "", subjects) {
	const list = /** @type {HTMLSelectElement} */ (byId("filter"));
	if (list.value === filter && soleSubjectOf(filter) !== undefined) return;
	list.querySelector(":scope > [value^='only:']")?.remove();
	const sole = subjects[soleSubjectOf(filter) ?? -1];
	if (sole) list.options[0]?.after(new Option(sole.id ? sole.title : `${sole.kind}: ${sole.title}`, filter));
	list.value = filter;
}

/** @param {Address} place */
function arrange({ theme = "", panel = "event", timeline }) {
	Object.assign(document.documentElement.dataset, { theme, panel, timeline: timeline ?? "" });
	byId("fold-inspector").ariaPressed = String(panel !== "none");
	byId("fold-timeline").ariaPressed = String(!timeline);
	for (const name of ["event", "session"]) byId(`show-${name}`).ariaCurrent = String(panel === name);
}

/** @param {PageData} data */
function startPage(data) {
	const { events, subjects, filters } = data;
	const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));
	const selection = createSelection(data);
	const keep = createAddress();
	const timeline = createTimeline(data, (index, subject) =>
		subject === undefined ? go({ index }) : open(subject, index),
	);
	const stage = createStage(data, (chart) => go({ chart, instance: undefined }), render);
	const showEvent = createInspector(data, ({ chart, id }) => go({ chart, instance: id }));
	const fillOverview = createOverview(data, (subject) => choose(selection.filterOf(subject), { panel: undefined }));
	/** @type {Address} */
	let place = { index: 0 };
	/** @type {number | undefined} */
	let player;

	const chartInView = () => selection.chartStateOf(place)?.chart ?? place.chart ?? "primary";

	function render() {
		const { index, filter, panel } = place;
		const event = events[index];
		if (!event) return;
		const [lead, chartState, chart] = [selection.leadOf(place), selection.chartStateOf(place), chartInView()];
		const shown = selection.within(filter);
		const position = nearest(shown, index) + 1;
		arrange(place);
		showFilter(filter, subjects);
		if (panel === "session") fillOverview();
		Object.assign(scrubber, { max: shown.length, value: position });
		/** @type {(event: number, nth: number) => string} */
		const where = (event, nth) =>
			filter ? `event ${event} · ${nth} of ${shown.length}` : `${event} / ${events.length}`;
		byId("position").textContent = where(index + 1, position);
		byId("position").style.setProperty("--digits", `${where(events.length, shown.length).length}ch`);
		byId("play").textContent = player === undefined ? "Play" : "Pause";
		showEvent(event, lead, chartState);
		if (!place.timeline) timeline.show(index, selection.groupOf(filter), lead);
		stage.show({ event, chart, chartState, pinned: !!place.chart });
		keep({ ...place, ...stage.wishes.get(chart) });
	}

	/**
	 * Changes the place, without drawing it. The event is always one that the filter lets through.
	 * @param {Partial<Address>} change
	 */
	function move(change) {
		const next = { ...place, ...("index" in change && { subject: undefined }), ...change };
		const shown = selection.within(next.filter);
		place = { ...next, index: shown[nearest(shown, next.index)] ?? 0 };
	}

	/** @param {Partial<Address>} change */
	function go(change) {
		move(change);
		render();
	}

	/**
	 * Goes to what a subject last did at or before an event. It leaves a filter that would hide it, and says so.
	 * @type {(subject: number, index: number) => void}
	 */
	function open(subject, index) {
		const before = place;
		const filter = selection.passes(subject, before.filter) ? before.filter : undefined;
		if (filter !== before.filter) {
			const name = /** @type {HTMLSelectElement} */ (byId("filter")).selectedOptions[0]?.text;
			const back = button("back", () => choose(before.filter, { index: before.index }), "Go back");
			forget("filter");
			warn(`The filter "${name}" was cleared, to show ${subjects[subject]?.title}.`, "filter", back);
		}
		const told = selection.toldOf(subject, index);
		go({ index: told, subject: String(subject), filter, chart: undefined, instance: undefined });
	}

	/**
	 * Sets the filter. One that keeps to a single subject opens at its answer.
	 * @type {(filter: string | undefined, more?: Partial<Address>) => void}
	 */
	function choose(filter, more) {
		forget("filter");
		go({ filter, index: selection.answerFor(filter) ?? place.index, chart: undefined, instance: undefined, ...more });
	}

	/** @type {(distance: number, notesOnly?: boolean) => void} */
	function step(distance, notesOnly) {
		/** @param {number} index */
		const movesNote = (index) =>
			events[index]?.said.some(({ subject }) => {
				return subjects[subject]?.kind === "note" && selection.passes(subject, place.filter);
			});
		const shown = selection
			.within(place.filter)
			.filter((index) => !notesOnly || index === place.index || movesNote(index));
		go({
			index: shown[Math.max(0, Math.min(shown.length - 1, nearest(shown, place.index) + distance))] ?? place.index,
		});
	}

	const atEnd = () => place.index === selection.within(place.filter).at(-1);

	function togglePlay() {
		const playing = player !== undefined;
		clearInterval(player);
		player = playing ? undefined : setInterval(advance, PLAY_MS);
		go(!playing && atEnd() ? { index: 0 } : {});
	}

	function advance() {
		step(1);
		if (atEnd()) togglePlay();
	}

	/** @param {number} factor */
	function zoomTimeline(factor) {
		timeline.zoom(factor);
		render();
	}

	function switchTheme() {
		const dark = place.theme ? place.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
		go({ theme: dark ? "light" : "dark" });
	}

	/**
	 * What is wrong in the address is said, and the rest of it is followed.
	 * @param {string} url
	 */
	function followAddress(url) {
		const drawings = [...stage.charts.values()].flat();
		const { place: asked, faults } = readAddress(new URL(url).hash, events.length, {
			filter: (value) =>
				soleSubjectOf(value) === undefined
					? filters.some(({ key }) => key === value)
					: selection.within(value).length > 0,
			subject: (value) => /^\d+$/.test(value) && +value < subjects.length,
			chart: (value) => stage.charts.has(value),
			instance: selection.has,
			detail: (value) => drawings.some(({ detail }) => detail === value),
			fold: (value) => drawings.some(({ fold }) => fold === value),
			panel: (value) => value === "session" || value === "none",
			timeline: (value) => value === "none",
			theme: (value) => value === "light" || value === "dark",
		});
		const { detail, fold, ...rest } = asked;
		place = { index: selection.answerFor(rest.filter) ?? selection.opening() };
		move(rest);
		if (place.chart && place.chart !== chartInView()) {
			faults.push(`The chart of ${place.instance} is not ${place.chart}.`);
			move({ instance: undefined });
		}
		const folds = fold === undefined || stage.charts.get(chartInView())?.some((drawing) => drawing.fold === fold);
		if (!folds) faults.push(`The ${chartInView()} chart cannot fold "${fold}".`);
		stage.wishes.set(chartInView(), { detail, fold: folds ? fold : undefined });
		if (place.index !== (asked.index ?? place.index))
			faults.push(`The filter leaves out event ${(asked.index ?? 0) + 1}.`);
		forget("address");
		if (faults.length > 0)
			warn(
				`Part of the address was not followed. ${faults.join(" ")} It opened at event ${place.index + 1}.`,
				"address",
			);
		render();
	}

	bindControls({
		arrowleft: (shift) => step(-1, shift),
		arrowright: (shift) => step(1, shift),
		pageup: () => step(-PAGE_EVENTS),
		pagedown: () => step(PAGE_EVENTS),
		home: () => go({ index: 0 }),
		end: () => go({ index: events.length }),
		" ": togglePlay,
		"+": () => zoomTimeline(0.5),
		"=": () => zoomTimeline(0.5),
		"-": () => zoomTimeline(2),
		z: (shift) => stage.zoom(shift ? 1 / ZOOM_STEP : ZOOM_STEP),
		f: () => stage.zoom(0),
		l: stage.toggleLabels,
		i: () => go({ panel: place.panel === "none" ? undefined : "none" }),
		s: () => go({ panel: place.panel === "session" ? undefined : "session" }),
		b: () => go({ timeline: place.timeline ? undefined : "none" }),
		t: switchTheme,
		"?": () => byId("keys").togglePopover(),
	});
	byId("show-event").addEventListener("click", () => go({ panel: undefined }));
	byId("show-session").addEventListener("click", () => go({ panel: "session" }));
	byId("filter").addEventListener("change", ({ target }) =>
		choose(/** @type {HTMLSelectElement} */ (target).value || undefined),
	);
	scrubber.addEventListener("input", () =>
		go({ index: selection.within(place.filter)[scrubber.valueAsNumber - 1] ?? 0 }),
	);
	// By the time this is heard, a delayed write of the old place may have replaced `location`.
	addEventListener("hashchange", ({ newURL }) => followAddress(newURL));

	introduce(data);
	for (const warning of data.warnings) warn(warning, "journal");
	followAddress(location.href);
	new ResizeObserver(render).observe(byId("charts"));
}

startPage(JSON.parse(byId("data").textContent));
