/** Tells the files that are the agent's work from its scratch scripts, logs and other leftovers. */
import { basename, relative, resolve } from "node:path";
import { absolute, isInside } from "../base/paths.ts";
import { isDisposable } from "../shell/disposable.ts";
import type { FileChange } from "../shell/files.ts";
import { programsOf } from "../shell/programs.ts";
import { type Call, changesMadeBy } from "./call.ts";

export interface ProjectFolders {
	root: string;
	cwd: string;
}

const NO_CODE =
	/\.(?:md|txt|rst|log|out|patch|diff|bak|backup|orig|rej)$|~$|(?:^|\/)(?:AUTHORS|CHANGES|CHANGELOG|LICENSE|README)$/i;
export const SOURCE_FILE =
	/^[^*]*\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|php|cs|[ch](?:pp|c)?|vue|svelte|exs?|sh)$/;
const SCRATCH_NAME = /(?:^|[._-])(?:repro\w*|debug|scratch|te?mp|try|verify|demo)(?:[._-]|\d|$)/i;
const INTERPRETER = /^(?:python[\d.]*|node|bun|deno|tsx|ruby|perl|php|(?:ba|z)?sh)$/;

/** Whether a call runs the file as a script of its own, as in `python check.py`. */
function runsAsScript({ line }: Call, name: string): boolean {
	return (line?.commands ?? []).some((command) => {
		const program = programsOf(command).programs.at(-1);
		const script = program && INTERPRETER.test(program.name) ? program.words[0] : program?.path;
		return script !== undefined && basename(script) === name;
	});
}

/** The names of the files and folders that these calls made before doing anything else to them. */
export function createdBy(calls: Call[]): Set<string> {
	const first = new Map<string, FileChange>();
	for (const change of calls.flatMap(changesMadeBy).reverse()) first.set(basename(change.path), change);
	const files = [...first].flatMap(([name, { how }]) => (how === "write" ? name : []));
	const commands = calls.flatMap(({ line }) => line?.commands ?? []);
	const folders = commands.flatMap(({ name, words }) => (name === "mkdir" ? words.map((word) => basename(word)) : []));
	return new Set([...files, ...folders]);
}

export function isInProject(path: string, folders?: ProjectFolders): boolean {
	if (!folders) return !path.startsWith("/tmp/");
	return !path.startsWith("$") && isInside(resolve(folders.root), absolute(folders.cwd, path));
}

/** The files of the project that these calls changed, without those that they made and deleted again. */
export function keptChanges(calls: Call[], folders: ProjectFolders): string[] {
	const changes = calls.flatMap(changesMadeBy).filter(({ path }) => isInProject(path, folders));
	const created = createdBy(calls);
	const last = new Map(changes.map(({ path, how }) => [path, how]));
	const isGone = (path: string, how: FileChange["how"]): boolean => how === "delete" && created.has(basename(path));
	const isOutput = (path: string): boolean =>
		isDisposable(relative(folders.root, absolute(folders.cwd, path)), new Map());
	return [...last].flatMap(([path, how]) => (isGone(path, how) || isOutput(path) ? [] : path));
}

/**
 * The files of the project that `changing` changed, apart from documents and scratch. A file is scratch if one of `all`
 * created it, and it was deleted again, run as a script, or named like a throwaway.
 */
export function codeChangedBy(changing: Call[], all: Call[], folders: ProjectFolders): string[] {
	const created = createdBy(all);
	const deleted = new Set(
		all.flatMap(changesMadeBy).flatMap(({ how, path }) => (how === "delete" ? basename(path) : [])),
	);
	const isThrowaway = (name: string): boolean =>
		deleted.has(name) || SCRATCH_NAME.test(name) || all.some((call) => runsAsScript(call, name));
	const isScratch = (path: string): boolean =>
		created.has(basename(path)) && (isThrowaway(basename(path)) || path.split("/").some((name) => deleted.has(name)));
	// A change of mode says too little. So does the removal of anything but a source file, which a script may have made.
	const isTelling = ({ how, path }: FileChange): boolean =>
		how !== "touch" && (how !== "delete" || SOURCE_FILE.test(path));
	const paths = changing
		.flatMap(changesMadeBy)
		.filter(isTelling)
		.map(({ path }) => path);
	return [...new Set(paths)].filter((path) => {
		const inProject = absolute(folders.cwd, path).slice(resolve(folders.root).length + 1);
		const isLeftover = NO_CODE.test(path) || isDisposable(inProject, new Map());
		return isInProject(path, folders) && !isLeftover && !isScratch(path);
	});
}
