/** Finds the files that `git checkout`, `restore`, `reset`, `rm` and `clean` would overwrite or delete. */
import { basename, join, relative, resolve } from "node:path";
import type { Clean, Revert } from "../shell/git-targets.ts";
import { type Git, listOf, outputOf } from "./git.ts";
import { commitOf, findLeftBehind } from "./loss-commits.ts";
import { expanded, statOf } from "./loss-paths.ts";
import { doom, leaveOut, MOST_FILES, type Scale } from "./loss-scale.ts";

/** No program that the repository names may run, and a submodule has a config of its own. */
export const DIFF = [
	"diff",
	"-z",
	"--no-ext-diff",
	"--no-textconv",
	"--no-renames",
	"--no-relative",
	"--ignore-submodules",
];
const SUBMODULE_MODE = "160000";

export interface Indexed {
	name: string;
	mode: string;
	id: string;
	isConflicted: boolean;
	/** Git has been told not to look at the file, with skip-worktree or assume-unchanged. */
	isHidden: boolean;
}

export const LIST_INDEX = ["ls-files", "-z", "--stage", "-v", "--full-name"];

export function indexedOf(line: string): Indexed {
	const tab = line.indexOf("\t");
	const [tag = "", mode = "", id = "", stage] = line.slice(0, tab).split(" ");
	return { name: line.slice(tab + 1), mode, id, isConflicted: stage !== "0", isHidden: /[Sa-z]/.test(tag) };
}

async function pathspecsOf(scale: Scale, folder: string, specs: string[]): Promise<string[]> {
	const lists = specs.map(async (spec) => {
		if (!scale.isGlob(spec) && !spec.startsWith("~/")) return [spec];
		return (await expanded(scale, folder, spec)).map((path) => relative(folder, path) || ".");
	});
	return (await Promise.all(lists)).flat();
}

/** To write `a/b`, git removes a file or a link named `a`. */
async function inTheWay(top: string, name: string): Promise<string> {
	let path = top;
	for (const part of name.split("/")) {
		path = join(path, part);
		const stats = await statOf(path);
		if (!stats) break;
		if (!stats.isDirectory()) return path;
	}
	return join(top, name);
}

async function sourceAndSpecs(git: Git, folder: string, revert: Revert): Promise<Pick<Revert, "source" | "specs">> {
	const [first, ...rest] = revert.specs;
	if (!revert.mayStartWithSource || first === undefined) return revert;
	// Git makes a branch that so far only a remote has.
	const mayBeNewBranch = revert.isForced && rest.length === 0 && !(await statOf(join(folder, first)));
	const startsWithSource = mayBeNewBranch || (await commitOf(git, first));
	return startsWithSource ? { source: first, specs: rest } : revert;
}

export async function findReverted(scale: Scale, folder: string, revert: Revert): Promise<void> {
	const git = await scale.gitIn(folder);
	const [top, { source, specs: typed }] = await Promise.all([
		outputOf(git, "rev-parse", "--show-toplevel").then((output) => output.replace(/\n$/, "")),
		sourceAndSpecs(git, folder, revert),
	]);
	const isWhole = typed.length === 0;
	const specs = isWhole ? [":/"] : await pathspecsOf(scale, folder, typed);
	const fromIndex = !isWhole && source === undefined && revert.verb !== "rm";
	const commit = fromIndex ? undefined : await commitOf(git, source ?? "HEAD");
	if (source !== undefined && !commit) leaveOut(scale, source, "no such commit is known yet");
	const keepsIndex = fromIndex || (revert.verb === "restore" && !revert.takesIndex);
	// Git refuses a switch that would overwrite a change, but it does overwrite ignored files.
	const isGentle = isWhole && !revert.isForced;
	const differing = (...args: string[]): Promise<string[]> =>
		listOf(git, ...DIFF, "--name-only", ...args, "--", ...specs);
	const [indexed, unstaged, staged, incoming] = await Promise.all([
		listOf(git, ...LIST_INDEX, "--", ...specs).then((lines) => lines.map(indexedOf)),
		isGentle ? [] : differing(),
		isGentle || fromIndex ? [] : differing("--cached"),
		commit ? differing("--cached", ...(isGentle ? ["--diff-filter=D"] : []), commit) : [],
		commit && isWhole && findLeftBehind(scale, folder, commit, revert.verb === "reset"),
	]);
	const submodules = new Set(indexed.filter(({ mode }) => mode === SUBMODULE_MODE).map(({ name }) => name));
	if (submodules.size > 0) {
		scale.isInDoubt = true;
		scale.said.push("Submodules were not looked into.");
	}
	const named = new Set(specs.map((spec) => relative(top, join(folder, spec)).replaceAll("\\", "/")));
	const listed = indexed.filter(
		({ name, isHidden }) => revert.verb === "rm" || named.has(name) || (isHidden && !isGentle),
	);
	const names = new Set([...unstaged, ...staged, ...incoming, ...listed.map(({ name }) => name)]);
	if (names.size > MOST_FILES) throw new Error("git would change too many files");
	const paths = await Promise.all(
		[...names].filter((name) => !submodules.has(name)).map((name) => inTheWay(top, name)),
	);
	for (const path of paths) doom(scale, { path, index: keepsIndex ? "kept" : "lost", mayBeMissing: true });

	const known = [...indexed.map(({ name }) => name), ...names];
	const isMatched = (spec: string): boolean => {
		const name = relative(top, join(folder, spec)).replaceAll("\\", "/");
		const isOpen = name === "" || /[*?[]|^:/.test(spec);
		return known.some((each) => isOpen || each === name || each.startsWith(`${name}/`));
	};
	const unmatched = isWhole ? [] : specs.filter((spec) => !isMatched(spec));
	for (const spec of unmatched.slice(0, 2)) leaveOut(scale, spec, "git knows no such file");
}

export async function findCleaned(scale: Scale, folder: string, clean: Clean): Promise<void> {
	const git = await scale.gitIn(folder);
	// After `git reset --hard &&`, a rule that was never committed no longer spares anything.
	const losesRules = [...scale.doomed.keys()].some((path) => basename(path) === ".gitignore");
	const ignored = losesRules && clean.ignored === "kept" ? "too" : clean.ignored;
	scale.isAtMost ||= ignored !== clean.ignored;
	const rules = { kept: ["--exclude-standard"], too: [], only: ["--exclude-standard", "--ignored"] }[ignored];
	const excludes = clean.excludes.map((pattern) => `--exclude=${pattern}`);
	const specs = await pathspecsOf(scale, folder, clean.specs);
	const names = await listOf(git, "ls-files", "-z", "--others", "--directory", ...rules, ...excludes, "--", ...specs);
	if (names.length > MOST_FILES) throw new Error("git would remove too many files");
	for (const name of names) {
		// Run inside an untracked folder, git names that folder or one above it.
		const isHere = /^(?:\.\.?\/)+$/.test(name);
		if (name.endsWith("/") && !clean.takesFolders && !isHere) continue;
		doom(scale, { path: isHere ? folder : resolve(folder, name), sparesIgnored: ignored === "kept" });
		// An empty folder has no file that would speak against a proof.
		scale.isInDoubt = true;
	}
}
