/** What each command of a line would destroy, as far as its words say. Only the disk can tell what is there. */
import { posix } from "node:path";
import { filesChangedBy, inFolder, operandsOf, redirectedTo } from "./files.ts";
import { type GitTarget, gitTargetOf, isUnderstood } from "./git-targets.ts";
import type { CommandLine, SimpleCommand } from "./parse.ts";
import { FILLED_IN, type Program, programsOf } from "./programs.ts";
import { labelOf } from "./stretches.ts";

export interface Files {
	kind: "files";
	/** What is overwritten need not exist, and is reached through a link. */
	how: "delete" | "overwrite";
	/** As they were typed. */
	specs: string[];
	/** The source of a copy or a move, which lands under its own name if the target is a folder. */
	from?: string;
	/** The command may spare some of it. */
	isAtMost?: boolean;
}

export interface FindTest {
	test: "-name" | "-iname" | "-path" | "-type" | "-mindepth" | "-maxdepth";
	value: string;
	isNegated: boolean;
}

export interface Found {
	kind: "found";
	specs: string[];
	/** All of them must hold. */
	tests: FindTest[];
	/** A folder that matches goes with all that is in it. */
	takesFolders: boolean;
	isAtMost: boolean;
}

type Aim = Files | Found | GitTarget | { kind: "unreached"; what: string; why: string };
export type Target = Aim & {
	/** Where the command runs, as typed. */
	folder?: string;
	/** An earlier command of the line puts it within reach, and it may take in more than is lost. */
	isPrepared?: boolean;
};

export const COMPUTED = /[$`]|\{\}|^[<>]\(|^~[^/]/;
export const IS_COMPUTED = "the name is computed";
export const IS_REMOTE = "remote";
const ELSEWHERE = /^(?:ssh|docker|podman|docker-compose|kubectl|oc|chroot)$/;
const CHANGES_FOLDER = /^(?:-[CD]|--(?:chdir|dir|cwd|prefix|filter|directory)(?:=.*)?)$/;
const RSYNC_VALUED = /^(?:-[a-zA-Z]*[ef]|--(?:exclude|include|filter|rsh|chmod|chown|(?:exclude|include|files)-from))$/;
const FIND_ACTION = /^-(?:delete|exec|execdir|ok|okdir|print0?)$/;
const PROVABLE = /^(?:\/usr)?(?:\/bin\/)?(?:rm|unlink|truncate|find|git)$/;

function unreached(what: string, why: string): Aim[] {
	return [{ kind: "unreached", what, why }];
}

function isFindTest(word: string): word is FindTest["test"] {
	return /^-(?:i?name|path|type|m(?:in|ax)depth)$/.test(word);
}

/** A test that we do not know is left out, which can only make the list longer. */
function foundBy({ words }: Program, takesFolders: boolean): Aim[] {
	if (words.some((word) => /^-(?:[HL]|follow|files0-from)$/.test(word)))
		return unreached("what find selects", "it may look anywhere");
	const start = words.findIndex((word) => /^[-(!]/.test(word));
	const roots = words.slice(0, start < 0 ? undefined : start);
	if (/^-[A-Zdfsx]$/.test(words[0] ?? "")) return unreached("what find selects", "its options are not understood");
	const action = words.findIndex((word) => FIND_ACTION.test(word) && !word.startsWith("-print"));
	const before = words.slice(roots.length, action < 0 ? undefined : action);
	const printsEarly = before.slice(0, -1).some((word) => FIND_ACTION.test(word));
	const branches = printsEarly || words.some((word) => /^(?:-or?|[(,])$/.test(word));
	const tests: FindTest[] = [];
	let isAtMost = branches || (action >= 0 && words[action] === "-delete" && action < words.length - 1);
	for (let at = 0; at < before.length && !branches; at++) {
		const isNegated = /^(?:!|-not)$/.test(before[at] ?? "");
		if (isNegated) at++;
		const [test = "", value = ""] = before.slice(at, at + 2);
		if (isFindTest(test) && !/[$`[\\,]/.test(value)) tests.push({ test, value, isNegated });
		else if (!FIND_ACTION.test(test)) isAtMost = true;
		if (isFindTest(test)) at++;
	}
	return [{ kind: "found", specs: roots.length > 0 ? roots : ["."], tests, takesFolders, isAtMost }];
}

