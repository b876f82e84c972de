/** The Session tab, and choosing one thing to follow. */
import { expect, test } from "vitest";
import { EMPTY_SNAPSHOT } from "../../src/machines/snapshot.ts";
import { eventOf, NARROW, stepThrough, texts, usePages } from "./pages.ts";
import { checkedThenNot, Recorder, steerThenAside } from "./recorder.ts";

const { open } = usePages();

const headline = (page) => page.textContent(".lead .words");

test("a note opens at its answer, from the filter, from its row and from an address", async () => {
	const page = await open(steerThenAside().text, "#1");
	await page.selectOption("#filter", "note:n2");
	expect(await headline(page)).toContain("Queued to steer, because");
	await page.click("#show-session");
	await page.click(".notes .row:has-text('n6')");
	expect([await page.inputValue("#filter"), await headline(page)]).toEqual([
		"note:n6",
		expect.stringContaining("Queued as an aside, because"),
	]);
	await page.waitForURL(/note:n6/);
	await page.goto(page.url().replace(/#.*/, "#filter=note:n2"));
	await expect.poll(() => headline(page)).toContain("Queued to steer, because");
});

test("a verdict's row gives the verdict, opens at it, and keeps to it through a reload", async () => {
	const page = await open(checkedThenNot().text, "#panel=session");
	expect(await texts(page, ".verdicts .row")).toEqual([
		"v1 verdictcheckedChecked 2 files: nothing found.",
		"v2 verdictnot checkedNot checked: the provider refused the key.",
	]);
	await page.click(".verdicts .row:has-text('v2')");
	await page.waitForURL(/filter=only:/);
	await page.reload();
	expect(await headline(page)).toMatch(/Not checked: the provider refused the key.$/);
	expect(await page.textContent("#showing")).toBe("verdict:prompt · notChecked");
	expect(await page.textContent("#filter :checked")).toBe("v2 verdict");
	expect((await stepThrough(page)).map(({ subject }) => subject.slice(0, 2))).toEqual(["v2", "v2", "v2"]);
	await page.selectOption("#filter", "verdicts");
	expect(await texts(page, "#filter option")).not.toContain("v2 verdict");
});

test("the tab names each advisor's models and each run's, and a run opens at its end", async () => {
	const session = new Recorder({}, { models: ["scripted/first:high", "scripted/spare"] });
	session.turn();
	session.review();
	session.turn();
	session.send({ type: "run.errored", run: "r2", failure: { cause: "529", transient: true } });
	session.review();
	const page = await open(session.text, "#panel=session");
	const [first, both] = ["scripted/first with thinking high", "scripted/first with thinking high, scripted/spare"];
	expect(await page.textContent("summary .models")).toBe(both);
	await page.click("details.advisor summary");
	await expect.poll(() => texts(page, "details .row .who + .subject")).toEqual([first, both]);
	await page.click(".row:has-text('r2')");
	expect([await headline(page), await page.textContent("#showing")]).toEqual([
		expect.stringContaining("Completed."),
		"r2 · completed",
	]);
});

test("Space plays once a filter is chosen", async () => {
	const page = await open(steerThenAside().text, "#1");
	await page.focus("#filter");
	await page.keyboard.press("ArrowDown");
	await page.keyboard.press("ArrowDown");
	expect(await page.inputValue("#filter")).toBe("note:n2");
	const event = await eventOf(page);
	await page.keyboard.press("Space");
	await expect.poll(() => eventOf(page), { timeout: 20_000 }).toBeGreaterThan(event);
	expect(await page.inputValue("#filter")).toBe("note:n2");
});

test("a click on a bar outside the filter says that it cleared it, and offers the way back", async () => {
	const page = await open(steerThenAside().text, "#filter=note:n2");
	const event = await eventOf(page);
	await page.click(".lane.advisor .span >> nth=0");
	expect(await page.inputValue("#filter")).toBe("");
	expect(await page.textContent("#warnings")).toContain(
		'The filter "n2 concern: no migration" was cleared, to show r1 review.',
	);
	await page.click("#warnings .back");
	expect([await page.inputValue("#filter"), await eventOf(page)]).toEqual(["note:n2", event]);
	await page.click(".lane.note [data-tone=held]");
	expect([await page.inputValue("#filter"), await page.textContent("#warnings")]).toEqual(["note:n2", ""]);
});

test("in a narrow window the tab takes the chart's room, and gives it back", async () => {
	const page = await open(steerThenAside().text, "", NARROW);
	const chart = await page.locator("#stage svg").boundingBox();
	await page.click("#show-session");
	expect((await page.locator("#overview").boundingBox()).height).toBeGreaterThan(NARROW.height / 2);
	await page.click("#show-event");
	expect(await page.locator("#stage svg").boundingBox()).toEqual(chart);
});

test("the totals count cache reads and writes, also those from before the journal begins", async () => {
	const session = new Recorder({}, {}, { id: "style", name: "style" });
	const earlier = { input: 1000, output: 100, cacheRead: 0, cacheWrite: 9000, usd: 0.02 };
	session.send({ type: "session.restored", snapshot: EMPTY_SNAPSHOT, delivered: [], usage: { style: earlier } });
	session.send({ type: "user.prompted" });
	session.turn();
	session.review([], "default", { input: 100, output: 50, cacheRead: 0, cacheWrite: 3900, usd: 0.005 });
	session.review([], "style", { input: 500, output: 200, cacheRead: 9000, cacheWrite: 500, usd: 0.003 });
	session.turn();
	session.review([], "default", { input: 100, output: 50, cacheRead: 4000, cacheWrite: 1900, usd: 0.004 });
	const page = await open(session.text, "#panel=session");
	expect(await page.textContent("#cost")).toBe("Cost $0.0320");
	expect(await page.textContent(".total")).toBe("$0.0320 · 30k in, 400 out · 43% cache hits");
	expect(await texts(page, "summary .subject:not(.models)")).toEqual([
		"$0.0090 · 10k in, 100 out · 40% cache hits",
		"$0.0230 · 20k in, 300 out · 45% cache hits",
	]);
	await page.click("summary:has-text('style')");
	expect(await page.textContent("details[open] > .subject")).toBe("$0.0200 of this is from no run in this journal.");
	expect(await page.textContent("details[open] .row")).toContain(
		"$0.0030 · 10k in, 200 out · 90% cache hits · 1 request",
	);
});
