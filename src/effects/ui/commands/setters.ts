/** `/advisor set`, and the other advisors' commands that are short for it. */

import { changeSetting, current } from "../../config/change.ts";
import { flag, fold, mapping, nearest, suggestion } from "../../config/kinds.ts";
import type { Scope } from "../../config/layer.ts";
import { namesRoute } from "../../config/roles/route-keys.ts";
import { KEYS, type Key, type RouteKey, SETTINGS } from "../../config/table.ts";
import { CHARS_PER_TOKEN } from "../../model/window.ts";
import { parseSetting } from "../panels/edit-setting.ts";
import { choose } from "../panels/menu.ts";
import type { CommandParts, Parts, Screen } from "../parts.ts";
import { routeOptions, setRoute } from "../roles/set-route.ts";
import { type Command, command, firstWord, isOneWord } from "./command.ts";

const SETTABLE = KEYS.filter((key) => SETTINGS[key].home !== "state" && SETTINGS[key].kind.label !== mapping.label);
const RESET = /^(default|reset|recommended)$/i;

const SCOPES = ["project", "user"] as const;

export function chooseScope(
	screen: Screen<Parts<"core" | "notices" | "platform">>,
	title: string,
): Promise<Scope | undefined> {
	return choose<Scope>(screen, title, [
		{ label: "This project", value: "saved in the project's folder", is: "project" },
		{ label: "User default", value: "for all your projects", is: "user" },
	]);
}

/** Splits `[project|user] [value]`. A scope alone is a value. */
function scopeAndValue(args: string): [Scope | undefined, string] {
	const [word, rest] = firstWord(args);
	const scope = rest ? SCOPES.find((known) => known === word) : undefined;
	return [scope, scope ? rest : args];
}

function parseTyped(key: Key | RouteKey, typed: string, convert = (text: string): unknown => text): unknown {
	return RESET.test(typed) ? undefined : parseSetting(key, convert(typed.replace(/^(["'])(.*)\1$/s, "$2")));
}

/** Takes `[project|user] [value]`. Without a value it shows the setting. */
export function setFrom(
	{ settings }: Parts<"settings">,
	key: Key,
	args: string,
	convert?: (typed: string) => unknown,
): Promise<string> | string {
	const [scope = "user", typed] = scopeAndValue(args);
	if (!typed) return `${current(settings, key)}. It takes ${SETTINGS[key].kind.label}.`;
	return changeSetting(settings, scope, key, parseTyped(key, typed, convert));
}

/** Whether the words are `[project|user] <value>`, for a value of one word or a number with its unit. */
function isValue(args: string): boolean {
	const value = args.replace(/^(project|user)\s+/i, "");
	return isOneWord(value) || /^\d\S*\s+\S+$|^[{["']/.test(value);
}

function keyCalled(name: string): Key | undefined {
	return (
		SETTABLE.find((known) => fold(known) === fold(name)) ??
		SETTABLE.find((known) => fold(known).endsWith(`.${fold(name)}`) && name !== "enabled")
	);
}

export const SET = command({
	name: "set",
	usage: "<key> [project] <value>",
	about: "Save one setting",
	uses: ["core", "models", "roles", "settings"],
	fits(args) {
		const [name, rest] = firstWord(args);
		return (
			namesRoute(name.includes(".") ? name : "") || Boolean(keyCalled(name) ?? nearest(name, SETTABLE)) || isValue(rest)
		);
	},
	options(parts, [name, ...rest]) {
		if (name === undefined)
			return [...SETTABLE.map((word) => ({ word, about: SETTINGS[word].about })), ...routeOptions(parts)];
		if (namesRoute(name)) return rest.length === 0 ? routeOptions(parts, name) : [];
		const key = SETTABLE.find((known) => fold(known) === fold(name));
		return key && rest.length === 0 ? [...(SETTINGS[key].kind.options ?? []), "default"] : [];
	},
	run({ parts }, args) {
		const [name, rest] = firstWord(args);
		if (namesRoute(name)) {
			const [scope, typed] = scopeAndValue(rest);
			if (scope === "project") throw new Error("Routes are user settings and have no project scope.");
			// A profile's name keeps its case.
			return setRoute(parts, args.trim().slice(0, name.length), typed ? (key) => parseTyped(key, typed) : undefined);
		}
		const key = keyCalled(name);
		if (!key)
			throw new Error(
				name ? `"${name}" is not a setting.${suggestion(name, SETTABLE)}` : "Name a setting. Tab lists them.",
			);
		return setFrom(parts, key, rest);
	},
});

function setter(
	name: string,
	key: Key,
	convert?: (typed: string) => unknown,
	options = SETTINGS[key].kind.options,
): Command<Parts<"settings">> {
	return command({
		name,
		usage: "[value]",
		about: `Set ${key}`,
		uses: ["settings"],
		fits: isValue,
		options: (_parts, typed) => (typed.length === 0 ? (options ?? []) : []),
		run: ({ parts }, args) => setFrom(parts, key, args, convert),
	});
}

/** An automatic consult is often wanted in one project only, so these ask where to save. */
function consultSetter(name: string, key: Key, options?: string[]): Command<CommandParts> {
	const scopeFirst = (args: string): string => args.replace(/^(\S+)\s+(project|user)$/i, "$2 $1");
	return command({
		...setter(name, key, undefined, options),
		uses: ["core", "notices", "platform", "settings"],
		fits: (args) => isValue(scopeFirst(args)),
		async run(screen, args) {
			const { parts, ctx } = screen;
			const [given, typed] = scopeAndValue(scopeFirst(args));
			if (!typed) return setFrom(parts, key, "");
			const value = parseTyped(key, typed);
			const scope = given ?? (ctx.hasUI ? await chooseScope(screen, "Save it where?") : "user");
			if (!scope) return undefined;
			const answer = await changeSetting(parts.settings, scope, key, value);
			if (!value || parts.settings.config.consultRoute) return answer;
			return `${answer}\nNothing is sent until you choose a model for second opinions: /${parts.platform.command} model consult`;
		},
	});
}

/** Its argument is in characters, so it answers in characters too, also while the budget is in tokens. */
const CONTEXT = command({
	...setter("context", "contextChars"),
	uses: ["settings"],
	async run({ parts }, args) {
		const answer = await setFrom(parts, "contextChars", args);
		if (parts.settings.config.values.contextChars !== null) return answer;
		const chars = parts.settings.config.values.contextTokens * CHARS_PER_TOKEN;
		return `${answer}\nA whole request may take about ${chars} characters, because ${current(parts.settings, "contextTokens")}.`;
	},
});

/** Takes on or off, and also the levels that the bare command lists. */
function interruptLevel(typed: string): string {
	if (SETTINGS["delivery.interruptFrom"].kind.options?.includes(typed.toLowerCase())) return typed;
	return flag.parse(typed) ? "nit" : "concern";
}

export const SETTER_COMMANDS: Command<CommandParts>[] = [
	setter("main", "main"),
	setter("severity", "delivery.minSeverity"),
	setter("maxnotes", "maxNotesPerUpdate"),
	setter("interrupt", "delivery.notifyBlockers"),
	setter("interrupting", "delivery.interruptFrom", interruptLevel, flag.options),
	setter("sync", "syncBacklog"),
	CONTEXT,
	setter("rounds", "maxToolRounds"),
	setter("turns", "maxBehind", (typed) => (typed.toLowerCase() === "every" ? 1 : typed)),
	setter("cache", "cacheRetention"),
	consultSetter("on-done", "consult.onDone"),
	consultSetter("when-stuck", "consult.whenStuck", ["off", "3", "5"]),
];
