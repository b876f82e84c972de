/** Weighs a risky call: what it would lose, from the file system and git. The call itself is never run. */
import { realpath } from "node:fs/promises";
import { absolute } from "../base/paths.ts";
import { messageOf } from "../base/text.ts";
import type { Project } from "../ports.ts";
import { COMPUTED, IS_COMPUTED, isProvable, type Target, targetsOf } from "../shell/targets.ts";
import type { Call } from "../transcript/call.ts";
import { type Git, openGit } from "./git.ts";
import { findBranches, findPushedOver, findStashes } from "./loss-commits.ts";
import { factsOf } from "./loss-facts.ts";
import { findCleaned, findReverted } from "./loss-git.ts";
import { keepOutermost, weighFiles } from "./loss-held.ts";
import { originOf } from "./loss-origin.ts";
import { findFiles, findFound, realOf, statOf, UNDECODED } from "./loss-paths.ts";
import { leaveOut, offLimits, type Scale, shown, type Weighed } from "./loss-scale.ts";

/** It leaves time to word the answer within three seconds. Most calls take a few dozen milliseconds. */
const LONGEST_MS = 2900;
/** Each of them may cost a run of git. */
const MOST_ORIGINS = 10;

export interface Loss {
	/** True only on proof. */
	isHarmless: boolean;
	/** Short sentences for the advisor and the user alike, without any file's content. */
	facts: string[];
	/** The absolute paths in the project that would be deleted, emptied or overwritten. A folder stands for all in it. */
	paths: string[];
	/** A phrase for each target that is not among the paths, with the reason. */
	unreached: string[];
	/** The commits that would lose their name, each with the git command that brings it back. */
	commits: { name: string; id: string; restore: string }[];
}

export type Stakes = Pick<Loss, "paths" | "unreached" | "commits">;

export interface Where {
	project: Pick<Project, "exec">;
	cwd: string;
	root: string;
	/** The time of the user's latest prompt. */
	promptedAt: number;
	/** The agent's calls since then. */
	ownEdits: Call[];
}

async function folderOf(scale: Scale, start: string, target: Target): Promise<string | undefined> {
	const typed = target.folder ?? ".";
	const specs = target.kind === "files" || target.kind === "found" ? target.specs : [];
	const isAnywhere = specs.length > 0 && specs.every((spec) => /^[/~]/.test(spec));
	const folder = COMPUTED.test(typed) ? undefined : await realOf(absolute(start, typed));
	if (folder || isAnywhere) return folder ?? scale.cwd;
	if (COMPUTED.test(typed)) leaveOut(scale, specs.join(" ") || "what git changes", "its folder is computed");
	else leaveOut(scale, typed, "no such folder yet, so the command may run elsewhere");
	return undefined;
}

async function find(scale: Scale, start: string, target: Target): Promise<void> {
	if (target.kind === "unreached") return leaveOut(scale, target.what, target.why);
	const folder = await folderOf(scale, start, target);
	if (!folder) return;
	if (target.isPrepared) scale.isAtMost = true;
	if (target.kind === "files") return findFiles(scale, folder, target);
	if (target.kind === "found") return findFound(scale, folder, target);
	if (target.kind === "worktree") return findFiles(scale, folder, { ...target, kind: "files", how: "delete" });
	const why = folder === scale.root ? undefined : offLimits(scale, folder);
	if (why) return leaveOut(scale, folder, why);
	switch (target.kind) {
		case "revert":
			return findReverted(scale, folder, target);
		case "clean":
			return findCleaned(scale, folder, target);
		case "stash":
			return findStashes(scale, folder, target.name);
		case "branches":
			return findBranches(scale, folder, target.names);
		case "push":
			return findPushedOver(scale, folder, target);
	}
}

function whatOf(target: Target): string {
	if (target.kind === "unreached") return target.what;
	return ("specs" in target && target.specs.join(" ")) || "what git changes";
}

function reasonOf(error: unknown): string {
	return shown(messageOf(error).replace(/^fatal: /, ""));
}

function emptyScale(call: Call, where: Omit<Where, "ownEdits">, signal: AbortSignal, ms: number): Scale {
	const { project, cwd, root, promptedAt } = where;
	const gits = new Map<string, Promise<Git>>();
	function gitIn(folder: string): Promise<Git> {
		const git = gits.get(folder) ?? openGit(project, folder, signal, ms);
		gits.set(folder, git);
		return git;
	}
	const globs = new Set(call.line?.globs);
	const found = { doomed: new Map(), files: [], missing: [], unreached: [], commits: [], said: [] };
	const isGlob = (word: string): boolean => globs.has(word);
	return { cwd, root, promptedAt, signal, gitIn, isGlob, ...found, isAtMost: false, isInDoubt: false };
}

