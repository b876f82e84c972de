/** `/advisor instructions`: the text that every advisor gets, and whose text counts. */
import type { Scope } from "../../config/layer.ts";
import { SETTINGS } from "../../config/table.ts";
import { changeInstructions, editInstructions, showInstructions } from "../panels/instructions.ts";
import { choose, requireDialogs } from "../panels/menu.ts";
import type { Parts, Screen } from "../parts.ts";
import { command, firstWord } from "./command.ts";
import { setFrom } from "./setters.ts";

const USES = ["core", "notices", "platform", "settings"] as const;
type Needs = Parts<(typeof USES)[number]>;

const ACTIONS = ["show", "set", "edit", "clear"];
const MODES = { all: "Yours and the project's", project: "The project's", global: "Yours", none: "Neither" };

async function mode(screen: Screen<Needs>, typed: string): Promise<string | undefined> {
	const { parts, ctx } = screen;
	const now = parts.settings.config.values.instructionsFrom;
	const options = Object.entries(MODES).map(([is, value]) => ({ label: is, value, is, current: is === now }));
	const chosen = typed || !ctx.hasUI ? typed : await choose(screen, "Whose instructions count?", options);
	return chosen === undefined ? undefined : setFrom(parts, "instructionsFrom", chosen);
}

async function instructions(screen: Screen<Needs>, args: string): Promise<string | undefined> {
	const { parts } = screen;
	await parts.settings.reload();
	const [first, afterFirst] = firstWord(args);
	if (first === "mode") return mode(screen, afterFirst);
	const scope: Scope = first === "global" ? "user" : "project";
	const [action, text] = firstWord(scope === "user" ? afterFirst : args);
	if (action === "show") return showInstructions(parts, scope);
	if (action === "clear") return changeInstructions(parts, scope, "");
	if (action === "set" && text) return changeInstructions(parts, scope, text);
	if (action !== "" && action !== "edit")
		throw new Error("instructions takes [global] show, set <text>, edit or clear, or mode <source>.");
	requireDialogs(screen);
	return void (await editInstructions(screen, scope));
}

export const INSTRUCTIONS_COMMAND = command({
	name: "instructions",
	usage: "[global] …",
	about: "Show, set, edit or clear what advisors are told",
	uses: USES,
	fits: (args) => /^(global\s+)?((set|mode)\s|\S+$)/i.test(args),
	options(_parts, [first, second]) {
		if (first === undefined) return [...ACTIONS, "global", "mode"];
		if (second) return [];
		if (first === "mode") return SETTINGS.instructionsFrom.kind.options ?? [];
		return first === "global" ? ACTIONS : [];
	},
	run: instructions,
});
