/** The files that a command writes whole, as in `cat > a.py <<EOF`. They stand in for a diff where git gives none. */
import { basename } from "node:path";
import type { Protection } from "../base/protected.ts";
import { readCommandLine, type SimpleCommand } from "../base/shell.ts";
import { cut, oneLine } from "../base/text.ts";
import { type Block, inert } from "./blocks.ts";
import { diffBlock } from "./diff.ts";
import { type Args, exposes, exposureOf } from "./exposure.ts";

const MOST_FILES = 10;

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

export function writtenFiles(args: Args, isProtected: Protection): Block[] {
	if (typeof args.command !== "string" || !/>|\btee\b/.test(args.command)) return [];
	if (exposes(exposureOf(args, isProtected))) return [];
	// The digest's own line has all of a short command.
	if (args.command.length <= 120 && !args.command.includes("\n")) return [];
	const blocks = readCommandLine(args.command).commands.flatMap((command) =>
		targetsOf(command).flatMap(({ path, appends }): Block[] => {
			const diff = diffBlock("write", { content: printedBy(command) }, undefined);
			if (!diff) return [];
			const render = ([name = "", ...rest]: string[]): string =>
				`${inert(cut(oneLine(name), 200))}: a command above ${appends ? "appends" : "writes"} this\n${diff.render(rest)}`;
			return [{ texts: [path, ...diff.texts], render }];
		}),
	);
	return blocks.slice(0, MOST_FILES);
}
