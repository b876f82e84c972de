/** The command table, and the three things that derive from it. */
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { nearest } from "../../config/kinds.ts";
import type { Parts, Screen } from "../parts.ts";
import { SHORTCUTS } from "../shortcuts.ts";
import { type Command, completions, firstWord } from "./command.ts";
import { ask, CONSULT_COMMANDS } from "./consult.ts";
import { JOURNAL_COMMANDS } from "./journal.ts";
import { SESSION_COMMANDS } from "./session.ts";
import { SETTER_COMMANDS } from "./setters.ts";
import { SETTINGS_COMMANDS } from "./settings.ts";

type Needs = Parts<
	"branch" | "core" | "journal" | "models" | "notices" | "platform" | "project" | "roles" | "runs" | "settings"
>;

const HELP: Command<Needs> = {
	name: "help",
	about: "List commands and keys",
	run: ({ parts }) => parts.notices.card({ level: "plain", text: helpText(parts.platform.command) }),
};

export const COMMANDS: Command<Needs>[] = [
	...SESSION_COMMANDS,
	...SETTINGS_COMMANDS,
	...CONSULT_COMMANDS,
	...JOURNAL_COMMANDS,
	...SETTER_COMMANDS,
	HELP,
];

function helpText(command: string): string {
	const listed = COMMANDS.filter((row) => !SETTER_COMMANDS.some((setter) => setter === row));
	return [
		`/${command} alone opens the settings. After it:`,
		...listed.map(({ name, usage, about }) => `  ${`${name} ${usage ?? ""}`.trim().padEnd(28)} ${about}`),
		`Short for set: ${SETTER_COMMANDS.map(({ name }) => name).join(", ")}.`,
		"",
		...SHORTCUTS.map(({ keys, about }) => `  ${keys.join(" or ").padEnd(28)} ${about}`),
		`  ${"enter, editor empty".padEnd(28)} Deliver the inbox now`,
		"",
		"Notes in the inbox go out with your next prompt, unless the advisor is paused or off.",
	].join("\n");
}

function find(word: string): Command<Needs> | undefined {
	return COMMANDS.find(({ name, aliases }) => name === word || aliases?.includes(word));
}

export async function runCommand(screen: Screen<Needs>, line: string): Promise<unknown> {
	const { parts } = screen;
	const [word, args] = firstWord(line.trim() || (screen.ctx.hasUI ? "settings" : "status"));
	const command = find(word);
	const slash = `/${parts.platform.command}`;
	const asQuestion = `To ask a question, use ${slash} ask <question>.`;
	if (command && args && command.usage === undefined)
		throw new Error(`${slash} ${word} takes no arguments. ${asQuestion}`);
	if (!command) {
		// Short words such as "is" and "do" are within two edits of some command, so they need a closer match.
		const close = nearest(
			word,
			COMMANDS.map(({ name }) => name),
			args ? Math.min(2, word.length - 3) : undefined,
		);
		if (close || !args)
			throw new Error(
				`There is no ${slash} ${word}. ${close ? `Did you mean ${slash} ${close}?` : `See ${slash} help.`} ${asQuestion}`,
			);
	}
	return command ? command.run(screen, args) : ask(screen, line.trim());
}

/** `under` completes the arguments of one subcommand that is also a command of its own. */
export function complete(parts: Needs, typed: string, under?: string): AutocompleteItem[] | null {
	return completions(typed, (words) => {
		const [name, ...rest] = under ? [under, ...words] : words;
		if (name === undefined) return COMMANDS.map(({ name: word, about }) => ({ word, about }));
		return find(name.toLowerCase())?.options?.(parts, rest) ?? [];
	});
}
