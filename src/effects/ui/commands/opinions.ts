/** What spares the user a second command: a model that is offered on the spot, and an answer that is sent on. */
import { CONSULTANT } from "../../../machines/vocabulary.ts";
import { type Route, splitLevel } from "../../config/routes.ts";
import { heard } from "../../runtime.ts";
import { shownOpinion } from "../../transcript/opinion.ts";
import { choose } from "../panels/menu.ts";
import { pickModel, saveModel } from "../panels/model-picker.ts";
import type { Parts, Screen } from "../parts.ts";

type Needs = Parts<"core" | "models" | "notices" | "platform" | "settings">;

const WHAT_IS_SENT = "The model gets this whole conversation, on your bill.";
const WHAT_KEEPING_DOES = "It is saved for all your projects, and the agent may then ask it too.";

/** The models that review now. Whoever set, or switched off, a model for second opinions is offered no other. */
export function modelsToOffer({ parts: { core, settings }, ctx }: Screen<Needs>): Route[] {
	const { watchers, effort } = core.view();
	const { advisors, sources } = settings.config;
	if (!ctx.hasUI || effort.tier || sources["consult.model"]) return [];
	const routes = watchers
		.filter(({ phase }) => phase !== "off")
		.flatMap(({ spec, model }) => {
			const advisor = advisors.find(({ id }) => id === spec.id);
			return advisor?.routes.find(({ id }) => id === model) ?? [];
		});
	return [...new Map(routes.map((route) => [splitLevel(route.id).name, route])).values()];
}

/** Resolves to the model to ask, or to nothing if the user backs out. */
export async function offerModel(screen: Screen<Needs>, routes: Route[]): Promise<Route | undefined> {
	const { parts } = screen;
	const offers = routes.flatMap((route) => {
		const { name } = splitLevel(route.id);
		return [
			{ label: `${name}, this once`, about: `It reviews the agent's work now. ${WHAT_IS_SENT}`, is: { route } },
			{ label: `${name}, from now on`, about: `${WHAT_IS_SENT} ${WHAT_KEEPING_DOES}`, is: { keep: name } },
		];
	});
	const chosen = await choose<{ route?: Route; keep?: string }>(screen, "Which model should give the second opinion?", [
		...offers,
		{ label: "Another model…", about: WHAT_IS_SENT, is: {} },
	]);
	if (!chosen || chosen.route) return chosen?.route;
	if (chosen.keep) parts.notices.answer(await saveModel(parts, CONSULTANT, "user", chosen.keep));
	else await pickModel(screen, CONSULTANT, "user");
	return parts.settings.config.consultRoute;
}

export function sendOpinion({ branch, core }: Parts<"branch" | "core">): string {
	const draft = shownOpinion(branch);
	if (!draft) throw new Error("No second opinion has been shown in this conversation. /advise show gets one.");
	if (heard(core.dispatch({ type: "user.sentOpinion", draft })).verdict === "duplicate")
		throw new Error("The agent already has that second opinion.");
	return "The second opinion goes to the agent.";
}
