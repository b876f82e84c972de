import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import * as sdk from "@earendil-works/pi-coding-agent";
import { lazy } from "../base/lazy.ts";
import type { Host } from "./host.ts";
import { createPiHost } from "./pi/adapter.ts";

const OLDEST_PI = "1.9";

/** The adapter for this process. On a pi that is too old there is none, and the user is told so once. */
export async function detectHost(pi: ExtensionAPI): Promise<Host | undefined> {
	// Oh My Pi has version numbers of its own, so it is recognised before any is compared.
	if ("arktype" in pi && "pi" in pi) return (await lazy(() => import("./omp/adapter.ts"))).createOmpHost(pi);
	if (sdk.VERSION.localeCompare(OLDEST_PI, "en", { numeric: true }) >= 0) return createPiHost(pi);
	const text = `pi-advisor needs pi ${OLDEST_PI} or newer and stays off on ${sdk.VERSION}. Run "pi update" to use it.`;
	pi.on("session_start", ({ reason }, ctx) => {
		if (reason !== "startup") return;
		if (ctx.hasUI) ctx.ui.notify(text, "warning");
		else process.stderr.write(`${text}\n`);
	});
	return undefined;
}
