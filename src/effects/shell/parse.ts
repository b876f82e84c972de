/**
 * Reads a Bash command line into the simple commands that it would run. Nothing is executed, so variables and
 * substitutions stay in a word as they were written. Import it only from code that loads on first use.
 */
import { expand } from "brace-expansion";
import {
	type Assignment,
	type Command,
	forEachChild,
	parse,
	type Redirection,
	type SyntaxNode,
	type Word,
} from "unbash";
import type { CommandLine, SimpleCommand } from "./command-line.ts";
import { type Position, positionAfter, positionOfScript, UNKNOWN_POSITION } from "./folder.ts";
import { assigned, either, NO_VARIABLES, type Variables, variablesAfter } from "./variables.ts";
import { readWindows, type WindowsShell, windowsScriptsOf } from "./windows.ts";

export const LONGEST_COMMAND_CHARS = 200_000;
/** How many words braces may add to one command line. */
export const MOST_EXPANSIONS = 2000;
const LONGEST_BRACES_CHARS = 1000;
/** How often a script may hand another script to `sh -c` or `eval`. */
const DEEPEST_SCRIPT = 5;
/** The parser takes quadratic time in the here-documents of one line. */
const MOST_HERE_DOCUMENTS = 2000;
/** The parser reads the text of a substitution once for each substitution around it. */
const DEEPEST_SUBSTITUTION = 32;
/** Quotes can hide their depth from our count, so their number is limited too. */
const MOST_SUBSTITUTIONS = 1000;
/** Whoever looks at a command also looks at what is piped into it, so a group of commands multiplies that work. */
const MOST_SHARED_CHARS = 200_000;
const SHELL = /(?:^|\/)(?:ba|da|k|z)?sh$/;

export type Shell = "bash" | WindowsShell;

export type { CommandLine, SimpleCommand };

interface Walk extends CommandLine {
	script: string;
	position: Position;
	variables: Variables;
	expansionsLeft: number;
	sharedCharsLeft: number;
	/** Substitutions and scripts inside scripts are read again, and this keeps the total in proportion. */
	charsLeft: number;
}

