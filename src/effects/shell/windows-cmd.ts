/** Reads cmd's command lines, and says which POSIX command does what one of its own commands does. */
import { posix } from "node:path";
import { type Equivalent, slashed } from "./windows-cmdlets.ts";
import {
	countPiece,
	type Scan,
	type Script,
	type Stage,
	stageAt,
	take,
	variableName,
	type Word,
} from "./windows-syntax.ts";

const WORD = /(?:"[^"\n]*"?|\^.?|[^\s"^&|<>()])+/sy;
const WORD_IN_LIST = /"[^"]*"|[^\s,"']+/g;
/** What leads up to another command: a condition, the head of a loop, or `call`. */
const LEAD =
	/@|(?:else|call|do)\s|if\s+(?:\/i\s+)?(?:not\s+)?(?:(?:exist|defined|errorlevel)\s+(?:"[^"\n]{0,999}"|[^\s"]{1,999})|(?:"[^"\n]{0,999}"|[^\s"=]{1,999})(?: ?== ?| (?:equ|neq|lss|leq|gtr|geq) )(?:"[^"\n]{0,999}"|[^\s"]{1,999}))/iy;
const LOOP = /for\s[^(\n]{1,200}\(([^)\n]{0,999})\)/iy;
/** Git Bash needs the slash of a switch doubled. */
const SWITCHES = /^(?:\/\/?[a-z?](?::?-?[a-z]{1,3}(?<=[:-][a-z]{1,3}))?)+$/i;

function wordOf(typed: string): Word {
	const value = typed
		.replace(/"([^"]*)"?|\^(.?)/gs, "$1$2")
		.replace(/%%?(?:~[a-z]{0,9})?[a-z](?![\w%])/gi, "{}")
		.replace(/%(\w+)%/g, (_, name: string) => `$${variableName(`env:${name}`)}`);
	return { typed, values: [value] };
}

function command(scan: Scan): Stage {
	while (take(scan, LEAD)) take(scan, /[ \t]+/y);
	const stage = stageAt(scan.at);
	if (take(scan, /(?:rem\b|:).*/iy)) return stage;
	const items = take(scan, LOOP)?.[1];
	if (items !== undefined)
		return { ...stage, isExpression: true, words: (items.match(WORD_IN_LIST) ?? []).map(wordOf) };
	// A switch needs no space before it, as in `rd/s/q`.
	const glued = take(scan, /(?:rd|rmdir|del|erase)(?=\/)/iy)?.[0];
	if (glued) stage.words.push(wordOf(glued));
	for (;;) {
		while (take(scan, /[^\S\n]+|\^\r?\n|\d?>&\d/y));
		const operator = take(scan, /\d?(>>?|<)[ \t]*/y)?.[1];
		countPiece(scan);
		const typed = take(scan, WORD)?.[0];
		if (typed === undefined) return stage;
		stage.end = scan.at;
		if (operator) stage.redirects.push({ operator, target: wordOf(typed).values.join("") });
		else stage.words.push(wordOf(typed));
	}
}

/** cmd has no syntax errors to speak of. Brackets only separate commands here. */
export function parseCmd(source: string): { script: Script; unread?: string } {
	const scan: Scan = { source, at: 0, pieces: 0 };
	const script: Script = [];
	while (scan.at < source.length) {
		const isPiped = take(scan, /[\s&|()]+/y)?.[0].trim() === "|";
		const stage = command(scan);
		const pipeline = isPiped ? script.at(-1) : undefined;
		if (pipeline) pipeline.push(stage);
		else script.push([stage]);
	}
	return { script, unread: scan.unread };
}

const SAME_AS: ReadonlyMap<string, string> = new Map(
	Object.entries({ type: "cat", dir: "ls", copy: "cp", xcopy: "cp", move: "mv", md: "mkdir", chdir: "cd", cd: "cd" }),
);

/** `del /s` looks for each name in all the folders below. */
function deleteBelow(paths: string[]): string[] {
	const roots = new Set(paths.map((path) => posix.dirname(path)));
	const names = paths.flatMap((path, at) => [...(at > 0 ? ["-o"] : []), "-iname", posix.basename(path)]);
	return ["find", ...roots, "(", ...names, ")", "-delete"];
}

export function cmdEquivalent(words: readonly Word[]): Equivalent | undefined {
	const [first = "", ...rest] = words.flatMap(({ values }) => values);
	const name = first.toLowerCase();
	const isRecursive = rest.some((word) => SWITCHES.test(word) && /\/s/i.test(word));
	const patterns = rest.filter((word) => !SWITCHES.test(word)).map(slashed);
	const same = SAME_AS.get(name);
	const [, variable, value = ""] = (name === "set" && /^(\w+)=(.*)$/s.exec(rest.join(" "))) || [];
	if (variable) return { words: ["export", `${variableName(`env:${variable}`)}=${slashed(value)}`] };
	if (same) return { words: [same, ...patterns], patterns };
	if (name === "rd" || name === "rmdir") return { words: [...(isRecursive ? ["rm", "-r"] : ["rmdir"]), ...patterns] };
	if (name !== "del" && name !== "erase") return undefined;
	return { words: isRecursive ? deleteBelow(patterns) : ["rm", ...patterns], patterns };
}
