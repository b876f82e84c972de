import { expect, test } from "vitest";
import { chartsHash } from "../../src/effects/journal/charts-hash.ts";
import { activeStates, eventOf, texts, usePages } from "./pages.ts";
import { longSession, Recorder, steerThenAside } from "./recorder.ts";

const { open } = usePages();

test("it opens on the latest decision, with its state, transition, guards, effects and payload", async () => {
	const page = await open(steerThenAside().text);
	expect(await page.getAttribute("#stage svg", "data-chart")).toBe("delivery");
	expect(await activeStates(page)).toEqual(["aside"]);
	expect(await page.locator(".arrow.taken").count()).toBe(2);
	expect(await page.textContent(".said .words")).toContain("2 immune turns were left");
	expect(await page.textContent(".step.shown")).toMatch(/✗ doesNotInterrupt✓ immune/);
	expect(await page.textContent(".effects")).toContain("finishRun");
	expect(JSON.parse((await page.textContent(".payload pre")) ?? "")).toMatchObject({ type: "run.ended", run: "r5" });
	expect(await texts(page, ".caption.taken")).toContainEqual(expect.stringContaining("[immune]"));
	await page.click("#labels");
	expect(await texts(page, ".caption")).toEqual([]);
});

test("the timeline has a lane for the primary, each advisor and each note, and a click selects an event", async () => {
	const page = await open(steerThenAside().text);
	expect(await texts(page, ".lane:not(.times) .title")).toEqual(["primary", "default", "n2 concern", "n6 concern"]);
	expect(await texts(page, ".primary .span")).toEqual([1, 2, 3, 4, 5, 6].map((turn) => `turn ${turn}`));
	const bars = page.locator(".note:has-text('n2') .track > *");
	expect(await bars.evaluateAll((all) => all.map(({ title }) => title))).toEqual([
		"deferred",
		"held",
		"steer",
		"sent",
		"delivered",
		"open",
	]);
	await page.click(".note:has-text('n2') [data-tone=sent]");
	expect(await page.textContent(".said .words")).toBe("Sent as a steer, between two turns.");
});

test("keys, buttons and the scrubber move through the events, and play stops at the end", async () => {
	const session = steerThenAside();
	const page = await open(session.text, "#5");
	expect(await eventOf(page)).toBe(5);
	await page.keyboard.press("ArrowRight");
	await page.click("#forward");
	await page.click("#back");
	expect(await eventOf(page)).toBe(6);
	await page.keyboard.press("Home");
	await page.keyboard.press("ArrowLeft");
	expect(await eventOf(page)).toBe(1);
	await page.keyboard.press("Shift+ArrowRight");
	expect(await activeStates(page)).toEqual(["deferred"]);
	await page.fill("#scrubber", String(session.events - 2));
	await page.keyboard.press("Space");
	await page.waitForSelector(`#position:text-is('${session.events} / ${session.events}')`);
	expect(await page.textContent("#play")).toBe("Play");
});

test("a chosen chart stays in view, with the states that it had at each event", async () => {
	const page = await open(steerThenAside().text);
	await page.click(".tab:text-is('immune-turns')");
	expect(await activeStates(page)).toEqual(["immune"]);
	await page.keyboard.press("Home");
	expect(await activeStates(page)).toEqual(["exposed"]);
});

test("both charts of a note can be seen at the event that takes it from one to the other", async () => {
	const page = await open(steerThenAside().text);
	await page.click(".tab:text-is('hold-reconfirm')");
	expect(await page.textContent("#showing")).toBe("n6 · released");
	await page.click(".step:has-text('n6 · delivery')");
	expect(await page.textContent("#showing")).toBe("n6 · outbound.aside");
	await page.click(".step:has-text('n6 · hold-reconfirm')");
	expect(await page.textContent("#showing")).toBe("n6 · released");
});

test("a filter keeps the lanes and the steps to one note or one advisor", async () => {
	const session = new Recorder({}, {}, { id: "security", name: "security" });
	session.turn();
	session.review(["nit: typo"]);
	session.review(["concern: open redirect"], "security");
	session.turn();
	const page = await open(session.text);
	await page.selectOption("#filter", "advisor:security");
	expect(await texts(page, ".lane:not(.times) .title")).toEqual(["primary", "security", "n4 concern"]);
	await page.selectOption("#filter", "note:n3");
	expect(await texts(page, ".lane:not(.times) .title")).toEqual(["primary", "default", "n3 nit"]);
	await page.keyboard.press("Home");
	const states = [];
	for (let steps = 0; steps < 5; steps++) {
		states.push(...(await activeStates(page)));
		await page.click("#forward");
	}
	expect(states).toEqual(["deferred", "aside", "sent", "delivered", "delivered"]);
});

test("the theme follows the system until it is switched, in the chart too", async () => {
	const page = await open(steerThenAside().text);
	const colours = () =>
		page.evaluate(
			"[getComputedStyle(document.body).backgroundColor, getComputedStyle(document.querySelector('.chart')).backgroundColor]",
		);
	const [light, dark] = [Array(2).fill("rgb(255, 255, 255)"), Array(2).fill("rgb(17, 21, 28)")];
	expect(await colours()).toEqual(light);
	await page.emulateMedia({ colorScheme: "dark" });
	expect(await colours()).toEqual(dark);
	await page.click("#theme");
	expect(await colours()).toEqual(light);
});

test("markup in a note stays text", async () => {
	const note = "<!-- </script><b id=made>bold</b> $& &lt;";
	const page = await open(steerThenAside("first", note).text);
	expect(await page.textContent(".said .subject")).toContain(note);
	await page.keyboard.press("Shift+ArrowLeft");
	expect(await page.textContent(".payload")).toContain(note);
	expect(await page.locator("#made").count()).toBe(0);
});

test("its policy refuses a style that is not its own", async () => {
	const page = await open(steerThenAside().text);
	const refused = await page.evaluate(`new Promise((resolve) => {
		addEventListener("securitypolicyviolation", (violation) => resolve(violation.originalPolicy));
		document.head.append(Object.assign(document.createElement("style"), { textContent: "body { display: none }" }));
	})`);
	expect(refused).toMatch(/^default-src 'none'; script-src 'sha256-[^' ]+'; style-src 'sha256-[^' ]+';/);
	expect(await page.isVisible("body")).toBe(true);
	expect(page.faults.splice(0).join()).toContain("Content Security Policy");
});

test("a journal from other charts is shown as recorded, and lights no transition that has changed", async () => {
	const text = steerThenAside()
		.text.replaceAll(chartsHash(), "0ther")
		.replaceAll('"guard":"immune"', '"guard":"resting"');
	const page = await open(text);
	expect(await page.textContent("#warnings")).toContain("Other charts recorded this journal");
	expect(await page.textContent(".step.shown")).toContain("released → aside✓ resting");
	expect(await page.locator(".arrow.taken").count()).toBe(1);
});

test("a long journal puts no more in the document than a window of it, scrolled to the note that moves", async () => {
	const session = longSession(3000);
	const page = await open(session.text, "#1");
	await page.keyboard.press("End");
	expect(await eventOf(page)).toBe(session.events);
	expect(await page.locator(".span").count()).toBeLessThan(100);
	for (const key of ["-", "-", "Shift+ArrowLeft"]) await page.keyboard.press(key);
	expect(await page.evaluate("document.getElementById('lanes').scrollTop")).toBeGreaterThan(0);
});
