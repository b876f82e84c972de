/** Second opinions that the user asks for. */

import { consultPlan } from "../../../machines/auto-consult.ts";
import type { ReportRoute } from "../../../machines/vocabulary.ts";
import { splitLevel } from "../../config/routes.ts";
import { lazy } from "../../base/lazy.ts";
import type { Consultation } from "../../advisors/consult.ts";
import { consultRouteOf } from "../roles/register.ts";
import type { Screen } from "../panels/menu.ts";
import { type Command, firstOnly } from "./command.ts";
import { save } from "./setters.ts";
import { chooseScope } from "./settings.ts";

const ROUTES = ["show", "pipe", "steer"] as const;

/** Returns once the run has started, so that the editor stays free. The run's chart sees to the report. */
async function start({ app }: Screen, report: ReportRoute, consultation: Consultation): Promise<string> {
	await app.settings.reload();
	const route = await consultRouteOf(app);
	if (!route) {
		throw new Error(
			`No consult model is chosen, so nothing was sent. Choose one that may read this whole session: /${app.host.command} model consult`,
		);
	}
	const { consult } = await lazy(() => import("../../advisors/consult.ts"));
	const plan = { ...consultPlan(app.runtime.state.ledger.policy, report), model: route.id };
	app.runs.request(plan, consult({ ...consultation, route }));
	return `Asking ${splitLevel(route.id).name}…`;
}

/** A headless run has printed its answer, so a report goes to the user alone. */
function defaultRoute({ ctx }: Screen): ReportRoute {
	return !ctx.hasUI ? "show" : ctx.isIdle() ? "pipe" : "steer";
}

export function ask(screen: Screen, question: string): Promise<string> {
	if (!question) throw new Error(`Write the question after it: /${screen.app.host.command} ask <question>`);
	return start(screen, "show", { question, includeDiff: true });
}

function saveConsultModel(value: null | undefined): Command["run"] {
	return async (screen, word) => {
		const given = (["project", "user"] as const).find((scope) => scope === word.toLowerCase());
		if (word && !given) throw new Error('The scope is "project" or "user".');
		const scope = given ?? (screen.ctx.hasUI ? await chooseScope(screen, "For which scope?") : "user");
		return scope && save(screen.app, scope, "consult.model", value);
	};
}

export const CONSULT_COMMANDS: Command[] = [
	{ name: "ask", usage: "<question>", about: "Consult, with the git diff", run: ask },
	{
		name: "advise",
		usage: "[show|pipe|steer]",
		about: "Same as /advise",
		options: firstOnly(...ROUTES),
		run(screen, word) {
			const route = ROUTES.find((known) => known === word.toLowerCase());
			if (word && !route)
				throw new Error(`/advise takes show, pipe or steer. For a question, use /${screen.app.host.command} ask.`);
			return start(screen, (screen.ctx.hasUI && route) || defaultRoute(screen), {});
		},
	},
	{
		name: "none",
		usage: "[scope]",
		about: "Turn consults off",
		options: firstOnly("project", "user"),
		run: saveConsultModel(null),
	},
	{
		name: "default",
		usage: "[scope]",
		about: "Unset the consult model",
		options: firstOnly("project", "user"),
		run: saveConsultModel(undefined),
	},
];
