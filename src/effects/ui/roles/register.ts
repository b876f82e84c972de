/** All of the roles feature that loads with the host: three command names, one key and one listener. */
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lazy } from "../../base/lazy.ts";
import { messageOf } from "../../base/text.ts";
import { answering } from "../answering.ts";
import type { Parts } from "../parts.ts";

type Needs = Parts<"core" | "models" | "notices" | "platform" | "roles" | "settings" | "workspace">;

const DESCRIPTIONS = {
	mode: "Choose an effort tier or profile for the advisor and search roles",
	subagent: "Give a task to a role: advisor, search or a .md card",
	subagents: "List this session's tasks for roles",
};

const commands = (): Promise<typeof import("./commands.ts")> => lazy(() => import("./commands.ts"));

export function registerRoles(parts: Needs, pi: ExtensionAPI): void {
	const run = (name: keyof typeof DESCRIPTIONS, args: string, ctx: ExtensionContext): Promise<void> =>
		answering(parts, async () => (await commands()).ROLE_COMMANDS[name].run({ parts, ctx }, args.trim()));
	for (const name of ["mode", "subagent", "subagents"] as const) {
		pi.registerCommand(name, {
			description: DESCRIPTIONS[name],
			getArgumentCompletions: async (typed) => (await commands()).completeRoleCommand(parts, name, typed),
			handler: (args, ctx) => run(name, args, ctx),
		});
	}
	pi.registerShortcut("alt+s", { description: DESCRIPTIONS.subagents, handler: (ctx) => run("subagents", "", ctx) });
	parts.core.subscribe(({ trace }) => {
		if (trace.some(({ heard }) => heard === "task.created" || heard === "task.restored"))
			parts.workspace().then(({ redraw }) => redraw(), parts.notices.crashed);
	});
}

/** Starts a session at the saved tier, if the user asked for that. */
export async function activateSavedTier(parts: Parts<"core" | "notices" | "platform" | "settings">): Promise<void> {
	const { autoActivate, mode, profile } = parts.settings.config.values;
	if (!autoActivate || mode === "off" || parts.core.view().effort.tier || parts.platform.isSubagent()) return;
	await (await commands()).switchMode(parts, { tier: mode, profile: profile || null }).catch((error) => {
		parts.notices.autonomous({ level: "warning", text: `autoActivate did nothing. ${messageOf(error)}` });
	});
}
