/**
 * Reads PowerShell and cmd into the simple commands that Bash would need for the same work: `Remove-Item -Recurse a\b`
 * gives `rm -r a/b`. They are for judging a command. What is shown to anyone is the command as it was typed.
 */

import type { CommandLine, SimpleCommand } from "./command-line.ts";
import { type Position, positionAfter, UNKNOWN_POSITION } from "./folder.ts";
import { assigned, either, type Variables, variablesAfter } from "./variables.ts";
import { cmdEquivalent, parseCmd } from "./windows-cmd.ts";
import { cmdletEquivalent, type Equivalent, methodEquivalents, slashed } from "./windows-cmdlets.ts";
import { COMPUTED, literalsOf, parsePowerShell, type Script, type Stage } from "./windows-syntax.ts";

export type WindowsShell = "powershell" | "cmd";

interface Reading extends CommandLine {
	script: string;
	position: Position;
	variables: Variables;
}

const LONGEST_KEY_WORD_CHARS = 80;
const MOST_KEY_WORDS = 20;
/** Whoever looks at a command also looks at its source, so one source may feed only so many commands. */
const MOST_FED = 20;
const WILDCARD = /[*?]/;
const PATH_WITH_BACKSLASH = /^[\w.~$:*@\\/-]+$/;
/** They pass on some of what they get, so what follows them still acts on files from the same source. */
const PASSES_ON = /^(?:grep|head|sort)$/;
const CHANGES_FILES = /^(?:rm|rmdir|xargs|truncate|mv|cp|rsync)$/;
const QUIET = /^(?:|cd|pushd|popd|pwd|echo|true|which|grep|head|sort|wc|cut)$/;
const VALUED_OPTION = /^[-/](?:ex\w*|ep|w\w*|v\w*|in?put\w*|o\w*|if|config\w*|settings\w*|psc\w*)$/i;

function programName(path: string): string {
	return path
		.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1)
		.toLowerCase()
		.replace(/\.exe$/, "");
}

/** The programs that both shells can start, and that have an equivalent. */
function programEquivalent([path = "", ...words]: string[]): Equivalent | undefined {
	const name = programName(path);
	if (name === "wsl") {
		const start = words.findIndex(
			(word, at) => !word.startsWith("-") && !/^(?:-[du]|--(?:cd|user|distribution))$/.test(words[at - 1] ?? ""),
		);
		return start < 0 ? undefined : { words: words.slice(start) };
	}
	return name === "findstr" ? { words: ["grep", ...words.filter((word) => !word.startsWith("/"))] } : undefined;
}

