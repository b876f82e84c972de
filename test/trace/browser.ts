/** Opens trace pages in the system's Chromium. */
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const FLAGS = [
	"--headless",
	"--disable-gpu",
	"--disable-quic",
	"--no-first-run",
	"--disable-background-networking",
	"--disable-component-update",
	"--disable-sync",
];

export function launchChromium() {
	const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
	return chromium.launch({ executablePath: candidates.find((path) => existsSync(path)), args: FLAGS });
}
