/** Commands that open an editor or save a choice. */
import { CONSULTANT, TRIGGERS } from "../../../machines/vocabulary.ts";
import { changeSetting, pinsLevel } from "../../config/change.ts";
import { showValue } from "../../config/describe.ts";
import { choice, flag, suggestion } from "../../config/kinds.ts";
import { THIS_SESSION } from "../../config/layer.ts";
import { rememberSwitch } from "../../config/process-switch.ts";
import { catalogOf, FOLLOW_CHAT, nameOf, splitChain, splitLevel } from "../../config/routes.ts";
import { saveConsent } from "../../config/save.ts";
import { sealNotice } from "../../config/sealed.ts";
import { THINKING_LEVELS } from "../../config/table.ts";
import { withheldOf } from "../../config/trust.ts";
import { parseSetting } from "../panels/edit-setting.ts";
import { choose, chooseMany } from "../panels/menu.ts";
import { pickModel, saveModel } from "../panels/model-picker.ts";
import { editRoster } from "../panels/roster.ts";
import { showInterface, showSettings } from "../panels/settings.ts";
import type { CommandParts, Parts, Screen } from "../parts.ts";
import { type Command, command, firstOnly, firstWord, isOneWord } from "./command.ts";
import { INSTRUCTIONS_COMMAND } from "./instructions.ts";
import { setSubagents, withModels } from "./session.ts";
import { chooseScope, SET, setFrom } from "./setters.ts";

/** The parts for saving a setting that was chosen from a menu. */
type Needs = Parts<"core" | "notices" | "platform" | "settings">;
const FOR_PANEL = [
	"branch",
	"core",
	"journal",
	"models",
	"notices",
	"platform",
	"record",
	"roles",
	"runs",
	"settings",
] as const;

const MODEL_SCOPES = ["session", "project", "user"] as const;

/** The selector with each model under its full name, so that a loose match cannot drift later. */
function checked({ parts, ctx }: Screen<Parts<"models">>, selector: string): string {
	const links = splitChain(selector).map((link) => {
		const { name, level } = splitLevel(link);
		const found = catalogOf(parts.models).findModel(name);
		const full = name.toLowerCase() === FOLLOW_CHAT ? FOLLOW_CHAT : found && nameOf(found);
		if (!full)
			throw new Error(
				`"${name}" is unknown or has no credentials.${suggestion(name, ctx.modelRegistry.getAvailable().map(nameOf))}`,
			);
		return level ? `${full}:${level}` : full;
	});
	return links.join(",");
}

async function model(screen: Screen<Needs & Parts<"models">>, args: string): Promise<string | undefined> {
	const { parts } = screen;
	const [first, afterFirst] = firstWord(args);
	const forConsults = first === "consult";
	const [word, rest] = firstWord(forConsults ? afterFirst : args);
	const given = MODEL_SCOPES.find((scope) => scope === word);
	const selector = given ? rest : forConsults ? afterFirst : args;
	const scope = given ?? (selector || forConsults ? "user" : "project");
	const { advisors } = parts.settings.config;
	const sole = forConsults ? CONSULTANT : advisors.length === 1 ? advisors[0]?.id : undefined;
	if (selector && (sole || scope !== "session")) return saveModel(parts, sole, scope, checked(screen, selector));
	const id =
		sole ??
		(await choose(
			screen,
			"Which advisor?",
			advisors.map(({ id, name, routes }) => ({ label: name, value: routes[0]?.id, is: id })),
		));
	if (id && selector) return saveModel(parts, id, scope, checked(screen, selector));
	return id ? void (await pickModel(screen, id, scope)) : undefined;
}

