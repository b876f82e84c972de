/** Tells a command line that only looks at files from one that may do more. In doubt, it does more. */
import { basename } from "node:path";
import { editsInPlace, redirectedTo } from "./files.ts";
import type { CommandLine, SimpleCommand } from "./parse.ts";

const READING_PROGRAMS =
	/^(?:cat|head|tail|less|nl|wc|ls|tree|stat|file|grep|egrep|rg|ag|fd|find|sed|awk|jq|sort|uniq|cut|tr|diff|which|du)$/;
const READING_GIT = /^(?:status|log|diff|show|blame|grep|ls-files|rev-parse)$/;
/** They neither read nor change anything. */
const NEUTRAL_PROGRAMS = /^(?:cd|pwd|echo|printf|true|test|\[|)$/;
const CHANGING_OPTIONS = /^(?:-delete|-exec|-execdir|-ok|-x|--exec|--in-place.*|--output.*)$/;

function reads({ name: path, words }: SimpleCommand): boolean {
	const name = basename(path);
	if (editsInPlace({ name, words }) || words.some((word) => CHANGING_OPTIONS.test(word))) return false;
	const operand = words.find((word) => !word.startsWith("-")) ?? "";
	if (name === "xargs") return READING_PROGRAMS.test(operand) && !words.includes("-i");
	return name === "git" ? READING_GIT.test(operand) : READING_PROGRAMS.test(name);
}

function isHarmless(command: SimpleCommand): boolean {
	return redirectedTo(command).length === 0 && (reads(command) || NEUTRAL_PROGRAMS.test(command.name));
}

export function onlyLooks({ commands, unread }: CommandLine): boolean {
	return !unread && commands.some(reads) && commands.every(isHarmless);
}
