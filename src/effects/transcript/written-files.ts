/** The changes that a command spells out, as `cat > a.py <<EOF` and `sed -i` do. They stand in where git gives no diff. */
import { basename } from "node:path";
import type { Protection } from "../base/protected.ts";
import { cut, oneLine } from "../base/text.ts";
import { readCommandLine, type SimpleCommand } from "../shell/parse.ts";
import { type Block, fenced, inert, shorten } from "./blocks.ts";
import { diffBlock } from "./diff.ts";
import { type Args, exposes, exposureOf } from "./exposure.ts";
import { editsInPlace } from "./steps.ts";

const MOST_FILES = 10;
const SCRIPT_CHARS = 3000;

/** What a command prints, where its own text says so. */
function printedBy({ name, words, input, pipedFrom }: SimpleCommand): string | undefined {
	const program = basename(name);
	if (program === "echo") return words.slice(/^-[neE]+$/.test(words[0] ?? "") ? 1 : 0).join(" ");
	if (program === "printf") return words.join(" ").replaceAll("\\n", "\n");
	const copies = isTee({ name, words }) || (program === "cat" && words.every((word) => word === "-"));
	return copies ? (input.at(-1) ?? (pipedFrom[0] && printedBy(pipedFrom[0]))) : undefined;
}

function isTee({ name, words }: Pick<SimpleCommand, "name" | "words">): boolean {
	return basename(name === "sudo" ? (words[0] ?? "") : name) === "tee";
}

function targetsOf(command: SimpleCommand): { path: string; appends: boolean }[] {
	const { name, words, redirects } = command;
	const teed = isTee(command) ? words.slice(name === "sudo" ? 1 : 0).filter((word) => !word.startsWith("-")) : [];
	return [
		...teed.map((path) => ({ path, appends: words.includes("-a") || words.includes("--append") })),
		...redirects
			.filter(({ operator }) => /^&?>[>|]?$/.test(operator))
			.map(({ operator, target }) => ({ path: target, appends: operator.endsWith(">>") })),
	].filter(({ path }) => !path.startsWith("/dev/"));
}

function wholeFiles(command: SimpleCommand): Block[] {
	return targetsOf(command).flatMap(({ path, appends }): Block[] => {
		const diff = diffBlock("write", { content: printedBy(command) }, undefined);
		if (!diff) return [];
		const render = ([name = "", ...rest]: string[]): string =>
			`${inert(cut(oneLine(name), 200))}: a command above ${appends ? "appends" : "writes"} this\n${diff.render(rest)}`;
		return [{ texts: [path, ...diff.texts], render }];
	});
}

function inPlaceEdits(command: SimpleCommand): Block[] {
	const name = basename(command.name);
	if (!editsInPlace({ ...command, name })) return [];
	const render = ([script = ""]: string[]): string =>
		`A command above edits in place, with these arguments\n${fenced(name, shorten(script, SCRIPT_CHARS))}`;
	return [{ texts: [command.words.join(" ")], render }];
}

export function writtenFiles(args: Args, isProtected: Protection): Block[] {
	if (typeof args.command !== "string" || !/>|\b(?:tee|sed|perl)\b/.test(args.command)) return [];
	if (exposes(exposureOf(args, isProtected))) return [];
	// The digest's own line has all of a short command.
	if (args.command.length <= 120 && !args.command.includes("\n")) return [];
	return readCommandLine(args.command)
		.commands.flatMap((command) => [...wholeFiles(command), ...inPlaceEdits(command)])
		.slice(0, MOST_FILES);
}