function wordsOf(word: Word, reading: Walk): string[] {
	const parts = word.parts ?? [];
	let words = [word.value];
	if (parts.some(({ type }) => type === "BraceExpansion")) {
		words = [""];
		for (const part of parts) {
			let choices = ["value" in part ? part.value : part.text.replace(/^"|"$/g, "")];
			if (part.type === "BraceExpansion" && word.text.length <= LONGEST_BRACES_CHARS) {
				choices = expand(part.text, { max: reading.expansionsLeft + 2 }).map((text) => text.replace(/["'\\]/g, ""));
			}
			reading.expansionsLeft -= words.length * (choices.length - 1);
			if (reading.expansionsLeft < 0 || word.text.length > LONGEST_BRACES_CHARS) {
				reading.expansionsLeft = 0;
				reading.unread ??= "its braces expand too far";
				return [word.value];
			}
			words = words.flatMap((start) => choices.map((choice) => start + choice));
		}
	}
	const isGlob = parts.some(
		({ type, text }) => type === "Glob" || type === "ExtendedGlob" || (type === "BraceExpansion" && /[*?[]/.test(text)),
	);
	if (isGlob) reading.globs.push(...words);
	return words;
}

function valuesOf({ name, value, append, index }: Assignment, reading: Walk): string[] {
	const values = (value.type === "Word" ? [value] : value.elements).flatMap((word) => wordsOf(word, reading));
	if (!append && !index) return values;
	// Text is added to the earlier value, and an array keeps its earlier elements.
	const earlier = `\${${name}}`;
	return value.type === "Word" && !index ? values.map((added) => earlier + added) : [earlier, ...values];
}

function redirecting(redirects: readonly Redirection[], reading: Walk): SimpleCommand {
	return {
		name: "",
		words: [],
		assignments: [],
		pipedFrom: [],
		pipedTo: [],
		folder: reading.position.folder,
		variables: reading.variables,
		redirects: redirects.flatMap(({ operator, ...redirect }) =>
			redirect.type === "Redirect" && redirect.target
				? wordsOf(redirect.target, reading).map((target) => ({ operator, target }))
				: [],
		),
		input: redirects.flatMap((redirect) =>
			redirect.type === "HereDoc"
				? redirect.body.text
				: redirect.type === "HereString"
					? (redirect.target?.value ?? [])
					: [],
		),
	};
}

function simple(node: Command, reading: Walk): SimpleCommand {
	const [name = "", ...words] = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) =>
		word.type === "Word" ? wordsOf(word, reading) : valuesOf(word, reading).map((value) => `${word.name}=${value}`),
	);
	const assignments = node.prefix
		.filter((item) => item.type === "Assignment")
		.map((item) => ({ name: item.name, values: valuesOf(item, reading) }));
	// In `A=1 rm $A`, the shell uses the earlier value, though the author may have meant the new one.
	const variables =
		name === "" ? reading.variables : either(reading.variables, assigned(reading.variables, assignments));
	const text = reading.script.slice(node.pos, node.end);
	return { ...redirecting(node.redirects, reading), name, words, assignments, variables, text, at: node.pos };
}

/** The words after a shell's name that are neither options nor their values, as `pipefail` is in `-euo pipefail`. */
export function shellOperands(words: readonly string[]): string[] {
	const takesValue = /^(?:[-+][a-zA-Z]*[oO]|--rcfile|--init-file)$/;
	return words.filter((word, at) => !/^[-+]|^\/dev\/stdin$/.test(word) && !takesValue.test(words[at - 1] ?? ""));
}

/** The scripts that a command hands to a shell. The shell may stand behind a wrapper, as in `sudo bash -c`. */
function scriptsOf({ name, words, input, pipedFrom }: SimpleCommand): string[] {
	if (name === "eval") return [words.join(" ")];
	const shell = [name, ...words].findIndex((word) => SHELL.test(word));
	if (shell < 0) return name === "ssh" ? input : [];
	const rest = words.slice(shell);
	const flag = rest.findIndex((word) => /^-[a-z]+$/.test(word) && word.includes("c"));
	if (flag >= 0) return shellOperands(rest.slice(flag)).slice(0, 1);
	// With a script file to run, its input is data.
	if (!rest.includes("-s") && shellOperands(rest).length > 0) return [];
	const echoed = pipedFrom
		.filter((source) => source.name === "echo")
		.map((source) => source.words.filter((word, at) => at > 0 || !/^-[neE]+$/.test(word)).join(" "));
	return [...input, ...echoed, ...pipedFrom.flatMap((source) => source.input)];
}

const OWNERS_OF_WORDS: readonly SyntaxNode["type"][] = [
	"Command",
	"Assignment",
	"ArrayValue",
	"Redirect",
	"HereString",
];

const SUBSHELLS: readonly string[] = [
	"Subshell",
	"Coproc",
	"CommandExpansion",
	"ProcessSubstitution",
	"ArithmeticCommandExpansion",
];
/** Their commands may run once, often or never, so a `cd` among them leaves the folder unknown. */
const UNCERTAIN: readonly string[] = ["If", "Case", "CaseItem", "For", "ArithmeticFor", "Select", "While", "Function"];

function isUncertain(node: SyntaxNode): boolean {
	if (node.type !== "AndOr") return UNCERTAIN.includes(node.type);
	// `cd a || exit` leaves no doubt, but `cd a || cd b` does.
	return node.commands.some(
		(next, at) => node.operators[at - 1] === "||" && next.type === "Command" && next.name?.value === "cd",
	);
}

/** Whether a `cd` inside the node is forgotten at its end. */
function hasOwnShell(node: SyntaxNode, parent: SyntaxNode | undefined): boolean {
	if (parent?.type === "Pipeline" && parent.commands.length > 1) return true;
	return SUBSHELLS.includes(node.type) || (node.type === "Statement" && Boolean(node.background));
}

function visit(node: SyntaxNode, parent: SyntaxNode | undefined, reading: Walk): void {
	const { commands, position, variables } = reading;
	const own = commands.length;
	if (/Expansion$|Substitution$/.test(node.type)) reading.charsLeft -= node.end - node.pos;
	if (reading.charsLeft < 0) {
		reading.unread ??= "it nests too many scripts";
		return;
	}
	if (node.type === "Script" && node.errors?.length) reading.unread ??= "it is not valid Bash";
	else if (node.type === "Command") commands.push(simple(node, reading));
	else if (node.type === "Redirected")
		commands.push({
			...redirecting(node.redirects, reading),
			isGroup: true,
			text: reading.script.slice(node.pos, node.end),
		});
	else if (node.type === "Word" && parent && !OWNERS_OF_WORDS.includes(parent.type))
		reading.otherWords.push(...wordsOf(node, reading));

	let before: SimpleCommand[] = [];
	let pipedChars = 0;
	let certain = variables;
	const firstWord = reading.otherWords.length;
	forEachChild(node, (child) => {
		const first = commands.length;
		if (node.type === "For" && child === node.body) {
			const values = reading.otherWords.slice(firstWord).filter((word, at) => at > 0 || word !== node.name.value);
			reading.variables = assigned(reading.variables, [{ name: node.name.value, values }]);
		}
		if (node.type === "Case" || (node.type === "If" && child === node.else)) {
			const earlier = reading.position;
			reading.position = position;
			reading.variables = either(variables, reading.variables);
			const otherBranches = reading.variables;
			visit(child, node, reading);
			if (reading.position === position) reading.position = earlier;
			reading.variables = either(otherBranches, reading.variables);
			return;
		}
		visit(child, node, reading);
		if (node.type === "AndOr" && child === node.commands[0]) certain = reading.variables;
		if (node.type !== "Pipeline") return;
		// What a substitution prints goes to the command around it, and not into the pipe.
		const stage = commands.slice(first, child.type === "Command" ? first + 1 : undefined);
		reading.sharedCharsLeft -= Math.max(0, stage.length - 1) * pipedChars;
		if (reading.sharedCharsLeft < 0) {
			reading.unread ??= "it pipes too much into a group of commands";
			return;
		}
		for (const { name, words, input } of stage) pipedChars += [name, ...words, ...input].join(" ").length + 1;
		for (const command of stage) if (command.pipedFrom.length === 0) command.pipedFrom = before;
		for (const command of before) if (command.pipedTo.length === 0) command.pipedTo = stage;
		before = stage;
	});

	const command = node.type === "Command" ? commands[own] : undefined;
	if (hasOwnShell(node, parent)) reading.variables = variables;
	else if (command) reading.variables = variablesAfter(variables, command);
	else if (node.type === "AndOr" || UNCERTAIN.includes(node.type))
		reading.variables = either(certain, reading.variables);

	if (hasOwnShell(node, parent)) reading.position = position;
	else if (command) reading.position = positionAfter(position, [command.name, ...command.words]);
	else if (isUncertain(node) && reading.position.folder !== position.folder) reading.position = UNKNOWN_POSITION;
}

/** A count of brackets that takes no notice of quotes, made before the parser spends its time. */
function nestsTooDeeply(script: string): boolean {
	let depth = 0;
	return script.matchAll(/[$<>]?\(|\)/g).some(([bracket]) => {
		if (bracket === ")") depth = Math.max(0, depth - 1);
		else if (bracket !== "(" || depth > 0) depth++;
		return depth > DEEPEST_SUBSTITUTION;
	});
}

function read(script: string, shell: Shell, depth: number, reading: Walk): void {
	reading.charsLeft -= script.length;
	if (depth > DEEPEST_SCRIPT || reading.charsLeft < 0 || nestsTooDeeply(script)) {
		reading.unread ??= "it nests too many scripts";
		return;
	}
	if (script.split(/[$<>]\(/).length > MOST_SUBSTITUTIONS + 1) {
		reading.unread ??= "it has too many substitutions";
		return;
	}
	if (script.split("<<").length > MOST_HERE_DOCUMENTS + 1) {
		reading.unread ??= "it has too many here-documents";
		return;
	}
	const first = reading.commands.length;
	reading.script = script;
	if (shell === "bash") visit(parse(script), undefined, reading);
	else readWindows(shell, reading);
	for (const command of reading.commands.splice(first)) {
		reading.commands.push(command);
		if (depth > 0) command.at = undefined;
		if (reading.charsLeft < 0) continue;
		const forBash = scriptsOf(command).map((script) => ({ script, shell: "bash" as const }));
		for (const inner of [...forBash, ...windowsScriptsOf(command)]) {
			reading.position = positionOfScript(command.folder, [command.name, ...command.words]);
			// Another shell gets only the variables that were exported, or expanded before it started.
			const { variables = NO_VARIABLES } = command;
			reading.variables = command.name === "eval" ? variables : either(NO_VARIABLES, variables);
			read(inner.script, inner.shell, depth + 1, reading);
		}
	}
}

/** It never throws. What it cannot read is named in `unread`. */
export function readCommandLine(
	source: string,
	start: Pick<SimpleCommand, "folder" | "variables"> & { shell?: Shell } = {},
): CommandLine {
	const reading: Walk = {
		commands: [],
		otherWords: [],
		globs: [],
		script: source,
		position: { folder: start.folder },
		variables: start.variables ?? NO_VARIABLES,
		sharedCharsLeft: MOST_SHARED_CHARS,
		expansionsLeft: MOST_EXPANSIONS,
		charsLeft: 3 * LONGEST_COMMAND_CHARS,
	};
	try {
		if (source.length <= LONGEST_COMMAND_CHARS) read(source, start.shell ?? "bash", 0, reading);
		else reading.unread = `it is longer than ${LONGEST_COMMAND_CHARS} characters`;
	} catch {
		// The tree is walked by recursion, and a long enough chain of operators overflows the stack.
		reading.unread = "it nests too deeply";
	}
	const { commands, otherWords, globs, unread } = reading;
	return { commands, otherWords, globs, unread };
}
