/**
 * Hands the advisor's state to the test. Over RPC it travels as a status, and so stays in order with the host's events.
 * In a terminal a status would be drawn, so there it goes to the file that STATE_FILE names.
 */
import { renameSync, writeFileSync } from "node:fs";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { STATE_KEY } from "../state.ts";

export default function forwardState(pi: ExtensionAPI) {
	const file = process.env.STATE_FILE;
	let ui: ExtensionContext["ui"] | undefined;
	let latest: string | undefined;

	function forward() {
		if (!ui || !latest) return;
		if (!file) return ui.setStatus(STATE_KEY, latest);
		writeFileSync(`${file}.new`, latest);
		renameSync(`${file}.new`, file);
	}

	pi.events.on("pi-advisor:state", (state) => {
		latest = JSON.stringify(state);
		forward();
	});
	pi.on("session_start", (_event, ctx) => {
		ui = ctx.ui;
		forward();
	});
	pi.on("session_shutdown", () => {
		ui = undefined;
	});
}
