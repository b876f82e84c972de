/** Commands that open an editor or save a choice. */
import { CONSULTANT, TRIGGERS } from "../../../machines/vocabulary.ts";
import { shortPath } from "../../config/describe.ts";
import { choice, flag, suggestion } from "../../config/kinds.ts";
import type { Scope } from "../../config/layer.ts";
import { rememberSwitch } from "../../config/process-switch.ts";
import { catalogOf, FOLLOW_CHAT, nameOf, splitChain, splitLevel } from "../../config/routes.ts";
import { fileOf, saveConsent, saveInstructions } from "../../config/save.ts";
import { sealNotice } from "../../config/sealed.ts";
import { SETTINGS, THINKING_LEVELS } from "../../config/table.ts";
import { parseSetting } from "../panels/edit-setting.ts";
import { choose, chooseMany, requireDialogs } from "../panels/menu.ts";
import { pickModel, saveModel } from "../panels/model-picker.ts";
import { editInstructions, editRoster, instructionsAt } from "../panels/roster.ts";
import { showSettings } from "../panels/settings.ts";
import type { Parts, Screen } from "../parts.ts";
import { type Command, firstOnly, firstWord, isOneWord } from "./command.ts";
import { setSubagents } from "./session.ts";
import { SET, save, setFrom } from "./setters.ts";

type Needs = Parts<"branch" | "core" | "journal" | "models" | "notices" | "platform" | "project" | "runs" | "settings">;

const MODEL_SCOPES = ["session", "project", "user"] as const;

export function chooseScope(screen: Screen<Needs>, title: string): Promise<Scope | undefined> {
	return choose<Scope>(screen, title, [
		{ label: "This project", is: "project" },
		{ label: "User default", is: "user" },
	]);
}

