import type { Driver } from "./driver.ts";
import { call, type Model, say } from "./models.ts";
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
export function toolUser(pi: Driver, P: Model) {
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

export const submit = call("submit_result", {
	verdict: "blocked",
	confidence: "high",
	report_markdown: "It loses data.",
});
export const read = call("read", { path: "README.md" });
export const idIn = (answer: string) => /Run (s\d+)/.exec(answer)?.[1];
export const card = (front: string) => `---\nname: fixer\nmodel: scripted/third\n${front}\n---\nYou fix things.\n`;

export async function withConsultant(consult = "", setup: Setup = {}) {
	const session = await start({ watchdog: `main: off\nconsult: { model: scripted/expert, ${consult} }`, ...setup });
	return { ...session, C: session.model("expert") };
}

/** The chat model and its thinking level. */
export async function parentOf(pi: Driver) {
	const { model, thinkingLevel } = await pi.send("get_state");
	return `${model.id}:${thinkingLevel}`;
}

/** Routes one role to a runtime provider. */
export const onProvider = (role: string, provider: string, target = "far") => ({
	agents: { ...ROUTES.agents, [role]: { model: "expert", runtime: { provider, target } } },
});
