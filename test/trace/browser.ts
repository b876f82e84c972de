/** Opens trace pages in the system's Chromium, or with `BROWSER_UNDER_TEST=firefox` in its Firefox. */
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, firefox } from "playwright-core";

const FLAGS = [
	"--headless",
	"--disable-gpu",
	"--disable-quic",
	"--no-first-run",
	"--disable-background-networking",
	"--disable-component-update",
	"--disable-sync",
];

export const BROWSER = process.env.BROWSER_UNDER_TEST === "firefox" ? "firefox" : "chromium";

function onPath(program: string) {
	const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, program));
	return candidates.find((path) => existsSync(path));
}

export function launchChromium() {
	return chromium.launch({ executablePath: onPath("chromium"), args: FLAGS });
}

export function launchBrowser() {
	if (BROWSER === "chromium") return launchChromium();
	// This channel drives an ordinary Firefox, where the default needs Playwright's own build.
	return firefox.launch({ channel: "moz-firefox", executablePath: onPath("firefox") });
}
