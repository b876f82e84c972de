/** Values and paths, as the user would type them. */
import { homedir } from "node:os";
import { isAbsolute, relative } from "node:path";
import { isInside } from "../base/paths.ts";
import { type Kind, spelledOut } from "./kinds.ts";
import type { Settings } from "./settings.ts";
import { type Key, SETTINGS } from "./table.ts";

export function showValue(value: unknown): string {
	if (typeof value === "boolean") return value ? "on" : "off";
	if (Array.isArray(value)) return value.join(", ") || "none";
	if (value === "") return "not set";
	return value === null
		? "none"
		: typeof value === "object"
			? JSON.stringify(value).replaceAll('"', "")
			: String(value);
}

/** With its unit, such as `4 min` for 240000. */
export function showSetting(key: Key, value: unknown): string {
	return (SETTINGS[key].kind as Kind<unknown>).show?.(value) ?? showValue(value);
}

export function titleOfSetting(key: Key): string {
	return SETTINGS[key].title ?? spelledOut(key.replace(/Ms$/, "")).replace(/^./, (first) => first.toUpperCase());
}

/** A source that is no path, such as a variable's name, stays as it is. */
export function shortPath(settings: Settings, source: string): string {
	if (!isAbsolute(source)) return source;
	const { cwd } = settings.config;
	if (isInside(cwd, source) && cwd !== homedir()) return `./${relative(cwd, source)}`;
	return isInside(homedir(), source) ? `~/${relative(homedir(), source)}` : source;
}
