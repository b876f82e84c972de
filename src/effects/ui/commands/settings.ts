/** Commands that open an editor or save a choice. */
import { CONSULTANT, TRIGGERS } from "../../../machines/vocabulary.ts";
import type { App } from "../../app.ts";
import { choice, flag, suggestion } from "../../config/kinds.ts";
import type { Scope } from "../../config/layer.ts";
import { FOLLOW_CHAT, nameOf, splitChain, splitLevel } from "../../config/routes.ts";
import { fileOf, saveConsent, saveInstructions } from "../../config/save.ts";
import { SETTINGS, THINKING_LEVELS } from "../../config/table.ts";
import { rememberSwitch } from "../../config/process-switch.ts";
import { shortPath } from "../../config/describe.ts";
import { parseSetting } from "../panels/edit-setting.ts";
import { choose, chooseMany, requireDialogs, type Screen } from "../panels/menu.ts";
import { pickModel, saveModel } from "../panels/model-picker.ts";
import { editInstructions, editRoster, instructionsAt } from "../panels/roster.ts";
import { showSettings } from "../panels/settings.ts";
import { sealNotice } from "../../config/sealed.ts";
import { type Command, firstOnly, firstWord } from "./command.ts";
import { setSubagents } from "./session.ts";
import { SET, save, setFrom } from "./setters.ts";

const MODEL_SCOPES = ["session", "project", "user"] as const;

export function chooseScope(screen: Screen, title: string): Promise<Scope | undefined> {
	return choose<Scope>(screen, title, [
		{ label: "This project", is: "project" },
		{ label: "User default", is: "user" },
	]);
}

/** The selector with each model under its full name, so that a loose match cannot drift later. */
function checked({ app, ctx }: Screen, selector: string): string {
	const links = splitChain(selector).map((link) => {
		const { name, level } = splitLevel(link);
		const found = app.host.findModel(name);
		const full = name.toLowerCase() === FOLLOW_CHAT ? FOLLOW_CHAT : found && nameOf(found);
		if (!full)
			throw new Error(
				`"${name}" is unknown or has no credentials.${suggestion(name, ctx.modelRegistry.getAvailable().map(nameOf))}`,
			);
		return level ? `${full}:${level}` : full;
	});
	return links.join(",");
}

async function model(screen: Screen, args: string): Promise<string | undefined> {
	const { app } = screen;
	const [first, afterFirst] = firstWord(args);
	const forConsults = first === "consult";
	const [word, rest] = firstWord(forConsults ? afterFirst : args);
	const given = MODEL_SCOPES.find((scope) => scope === word);
	const selector = given ? rest : forConsults ? afterFirst : args;
	const scope = given ?? (selector || forConsults ? "user" : "project");
	const { advisors } = app.settings.config;
	const sole = forConsults ? CONSULTANT : advisors.length === 1 ? advisors[0]?.id : undefined;
	if (selector && (sole || scope !== "session")) return saveModel(app, sole, scope, checked(screen, selector));
	const id =
		sole ??
		(await choose(
			screen,
			"Which advisor?",
			advisors.map(({ id, name, routes }) => ({ label: name, value: routes[0]?.id, is: id })),
		));
	if (id && selector) return saveModel(app, id, scope, checked(screen, selector));
	return id ? void (await pickModel(screen, id, scope)) : undefined;
}

function thinking({ app }: Screen, typed: string): Promise<string> | string {
	const { advisors, values } = app.settings.config;
	if (!typed) return advisors.map(({ name, routes }) => `${name}: ${routes[0]?.thinking ?? "no model"}`).join("\n");
	const level = choice(THINKING_LEVELS, { on: "medium" }).parse(typed);
	const sole = advisors.length === 1 ? advisors[0] : undefined;
	const chain = splitChain((sole?.values ?? values).model || FOLLOW_CHAT).map(
		(link) => `${splitLevel(link).name}:${level}`,
	);
	const scope = app.settings.config.layers.find(({ source }) => source === sole?.sources.model)?.scope ?? "user";
	return saveModel(app, sole?.id, scope, chain.join(","));
}

async function triggers(screen: Screen, name: string): Promise<string | undefined> {
	const now = screen.app.settings.config.values.triggers;
	const [one] = name ? SETTINGS.triggers.kind.parse([name]) : [];
	const toggled = one && (now.includes(one) ? now.filter((other) => other !== one) : [...now, one]);
	const next = toggled ?? (await chooseMany(screen, "Review triggers", TRIGGERS, now));
	if (next?.length === 0) throw new Error("At least one trigger must stay on.");
	return next && save(screen.app, "user", "triggers", next);
}

