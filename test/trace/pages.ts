/** What the tests of the trace page share: a browser, and ways to read a page as its user does. */
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeEach, expect, onTestFinished } from "vitest";
import { readJournal } from "../../src/effects/journal/format.ts";
import { writeTrace } from "../../src/effects/trace/trace.ts";
import { needs } from "../support/tools.ts";
import { launchChromium } from "./browser.ts";
import { scratch } from "./scratch.ts";

export const LAPTOP = { width: 1280, height: 720 };
export const NARROW = { width: 800, height: 720 };

/** Gives a test file one browser. Every test also checks that a page asks for nothing but itself, and never fails. */
export function usePages() {
	let browser: Browser | undefined;
	beforeEach((context) => needs(context, "chromium"));
	afterAll(() => browser?.close());

	async function visit(path: string, hash = "", viewport = LAPTOP) {
		browser ??= await launchChromium();
		const url = pathToFileURL(path).href;
		const page = await browser.newPage({ viewport, colorScheme: "light" });
		const faults: string[] = [];
		page.on("pageerror", (error) => faults.push(error.message));
		page.on("console", (message) => faults.push(message.text()));
		page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
		onTestFinished(async () => {
			await page.close();
			expect(faults).toEqual([]);
		});
		await page.goto(url + hash);
		return Object.assign(page, { faults });
	}

	const open = async (journal: string, hash = "", viewport = LAPTOP) =>
		visit(await writeTrace(readJournal(journal), scratch()), hash, viewport);
	return { visit, open };
}

export const texts = (page: Page, selector: string) => page.locator(selector).allTextContents();
export const eventOf = async (page: Page) => Number(/\d+/.exec((await page.textContent("#position")) ?? ""));
export const activeStates = (page: Page) => texts(page, "#stage .label.active:is(.plain, .final) > .name");

/** At each event that the filter lets through: its number, the headline, whose it is, and whose chart is in view. */
export function stepThrough(page: Page) {
	return page.evaluate(() => {
		const press = (key) => dispatchEvent(new KeyboardEvent("keydown", { key }));
		const text = (selector) => [...document.querySelectorAll(selector)].map((one) => one.textContent).join(" ");
		press("Home");
		return Array.from({ length: Number(document.getElementById("scrubber").max) }, () => {
			const event = Number(/\d+/.exec(text("#position")));
			const seen = { event, subject: text(".lead .subject"), words: text(".lead .words"), chart: text("#showing") };
			press("ArrowRight");
			return seen;
		});
	});
}