function thinking({ parts }: Screen<Needs>, typed: string): Promise<string> | string {
	const { config } = parts.settings;
	const { advisors, layers } = config;
	if (!typed) return advisors.map(({ name, routes }) => `${name}: ${routes[0]?.thinking ?? "no model"}`).join("\n");
	const level = choice(THINKING_LEVELS, { on: "medium" }).parse(typed);
	const sole = advisors.length === 1 ? advisors[0] : undefined;
	const { values, sources } = sole ?? config;
	if (!pinsLevel(values.model)) return changeSetting(parts.settings, "user", "thinkingLevel", level);
	// A level that is part of the model wins, so that is the one to change.
	const chain = splitChain(values.model).map((link) => `${splitLevel(link).name}:${level}`);
	const saved = layers.find(({ source }) => source === sources.model)?.scope ?? "user";
	return saveModel(parts, sole?.id, sources.model === THIS_SESSION ? "session" : saved, chain.join(","));
}

/** Takes nothing, a name to toggle, or a name with on or off. */
async function triggers(screen: Screen<Needs>, args: string): Promise<string | undefined> {
	const { settings, platform } = screen.parts;
	await settings.reload();
	const { values, sources, layers } = settings.config;
	const now = values.triggers;
	// The list that is changed is the one in force, so it is saved where that one came from.
	const scope = layers.find(({ source }) => source === sources.triggers)?.scope ?? "user";
	const save = (next: string[]): Promise<string> => {
		if (next.length === 0) throw new Error("At least one trigger must stay on.");
		return changeSetting(settings, scope, "triggers", next);
	};
	const [name, word] = firstWord(args);
	if (!name) return chooseMany(screen, "Review triggers", TRIGGERS, now).then((next) => next && save(next));
	const one = choice(TRIGGERS).parse(name);
	const on = word ? flag.parse(word) : !now.includes(one);
	const answer = await save(on ? [...new Set([...now, one])] : now.filter((other) => other !== one));
	const [is, was] = [showValue(on), showValue(now.includes(one))];
	const undo = word ? "" : ` /${platform.command} triggers ${one} ${was} undoes that.`;
	return `${is === was ? `${one} was already ${is}` : `${one} was ${was}, and is now ${is}`}.${undo}\n${answer}`;
}

async function trust({ parts, ctx }: Screen<Parts<"project" | "settings">>, word: string): Promise<string> {
	if (word && word.toLowerCase() !== "revoke") throw new Error('trust takes nothing, or "revoke".');
	if (word) return saveConsent(parts.settings, undefined).then(() => "Your consent for this project is withdrawn.");
	if (parts.project.trust() === "distrusted")
		throw new Error("pi distrusts this project, so its files are ignored. Trust it in pi first.");
	await parts.settings.reload();
	const { undoing, others } = withheldOf(parts.settings.config.grants);
	if (undoing.length + others.length === 0) return "This project asks for nothing that lacks your consent.";
	// Consent to a tool or a provider must not switch back on, in passing, what the user switched off.
	const questions: [string, string[]][] = [
		["Let this project's advisors do this, unattended?", others],
		["Let this project switch on what you switched off?", undoing],
	];
	const listed = (grants: string[]): string => grants.map((grant) => `- ${grant}`).join("\n");
	const granted: string[] = [];
	for (const [question, grants] of questions)
		if (grants.length > 0 && (!ctx.hasUI || (await ctx.ui.confirm(question, listed(grants))))) granted.push(...grants);
	if (granted.length === 0) return "Nothing was granted.";
	await saveConsent(parts.settings, granted);
	return `This project's advisors may now:\n${listed(granted)}`;
}

function savedSwitch(on: boolean): Command<Parts<"core" | "platform" | "settings">>["run"] {
	return async ({ parts }) => {
		const answer = await changeSetting(parts.settings, "user", "main", on);
		rememberSwitch(on ? undefined : false);
		parts.core.dispatch({ type: "user.switched", on: on ? null : false });
		const { onDone, whenStuck } = parts.core.view().consult;
		const slash = `/${parts.platform.command}`;
		const consults =
			onDone || whenStuck > 0
				? ` Automatic second opinions are off too, until pi exits. To have them without reviews, run ${slash} enable and then ${slash} main off.`
				: "";
		const effective = parts.settings.config.values.main === on;
		const watches = effective ? [`The advisor watches by default${withModels(parts)}.`] : [];
		if (on) return [...watches, answer, ...sealNotice(parts)].join("\n");
		const lasting = effective ? "stays off, also in later sessions" : "is off until pi exits";
		return `The advisor ${lasting}.${consults}\n${answer}`;
	};
}