/** The selector with each model under its full name, so that a loose match cannot drift later. */
function checked({ parts, ctx }: Screen<Needs>, selector: string): string {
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

async function model(screen: Screen<Needs>, args: string): Promise<string | undefined> {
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
	const { advisors, values } = parts.settings.config;
	if (!typed) return advisors.map(({ name, routes }) => `${name}: ${routes[0]?.thinking ?? "no model"}`).join("\n");
	const level = choice(THINKING_LEVELS, { on: "medium" }).parse(typed);
	const sole = advisors.length === 1 ? advisors[0] : undefined;
	const chain = splitChain((sole?.values ?? values).model || FOLLOW_CHAT).map(
		(link) => `${splitLevel(link).name}:${level}`,
	);
	const scope = parts.settings.config.layers.find(({ source }) => source === sole?.sources.model)?.scope ?? "user";
	return saveModel(parts, sole?.id, scope, chain.join(","));
}

async function triggers(screen: Screen<Needs>, name: string): Promise<string | undefined> {
	const now = screen.parts.settings.config.values.triggers;
	const [one] = name ? SETTINGS.triggers.kind.parse([name]) : [];
	const toggled = one && (now.includes(one) ? now.filter((other) => other !== one) : [...now, one]);
	const next = toggled ?? (await chooseMany(screen, "Review triggers", TRIGGERS, now));
	if (next?.length === 0) throw new Error("At least one trigger must stay on.");
	return next && save(screen.parts, "user", "triggers", next);
}

async function instructions(screen: Screen<Needs>, args: string): Promise<string | undefined> {
	const { parts } = screen;
	const [first, afterFirst] = firstWord(args);
	if (first === "mode") return setFrom(parts, "instructionsFrom", afterFirst);
	const scope = first === "global" ? "user" : "project";
	const [action, text] = firstWord(scope === "user" ? afterFirst : args);
	await parts.settings.reload();
	const others = parts.settings.config.layers.filter(
		(layer) => layer.scope === scope && layer.instructions && layer.source !== fileOf(parts.settings, scope, "md"),
	);
	const elsewhere = others
		.map(
			({ source, instructions }) =>
				`\n\nAlso in ${shortPath(parts.settings, source)}, which is edited by hand:\n${instructions}`,
		)
		.join("");
	if (action === "show")
		return `${instructionsAt(parts, scope)}${elsewhere}`.trim() || "There are no instructions yet.";
	if (action === "clear" || (action === "set" && text)) {
		return `Saved in ${shortPath(parts.settings, await saveInstructions(parts.settings, scope, action === "set" ? text : ""))}.${elsewhere}`;
	}
	if (action !== "" && action !== "edit")
		throw new Error("instructions takes [global] show, set <text>, edit or clear, or mode <source>.");
	requireDialogs(screen);
	return void (await editInstructions(screen, scope));
}

async function trust({ parts, ctx }: Screen<Needs>, word: string): Promise<string> {
	if (word && word.toLowerCase() !== "revoke") throw new Error('trust takes nothing, or "revoke".');
	if (word) return saveConsent(parts.settings, undefined).then(() => "Your consent for this project is withdrawn.");
	if (parts.project.trust() === "distrusted")
		throw new Error("pi distrusts this project, so its files are ignored. Trust it in pi first.");
	await parts.settings.reload();
	const grants = [...parts.settings.config.grants];
	const asked = grants
		.filter(([, allowed]) => !allowed)
		.map(([grant]) => `- ${grant}`)
		.join("\n");
	if (!asked) return "This project asks for nothing that lacks your consent.";
	if (ctx.hasUI && !(await ctx.ui.confirm("Let this project's advisors do this, unattended?", asked)))
		return "Nothing was granted.";
	await saveConsent(
		parts.settings,
		grants.map(([grant]) => grant),
	);
	return `This project's advisors may now:\n${asked}`;
}

function savedSwitch(on: boolean): Command<Needs>["run"] {
	return async ({ parts }) => {
		const answer = await save(parts, "user", "main", on);
		rememberSwitch(on ? undefined : false);
		parts.core.dispatch({ type: "user.switched", on: on ? null : false });
		const { onDone, whenStuck } = parts.core.view().world.policy.consult;
		const consults =
			onDone || whenStuck > 0 ? " Automatic consults return in the next process, unless you unset them." : "";
		if (on) return ["The advisor watches by default.", answer, ...sealNotice(parts)].join("\n");
		return `The watcher stays off, also in later sessions.${consults}\n${answer}`;
	};
}

async function subagents(parts: Needs, args: string): Promise<string> {
	const [word, rest] = firstWord(args);
	if (!word) return setFrom(parts, "subagents", "");
	if (rest && rest.toLowerCase() !== "persist")
		throw new Error('subagents takes on or off, and then optionally "persist".');
	const on = parseSetting("subagents", word) === true;
	const saved = rest && (await save(parts, "project", "subagents", on));
	await setSubagents(parts, on);
	return `Advisors are ${on ? "on" : "off"} in subagents that this process starts.\n${saved.split("\n")[0]}`.trim();
}

export const SETTINGS_COMMANDS: Command<Needs>[] = [
	{ name: "enable", about: "Turn on by default", run: savedSwitch(true) },
	{ name: "disable", about: "Turn off for good", run: savedSwitch(false) },
	{ name: "settings", about: "Open the settings", run: (screen) => showSettings(screen) },
	{ name: "models", about: "Open their Models page", run: (screen) => showSettings(screen, "Models") },
	{
		name: "ui",
		aliases: ["statusline"],
		about: "Display, delivery, severities",
		run: (screen) => showSettings(screen, "Display"),
	},
	{
		name: "model",
		usage: "[consult] [scope] [id]",
		about: "Pick or set a model",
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
	},
	{
		name: "thinking",
		usage: "[level]",
		about: "Set the thinking level",
		fits: isOneWord,
		options: firstOnly(...THINKING_LEVELS),
		run: thinking,
	},
	{
		name: "config",
		about: "Edit advisors and instructions",
		async run(screen) {
			const scope = await chooseScope(screen, "Which advisors?");
			if (scope) await editRoster(screen, scope);
		},
	},
	{
		name: "instructions",
		usage: "[global] …",
		about: "show, set, edit, clear or mode",
		fits: (args) => /^(global\s+)?((set|mode)\s|\S+$)/i.test(args),
		options(_parts, [first, second]) {
			const actions = ["show", "set", "edit", "clear"];
			if (first === undefined) return [...actions, "global", "mode"];
			return second
				? []
				: first === "mode"
					? (SETTINGS.instructionsFrom.kind.options ?? [])
					: first === "global"
						? actions
						: [];
		},
		run: instructions,
	},
	{
		name: "triggers",
		usage: "[name]",
		about: "Choose what starts a review",
		fits: isOneWord,
		options: firstOnly(...TRIGGERS),
		run: triggers,
	},
	{
		name: "subagents",
		usage: "on|off [persist]",
		about: "Watch in subagents too",
		fits: (args) => isOneWord(args) || /^(on|off)\s+\S+$|^\S+\s+persist$/i.test(args),
		options: (_parts, typed) => [flag.options ?? [], ["persist"]][typed.length] ?? [],
		run: ({ parts }, args) => subagents(parts, args),
	},
	{
		name: "trust",
		usage: "[revoke]",
		about: "Consent to a project's grants",
		fits: isOneWord,
		options: firstOnly("revoke"),
		run: trust,
	},
	SET,
];
