/** `/advisor set`, and the other advisors' commands that are short for it. */

import { shortPath, showValue } from "../../config/describe.ts";
import { charsToTokens } from "../../config/foreign.ts";
import { flag, fold, mapping, nearest, suggestion } from "../../config/kinds.ts";
import type { Scope } from "../../config/layer.ts";
import { saveSetting } from "../../config/save.ts";
import { JSON_KEYS, KEYS, type Key, SETTINGS } from "../../config/table.ts";
import { parseSetting } from "../panels/edit-setting.ts";
import type { Parts } from "../parts.ts";
import { type Command, firstWord, isOneWord } from "./command.ts";

type Needs = Parts<"settings">;

const SETTABLE = KEYS.filter((key) => SETTINGS[key].home !== "state" && SETTINGS[key].kind.label !== mapping.label);
const RESET = /^(default|reset|recommended)$/i;

function current(parts: Needs, key: Key): string {
	const { values, sources } = parts.settings.config;
	return `${key} is ${showValue(values[key])} (${shortPath(parts.settings, sources[key] ?? "default")})`;
}

/** `undefined` removes the key. Returns what to tell the user, which includes whatever overrides it. */
export async function save(parts: Needs, scope: Scope, key: Key, value: unknown): Promise<string> {
	if (scope === "project" && JSON_KEYS.includes(key))
		throw new Error(`"${key}" is a user setting and has no project scope.`);
	const path = await saveSetting(parts.settings, scope, key, value);
	const { sources, advisors } = parts.settings.config;
	if (value === undefined) return `Removed from ${shortPath(parts.settings, path)}. Now ${current(parts, key)}.`;
	const own = advisors.filter(
		(advisor) =>
			advisor.source && showValue(advisor.values[key]) !== showValue(value) && advisor.sources[key] === advisor.source,
	);
	return [
		`Saved ${key}: ${showValue(value)} in ${shortPath(parts.settings, path)}.`,
		...(sources[key] === path ? [] : [`Here ${current(parts, key)}.`]),
		...own.map(({ name, values }) => `Advisor "${name}" keeps its own value, ${showValue(values[key])}.`),
	].join("\n");
}

/** Takes `[project|user] [value]`. Without a value it shows the setting. */
export function setFrom(
	parts: Needs,
	key: Key,
	args: string,
	convert = (typed: string): unknown => typed,
): Promise<string> | string {
	const [word, rest] = firstWord(args);
	const scoped = (word === "project" || word === "user") && rest !== "";
	const typed = scoped ? rest : args;
	if (!typed) return `${current(parts, key)}. It takes ${SETTINGS[key].kind.label}.`;
	const unquoted = typed.replace(/^(["'])(.*)\1$/s, "$2");
	return save(parts, scoped ? word : "user", key, RESET.test(typed) ? undefined : parseSetting(key, convert(unquoted)));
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

export const SET: Command<Needs> = {
	name: "set",
	usage: "<key> [project] <value>",
	about: "Save one setting",
	fits(args) {
		const [name, rest] = firstWord(args);
		return Boolean(keyCalled(name) ?? nearest(name, SETTABLE)) || isValue(rest);
	},
	options(_parts, [name, ...rest]) {
		if (name === undefined) return SETTABLE.map((word) => ({ word, about: SETTINGS[word].about }));
		const key = SETTABLE.find((known) => fold(known) === fold(name));
		return key && rest.length === 0 ? [...(SETTINGS[key].kind.options ?? []), "default"] : [];
	},
	run({ parts }, args) {
		const [name, rest] = firstWord(args);
		const key = keyCalled(name);
		if (!key)
			throw new Error(
				name ? `"${name}" is not a setting.${suggestion(name, SETTABLE)}` : "Name a setting. Tab lists them.",
			);
		return setFrom(parts, key, rest);
	},
};

function setter(
	name: string,
	key: Key,
	convert?: (typed: string) => unknown,
	options = SETTINGS[key].kind.options,
): Command<Needs> {
	return {
		name,
		usage: "[value]",
		about: `Set ${key}`,
		fits: isValue,
		options: (_parts, typed) => (typed.length === 0 ? (options ?? []) : []),
		run: ({ parts }, args) => setFrom(parts, key, args, convert),
	};
}

export const SETTER_COMMANDS: Command<Needs>[] = [
	setter("main", "main"),
	setter("severity", "delivery.minSeverity"),
	setter("maxnotes", "maxNotesPerUpdate"),
	setter("interrupt", "delivery.notifyBlockers"),
	setter("interrupting", "delivery.interruptFrom", (typed) => (flag.parse(typed) ? "nit" : "concern"), flag.options),
	setter("sync", "syncBacklog"),
	// Its argument is in characters, as it is in the advisor that it comes from.
	setter("context", "contextTokens", charsToTokens),
	setter("rounds", "maxToolRounds"),
	setter("turns", "maxBehind", (typed) => (typed.toLowerCase() === "every" ? 1 : typed)),
	setter("cache", "cacheRetention"),
	setter("on-done", "consult.onDone"),
	setter("when-stuck", "consult.whenStuck"),
];
