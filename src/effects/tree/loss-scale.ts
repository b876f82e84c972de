/** What one weighing has found so far. Its parts write here, so that an answer is ready whenever time runs out. */
import { homedir } from "node:os";
import { dirname, relative } from "node:path";
import { isInside } from "../base/paths.ts";
import { cut, oneLine } from "../base/text.ts";
import type { Git } from "./git.ts";

export const MOST_FILES = 5000;
const LONGEST_NAME_CHARS = 80;

/** A file or folder that the call would delete or overwrite. */
export interface Doomed {
	path: string;
	/** What git would still have afterwards. `git checkout -- x` keeps the index, and `git reset --hard` does not. */
	index?: "kept" | "lost";
	/** It need not exist. A file that git brings back may have staged changes all the same. */
	mayBeMissing?: boolean;
	sparesIgnored?: boolean;
}

export type State =
	| "held"
	| "conflicted"
	| "changed"
	| "staged"
	| "filtered"
	| "untracked"
	| "ignored"
	| "noGit"
	| "repository"
	| "unknown";

export interface Weighed {
	path: string;
	/** The path of the doomed file or folder that it belongs to. */
	target: string;
	state: State;
	bytes: number;
	/** Whether it was last written, and whether it was made, before the prompt. */
	isUntouched: boolean;
	isOld: boolean;
	lines?: { added: number; removed: number };
	/** Reads the version that git would still have. */
	readBase?: () => Promise<string>;
}

export interface Scale {
	/** Both with their links resolved. */
	cwd: string;
	root: string;
	promptedAt: number;
	signal: AbortSignal;
	isGlob(word: string): boolean;
	gitIn(folder: string): Promise<Git>;
	doomed: Map<string, Doomed>;
	files: Weighed[];
	missing: string[];
	unreached: string[];
	commits: { name: string; id: string; restore: string }[];
	/** The facts that are not about files. */
	said: string[];
	/** The command may spare some of what is listed. */
	isAtMost: boolean;
	/** Something rules out a proof, though no file shows it. */
	isInDoubt: boolean;
}

export function shown(text: string): string {
	return cut(oneLine(text), LONGEST_NAME_CHARS);
}

export function nameOf({ cwd, root }: Scale, path: string): string {
	return shown(isInside(root, path) ? relative(cwd, path) || "." : path);
}

export function leaveOut(scale: Scale, what: string, why: string): void {
	scale.unreached.push(`${shown(what)} (${why})`);
}

/** Why a path must not be walked, if it must not. */
export function offLimits({ root }: Pick<Scale, "root">, path: string): string | undefined {
	if (dirname(path) === path) return "the whole file system";
	if (path === homedir()) return "the home folder";
	if (isInside(root, path)) return undefined;
	return isInside(path, root) ? "it holds the whole project" : "outside the project";
}

export function doom(scale: Scale, doomed: Doomed): void {
	const why = offLimits(scale, doomed.path);
	if (why) leaveOut(scale, doomed.path, why);
	else if (!scale.doomed.has(doomed.path) || doomed.index !== "kept") scale.doomed.set(doomed.path, doomed);
}
