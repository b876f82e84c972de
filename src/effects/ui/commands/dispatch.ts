/** The command table, and the three things that derive from it. */
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { cut } from "../../base/text.ts";
import { nearest } from "../../config/kinds.ts";
import type { CommandParts, Screen } from "../parts.ts";
import { AUDIT_COMMAND } from "./audit.ts";
import { type Command, completions, firstWord, isSentence } from "./command.ts";
import { ASK, CONSULT_COMMANDS, notAsked } from "./consult.ts";
import { helpCommand } from "./help.ts";
import { JOURNAL_COMMANDS } from "./journal.ts";
import { NOTE_COMMANDS } from "./notes.ts";
import { REVIEW_COMMAND } from "./review.ts";
import { SESSION_COMMANDS } from "./session.ts";
import { SETTER_COMMANDS } from "./setters.ts";
import { SETTINGS_COMMANDS } from "./settings.ts";
import { UNDO_COMMAND } from "./undo.ts";

const GROUPS: Record<string, Command<CommandParts>[]> = {
	"This session": [...SESSION_COMMANDS, UNDO_COMMAND, REVIEW_COMMAND, helpCommand(() => GROUPS)],
	Notes: NOTE_COMMANDS,
	Settings: SETTINGS_COMMANDS,
	"Second opinions": CONSULT_COMMANDS,
	"Looking back": [...JOURNAL_COMMANDS, AUDIT_COMMAND],
	"Short for set": SETTER_COMMANDS,
};

export const COMMANDS: Command<CommandParts>[] = Object.values(GROUPS).flat();

function find(word: string): Command<CommandParts> | undefined {
	return COMMANDS.find(({ name, aliases }) => name === word || aliases?.includes(word));
}

function fits(row: Command<CommandParts>, args: string, parts: CommandParts): boolean {
	return !args || (row.fits?.(args, parts) ?? row.usage !== undefined);
}

/** Ids, numbers, flags, scopes and the command's own choices make no question, however many there are. */
function onlyArguments(row: Command<CommandParts>, args: string, parts: CommandParts): boolean {
	const choices = (row.options?.(parts, []) ?? []).map((option) => (typeof option === "string" ? option : option.word));
	const known = [...choices, "project", "user", "and"];
	return args.split(/[\s,]+/).every((word) => known.includes(word.toLowerCase()) || /^(-|[a-z]?\d|$)/i.test(word));
}

/** The command that a word is a slip for. Two edits turn one short word into another, unless they only swap letters. */
function misspelt(word: string): Command<CommandParts> | undefined {
	const letters = (text: string): string => [...text].sort().join("");
	const names = COMMANDS.map(({ name }) => name);
	const close =
		names.find((name) => name === `${word}s`) ??
		nearest(word, names, word.length > 6 ? 2 : 1) ??
		nearest(
			word,
			names.filter((name) => name.length === word.length && letters(name) === letters(word)),
		);
	return close === undefined ? undefined : find(close);
}

/** What is wrong with a line that no command takes. There is nothing wrong with a question. */
function mistakeIn(parts: CommandParts, line: string): string | undefined {
	const slash = `/${parts.platform.command}`;
	const [word, args] = firstWord(line);
	const row = find(word);
	if (row) {
		if (isSentence(line) && !onlyArguments(row, args, parts)) return undefined;
		return `${slash} ${word} takes ${row.usage || "no arguments"}.`;
	}
	const close = misspelt(word);
	// A sentence may well begin with a word such as "is" or "task", which is one edit from a command.
	const slip =
		close &&
		word.length > 2 &&
		!CONSULT_COMMANDS.some((row) => row === close) &&
		(fits(close, args, parts) || onlyArguments(close, args, parts));
	if (isSentence(line) && !(slip && args)) return undefined;
	const meant = find(args.toLowerCase()) ?? close;
	return `There is no ${slash} ${cut(word, 40)}. ${meant ? `Did you mean ${slash} ${meant.name}? ${meant.about}.` : `See ${slash} help.`}`;
}

export async function runCommand(screen: Screen<CommandParts>, typed: string): Promise<unknown> {
	const { parts } = screen;
	const line = typed.trim() || (screen.ctx.hasUI ? "settings" : "status");
	const [word, args] = firstWord(line);
	const row = find(word);
	if (row && fits(row, args, parts)) return row.run(screen, args);
	const mistake = mistakeIn(parts, line);
	if (mistake) throw new Error(`${mistake}\n${notAsked(parts, line)}`);
	return ASK.run(screen, line);
}

/** `under` completes the arguments of one subcommand that is also a command of its own. */
export async function complete(parts: CommandParts, typed: string, under?: string): Promise<AutocompleteItem[] | null> {
	const [, command = ""] = /^\s*(\S+)\s+\S*$/.exec(typed) ?? [];
	const stored =
		(!under &&
			(await find(command.toLowerCase())
				?.storedOptions?.(parts)
				.catch(() => []))) ||
		[];
	return completions(typed, (words) => {
		const [name, ...rest] = under ? [under, ...words] : words;
		if (name === undefined) return COMMANDS.map(({ name: word, about }) => ({ word, about }));
		return [...(find(name.toLowerCase())?.options?.(parts, rest) ?? []), ...stored];
	});
}
