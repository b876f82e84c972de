/** The address, the keys and the pointer on the trace page. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/sandbox.ts";
import { activeStates, eventOf, stepThrough, texts, usePages } from "./pages.ts";
import { longSession, steerThenAside } from "./recorder.ts";

const { open } = usePages();

const RELEASED = readFileSync(join(ROOT, "test/fixtures/journal-v1.jsonl"), "utf8");
const PATIENCE = { timeout: 20_000 };
const scrolled = (page) => page.locator("#inspector").evaluate(({ scrollTop }) => scrollTop);
const chartWidth = async (page) => (await page.locator("#stage svg").boundingBox()).width;

test("a released journal is told in order, and a filtered event belongs to its note", async () => {
	const page = await open(RELEASED, "#event=29&filter=note:n2");
	expect([await eventOf(page), await page.textContent("#showing")]).toEqual([29, expect.stringMatching(/^n2 /)]);
	expect(await page.textContent(".lead .subject")).toMatch(/^n2, /);
	await page.selectOption("#filter", "");
	const events = await stepThrough(page);
	expect(events[70].words).toMatch(/^Raised by review r10.*Sent, which woke the agent.$/);
	expect(events[89].words).toMatch(/^(?!Sent).*Sent[^.]*\.$/);
});

test("the address follows the place, so a reload keeps the event, the filter, the chart and the theme", async () => {
	const page = await open(steerThenAside().text);
	await page.selectOption("#filter", "note:n2");
	await page.click(".tab:text-is('immune-turns')");
	for (const key of ["Home", "ArrowRight", "b", "t"]) await page.keyboard.press(key);
	await page.waitForURL(/theme=dark/);
	const before = await page.innerText("body");
	expect(page.url()).toContain(`#event=${await eventOf(page)}&filter=note:n2&`);
	await page.reload();
	expect(await page.innerText("body")).toBe(before);
	expect(await page.inputValue("#filter")).toBe("note:n2");
	expect(await page.getAttribute("html", "data-theme")).toBe("dark");
});

test("what is wrong in an address is said, and the rest is followed", async () => {
	const page = await open(steerThenAside().text);
	const faults = {
		"#9999": 'There is no event "9999": they are numbered from 1 to',
		"#0": 'There is no event "0"',
		"#event=<b>": 'There is no event "<b>"',
		"#%E0%A4%A": "There is no event",
		"#event=5&filter=note:n99": 'There is no filter "note:n99". It opened at event 5.',
		"#event=4&filter=only:99": 'There is no filter "only:99". It opened at event 4.',
		"#event=6&colour=red": '"colour" means nothing here. It opened at event 6.',
		"#event=1&filter=note:n6": "The filter leaves out event 1.",
		"#chart=run&instance=n2": "The chart of n2 is not run.",
		"#chart=run&fold=pending": 'The run chart cannot fold "pending".',
	};
	for (const [hash, fault] of Object.entries(faults)) {
		await page.goto(page.url().replace(/#.*/, hash));
		await expect.poll(() => page.textContent("#warnings"), PATIENCE).toContain(fault);
	}
	await page.goto(page.url().replace(/#.*/, "#7"));
	await expect.poll(() => eventOf(page), PATIENCE).toBe(7);
	expect(await page.textContent("#warnings")).toBe("");
});

test("after a note is chosen, the arrow keys and the scrubber move within its events", async () => {
	const page = await open(steerThenAside().text, "#1");
	await page.focus("#filter");
	await page.selectOption("#filter", "note:n2");
	await page.keyboard.press("Home");
	await page.keyboard.press("ArrowRight");
	expect([await page.inputValue("#filter"), await page.textContent("#showing")]).toEqual([
		"note:n2",
		"n2 · held.waiting",
	]);
	const own = (await stepThrough(page)).map(({ event }) => event);
	expect(own.length).toBeLessThan(10);
	await page.fill("#scrubber", "3");
	expect(await eventOf(page)).toBe(own[2]);
});

test("the inspector scrolls by its own keys, keeps the focus, and starts each event at its explanation", async () => {
	const page = await open(steerThenAside().text);
	const event = await eventOf(page);
	await page.locator(".step").first().focus();
	await page.keyboard.press("Enter");
	expect(await page.locator(".step.shown:focus").count()).toBe(1);
	await page.keyboard.press("PageDown");
	await expect.poll(() => scrolled(page)).toBeGreaterThan(250);
	expect(await eventOf(page)).toBe(event);
	await page.keyboard.press("ArrowLeft");
	expect([await eventOf(page), await scrolled(page)]).toEqual([event - 1, 0]);
});

test.for(["ArrowDown", "PageDown", "End"])(
	"%s scrolls the inspector at once, so nothing runs on after a step",
	async (key) => {
		const page = await open(steerThenAside().text);
		await page.focus("#inspector");
		await page.evaluate(`addEventListener("keydown", () => (window.reached = inspector.scrollTop))`);
		await page.keyboard.press(key);
		expect(await page.evaluate("window.reached")).toBeGreaterThan(0);
		await page.keyboard.press("Home");
		expect(await page.evaluate("window.reached")).toBe(0);
	},
);

test("a click on the far end of a note's bar opens the event that began the bar", async () => {
	const page = await open(steerThenAside().text);
	const bar = page.locator(".note:has-text('n2') [data-tone=steer]");
	await bar.click({ position: { x: (await bar.boundingBox()).width - 3, y: 5 } });
	expect(await page.textContent(".lead")).toMatch(/^n2, .*Queued to steer/);
});

test("a chart zooms, pans by dragging, and fits again", async () => {
	const page = await open(steerThenAside().text);
	const whole = await chartWidth(page);
	await page.mouse.move(500, 300);
	await page.mouse.wheel(0, -100);
	await expect.poll(() => chartWidth(page)).toBeGreaterThan(whole);
	await page.click("#enlarge");
	const before = await page.locator("#stage svg").boundingBox();
	await page.mouse.move(500, 300);
	await page.mouse.down();
	await page.mouse.move(560, 300, { steps: 3 });
	await page.mouse.up();
	expect((await page.locator("#stage svg").boundingBox()).x).toBeCloseTo(before.x + 60, 0);
	await page.keyboard.press("f");
	expect(await chartWidth(page)).toBe(whole);
});

test("a nested state folds, and then names the state that is active within it", async () => {
	const page = await open(steerThenAside().text);
	await page.click("[data-fold='pending.outbound'] .knob");
	expect(await page.locator("[data-state='pending.outbound.aside']").count()).toBe(0);
	expect(await texts(page, ".folded.active .summary")).toEqual(["aside"]);
	await page.focus("[data-fold='pending.outbound']");
	await page.keyboard.press("Enter");
	expect(await activeStates(page)).toEqual(["aside"]);
});

test("with the panels folded, the explanation moves under the chart", async () => {
	const page = await open(steerThenAside().text);
	for (const button of ["#fold-inspector", "#fold-timeline"]) await page.click(button);
	expect([await page.isVisible("#side"), await page.isVisible("#lanes")]).toEqual([false, false]);
	expect(await page.innerText("#headline")).toContain("Queued as an aside");
});

test("the session's list opens a note that is far outside the timeline's window", async () => {
	const page = await open(longSession(1000).text, "#panel=session");
	await page.click(".notes .row:has-text('finding number 4') >> nth=0");
	expect(await page.textContent("#inspector .lead")).toMatch(
		/finding number 4Review r\d+ completed. Queued as an aside/,
	);
	expect(await page.isVisible(".lane.lead")).toBe(true);
});