function isProved(call: Call, scale: Scale): boolean {
	// Another tool's `command` may run anywhere, and a variable may point git or `cd` at another place.
	const isPlain = call.kind === "shell" && Object.keys(call.env).length === 0 && !!call.line && isProvable(call.line);
	const doubts = [...scale.missing, ...scale.unreached, ...scale.commits, ...scale.said];
	const isAllHeld = scale.files.every(({ state }) => state === "held" || state === "conflicted");
	return isPlain && isAllHeld && doubts.length === 0 && !scale.isInDoubt && !scale.isAtMost;
}

/** Finds the targets, and then runs `next`. It ends when the time is up, and gives the reason if it did not get through. */
async function search(
	call: Call,
	where: Omit<Where, "ownEdits">,
	signal: AbortSignal,
	ms: number,
	next: (scale: Scale) => Promise<void>,
): Promise<{ scale: Scale; failure?: string }> {
	const clock = new AbortController();
	const timer = setTimeout(() => clock.abort(), ms);
	const limit = AbortSignal.any([signal, clock.signal]);
	const scale = emptyScale(call, where, limit, ms);
	let waiting: Target[] = [];

	async function look(): Promise<void> {
		waiting = call.line ? targetsOf(call.line) : [];
		if (waiting.length === 0) return leaveOut(scale, "what it changes", "it names no files");
		[scale.cwd, scale.root] = await Promise.all([realpath(where.cwd), realpath(where.root)]);
		if (COMPUTED.test(call.folder ?? "")) return leaveOut(scale, call.folder ?? "", IS_COMPUTED);
		const start = absolute(where.cwd, call.folder ?? ".");
		for (const target of waiting) {
			limit.throwIfAborted();
			await find(scale, start, target).catch((error) => leaveOut(scale, whatOf(target), reasonOf(error)));
			waiting = waiting.slice(1);
		}
		await next(scale);
	}

	const late = "there was no answer in time";
	const failure = await new Promise<string | undefined>((resolve) => {
		if (limit.aborted) resolve(late);
		limit.addEventListener("abort", () => resolve(late));
		look().then(
			() => resolve(undefined),
			(error) => resolve(reasonOf(error)),
		);
	});
	clearTimeout(timer);
	if (failure) {
		for (const target of waiting) leaveOut(scale, whatOf(target), failure);
		if (waiting.length === 0) scale.said.unshift(`Not everything could be found out: ${failure}.`);
	}
	return { scale, failure };
}

/** Copies, since work that was cut short may still add to the lists. */
function stakesOf({ doomed, unreached, commits }: Scale): Stakes {
	return { paths: [...doomed.keys()], unreached: [...new Set(unreached)], commits: [...commits] };
}

async function keepPresent(scale: Scale): Promise<void> {
	const paths = keepOutermost(scale).map(({ path }) => path);
	// Whoever copies a path finds the name behind undecoded bytes, and says why a path cannot be read.
	const present = await Promise.all(paths.map((path) => path.includes(UNDECODED) || statOf(path).catch(() => true)));
	for (const [at, path] of paths.entries()) if (!present[at]) scale.doomed.delete(path);
}

/**
 * What a call would destroy, for a rescue copy. It reads no file and walks no target, so a folder is listed however
 * large it is. It never throws, and answers within three seconds.
 */
export async function listStakes(
	call: Call,
	where: Pick<Where, "project" | "cwd" | "root">,
	signal: AbortSignal,
	ms = LONGEST_MS,
): Promise<Stakes> {
	const { scale } = await search(call, { ...where, promptedAt: 0 }, signal, ms, keepPresent);
	return stakesOf(scale);
}

/** It never throws, and answers within three seconds with what it has found by then. */
export async function weigh(call: Call, where: Where, signal: AbortSignal, ms = LONGEST_MS): Promise<Loss> {
	const origins = new Map<Weighed, string>();
	const { scale, failure } = await search(call, where, signal, ms, async (scale) => {
		await weighFiles(scale);
		const others = where.ownEdits.filter(({ id }) => id !== call.id);
		const changed = scale.files.filter(({ state }) => state === "changed");
		const compared = new Set(changed.filter(({ isUntouched }) => !isUntouched).slice(0, MOST_ORIGINS));
		const told = changed.filter((file) => file.isUntouched || compared.has(file));
		await Promise.allSettled(told.map(async (file) => origins.set(file, await originOf(file, others, scale.cwd))));
	});
	const isHarmless = !failure && isProved(call, scale);
	const facts = factsOf(scale, origins);
	return {
		isHarmless,
		facts:
			facts.length > 0
				? facts
				: [isHarmless ? "There is nothing for it to discard." : "No file was found that it would destroy."],
		...stakesOf(scale),
	};
}
