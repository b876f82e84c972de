/** Values and paths, as the user would type them. */
import { homedir } from "node:os";
import { isAbsolute, relative } from "node:path";
import { isInside } from "../base/paths.ts";
import { spelledOut } from "./kinds.ts";
import type { Settings } from "./settings.ts";
import { type Key, type RouteKey, settingOf } from "./table.ts";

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
export function showSetting(key: Key | RouteKey, value: unknown): string {
	if (value === undefined) return showValue("");
	return settingOf(key).kind.show?.(value) ?? showValue(value);
}

export function titleOfSetting(key: Key | RouteKey): string {
	return settingOf(key).title ?? spelledOut(key.replace(/Ms$/, "")).replace(/^./, (first) => first.toUpperCase());
}

/** A source that is no path, such as a variable's name, stays as it is. */
export function shortPath(settings: Settings, source: string): string {
	if (!isAbsolute(source)) return source;
	const { cwd } = settings.config;
	if (isInside(cwd, source) && cwd !== homedir()) return `./${relative(cwd, source)}`;
	return isInside(homedir(), source) ? `~/${relative(homedir(), source)}` : source;
}