async function subagents(parts: Parts<"settings">, args: string): Promise<string> {
	const [word, rest] = firstWord(args);
	if (!word) return setFrom(parts, "subagents", "");
	if (rest && rest.toLowerCase() !== "persist")
		throw new Error('subagents takes on or off, and then optionally "persist".');
	const on = parseSetting("subagents", word) === true;
	await setSubagents(parts, on);
	const saved = rest && (await changeSetting(parts.settings, "project", "subagents", on));
	return `Advisors are ${on ? "on" : "off"} in subagents that this process starts.\n${saved}`.trim();
}

export const SETTINGS_COMMANDS: Command<CommandParts>[] = [
	command({
		name: "enable",
		about: "Turn the advisor on, in later sessions too",
		uses: ["core", "platform", "settings"],
		run: savedSwitch(true),
	}),
	command({
		name: "disable",
		about: "Turn the advisor off for good",
		uses: ["core", "platform", "settings"],
		run: savedSwitch(false),
	}),
	command({ name: "settings", about: "Open the settings", uses: FOR_PANEL, run: (screen) => showSettings(screen) }),
	command({
		name: "models",
		about: "Open the Models page of the settings",
		uses: FOR_PANEL,
		run: (screen) => showSettings(screen, "Models"),
	}),
	command({
		name: "ui",
		aliases: ["statusline"],
		about: "Choose how notes are shown and sent",
		uses: FOR_PANEL,
		run: (screen) => showInterface(screen),
	}),
	command({
		name: "model",
		usage: "[consult] [scope] [id]",
		about: "Choose a model; consult means second opinions",
		uses: ["core", "models", "notices", "platform", "settings"],
		fits(args, parts) {
			const selector = args.replace(/^(consult\b\s*)?((session|project|user)\b)?/i, "");
			return splitChain(selector).every(
				(link) => isOneWord(link) || catalogOf(parts.models).findModel(splitLevel(link).name),
			);
		},
		options(parts, typed) {
			const scopes = typed.every((word) => word === "consult")
				? [...MODEL_SCOPES, ...(typed.length === 0 ? ["consult"] : [])]
				: [];
			return typed.some((word) => word.includes("/")) ? [] : [...scopes, ...parts.models.available().map(nameOf)];
		},
		run: model,
	}),
	command({
		name: "thinking",
		usage: "[level]",
		about: "Set the thinking level",
		uses: ["core", "notices", "platform", "settings"],
		fits: isOneWord,
		options: firstOnly(...THINKING_LEVELS),
		run: thinking,
	}),
	command({
		name: "config",
		about: "Edit advisors and instructions",
		uses: ["core", "notices", "platform", "settings"],
		async run(screen) {
			const scope = await chooseScope(screen, "Which advisors?");
			if (scope) await editRoster(screen, scope);
		},
	}),
	INSTRUCTIONS_COMMAND,
	command({
		name: "triggers",
		usage: "[name] [on|off]",
		about: "Choose what starts a review",
		uses: ["core", "notices", "platform", "settings"],
		fits: (args) => /^\S+(\s+(on|off))?$/i.test(args),
		options: (_parts, typed) => [TRIGGERS, flag.options ?? []][typed.length] ?? [],
		run: triggers,
	}),
	command({
		name: "subagents",
		usage: "on|off [persist]",
		about: "Watch in subagents too",
		uses: ["settings"],
		fits: (args) => isOneWord(args) || /^(on|off)\s+\S+$|^\S+\s+persist$/i.test(args),
		options: (_parts, typed) => [flag.options ?? [], ["persist"]][typed.length] ?? [],
		run: ({ parts }, args) => subagents(parts, args),
	}),
	command({
		name: "trust",
		usage: "[revoke]",
		about: "Allow what this project's settings ask for",
		uses: ["project", "settings"],
		fits: isOneWord,
		options: firstOnly("revoke"),
		run: trust,
	}),
	SET,
];
