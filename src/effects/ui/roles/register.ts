/** All of the roles feature that loads with the host: three command names, one key and one listener. */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { modeOf, viewOf } from "../../../machines/views.ts";
import type { App } from "../../app.ts";
import type { Route } from "../../config/routes.ts";
import { lazy } from "../../base/lazy.ts";
import { messageOf } from "../../base/text.ts";
import { answering } from "../register.ts";
import { listenForProviders } from "../../advisors/role/provider.ts";
import type { Roles } from "../../advisors/role/roles.ts";

const DESCRIPTIONS = {
	mode: "Choose an effort tier or profile for the advisor and search roles",
	subagent: "Run a role: advisor, search or a .md card, then its task",
	subagents: "This session's role runs",
};

const commands = (): Promise<typeof import("./commands.ts")> => lazy(() => import("./commands.ts"));

export function registerRoles(app: App): App["roles"] {
	const { pi } = app.host;
	const providers = listenForProviders(pi.events);
	const run = (name: keyof typeof DESCRIPTIONS, args: string, ctx: ExtensionContext): Promise<void> =>
		answering(app, async () => (await commands()).ROLE_COMMANDS[name].run({ app, ctx }, args.trim()));
	for (const name of ["mode", "subagent", "subagents"] as const) {
		pi.registerCommand(name, {
			description: DESCRIPTIONS[name],
			getArgumentCompletions: async (typed) => (await commands()).completeRoleCommand(app, name, typed),
			handler: (args, ctx) => run(name, args, ctx),
		});
	}
	pi.registerShortcut("alt+s", { description: DESCRIPTIONS.subagents, handler: (ctx) => run("subagents", "", ctx) });

	let roles: Promise<Roles> | undefined;
	return () => (roles ??= lazy(() => import("../../advisors/role/roles.ts")).then(({ createRoles }) => createRoles(app, providers)));
}

/** Picks up a session's earlier runs, and starts a new one at the saved tier if the user asked for that. */
export async function resumeRoles(app: App): Promise<void> {
	const { autoActivate, mode, profile } = app.settings.config.values;
	if (viewOf(app.runtime.state).world.tasks.length > 0) (await app.roles()).workspace.redraw();
	if (!autoActivate || mode === "off" || modeOf(app.runtime.state).tier || app.host.isSubagent()) return;
	await (await commands()).switchMode(app, { tier: mode, profile: profile || null }).catch((error) => {
		app.notices.autonomous({ level: "warning", text: `autoActivate did nothing. ${messageOf(error)}` });
	});
}

/** The consult model, or else the active tier's advisor, if that runs on one of the host's models. */
export async function consultRouteOf(app: App): Promise<Route | undefined> {
	const { tier } = modeOf(app.runtime.state);
	if (app.settings.config.consultRoute || !tier) return app.settings.config.consultRoute;
	const { loadBuiltInAgent } = await lazy(() => import("../../config/roles/card.ts"));
	return (await app.roles()).routes.place(await loadBuiltInAgent("advisor"), tier).route;
}
