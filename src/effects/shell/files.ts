/** The files that a command line changes, as far as its words say. What a script does inside cannot be seen here. */
import { posix } from "node:path";
import type { CommandLine, SimpleCommand } from "./parse.ts";
import { FILLED_IN, type Program, programsOf } from "./programs.ts";

export interface FileChange {
	/** As it was typed, behind the folder of any `cd` before it. It may hold a wildcard or a variable. */
	path: string;
	/** The digest shows the change of a file tool with its call. That of a command is found in the working tree. */
	by: "tool" | "command";
	/** `touch` stands for any change of which no more is known. */
	how: "edit" | "write" | "append" | "delete" | "move" | "touch";
	/** What is written or appended, where the call spells it out. */
	content?: string;
	/** Each is matched against the file as it was before the call. */
	replacements?: { old: string; new: string }[];
	/** The hunks of a unified diff. */
	diff?: string;
	/** The arguments of `sed -i` or `perl -i`. */
	script?: string;
	/** The source of a copy, a move or a link. */
	from?: string;
}

type Change = Omit<FileChange, "by">;

const NO_FILE = /^(?:\d|-|\/dev\/.+)$/;
/** Formatters and linters rewrite their operands when given one of these. */
const REWRITES = /^(?:--write|--fix)$/;

export function inFolder(folder: string | undefined, path: string): string {
	if (!folder || /^(?:[/~$]|\w:[/\\])/.test(path)) return path;
	// A `..` must not cancel a start that only the shell can expand.
	return /^[~$]/.test(folder) ? `${folder}/${path}` : posix.join(folder, path);
}

export function editsInPlace({ name, words }: Pick<Program, "name" | "words">): boolean {
	return /^(?:g?sed|perl)$/.test(name) && words.some((word) => /^-[a-hj-zA-Z]*i|^--in-place/.test(word));
}

/** The files that a command sends its output to. */
export function redirectedTo({ redirects }: SimpleCommand): { path: string; appends: boolean; isOutput: boolean }[] {
	return redirects
		.filter(({ operator, target }) => operator.includes(">") && !NO_FILE.test(target))
		.map(({ operator, target }) => ({
			path: target,
			appends: operator.endsWith(">>"),
			isOutput: /^&?>[>|]?$/.test(operator),
		}));
}

export function operandsOf(words: string[], valued?: RegExp): string[] {
	const end = words.includes("--") ? words.indexOf("--") : words.length;
	const isOperand = (word: string, at: number): boolean =>
		at > end || (!word.startsWith("-") && !valued?.test(words[at - 1] ?? ""));
	return words.filter((word, at) => word !== "" && isOperand(word, at));
}

/** What a command prints, where its own text says so. */
function printedBy(command: SimpleCommand): string | undefined {
	const { name = "", words = [] } = programsOf(command).programs.at(-1) ?? {};
	if (name === "echo") return words.slice(/^-[neE]+$/.test(words[0] ?? "") ? 1 : 0).join(" ");
	if (name === "printf") return words.join(" ").replaceAll("\\n", "\n");
	const copies = name === "tee" || (name === "cat" && words.every((word) => word === "-"));
	const [source] = command.pipedFrom;
	return copies ? (command.input.at(-1) ?? (source && printedBy(source))) : undefined;
}

function each(how: Change["how"], paths: string[], more: Partial<Change> = {}): Change[] {
	return paths.map((path) => ({ path, how, ...more }));
}

/** With one source, only the disk knows whether the last operand is a folder, so it is taken for the new name. */
function transfers(how: Change["how"], words: string[]): Change[] {
	const sources = operandsOf(words, /^(?:-[tSm]|--target-directory|--suffix)$/);
	const folder = words.find((_, at) => /^(?:-t|--target-directory)$/.test(words[at - 1] ?? ""));
	const target = folder ?? sources.pop();
	if (target === undefined) return [];
	const isFolder = folder !== undefined || sources.length > 1 || /(?:\/|^\.\.?)$/.test(target);
	return sources.map((from) => ({ how, from, path: isFolder ? posix.join(target, posix.basename(from)) : target }));
}

function editedInPlace({ words }: Program): Change[] {
	const takesScript = /^(?:-[a-zA-Z]*[eEf]|--expression|--file)$/;
	// For sed, -E alone only chooses the kind of regular expression.
	const given = words.some((word) => takesScript.test(word) && !word.endsWith("E"));
	const files = given ? operandsOf(words, /^(?:-[a-zA-Z]*[ef]|--expression|--file)$/) : operandsOf(words).slice(1);
	return each("edit", files, { script: words.join(" ") });
}

function changedByGit(words: string[]): Change[] {
	const [verb = ""] = operandsOf(words, /^-[cC]$/);
	const start = words.indexOf(verb);
	const rest = words.slice(start + 1);
	const folder = words.slice(0, start).find((_, at) => words[at - 1] === "-C");
	let changes: Change[] = [];
	if (verb === "rm" && !rest.includes("--cached")) changes = each("delete", operandsOf(rest));
	if (verb === "mv") changes = transfers("move", rest);
	if (verb === "checkout" || verb === "restore") changes = each("touch", operandsOf(rest).filter(looksLikePath));
	return changes.map((change) => placed(change, folder));
}

function looksLikePath(word: string): boolean {
	return /[./]/.test(word);
}

function changedBy(program: Program, command: SimpleCommand): Change[] {
	const { name, words } = program;
	if (editsInPlace(program)) return editedInPlace(program);
	switch (name) {
		case "rm":
		case "rmdir":
		case "unlink":
			return each("delete", operandsOf(words));
		case "mv":
			return transfers("move", words);
		case "cp":
		case "ln":
		case "install":
			return transfers("write", words);
		case "tee": {
			const appends = words.includes("-a") || words.includes("--append");
			const files = operandsOf(words).filter((path) => !NO_FILE.test(path));
			return each(appends ? "append" : "write", files, { content: printedBy(command) });
		}
		case "touch":
		case "truncate":
		case "patch":
			return each("touch", operandsOf(words, /^-[sri]$/));
		case "chmod":
		case "chown":
			return each("touch", operandsOf(words).slice(1));
		case "git":
			return changedByGit(words);
		default: {
			const rewrites = !/grep|^rg$/.test(name) && words.some((word) => REWRITES.test(word));
			return rewrites ? each("touch", operandsOf(words).filter(looksLikePath)) : [];
		}
	}
}

export function placed<Placed extends Change>(change: Placed, folder: string | undefined): Placed {
	const { path, from } = change;
	return { ...change, path: inFolder(folder, path), ...(from !== undefined && { from: inFolder(folder, from) }) };
}

function changesOf(command: SimpleCommand): Change[] {
	const redirected = redirectedTo(command).map(({ path, appends, isOutput }): Change => {
		return { path, how: appends ? "append" : "write", content: isOutput ? printedBy(command) : undefined };
	});
	const program = programsOf(command).programs.at(-1);
	return [...redirected, ...(program ? changedBy(program, command) : [])];
}

export function filesChangedBy({ commands }: CommandLine): FileChange[] {
	return commands.flatMap((command) =>
		changesOf(command)
			.filter(({ path }) => path !== FILLED_IN)
			.map((change): FileChange => ({ ...placed(change, command.folder), by: "command" })),
	);
}