async function instructions(screen: Screen, args: string): Promise<string | undefined> {
	const { app } = screen;
	const [first, afterFirst] = firstWord(args);
	if (first === "mode") return setFrom(app, "instructionsFrom", afterFirst);
	const scope = first === "global" ? "user" : "project";
	const [action, text] = firstWord(scope === "user" ? afterFirst : args);
	await app.settings.reload();
	const others = app.settings.config.layers.filter(
		(layer) => layer.scope === scope && layer.instructions && layer.source !== fileOf(app, scope, "md"),
	);
	const elsewhere = others
		.map(
			({ source, instructions }) => `\n\nAlso in ${shortPath(app, source)}, which is edited by hand:\n${instructions}`,
		)
		.join("");
	if (action === "show") return `${instructionsAt(app, scope)}${elsewhere}`.trim() || "There are no instructions yet.";
	if (action === "clear" || (action === "set" && text)) {
		return `Saved in ${shortPath(app, await saveInstructions(app, scope, action === "set" ? text : ""))}.${elsewhere}`;
	}
	if (action !== "" && action !== "edit")
		throw new Error("instructions takes [global] show, set <text>, edit or clear, or mode <source>.");
	requireDialogs(screen);
	return void (await editInstructions(screen, scope));
}

async function trust({ app, ctx }: Screen, word: string): Promise<string> {
	if (word && word.toLowerCase() !== "revoke") throw new Error('trust takes nothing, or "revoke".');
	if (word) return saveConsent(app, undefined).then(() => "Your consent for this project is withdrawn.");
	if (app.host.trust() === "distrusted")
		throw new Error("pi distrusts this project, so its files are ignored. Trust it in pi first.");
	await app.settings.reload();
	const grants = [...app.settings.config.grants];
	const asked = grants
		.filter(([, allowed]) => !allowed)
		.map(([grant]) => `- ${grant}`)
		.join("\n");
	if (!asked) return "This project asks for nothing that lacks your consent.";
	if (ctx.hasUI && !(await ctx.ui.confirm("Let this project's advisors do this, unattended?", asked)))
		return "Nothing was granted.";
	await saveConsent(
		app,
		grants.map(([grant]) => grant),
	);
	return `This project's advisors may now:\n${asked}`;
}

function savedSwitch(on: boolean): Command["run"] {
	return async ({ app }) => {
		const answer = await save(app, "user", "main", on);
		rememberSwitch(on ? undefined : false);
		app.runtime.dispatch({ type: "user.switched", on: on ? null : false });
		const { onDone, whenStuck } = app.runtime.state.ledger.policy.consult;
		const consults =
			onDone || whenStuck > 0 ? " Automatic consults return in the next process, unless you unset them." : "";
		if (on) return ["The advisor watches by default.", answer, ...sealNotice(app)].join("\n");
		return `The watcher stays off, also in later sessions.${consults}\n${answer}`;
	};
}

async function subagents(app: App, args: string): Promise<string> {
	const [word, rest] = firstWord(args);
	if (!word) return setFrom(app, "subagents", "");
	if (rest && rest.toLowerCase() !== "persist")
		throw new Error('subagents takes on or off, and then optionally "persist".');
	const on = parseSetting("subagents", word) === true;
	const saved = rest && (await save(app, "project", "subagents", on));
	await setSubagents(app, on);
	return `Advisors are ${on ? "on" : "off"} in subagents that this process starts.\n${saved.split("\n")[0]}`.trim();
}

export const SETTINGS_COMMANDS: Command[] = [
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
		options(app, typed) {
			const scopes = typed.every((word) => word === "consult")
				? [...MODEL_SCOPES, ...(typed.length === 0 ? ["consult"] : [])]
				: [];
			return typed.some((word) => word.includes("/"))
				? []
				: [...scopes, ...app.host.ctx.modelRegistry.getAvailable().map(nameOf)];
		},
		run: model,
	},
	{
		name: "thinking",
		usage: "[level]",
		about: "Set the thinking level",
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
		options(_app, [first, second]) {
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
		options: firstOnly(...TRIGGERS),
		run: triggers,
	},
	{
		name: "subagents",
		usage: "on|off [persist]",
		about: "Watch in subagents too",
		options: (_app, typed) => [flag.options ?? [], ["persist"]][typed.length] ?? [],
		run: ({ app }, args) => subagents(app, args),
	},
	{
		name: "trust",
		usage: "[revoke]",
		about: "Consent to a project's grants",
		options: firstOnly("revoke"),
		run: trust,
	},
	SET,
];