/** The operands of a program, with those that `find` or `xargs` fill in. */
function named(how: Files["how"], program: Program, command: SimpleCommand, valued?: RegExp): Aim[] {
	const operands = operandsOf(program.words, valued);
	const specs = operands.filter((word) => word !== FILLED_IN);
	const own: Aim[] = specs.length > 0 ? [{ kind: "files", how, specs }] : [];
	if (specs.length === operands.length) return own;
	const isRecursive = program.name !== "rm" || program.words.some((word) => /^-[a-z]*r|^--recursive$/i.test(word));
	if (program.finder?.name === "find") return [...own, ...foundBy(program.finder, isRecursive)];
	const [source] = command.pipedFrom;
	const listed = source && /^(?:echo|ls)$/.test(source.name) ? operandsOf(source.words) : [];
	if (listed.length === 0) return [...own, ...unreached(`what is handed to ${program.name}`, IS_COMPUTED)];
	return [...own, { kind: "files", how, specs: listed, isAtMost: true }];
}

function synced({ words }: Program): Aim[] {
	if (words.some((word) => /^(?:-[a-mo-zA-Z]*n[a-zA-Z]*|--dry-run)$/.test(word))) return [];
	const sources = operandsOf(words, RSYNC_VALUED);
	const target = sources.pop();
	if (target === undefined || sources.length === 0) return [];
	if (/^[^/]*:/.test(target)) return unreached(target.replace(/^.*@/, ""), IS_REMOTE);
	const isIntoTarget = sources.some((source) => /[/:*]$|(?:^|\/)\.$/.test(source) || COMPUTED.test(source));
	if (isIntoTarget) return [{ kind: "files", how: "overwrite", specs: [target], isAtMost: true }];
	return sources.map((source) => {
		return { kind: "files", how: "overwrite", specs: [target], from: source.replace(/^[^/]*:/, ""), isAtMost: true };
	});
}

/** Splits `git -C app reset --hard` at its verb. */
function splitGit(words: string[]): { options: string[]; verb: string; rest: string[] } {
	const valued = /^(?:-[cC]|--git-dir|--work-tree|--namespace)$/;
	const at = words.findIndex((word, at) => !word.startsWith("-") && !valued.test(words[at - 1] ?? ""));
	return { options: words.slice(0, Math.max(0, at)), verb: words[at] ?? "", rest: words.slice(at + 1) };
}

function gitFolderOf(options: string[], start: string | undefined): string | undefined {
	return options.filter((_, at) => options[at - 1] === "-C").reduce<string | undefined>(inFolder, start);
}

function ofGit({ words }: Program, command: SimpleCommand): Target[] {
	const { options, verb, rest } = splitGit(words);
	const target = gitTargetOf(verb, rest);
	if (!target) return [];
	const settings = [...options, ...command.assignments.map(({ name }) => name)];
	if (settings.some((word) => /^(?:--git-dir|--work-tree|GIT_(?:DIR|WORK_TREE|INDEX_FILE)$)/.test(word)))
		return unreached(`what git ${verb} changes`, "it names another repository");
	if (rest.some((word) => COMPUTED.test(word) || word.startsWith("--pathspec-from-file")))
		return unreached(`what git ${verb} changes`, IS_COMPUTED);
	return [{ ...target, folder: gitFolderOf(options, command.folder) }];
}

