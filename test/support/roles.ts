import { call, type Model, say } from "./models.ts";
import type { Rpc } from "./rpc.ts";
import type { Setup } from "./sandbox.ts";
import { start } from "./start.ts";

export const ROUTES = {
	parentModel: "scripted/primary",
	agents: { advisor: { model: "expert" }, search: { model: "scripted/second" } },
};

/** The watcher is off, and the session starts in a tier. */
export function inTier({ json, ...setup }: Setup = {}): Setup {
	return { watchdog: "main: off", json: { ...ROUTES, mode: "medium", autoActivate: true, ...json }, ...setup };
}

/** Has the primary make one tool call, and returns what the tool answered. */
export function toolUser(pi: Rpc, P: Model) {
	return async (name: string, args: object = {}) => {
		await pi.prompt("go on");
		const { last } = await P.replies(call(name, args), say("done"));
		await pi.settled();
		return last;
	};
}

export async function startInTier(setup: Setup = {}) {
	const session = await start(inTier(setup));
	return { ...session, use: toolUser(session.pi, session.P), E: session.model("expert"), S: session.model("second") };
}
