/** Says whether a shell command deserves a look before it runs. It only reads the command, and is no sandbox. */

import { isDisposable, type Variables, variablesOf } from "./disposable.ts";
import { type Pattern, programMatches, readPatterns } from "./match.ts";
import { readCommandLine } from "./parse.ts";
import { DEEPEST_SCRIPT, MOST_PROGRAMS, MOST_SCRIPTS, programsOf, shelledOut } from "./programs.ts";
import { DEVICE_LABEL, DISK, RISKS, type Risk } from "./risk-table.ts";

export const OWN_LABEL = "one of your risky commands";
export const UNREADABLE_LABEL = "a command that is hard to read";

const RISKS_BY_PROGRAM: ReadonlyMap<string, { risk: Risk }[]> = Map.groupBy(
	RISKS.flatMap((risk) => risk.programs.split(" ").map((name) => ({ name, risk }))),
	({ name }) => name,
);

function search(source: string, patterns: readonly Pattern[], outer: Variables, depth: number): string | undefined {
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
			if (programMatches(program, patterns)) return OWN_LABEL;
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
	return search(command, readPatterns(ownPatterns), new Map(), 0);
}
