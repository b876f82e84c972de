/** Says whether a shell command deserves a look before it runs. It only reads the command, and is no sandbox. */

import { type Finding, readCode } from "./code.ts";
import { isDisposable } from "./disposable.ts";
import { inFolder } from "./files.ts";
import { type Pattern, programMatches, readPatterns } from "./match.ts";
import { type CommandLine, LONGEST_COMMAND_CHARS, readCommandLine, type SimpleCommand } from "./parse.ts";
import { codeRunBy, DEEPEST_SCRIPT, MOST_PROGRAMS, MOST_SCRIPTS, type Program, programsOf } from "./programs.ts";
import { DEVICE_LABEL, DISK, emptiedBy, RISKS, type Risk, type Use, WIPE_LABEL } from "./risk-table.ts";
import { DATA_LABEL, destructiveStatements } from "./sql.ts";
import { either, NO_VARIABLES, type Variables, valuesOfWord } from "./variables.ts";

export const OWN_LABEL = "one of your risky commands";
export const UNREADABLE_LABEL = "a command that is hard to read";

const RISKS_BY_PROGRAM: ReadonlyMap<string, { risk: Risk }[]> = Map.groupBy(
	RISKS.flatMap((risk) => risk.programs.split(" ").map((name) => ({ name, risk }))),
	({ name }) => name,
);

/** What is known beside the text. */
export interface Surroundings {
	/** Each is the first words of a command, where `*` stands for anything. */
	ownPatterns: readonly string[];
	/** The variables that the shell starts with. */
	env?: Variables;
	/** Takes a path from where the shell starts. Without it, names are judged by their looks. */
	exists?(path: string): boolean;
}

interface Search extends Surroundings {
	patterns: readonly Pattern[];
	findings: Finding[];
	isUnread: boolean;
	scriptsLeft: number;
	/** A variable's value is read again for each use, and this keeps the total in proportion. */
	valueCharsLeft: number;
}

/** Where a script starts that another one hands on. */
interface Start {
	depth: number;
	variables?: Variables;
	folder?: string;
}

/** The command with each word that is one known variable replaced by its value, as in `psql -c "$SQL"`. */
function withValues(command: SimpleCommand, search: Search): SimpleCommand {
	const filled = (word: string): string => {
		if (!/^\$\{?\w+\}?$/.test(word)) return word;
		const values = valuesOfWord(word, command.variables).flatMap((value) => valuesOfWord(value, search.env));
		const [value = word] = values;
		search.valueCharsLeft -= values.reduce((chars, { length }) => chars + length, 0);
		search.isUnread ||= search.valueCharsLeft < 0;
		return values.length > 1 || value.startsWith("$") || search.valueCharsLeft < 0 ? word : value;
	};
	return { ...command, name: filled(command.name), words: command.words.map(filled) };
}

function labelOfProgram(program: Program, facts: Omit<Use, keyof Program>, search: Search): string | undefined {
	if (programMatches(program, search.patterns)) return OWN_LABEL;
	if (program.words[0] === "--help" || program.words.at(-1) === "--help") return undefined;
	const rows = RISKS_BY_PROGRAM.get(program.name.replace(/(?<=^mkfs)\..*|(?<=^python)[\d.]+$/, ""));
	const use = { ...program, ...facts };
	const row = rows?.find(({ risk }) => risk.when?.(use) ?? true);
	if (row) return row.risk.label;
	const emptied = search.exists ? emptiedBy(use) : [];
	return emptied.some((path) => !use.isDisposable(path) && use.exists(path) !== false) ? WIPE_LABEL : undefined;
}

function textOf({ text, name, words }: SimpleCommand): string {
	return text ?? [name, ...words].join(" ");
}

/** What is fed to a command may be the risky half, as in `echo flushall | redis-cli`. */
function partOf(command: SimpleCommand, label: string): string {
	const fed = [...command.pipedFrom.slice(-1), command];
	const input = label === DATA_LABEL ? fed.flatMap(({ input }) => input).join("\n") : "";
	const statements = destructiveStatements(input).join("; ");
	return [fed.map(textOf).join(" | "), statements || input.trim()].filter(Boolean).join("\n");
}

