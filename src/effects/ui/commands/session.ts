/** Commands about the running session. None of them writes a config file. */

import { viewOf } from "../../../machines/views.ts";
import type { App } from "../../app.ts";
import { rememberSwitch } from "../../config/process-switch.ts";
import { lazy } from "../../base/lazy.ts";
import { count } from "../../base/text.ts";
import { sealNotice } from "../../config/sealed.ts";
import { statusReport } from "../status-report.ts";
import type { Command } from "./command.ts";

export function switchTo(app: App, on: boolean): void {
	rememberSwitch(on);
	app.runtime.dispatch({ type: "user.switched", on });
	if (on) app.runtime.dispatch({ type: "user.resumed" });
}

export function setSubagents(app: App, on: boolean): Promise<void> {
	process.env.PI_ADVISOR_SUBAGENTS = on ? "1" : "0";
	return app.settings.reload();
}

export const SESSION_COMMANDS: Command[] = [
	{
		name: "status",
		about: "Show state, cost and settings",
		async run({ app }) {
			await app.settings.reload();
			app.notices.card({ level: "plain", text: statusReport(app) });
		},
	},
	{
		name: "on",
		about: "Turn on until pi exits",
		async run({ app }) {
			// The user's word covers the files as they are now.
			await app.settings.reload();
			switchTo(app, true);
			const empty = app.settings.config.advisors.length === 0;
			const caveat = empty ? `, but its roster has no enabled entry. See /${app.host.command} config` : "";
			return [`The advisor is on${caveat}.`, ...sealNotice(app)].join("\n");
		},
	},
	{
		name: "off",
		about: "Turn off until pi exits",
		run({ app }) {
			switchTo(app, false);
			return `The advisor is off until this process ends. /${app.host.command} disable saves that.`;
		},
	},
	{
		name: "pause",
		usage: "",
		about: "Stop observing, keep the inbox",
		run({ app }, duration) {
			if (duration)
				throw new Error(
					`pause takes no duration. For the quiet time, use /${app.host.command} set midPauseMs ${duration}.`,
				);
			app.runtime.dispatch({ type: "user.paused" });
			return "The advisor is paused. The inbox is kept.";
		},
	},
	{
		name: "resume",
		about: "Observe again",
		run({ app }) {
			app.runtime.dispatch({ type: "user.resumed" });
			if (viewOf(app.runtime.state).sealed) return sealNotice(app).join("\n");
			return viewOf(app.runtime.state).mode === "on"
				? "The advisor is watching again."
				: `The advisor is off. /${app.host.command} on starts it.`;
		},
	},
	{
		name: "inbox",
		about: "Read, deliver or dismiss notes",
		run: async (screen) => (await lazy(() => import("../panels/inbox.ts"))).showInbox(screen),
	},
	{
		name: "clear",
		about: "Dismiss the whole inbox",
		run({ app }) {
			const { inbox } = viewOf(app.runtime.state);
			app.runtime.dispatch({ type: "user.dismissed" });
			return `Dismissed ${count(inbox.length, "note")}.`;
		},
	},
	{
		name: "review",
		about: "Review the latest turn now",
		run({ app }) {
			app.runtime.dispatch({ type: "user.askedForReview" });
			const { watchers } = viewOf(app.runtime.state);
			if (watchers.some(({ phase }) => phase === "reviewing" || phase === "retrying")) return "Reviewing.";
			throw new Error(`No advisor can review now. See /${app.host.command} status.`);
		},
	},
	{
		name: "stream",
		usage: "[name]",
		about: "Watch what an advisor sees",
		options: (app) => app.settings.config.advisors.map(({ id }) => id),
		run: async (screen, name) => (await lazy(() => import("../panels/stream.ts"))).showStream(screen, name),
	},
];
