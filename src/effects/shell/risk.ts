/** Says whether a shell command deserves a look before it runs. It only reads the command, and is no sandbox. */

import { isDisposable, type Variables, variablesOf } from "./disposable.ts";
import { readCommandLine } from "./parse.ts";
import { MOST_PROGRAMS, type Program, programsOf } from "./programs.ts";
import { DEVICE_LABEL, DISK, RISKS, type Risk } from "./risk-table.ts";

export const OWN_LABEL = "one of your risky commands";
export const UNREADABLE_LABEL = "a command that is hard to read";
/** How often a script may hand on another one through `ssh`, `trap` or a line of Python. */
const DEEPEST_SCRIPT = 2;
const MOST_SCRIPTS = 50;
const INTERPRETER = /^(?:python[\d.]*|node|ruby|perl|php)$/;
const SHELLS_OUT =
	/\b(?:system|popen|execSync|shell_exec|subprocess\.\w+)\( ?(["'`])((?:\\.|(?!\1)[^\\\n]){1,1000})\1/g;

const RISKS_BY_PROGRAM: ReadonlyMap<string, { risk: Risk }[]> = Map.groupBy(
	RISKS.flatMap((risk) => risk.programs.split(" ").map((name) => ({ name, risk }))),
	({ name }) => name,
);

/** Whether the text starts with the pattern's words. It never goes back, so no pattern can make it slow. */
function startsLike(text: string, pattern: string): boolean {
	const [first = "", ...pieces] = `${pattern} `.split("*");
	if (!text.startsWith(first)) return false;
	let at = first.length;
	return pieces.every((piece) => {
		const found = text.indexOf(piece, at);
		at = found + piece.length;
		return found >= 0;
	});
}

function isOwn({ path, words }: Program, patterns: readonly string[]): boolean {
	// `bash deploy.sh` runs the script as `./deploy.sh` does.
	const isScript = /^(?:(?:ba|da|z)?sh|source|\.)$/.test(path) || INTERPRETER.test(path);
	const lines = [
		[path, ...words],
		...(isScript ? [words.slice(words.findIndex((word) => !word.startsWith("-")))] : []),
	];
	return lines.some(([first = "", ...rest]) =>
		[first.replace(/^\.\//, ""), first.slice(first.lastIndexOf("/") + 1)].some((name) => {
			const text = `${[name, ...rest].join(" ")} `;
			return patterns.some((pattern) => startsLike(text, pattern));
		}),
	);
}

/** The commands that a one-line program hands to a shell, as in `python -c 'os.system("ls")'`. */
function shelledOut({ name, words }: Program): string[] {
	if (!INTERPRETER.test(name)) return [];
	return words
		.filter((_, at) => /^(?:-[cer]|--eval)$/.test(words[at - 1] ?? ""))
		.flatMap((code) => [...code.matchAll(SHELLS_OUT)].map(([, , script = ""]) => script));
}

function search(source: string, patterns: readonly string[], outer: Variables, depth: number): string | undefined {
	const { commands, globs, unread } = readCommandLine(source);
	const variables = variablesOf(commands, outer);
	const globbed = new Set(globs);
	const line = {
		isDisposable: (path: string) => isDisposable(path, variables),
		isGlob: (word: string) => globbed.has(word),
	};
	const inner: string[] = [];
	let isUnread = unread !== undefined;
	for (const command of commands) {
		if (command.redirects.some(({ operator, target }) => operator.includes(">") && DISK.test(target)))
			return DEVICE_LABEL;
		const { programs, scripts } = programsOf(command);
		isUnread ||= programs.length > MOST_PROGRAMS;
		inner.push(...scripts);
		for (const program of programs.slice(0, MOST_PROGRAMS)) {
			if (patterns.length > 0 && isOwn(program, patterns)) return OWN_LABEL;
			if (program.words[0] === "--help" || program.words.at(-1) === "--help") continue;
			const rows = RISKS_BY_PROGRAM.get(program.name.replace(/(?<=^mkfs)\..*/, ""));
			const row = rows?.find(({ risk }) => risk.when?.({ ...program, ...line, command }) ?? true);
			if (row) return row.risk.label;
			inner.push(...shelledOut(program));
		}
	}
	if (inner.length > (depth < DEEPEST_SCRIPT ? MOST_SCRIPTS : 0)) return UNREADABLE_LABEL;
	for (const script of inner) {
		const label = search(script, patterns, variables, depth + 1);
		if (label) return label;
	}
	return isUnread ? UNREADABLE_LABEL : undefined;
}

/**
 * A fixed label such as "a forced push", or nothing for an ordinary command. Each of `ownPatterns` is the first words
 * of a command, where `*` stands for anything. What cannot be read counts as risky, since a shell runs the lines
 * before a syntax error, and a needless look costs only a wait.
 */
export function riskOf(command: string, ownPatterns: readonly string[] = []): string | undefined {
	const patterns = ownPatterns
		.map((pattern) =>
			pattern
				.trim()
				.replace(/\s+/g, " ")
				.replace(/^\.\/| \*$/g, ""),
		)
		.filter((pattern) => pattern !== "");
	return search(command, patterns, new Map(), 0);
}
