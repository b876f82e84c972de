/** Photographs a trace page, as for docs/trace.png: `<page> <picture> [light|dark] [event number]`. */
import { pathToFileURL } from "node:url";
import { launchChromium } from "../test/trace/browser.ts";

const [path, picture, theme, event = ""] = process.argv.slice(2);
if (!path || !picture) throw new Error("Usage: scripts/trace-picture.ts <page> <picture> [light|dark] [event number]");
const browser = await launchChromium();
try {
	const colorScheme = theme === "light" ? "light" : "dark";
	const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, deviceScaleFactor: 1.25, colorScheme });
	page.on("pageerror", console.error);
	await page.goto(`${pathToFileURL(path)}#${event}`);
	await page.screenshot({ path: picture });
} finally {
	await browser.close();
}
