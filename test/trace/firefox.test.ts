/** `FIREFOX=1` runs this, with `firefox` on the PATH. `FIREFOX_PICTURE=<path>` also keeps a picture of the page. */
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { readJournal } from "../../src/effects/journal/format.ts";
import { writeTrace } from "../../src/effects/trace/trace.ts";
import { needs } from "../support/tools.ts";
import { openInFirefox } from "./firefox.ts";
import { NARROW } from "./pages.ts";
import { steerThenAside } from "./recorder.ts";
import { scratch } from "./scratch.ts";

const ARROW_DOWN = "\uE015";

test.runIf(process.env.FIREFOX)(
	"in Firefox, the page draws, follows a note, plays and lists the session",
	async (context) => {
		needs(context, "firefox");
		const path = await writeTrace(readJournal(steerThenAside().text), scratch());
		const page = await openInFirefox(pathToFileURL(path).href, NARROW);
		const text = (selector: string) => page.evaluate(`document.querySelector("${selector}").textContent`);
		expect(await text(".lead .words")).toContain("Queued as an aside");
		expect(await text("#stage .label.active:is(.plain, .final) > .name")).toBe("aside");
		if (process.env.FIREFOX_PICTURE) writeFileSync(process.env.FIREFOX_PICTURE, await page.screenshot());

		await page.evaluate("filter.focus()");
		for (const key of [ARROW_DOWN, ARROW_DOWN]) await page.press(key);
		expect(await text(".lead .words")).toContain("Queued to steer");
		await page.press(" ");
		await expect.poll(() => text(".lead .words"), { timeout: 20_000 }).toContain("Delivered");

		await page.press("s");
		expect(await page.evaluate("overview.clientHeight")).toBeGreaterThan(NARROW.height / 2);
		expect(await text("summary .models")).toBe("scripted/advisor");
		expect(page.faults).toEqual([]);
	},
);
