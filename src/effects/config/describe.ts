/** Values and paths, as the user would type them. */
import { homedir } from "node:os";
import { isAbsolute, relative } from "node:path";
import { isInside } from "../base/paths.ts";
import type { Settings } from "./settings.ts";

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

/** A source that is no path, such as a variable's name, stays as it is. */
export function shortPath(settings: Settings, source: string): string {
	if (!isAbsolute(source)) return source;
	const { cwd } = settings.config;
	if (isInside(cwd, source) && cwd !== homedir()) return `./${relative(cwd, source)}`;
	return isInside(homedir(), source) ? `~/${relative(homedir(), source)}` : source;
}
