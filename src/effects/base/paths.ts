import { existsSync, lstatSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

/** The home directory at the start of a path, as Bash, cmd and PowerShell spell it. */
export const HOME = /^(?:~|\$HOME|\$\{HOME\}|%(?:USERPROFILE|HOME)%|\$env:(?:USERPROFILE|HOME))(?=$|[/\\])/i;

export function absolute(base: string, typed: string): string {
	return resolve(
		base,
		typed.replace(/^~(?=$|[/\\])/, () => homedir()),
	);
}

/** Where a typed path really leads, also if its last parts do not exist yet. A dangling link throws. */
export function realPath(base: string, typed: string): string {
	const path = absolute(base, typed);
	const present = existsSync(path) || (existsSync(dirname(path)) && lstatSync(path, { throwIfNoEntry: false }));
	return present ? realpathSync.native(path) : join(realPath(base, dirname(path)), basename(path));
}

/** What a path given to a file tool may mean. pi 1.11 takes it as written. Older ones and Oh My Pi drop a leading `@`. */
export function meaningsOf(typed: string): string[] {
	return typed.startsWith("@") ? [typed, typed.slice(1)] : [typed];
}

export function isInside(root: string, path: string): boolean {
	const way = relative(root, path);
	return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Where a config file leads, if it or its `.pi` or `.omp` folder is a link. */
export function linkTarget(path: string): string | undefined {
	const folder = dirname(path).replace(/[/\\]\.(pi|omp)$/, "");
	const real = realPath(folder, path);
	return real === join(realPath(folder, "."), relative(folder, path)) ? undefined : real;
}
