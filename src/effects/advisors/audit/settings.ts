/** The user's settings as they apply to an audit. */
import type { SessionEvent } from "../../../machines/events.ts";
import type { Advisor, Config } from "../../config/resolve.ts";
import { type Catalog, findRoutes } from "../../config/routes.ts";
import { toCore } from "../../config/to-core.ts";
import type { Recording } from "./audit.ts";

/** The longest that a timer can run. The player fires these waits itself, or has no use for them. */
const NEVER_MS = 2 ** 31 - 1;

const RECORDED =
	"This session is a recording. Whatever an update says, the agent never received your notes, so it can neither ignore nor decline one.";

function rosterOf(config: Config, catalog: Catalog, model?: string): Advisor[] {
	if (model === undefined) return config.advisors;
	const routes = findRoutes(
		model,
		catalog,
		() => {},
		(cause) => {
			throw new Error(`The model ${cause}.`);
		},
	);
	if (routes.length === 0) throw new Error(`There is no model "${model}".`);
	const { values, sources, instructions } = config.advisors[0] ?? config;
	return [{ id: "default", name: "default", values: { ...values, model }, sources, routes, tools: [], instructions }];
}

/** With a model, that takes the place of the roster, under the first advisor's settings and instructions. */
export function auditConfig(config: Config, catalog: Catalog, { cwd }: Recording, model?: string): Config {
	const advisors = rosterOf(config, catalog, model)
		.filter(({ routes }) => routes.length > 0)
		.map((advisor): Advisor => ({ ...advisor, tools: [], instructions: [...advisor.instructions, RECORDED] }));
	if (advisors.length === 0)
		throw new Error("No advisor is enabled and has a model. Name one with --model provider/id.");
	const elsewhere = cwd !== config.cwd && { root: cwd, cwd };
	return { ...config, ...elsewhere, advisors, values: { ...config.values, "journal.enabled": false } };
}

/** The user asked for this, so it runs even where watchers are off. Nobody can be woken, asked or made to wait. */
export function auditPolicy(config: Config): Extract<SessionEvent, { type: "config.loaded" }> {
	const { type, policy, advisors } = toCore(config, { headless: false, subagent: false });
	return {
		type,
		advisors: advisors.map((spec) => ({ ...spec, flushTimeoutMs: NEVER_MS, midPauseMs: NEVER_MS, syncBacklog: null })),
		policy: {
			...policy,
			watchByDefault: true,
			broken: false,
			wakesPerPrompt: 0,
			catchUp: { ...policy.catchUp, enabled: false },
			risky: { mode: policy.risky?.mode === "off" ? "off" : "review", waitMs: NEVER_MS, askMs: 0 },
			consult: { ...policy.consult, model: null },
		},
	};
}