function asTyped({ words }: Stage): Equivalent {
	const values = words.flatMap((word) => word.values);
	const isPath = (value: string, at: number): boolean => at === 0 || PATH_WITH_BACKSLASH.test(value);
	return {
		words: values.map((value, at) => (value.includes("\\") && isPath(value, at) ? slashed(value) : value)),
		patterns: words.filter(({ typed }) => !/["']/.test(typed)).flatMap((word) => word.values.map(slashed)),
	};
}

/** A text of several lines is input, as a here-document is, so that its words are not taken for paths. */
function ofExpression(stage: Stage): Equivalent {
	const literals = literalsOf(stage)?.filter((value) => value !== COMPUTED && !/^\$\w+$/.test(value)) ?? [];
	const text = literals.join("\n");
	if (literals.some((value) => value.includes("\n"))) return { words: ["cat"], input: [text] };
	return { words: literals.length > 0 && stage.assignsTo === undefined ? ["echo", ...literals] : [] };
}

/** The typed words that a short form of the line must keep. */
function keyWordsOf({ words, isExpression }: Stage, [name = "", ...rest]: string[]): string[] {
	if (QUIET.test(name)) return [];
	const changesFiles = CHANGES_FILES.test(name) || rest.includes("-delete") || rest.includes("-exec");
	const count = changesFiles || isExpression ? MOST_KEY_WORDS : 1;
	const kept = words.filter(
		({ values }, at) => at < count || (name === "tee" && slashed(values[0] ?? "") === rest.at(-1)),
	);
	return kept.map(({ typed }) => typed);
}

function commandOf(stage: Stage, equivalent: Equivalent, reading: Reading): SimpleCommand {
	const [name = "", ...words] = equivalent.words;
	for (const pattern of equivalent.patterns ?? []) if (WILDCARD.test(pattern)) reading.globs.push(pattern);
	const command: SimpleCommand = {
		name,
		words,
		assignments: [],
		redirects: [],
		input: equivalent.input ?? [],
		pipedFrom: [],
		pipedTo: [],
		folder: reading.position.folder,
		variables: reading.variables,
		at: stage.at,
		text: reading.script.slice(stage.at, stage.end),
	};
	reading.commands.push(command);
	return command;
}

function addStage(stage: Stage, shell: WindowsShell, reading: Reading): SimpleCommand {
	const typed = asTyped(stage);
	const methods = methodEquivalents(stage);
	const translated = stage.isExpression
		? (methods.shift() ?? ofExpression(stage))
		: ((shell === "cmd" ? cmdEquivalent : cmdletEquivalent)(stage.words) ?? programEquivalent(typed.words));
	const command = commandOf(stage, translated ?? typed, reading);
	for (const method of methods) commandOf(stage, method, reading);
	command.redirects = stage.redirects
		.filter(({ target }) => !/^(?:\$null|nul)$/i.test(target))
		.map(({ operator, target }) => ({ operator, target: slashed(target) }));
	if (stage.assignsTo) {
		const values = (literalsOf(stage) ?? [COMPUTED]).map((value) => (value.includes("\n") ? COMPUTED : slashed(value)));
		command.assignments.push({ name: stage.assignsTo, values });
	}
	if (!translated) return command;
	const written = command.redirects.length > 0 ? stage.redirects.map(({ target }) => target) : [];
	command.keyWords = [...keyWordsOf(stage, translated.words), ...written].filter(
		(word) => word.length <= LONGEST_KEY_WORD_CHARS,
	);
	// A translation leaves words out, and any of them may name a protected file.
	for (const word of typed.words.slice(stage.isExpression ? 0 : 1)) {
		const isInput = command.input.length > 0 && (word.includes("\n") || word === command.input[0]);
		if (!isInput) reading.otherWords.push(word);
	}
	return command;
}

function addInner(stage: Stage, command: SimpleCommand, shell: WindowsShell, reading: Reading): void {
	const first = reading.commands.length;
	for (const { script, isBlock } of stage.inner) {
		const { position, variables } = reading;
		addScript(script, shell, reading);
		if (!isBlock) continue;
		if (reading.position.folder !== position.folder) reading.position = UNKNOWN_POSITION;
		reading.variables = either(variables, reading.variables);
	}
	// The block of a `ForEach-Object` acts on what is piped into that.
	const fed = reading.commands.slice(first).filter(({ name, pipedFrom }) => name === "xargs" && pipedFrom.length === 0);
	for (const each of fed.slice(0, MOST_FED)) each.pipedFrom = command.pipedFrom;
}

function addScript(script: Script, shell: WindowsShell, reading: Reading): void {
	for (const pipeline of script) {
		let before: SimpleCommand | undefined;
		let source: SimpleCommand | undefined;
		for (const stage of pipeline) {
			const first = reading.commands.length;
			const command = addStage(stage, shell, reading);
			const from = command.name === "xargs" || command.name === "true" ? source : before;
			if (from) command.pipedFrom = [from];
			if (before) before.pipedTo = [command];
			addInner(stage, command, shell, reading);
			// The download may stand in brackets, as in `(iwr …).Content | iex` and `iex (irm …)`.
			const download = reading.commands.slice(first + 1).find(({ name }) => name === "curl");
			if (download && !from && /^(?:sh|)$/.test(command.name)) command.pipedFrom = [download];
			reading.position = positionAfter(reading.position, [command.name, ...command.words]);
			reading.variables = assigned(reading.variables, command.assignments);
			if (command.name === "export") reading.variables = variablesAfter(reading.variables, command);
			// What is piped into a deletion says what it deletes.
			if (command.name === "xargs") command.text = reading.script.slice(pipeline[0]?.at, stage.end);
			before = command;
			if (!PASSES_ON.test(command.name)) source = command;
		}
	}
}

/** Adds the commands of `reading.script` to what has been read so far. */
export function readWindows(shell: WindowsShell, reading: Reading): void {
	const { script, unread } = (shell === "cmd" ? parseCmd : parsePowerShell)(reading.script);
	reading.unread ??= unread;
	addScript(script, shell, reading);
}

function cmdScript(words: string[]): string | undefined {
	const flag = words.findIndex((word) => /^\/\/?[ck]$/i.test(word));
	if (flag < 0) return undefined;
	const rest = words.slice(flag + 1);
	if (rest.length === 1)
		return rest[0]?.replace(/^"(.*)"$/s, (whole, inside: string) => (/^[^"]*$|^"/.test(inside) ? inside : whole));
	return rest.map((word) => (/^[^" ]* [^"]*$/.test(word.slice(0, 1000)) ? `"${word}"` : word)).join(" ");
}

function powerShellScript(words: string[]): string | undefined {
	for (let at = 0; at < words.length; at++) {
		const word = words[at] ?? "";
		const option = /^(?:--?|\/\/?)([a-z]+)$/i.exec(word)?.[1]?.toLowerCase();
		if (!option) return word === "-" ? undefined : words.slice(at).join(" ");
		if ("file".startsWith(option)) return "";
		if ("command".startsWith(option)) return words[at + 1] === "-" ? undefined : words.slice(at + 1).join(" ");
		if (option === "ec" || "encodedcommand".startsWith(option))
			return Buffer.from(words[at + 1] ?? "", "base64").toString("utf16le");
		if (VALUED_OPTION.test(word)) at++;
	}
	return undefined;
}

/** The scripts that a command hands to PowerShell or cmd, which may stand behind a wrapper such as `sudo` or `ssh`. */
export function windowsScriptsOf(command: SimpleCommand): { script: string; shell: WindowsShell }[] {
	const all = [command.name, ...command.words];
	const isWrapped = /^(?:sudo|env|timeout|time|nohup|exec|command|winpty|ssh|start|xargs)$/.test(command.name);
	const at = (isWrapped ? all : [command.name]).findIndex((word) =>
		/^(?:powershell|pwsh|cmd)$/.test(programName(word)),
	);
	if (at < 0) return [];
	const shell = programName(all[at] ?? "") === "cmd" ? "cmd" : "powershell";
	const given = (shell === "cmd" ? cmdScript : powerShellScript)(all.slice(at + 1));
	const scripts = given === undefined ? [command, ...command.pipedFrom].flatMap(({ input }) => input) : [given];
	return scripts.map((script) => ({ script, shell }));
}
