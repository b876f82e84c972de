/** Measures, in the browser, that each chart is whole and readable and that no label runs into another. */
import { fileURLToPath } from "node:url";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { DOCS } from "../../scripts/chart-drawings.ts";
import { CHARTS } from "../../src/machines/state.ts";
import { LAPTOP, NARROW, usePages } from "./pages.ts";
import { steerThenAside } from "./recorder.ts";

const { open, visit } = usePages();

/** The smallest font on the screen, and the texts that are cut off by `frame` or lie on another. */
function measure(page: Page, frame: string, selector: string) {
	return page.locator(frame).evaluate((element, selector) => {
		const view = element.getBoundingClientRect();
		const [right, bottom] = [Math.min(view.right, innerWidth), Math.min(view.bottom, innerHeight)];
		const labels = [...element.querySelectorAll(selector)].map((label) => ({
			text: label.textContent,
			box: label.getBoundingClientRect(),
			px: Number.parseFloat(getComputedStyle(label).fontSize) * (label.getScreenCTM?.().a ?? 1),
		}));
		// A text's box is taller than its letters.
		const meet = (a, b) => a.left < b.right && b.left < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom;
		const isCut = (box) => box.left < view.left || box.top < view.top || box.right > right || box.bottom > bottom;
		const faulty = labels.filter(
			({ box }) => isCut(box) || labels.some((one) => one.box !== box && meet(box, one.box)),
		);
		return { px: Math.min(...labels.map(({ px }) => px)), faulty: faulty.map(({ text }) => text) };
	}, selector);
}

async function expectReadable(page: Page, chart: string, px: number, frame = "#stage", selector = "text") {
	const seen = await measure(page, frame, selector);
	expect.soft(seen.faulty, chart).toEqual([]);
	expect.soft(seen.px, chart).toSatisfy((size) => Number.isFinite(size) && size >= px);
}

test.for([
	["with the panels open", "", LAPTOP, 10],
	["with every transition, and the panels folded", "&detail=full&panel=none&timeline=none", LAPTOP, 10],
	["in a narrow window", "", NARROW, 9],
	["with every transition, in a narrow window", "&detail=full&panel=none&timeline=none", NARROW, 8],
])("every chart is whole and readable %s", async ([, address, viewport, px]) => {
	const page = await open(steerThenAside().text, "", viewport);
	for (const chart of Object.keys(CHARTS)) {
		await page.goto(page.url().replace(/#.*/, `#chart=${chart}${address}`));
		await page.waitForSelector(`#stage [data-chart=${chart}]`);
		await expectReadable(page, chart, px);
	}
});

test.for([
	["on a laptop", LAPTOP, 10],
	["in a narrow window", NARROW, 9],
])("every picture in the docs is whole and readable %s", async ([, viewport, px]) => {
	const page = await visit(fileURLToPath(new URL("mode.svg", DOCS)), "", viewport);
	page.removeAllListeners("request");
	for (const chart of Object.keys(CHARTS)) {
		await page.goto(new URL(`${chart}.svg`, DOCS).href);
		await expectReadable(page, chart, px, ":root");
	}
});

test.for([LAPTOP, NARROW])("at $width px, four lanes fit and their labels keep apart", async (viewport) => {
	const page = await open(steerThenAside().text, "", viewport);
	expect(await page.locator(".lane:not(.times)").count()).toBe(4);
	await expectReadable(page, "the timeline", 11, "#lanes", ".title:not(:empty), .track span, .tick");
	expect(await page.evaluate("document.documentElement.scrollHeight")).toBe(viewport.height);
});
