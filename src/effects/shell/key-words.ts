/** Picks the words of a command that say what it does, such as `git` and `commit` in `git -C app commit -m "…"`. */
import type { SimpleCommand } from "./parse.ts";
import { INTERPRETER, type Program, programsIn, SHELL_NAME, writtenBy } from "./programs.ts";
import { VALUED } from "./risk-table.ts";

const LONGEST_KEY_WORD_CHARS = 80;
const HAS_SUBCOMMANDS =
	/^(?:git|hg|svn|jj|npm|pnpm|yarn|bun|deno|tsx|cargo|go|make|just|rake|mvnw?|gradlew?|dotnet|pip3?|uv|poetry|conda|bundle|gem|composer|brew|apt(?:-get)?|docker(?:-compose)?|podman|kubectl|helm|terraform|systemctl|gh|glab|aws|gcloud|az|biome|ruff|ssh)$/;
const HAS_TWO_LEVELS = /^(?:gh|glab|aws|gcloud|az|systemctl)$/;
const LEADS_ON = /^(?:run|exec|compose|stash|remote|worktree|submodule|workspace|pip|\S*manage\.py)$/;
const CHANGES_LAST_OPERAND = /^(?:mv|cp|ln|tee|chmod|chown|rsync|scp|kill|pkill|killall)$/;
const TELLING_OPTION = /^--(?:force|no-verify|amend|hard|write|fix|global|delete|in-place|dry-run)$/;
const NEVER_ACTS = /^(?:|cd|pushd|popd|pwd|echo|printf|sleep|true|false|:|\[|test|set|export|exit|read|which)$/;
const FILTER = /^(?:cat|head|tail|grep|egrep|rg|sort|uniq|wc|cut|tr|nl|awk|sed|jq|less|column)$/;

function subcommands({ name, words }: Program): string[] {
	const runsScript = INTERPRETER.test(name) || SHELL_NAME.test(name);
	if (!runsScript && !HAS_SUBCOMMANDS.test(name)) return [];
	const [first = "", second = ""] = words.filter(
		(word, at) => !word.startsWith("-") && !VALUED.test(words[at - 1] ?? ""),
	);
	return HAS_TWO_LEVELS.test(name) || LEADS_ON.test(first) ? [first, second] : [first];
}

function ofProgram(program: Program): string[] {
	const { path, name, words } = program;
	const chosen = new Set(subcommands(program));
	const inPlace = name === "sed" || name === "perl" ? words.find((word) => /^-p?i/.test(word)) : undefined;
	if (inPlace) chosen.add(inPlace);
	if (inPlace || CHANGES_LAST_OPERAND.test(name)) chosen.add(words.at(-1) ?? "");
	// Its remote and its branch say whom a push affects.
	if (name === "git" && chosen.has("push"))
		for (const word of words.slice(words.indexOf("push")).slice(0, 5)) chosen.add(word);
	return [
		path.slice(path.lastIndexOf("/") + 1),
		...words.filter((word) => chosen.delete(word) || TELLING_OPTION.test(word)),
	];
}

/** Whether it only moves about, prints, or trims what another program printed. */
function isQuiet(command: SimpleCommand): boolean {
	const { name, pipedFrom, input, words } = command;
	if (writtenBy(command).length > 0) return false;
	const isFed = pipedFrom.length > 0 || (input.length > 0 && words.length === 0);
	return NEVER_ACTS.test(name) || (FILTER.test(name) && isFed);
}

/** In the order of the text. A command that does not act has none. */
export function keyWordsOf(command: SimpleCommand): string[] {
	if (command.keyWords) return command.keyWords;
	return programsIn([command])
		.started.filter(({ command }) => !isQuiet(command))
		.flatMap(({ command, programs }) => [...programs.flatMap(ofProgram), ...writtenBy(command)])
		.filter((word) => /^\S+$/.test(word) && word.length <= LONGEST_KEY_WORD_CHARS);
}
