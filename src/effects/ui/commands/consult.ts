/** Second opinions that the user asks for. */

import type { Consultation } from "../../advisors/consult.ts";
import { consultRouteOf, tierServesConsults, whyNoConsults } from "../../advisors/consult-route.ts";
import { cut, oneLine } from "../../base/text.ts";
import { changeSetting } from "../../config/change.ts";
import { suggestion } from "../../config/kinds.ts";
import { modelsFor, splitLevel } from "../../config/routes.ts";
import type { CommandParts, Parts, Screen } from "../parts.ts";
import { whatTheTierGets } from "../roles/routes-in-use.ts";
import { adviseOnProvider, runForUser } from "../roles/user-run.ts";
import { type Command, command, firstOnly, firstWord, isOneWord, isSentence } from "./command.ts";
import { modelsToOffer, offerModel, sendOpinion } from "./opinions.ts";
import { chooseScope } from "./setters.ts";

const USES = ["branch", "core", "models", "notices", "platform", "roles", "runs", "settings"] as const;
type Needs = Parts<(typeof USES)[number]>;

const DESTINATIONS = ["show", "pipe", "steer"] as const;

const CHOICES = [
	{ word: "show", about: "For you alone" },
	{ word: "pipe", about: "For the agent, once it has finished" },
	{ word: "steer", about: "For the agent, at its next step" },
	{ word: "send", about: "Send the one that was last shown to the agent" },
];

/** Returns once the run has started, so that the editor stays free. The run's chart sees to the report. */
async function start(
	screen: Screen<Needs>,
	destination: (typeof DESTINATIONS)[number] | undefined,
	consultation: Consultation,
): Promise<string | undefined> {
	const { parts, ctx } = screen;
	await parts.settings.reload();
	const whyNot = whyNoConsults(parts.settings.config);
	if (whyNot) throw new Error(`Nothing was sent: ${whyNot}. /${parts.platform.command} model consult chooses a model.`);
	const offered = modelsToOffer(screen);
	const route = offered.length > 0 ? await offerModel(screen, offered) : await consultRouteOf(parts);
	if (!route && offered.length > 0) return "Nothing was sent.";
	if (!route && tierServesConsults(parts)) return adviseOnProvider(screen, destination, consultation.question);
	if (!route) {
		const { mode } = parts.settings.config.values;
		const byTier = mode === "off" ? "" : `\nOr turn on your advisor role for this session: /mode ${mode}`;
		throw new Error(
			`No model is chosen for second opinions, so nothing was sent. Choose one that may read this whole conversation: /${parts.platform.command} model consult${byTier}`,
		);
	}
	const asked = { type: "user.askedForConsult", ...modelsFor(route), destination, hostIdle: ctx.isIdle() } as const;
	parts.runs.request(asked, { ...consultation, route });
	return `Asking ${splitLevel(route.id).name}…`;
}

/** In a tier, a question is for the advisor role, which can read files. */
function ask(screen: Screen<Needs>, question: string): Promise<string | undefined> {
	if (!question) throw new Error(`Write the question after it: /${screen.parts.platform.command} ask <question>`);
	if (screen.parts.core.view().effort.tier) return runForUser(screen, "advisor", question);
	return start(screen, "show", { question, includeDiff: true });
}

export function notAsked(parts: Parts<"platform">, words: string): string {
	return `Nothing was sent. To ask it as a question: /${parts.platform.command} ask ${cut(oneLine(words), 60)}`;
}

function advise(screen: Screen<Needs>, args: string): Promise<string | undefined> | string {
	const [word, question] = firstWord(args);
	if (word === "send" && !question) return sendOpinion(screen.parts);
	const destination = DESTINATIONS.find((known) => known === word);
	if (destination || !args) return start(screen, destination, question ? { question, includeDiff: true } : {});
	if (isSentence(args)) return start(screen, "show", { question: args, includeDiff: true });
	throw new Error(
		`/advise takes show, pipe or steer, and a question; or send alone.${suggestion(word, [...DESTINATIONS, "send"])}\n${notAsked(screen.parts, args)}`,
	);
}

function saveConsultModel(
	value: null | undefined,
): Command<Parts<"core" | "notices" | "platform" | "settings">>["run"] {
	return async (screen, word) => {
		const given = (["project", "user"] as const).find((scope) => scope === word.toLowerCase());
		if (word && !given) throw new Error('The scope is "project" or "user".');
		const scope = given ?? (screen.ctx.hasUI ? await chooseScope(screen, "Save it where?") : "user");
		if (!scope) return undefined;
		const answer = await changeSetting(screen.parts.settings, scope, "consult.model", value);
		return [answer, ...whatTheTierGets(screen.parts)].join("\n");
	};
}

export const ASK = command({
	name: "ask",
	usage: "<question>",
	about: "Get a second opinion on your question",
	uses: USES,
	run: ask,
});

export const CONSULT_COMMANDS: Command<CommandParts>[] = [
	ASK,
	command({
		name: "advise",
		usage: "[show|pipe|steer|send]",
		about: "Same as /advise",
		uses: USES,
		options: (_parts, typed) => (typed.length === 0 ? CHOICES : []),
		run: advise,
	}),
	command({
		name: "none",
		usage: "[scope]",
		about: "Turn second opinions off",
		uses: ["core", "notices", "platform", "settings"],
		fits: isOneWord,
		options: firstOnly("project", "user"),
		run: saveConsultModel(null),
	}),
	command({
		name: "default",
		usage: "[scope]",
		about: "Forget the model for second opinions",
		uses: ["core", "notices", "platform", "settings"],
		fits: isOneWord,
		options: firstOnly("project", "user"),
		run: saveConsultModel(undefined),
	}),
];