function ofProgram(program: Program, command: SimpleCommand): Target[] {
	switch (program.name) {
		case "rm":
		case "unlink":
		case "rimraf":
		case "del-cli":
		case "srm":
			return named("delete", program, command);
		case "shred":
		case "truncate":
			return named("overwrite", program, command, /^(?:-[nsr]|--size|--reference|--iterations)$/);
		case "dd": {
			const specs = program.words.flatMap((word) => /(?<=^of=)(?!\/dev\/null$).+/.exec(word) ?? []);
			return specs.length > 0 ? [{ kind: "files", how: "overwrite", specs }] : [];
		}
		case "find":
			return program.words.includes("-delete") ? foundBy(program, false) : [];
		case "rsync":
			return synced(program);
		case "git":
			return ofGit(program, command);
		default:
			return [];
	}
}

function changesOf(command: SimpleCommand): ReturnType<typeof filesChangedBy> {
	return filesChangedBy({ commands: [{ ...command, folder: undefined }], otherWords: [], globs: [] });
}

export function quoted(word: string): string {
	return /^[\w./@:=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function ofCommand(command: SimpleCommand): Target[] {
	const { programs } = programsOf(command);
	const label = (): string | undefined => labelOf([command.name, ...command.words].map(quoted).join(" "));
	const movesAway = programs.some(({ name, words }, at) => {
		const inner = programs[at + 1];
		if (!inner || name === "find") return false;
		return ELSEWHERE.test(name) || words.slice(0, words.indexOf(inner.path)).some((word) => CHANGES_FOLDER.test(word));
	});
	if (movesAway) return label() ? unreached(`what ${command.name} runs`, "it runs elsewhere") : [];
	const own = programs.flatMap((program) => ofProgram(program, command));
	const overwritten = changesOf(command)
		.filter(({ how }) => how === "write" || how === "move" || how === "edit")
		.map(({ path, from }): Aim => ({ kind: "files", how: "overwrite", specs: [path], from }));
	// The script of `sh -c` follows as commands of its own.
	const handsOn = programs.some(
		({ name, words }) => name === "eval" || (/sh$/.test(name) && /(?:^| )-\w*c /.test(words.join(" "))),
	);
	const risk = own.length === 0 && !handsOn ? label() : undefined;
	const other = risk ? unreached(`what ${programs.at(-1)?.name} changes`, risk) : [];
	return [...own, ...overwritten, ...other].map((target) => ({ folder: command.folder, ...target }));
}

/** In `mv data old && rm -rf old`, it is `data` that is lost. */
function movedAway(commands: SimpleCommand[], targets: Target[]): Target[] {
	const place = (folder: string | undefined, path: string): string => posix.join(inFolder(folder, path), "/");
	const deleted = targets.flatMap((target) =>
		target.kind === "files" && target.how === "delete" ? target.specs.map((spec) => place(target.folder, spec)) : [],
	);
	return commands.flatMap((command) =>
		changesOf(command).flatMap(({ how, path, from }): Target[] => {
			const { folder } = command;
			const isLost = how === "move" && deleted.some((gone) => place(folder, path).startsWith(gone));
			return isLost && from ? [{ kind: "files", how: "delete", specs: [from], folder, isAtMost: true }] : [];
		}),
	);
}

/** What `later` destroys only because this git command runs before it. The repository does not show that yet. */
function exposedBy(verb: string, words: string[], later: Target): Target[] {
	const has = (option: RegExp): boolean => words.some((word) => option.test(word));
	const operands = operandsOf(words, /^(?:-m|--message)$/);
	const untracked = (specs: string[], takesIgnored: boolean): Target => {
		return { kind: "clean", specs, takesFolders: true, ignored: takesIgnored ? "too" : "kept", excludes: [] };
	};
	const uncommitted = (specs: string[]): Target => {
		return { kind: "revert", verb: "restore", source: "HEAD", takesIndex: true, specs };
	};
	const unstages = verb === "reset" ? !has(/^--(?:hard|soft)$/) : verb === "restore" && has(/^(?:-S|--staged)$/);
	const takesTracked = later.kind === "revert" && later.specs.length > 0;
	if (unstages && (takesTracked || later.kind === "clean"))
		return [{ ...uncommitted(later.specs.length > 0 ? later.specs : ["."]), folder: later.folder }];
	if (verb === "add" && later.kind === "revert" && later.specs.length === 0 && !has(/^(?:-u|--update)$/))
		return [untracked(operands.length > 0 ? operands : [":/"], has(/^(?:-f|--force)$/))];
	const stashes = verb === "stash" && (has(/^--$/) || /^(?:push|save)$/.test(operands[0] ?? "push"));
	if (!stashes || later.kind !== "stash") return [];
	const takesAll = has(/^(?:-a|--all)$/);
	return [
		uncommitted([":/"]),
		...(takesAll || has(/^(?:-u|--include-untracked)$/) ? [untracked([":/"], takesAll)] : []),
	];
}

/** In `git add -A && git reset --hard`, the untracked files are lost too. `targets` has those of each command. */
function preparedInGit(commands: SimpleCommand[], targets: Target[][]): Target[] {
	const found = new Map<string, Target>();
	for (const [at, { name, words, folder: start }] of commands.entries()) {
		if (name !== "git") continue;
		const { options, verb, rest } = splitGit(words);
		if (!/^(?:reset|restore|add|stash)$/.test(verb) || rest.some((word) => COMPUTED.test(word))) continue;
		const folder = gitFolderOf(options, start);
		// A commit in between keeps what was added.
		const kept = commands.findIndex((next, index) => index > at && next.name === "git" && next.words[0] === "commit");
		for (const later of targets.slice(at + 1, verb === "add" && kept > 0 ? kept : undefined).flat())
			for (const target of exposedBy(verb, rest, later)) {
				const placed = { folder, ...target, isPrepared: true };
				found.set(JSON.stringify(placed), placed);
			}
	}
	return [...found.values()];
}

export function targetsOf({ commands, unread }: CommandLine): Target[] {
	const ofEach = commands.map(ofCommand);
	const targets = ofEach.flat();
	const indirect = [...movedAway(commands, targets), ...preparedInGit(commands, ofEach)];
	return [...targets, ...indirect, ...(unread ? unreached("part of the command", unread) : [])];
}

/** Whether the line is one simple command, after at most a `cd`, whose words leave no doubt about what it touches. */
export function isProvable({ commands, otherWords, globs, unread }: CommandLine): boolean {
	// A translation from PowerShell or cmd is only close: there, `*` also matches hidden files, in any case.
	if (commands.some(({ keyWords }) => keyWords)) return false;
	const [command, ...more] = commands.slice(commands[0]?.name === "cd" ? 1 : 0);
	if (!command || more.length > 0 || unread || otherWords.length > 0) return false;
	const isBare = (each: SimpleCommand): boolean =>
		each.assignments.length === 0 &&
		each.pipedFrom.length === 0 &&
		redirectedTo(each).length === 0 &&
		each.redirects.every(({ operator, target }) => operator.endsWith("&") || target === "/dev/null") &&
		!each.words.some((word) => COMPUTED.test(word));
	if (!commands.every(isBare) || !PROVABLE.test(command.name) || programsOf(command).programs.length > 1) return false;
	// Quotes are gone by now, and shells differ on `**`, so these could mean other files than we would find.
	if (globs.some((glob) => /[[(\\]|\*\*/.test(glob)) || command.words.some((word) => word.startsWith("~")))
		return false;
	if (command.name.endsWith("find")) return globs.length === 0;
	if (!command.name.endsWith("git")) return true;
	const { options, verb, rest } = splitGit(command.words);
	return options.every((word, at) => word === "-C" || options[at - 1] === "-C") && isUnderstood(verb, rest);
}