function searchCommand(typed: SimpleCommand, globs: ReadonlySet<string>, depth: number, search: Search): void {
	const command = withValues(typed, search);
	const { variables = NO_VARIABLES, folder } = command;
	const facts = {
		command,
		isDisposable: (path: string) => isDisposable(path, variables, search.env),
		isGlob: (word: string) => globs.has(word),
		exists(path: string) {
			const placed = inFolder(folder, path);
			return /[$`]/.test(placed) ? undefined : search.exists?.(placed);
		},
	};
	const { programs, scripts } = programsOf(command);
	search.isUnread ||= programs.length > MOST_PROGRAMS;
	const writesDisk = command.redirects.some(({ operator, target }) => operator.includes(">") && DISK.test(target));
	let label = writesDisk ? DEVICE_LABEL : undefined;
	for (const program of programs.slice(0, MOST_PROGRAMS)) label ??= labelOfProgram(program, facts, search);
	if (label) {
		search.findings.push({ label, part: partOf(typed, label) });
		return;
	}

	// A trap runs in this shell. Any other script may or may not get its variables.
	const start = { depth, folder, variables: command.name === "trap" ? variables : either(NO_VARIABLES, variables) };
	if (command.name !== typed.name && /\s/.test(command.name)) scripts.push([command.name, ...command.words].join(" "));
	for (const script of scripts) searchScript(script, start, search);
	for (const code of new Set(programs.flatMap((program) => codeRunBy(program, command))))
		searchCode(code, start, search);
}

function searchLine({ commands, globs, unread }: CommandLine, depth: number, search: Search): void {
	const globbed = new Set(globs);
	search.isUnread ||= unread !== undefined;
	for (const command of commands) searchCommand(command, globbed, depth, search);
}

function searchScript(script: string, { depth, ...start }: Start, search: Search): void {
	if (depth >= DEEPEST_SCRIPT || search.scriptsLeft-- <= 0) search.isUnread = true;
	else searchLine(readCommandLine(script, start), depth + 1, search);
}

function searchCode(code: string, start: Start, search: Search): void {
	const isKnownDisposable = (path: string): boolean => isDisposable(path, start.variables ?? NO_VARIABLES, search.env);
	const { findings, scripts, isComplete } = readCode(code.slice(0, LONGEST_COMMAND_CHARS), isKnownDisposable);
	search.findings.push(...findings);
	const { isUnread } = search;
	for (const script of scripts) searchScript(script, start, search);
	// A function called `run` or `exec` may take any text, so text that is no Bash is no sign of risk here.
	search.isUnread = isUnread || !isComplete || code.length > LONGEST_COMMAND_CHARS || search.scriptsLeft < 0;
}

/**
 * The risky parts of a command line or of a program in another language, in the order of the text. What cannot be
 * read counts as risky, since a shell runs the lines before a syntax error, and a needless look costs only a wait.
 */
export function risksIn(source: string, line: CommandLine | "code", surroundings: Surroundings): Finding[] {
	const search: Search = {
		...surroundings,
		patterns: readPatterns(surroundings.ownPatterns),
		findings: [],
		isUnread: false,
		scriptsLeft: MOST_SCRIPTS,
		valueCharsLeft: 2 * LONGEST_COMMAND_CHARS,
	};
	if (line === "code") searchCode(source, { depth: 0 }, search);
	else searchLine(line, 0, search);
	if (search.isUnread) search.findings.push({ label: UNREADABLE_LABEL, part: source });
	return search.findings;
}

/** A fixed label such as "a forced push", or nothing for an ordinary command. It goes by the text alone. */
export function riskOf(command: string, ownPatterns: readonly string[] = []): string | undefined {
	return risksIn(command, readCommandLine(command), { ownPatterns })[0]?.label;
}
