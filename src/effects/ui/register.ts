/** Commands and keys. Only their names load with the host; what they do loads when they are used. */

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lazy } from "../base/lazy.ts";
import { answering } from "./answering.ts";
import type { CommandParts } from "./parts.ts";
import { SHORTCUTS } from "./shortcuts.ts";

export function registerControls(parts: CommandParts, pi: ExtensionAPI): void {
	const { command } = parts.platform;
	const dispatcher = (): Promise<typeof import("./commands/dispatch.ts")> =>
		lazy(() => import("./commands/dispatch.ts"));
	const run = (line: string, ctx: ExtensionContext): Promise<void> =>
		answering(parts, async () => (await dispatcher()).runCommand({ parts, ctx }, line));

	pi.registerCommand(command, {
		description: "Advisor settings, status and inbox",
		getArgumentCompletions: async (typed) => (await dispatcher()).complete(parts, typed),
		handler: run,
	});
	pi.registerCommand("advise", {
		description: "Get a second opinion on the work so far",
		getArgumentCompletions: async (typed) => (await dispatcher()).complete(parts, typed, "advise"),
		handler: (mode, ctx) => run(`advise ${mode}`, ctx),
	});
	for (const shortcut of SHORTCUTS) {
		for (const key of shortcut.keys) {
			pi.registerShortcut(key, {
				description: shortcut.about,
				handler: (ctx) => run(shortcut.command(parts.core.view()), ctx),
			});
		}
	}
}
