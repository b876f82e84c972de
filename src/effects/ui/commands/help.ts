/** `/advisor help`: the everyday commands on one small screen, and with `all` everything. */
import { wrap } from "../cards.ts";
import { showPage } from "../panels/pager.ts";
import type { Parts } from "../parts.ts";
import { SHORTCUTS } from "../shortcuts.ts";
import { type Command, command, firstOnly } from "./command.ts";

type Entry = [typed: string, about: string];
type Listed = Pick<Command<unknown>, "name" | "aliases" | "usage" | "about">;

/** The commands under their headings. */
export type Groups = Record<string, readonly Listed[]>;

const NARROWEST_COLUMN = 20;

/** Under a heading and in a border, these are all that a terminal of 80 by 24 shows above the host's editor. */
const EVERYDAY: Entry[] = [
	["status", "Show what the advisor is doing, and its cost"],
	["model user", "Choose the model that reviews, in all projects"],
	["review", "Check your uncommitted change now"],
	["undo", "Bring back what a risky call destroyed"],
	["ask <question>", "Get a second opinion"],
	["inbox", "Read, send or dismiss waiting notes (alt+n)"],
	["notes", "List the notes, and what became of each"],
	["why", "Explain what became of the latest note"],
	["report", "Show this project's cost beside its fixes"],
	["set limits.sessionUsd 2", "Spend at most $2 in a session"],
	["off, on", "Turn the advisor off or on, until you quit"],
	["disable, enable", "Turn it off or on for good"],
	["help all", "List every command and key"],
];

const OTHER_COMMANDS: Entry[] = [
	["/advise [question]", "Get a second opinion"],
	["/advise show", "The same, for you alone"],
	["/advise pipe", "The same, for the agent once it has finished"],
	["/advise steer", "The same, for the agent at its next step"],
	["/advise send", "Send the one that was last shown to the agent"],
	["/mode [tier]", "Choose a tier: models for the agent and roles"],
	["/subagent <role> <task>", "Give a role a task"],
	["/subagents", "List this session's tasks (alt+s)"],
];

const WORDS: Entry[] = [
	["turn", "One reply of the agent's, with its tool calls"],
	["review", "One look by the advisor at the latest turns"],
	["note", "A piece of advice: a nit, concern or blocker"],
	["inbox", "Notes that wait, and go with your next prompt unless the advisor is paused or off"],
];

/** A description that is too long for the screen goes on in its own column. */
function table(entries: Entry[], typedWidth: number, width = Number.POSITIVE_INFINITY): string[] {
	const room = Math.max(NARROWEST_COLUMN, width - typedWidth - 3);
	return entries.flatMap(([typed, about]) =>
		wrap(about, room).map((line, index) => `  ${(index === 0 ? typed : "").padEnd(typedWidth)} ${line}`),
	);
}

function entryOf({ name, aliases = [], usage, about }: Listed): Entry {
	return [`${[name, ...aliases].join(", ")} ${usage ?? ""}`.trim(), about];
}

function everyday(slash: string): string {
	return [`${slash} alone opens the settings. After it, you can write:`, ...table(EVERYDAY, 25)].join("\n");
}

function everything(slash: string, groups: Groups, width?: number): string {
	const keys = SHORTCUTS.map(({ keys, about }): Entry => [keys.join(" or "), about]);
	const sections: [heading: string, Entry[]][] = [
		...Object.entries(groups).map(([heading, rows]): [string, Entry[]] => [heading, rows.map(entryOf)]),
		["Commands of their own", OTHER_COMMANDS],
		["Keys", [...keys, ["enter, with nothing typed", "Send the waiting notes to the agent"]]],
		["Words", WORDS],
	];
	return [
		`${slash} alone opens the settings. After it, write one of these commands, or a question of three words or more.`,
		"A scope is project or user. For a model, it can also be session.",
		...sections.flatMap(([heading, entries]) => ["", heading, ...table(entries, 28, width)]),
	].join("\n");
}

export function helpCommand(groups: () => Groups): Command<Parts<"notices" | "platform">> {
	return command({
		name: "help",
		usage: "[all]",
		about: "List the everyday commands, or all",
		uses: ["notices", "platform"],
		fits: (args) => args.toLowerCase() === "all",
		options: firstOnly("all"),
		async run(screen, all) {
			const slash = `/${screen.parts.platform.command}`;
			if (!all) return screen.parts.notices.card({ level: "plain", text: everyday(slash) });
			const text = (width?: number): string => everything(slash, groups(), width);
			await showPage(screen, {
				title: () => "Advisor commands",
				lines: (width) => wrap(text(width), width),
				text,
			});
		},
	});
}
