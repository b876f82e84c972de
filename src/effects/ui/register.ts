/** Commands and keys. Only their names load with the host; what they do loads when they are used. */

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { KeyId } from "@earendil-works/pi-tui";
import { viewOf } from "../../machines/views.ts";
import type { App } from "../app.ts";
import { lazy } from "../base/lazy.ts";
import { messageOf } from "../base/text.ts";

/** The alt keys are for terminals that cannot send ctrl+shift. */
export const SHORTCUTS: { keys: KeyId[]; about: string; command: (app: App) => string }[] = [
	{ keys: ["ctrl+shift+a", "alt+n"], about: "Open the advisor's inbox", command: () => "inbox" },
	{
		keys: ["ctrl+shift+r", "alt+r"],
		about: "Pause or resume the advisor",
		command: (app) => (viewOf(app.runtime.state).mode === "paused" ? "resume" : "pause"),
	},
	{ keys: ["ctrl+shift+x", "alt+x"], about: "Clear the advisor's inbox", command: () => "clear" },
];

/** Runs what the user asked for. A text that it returns is the answer, and so is whatever it throws. */
export async function answering(app: App, work: () => Promise<unknown>): Promise<void> {
	try {
		const answer = await work();
		if (typeof answer === "string") app.notices.answer(answer);
	} catch (error) {
		app.notices.answer(messageOf(error), "error");
	}
}

export function registerControls(app: App): void {
	const { pi, command } = app.host;
	const dispatcher = (): Promise<typeof import("./commands/dispatch.ts")> =>
		lazy(() => import("./commands/dispatch.ts"));
	const run = (line: string, ctx: ExtensionContext): Promise<void> =>
		answering(app, async () => (await dispatcher()).runCommand({ app, ctx }, line));

	pi.registerCommand(command, {
		description: "Advisor settings, status and inbox",
		getArgumentCompletions: async (typed) => (await dispatcher()).complete(app, typed),
		handler: run,
	});
	pi.registerCommand("advise", {
		description: "Get a second opinion now: show, pipe or steer",
		getArgumentCompletions: async (typed) => (await dispatcher()).complete(app, typed, "advise"),
		handler: (mode, ctx) => run(`advise ${mode}`, ctx),
	});
	for (const shortcut of SHORTCUTS) {
		for (const key of shortcut.keys) {
			pi.registerShortcut(key, { description: shortcut.about, handler: (ctx) => run(shortcut.command(app), ctx) });
		}
	}
}

/** Enter on an empty editor. Says whether it took the key. */
export function deliverOnEnter({ runtime, host }: App): boolean {
	const { mode, inbox } = viewOf(runtime.state);
	if (mode === "paused" || inbox.length === 0 || !host.ctx.isIdle()) return false;
	runtime.dispatch({ type: "user.delivered" });
	return true;
}
