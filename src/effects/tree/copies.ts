/** Follows private content through the session's commands, to the files that they may have put it in. */
import { existsSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { setImmediate } from "node:timers/promises";
import { absolute, isInside, realPath } from "../base/paths.ts";
import { type FileChange, inFolder } from "../shell/files.ts";
import { type Call, withNested } from "../transcript/call.ts";
import { callsAfter } from "../transcript/calls.ts";
import { exposes, exposureOf } from "../transcript/exposure.ts";
import type { Looking } from "./baseline.ts";
import type { Scan } from "./scan.ts";
import type { Withheld } from "./withheld.ts";

const CALLS_PER_TICK = 20;
const LONGEST_PATH_CHARS = 1024;
/** As in `sed -i.bak`, which keeps the old text under that suffix. */
const BACKUP_OPTION = /(?:^| )(?:-[a-hj-zA-Z]*i|--in-place=)(\S+)/;

/** Where a typed path leads. A link that leads nowhere stands for itself. */
export function locate(folder: string, typed: string): string {
	const path = typed.replace(/^@/, "");
	try {
		return realPath(folder, path);
	} catch {
		return absolute(folder, path);
	}
}

export function pathIn({ root }: Pick<Scan, "root">, file: string): string {
	return relative(root, file).replaceAll(sep, "/");
}

function isPrivate(file: string, withheld: Withheld, scan: Scan): boolean {
	if (withheld.isProtected(file) || withheld.isIgnored(file) || withheld.wasRuledOut(file)) return true;
	const isUnlisted = scan.only && isInside(scan.root, file) && !scan.only.has(pathIn(scan, file));
	return withheld.reasonFor(file) !== undefined || (isUnlisted === true && existsSync(file));
}

/** What a command may have read: its arguments, and what is redirected into it. */
function inputsOf({ line, folder }: Call): string[] {
	return (line?.commands ?? []).flatMap((command) => {
		const redirected = command.redirects.flatMap(({ operator, target }) => (operator === "<" ? target : []));
		return [...command.words, ...redirected]
			.filter((word) => word.length <= LONGEST_PATH_CHARS && /^[^-]/.test(word) && !word.includes("\n"))
			.map((word) => inFolder(folder, inFolder(command.folder, word)));
	});
}

function follow(call: Call, cwd: string, withheld: Withheld, scan: Scan): void {
	const changes = call.changes.filter(({ how, by, from }) => how !== "delete" && (by === "command" || from));
	if (changes.length === 0) return;
	const holdsPrivate = (typed: string): boolean =>
		[absolute(cwd, typed), locate(cwd, typed)].some((file) => isPrivate(file, withheld, scan));
	function mark(file: string): void {
		if (!isInside(file, scan.root)) withheld.add(file, "private");
	}

	function followLink(link: string, from: string): void {
		// A symbolic link is read from its own folder, and a hard one from the command's.
		for (const source of new Set([absolute(cwd, from), absolute(dirname(link), from)])) {
			if (isInside(source, scan.root)) continue;
			withheld.link(link, source);
			if ([link, source].some((name) => withheld.isProtected(name)) || holdsPrivate(source)) mark(link);
		}
	}

	function followTransfer({ path, how }: FileChange, from: string): void {
		const placeOf = (target: string): string => {
			const inside = join(target, basename(from));
			return existsSync(inside) ? inside : target;
		};
		const [source, arrived, named] = [locate(cwd, from), placeOf(locate(cwd, path)), placeOf(absolute(cwd, path))];
		if (holdsPrivate(from)) for (const file of [arrived, named]) mark(file);
		for (const file of withheld.below(source)) mark(join(arrived, relative(source, file)));
		const links = call.line?.commands.some(({ name }) => basename(name) === "ln");
		if (links || (how === "move" && withheld.isLinked(absolute(cwd, from)))) followLink(named, from);
	}

	const isGuarded = exposes(exposureOf(call, withheld.protection()));
	for (const change of changes) {
		const files = [locate(cwd, change.path), absolute(cwd, change.path)];
		const isOutput = change.content === undefined && (change.how === "write" || change.how === "append");
		const suffix = BACKUP_OPTION.exec(change.script ?? "")?.[1];
		if (suffix && holdsPrivate(change.path)) mark(absolute(cwd, change.path + suffix));
		if (change.from !== undefined) followTransfer(change, change.from);
		else if (isGuarded || (isOutput && inputsOf(call).some(holdsPrivate))) files.forEach(mark);
	}
}

/** Reads the calls that are new since the last time. The first time, that is all of them, since a reload forgets. */
export async function followCopies({ branch, project, withheld }: Looking, scan: Scan): Promise<void> {
	const [leaf, calls] = [branch.getLeafId(), withNested(callsAfter(branch, withheld.readUpTo))];
	const cwd = locate(project.cwd(), ".");
	for (const [index, call] of calls.entries()) {
		if (index % CALLS_PER_TICK === 0) await setImmediate();
		follow(call, cwd, withheld, scan);
	}
	withheld.readUpTo = leaf;
}

/** Whether a command names a file, or a folder above it. */
function names(command: string, path: string): boolean {
	const folders = command.split(/[\s"';&|<>()]+/).map((word) => word.replace(/^\.\/|\/\.?$/g, ""));
	return command.includes(basename(path)) || folders.some((folder) => path.startsWith(`${folder}/`));
}

/** Any program may copy. So a file is withheld if it changed while a call named both it and a protected file. */
export function withholdNamed(calls: Call[], changed: string[], withheld: Withheld, { root }: Scan): void {
	for (const call of calls) {
		const program = call.command ?? call.code;
		if (program === undefined || !exposes(exposureOf(call, withheld.protection()))) continue;
		for (const path of changed) if (names(program, path)) withheld.add(join(root, path), "private");
	}
}
