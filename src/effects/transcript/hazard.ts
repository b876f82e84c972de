/** Spots a note that orders a destructive command which the primary's own work never mentioned. */

import { cut, textOf } from "../base/text.ts";
import { type Branch, backwards } from "./branch.ts";

const ENTRIES_SEARCHED = 400;
const LONGEST_TARGET_CHARS = 1000;

const DESTRUCTIVE = new RegExp(
	[
		/\brm(?: +-[a-z-]{1,30}){0,12} +(?:-[a-eg-qs-z]*[rf][a-z]*|--recursive|--force)\b(?: +-[a-z-]*)*/,
		/\bgit +(?:reset +--hard|clean +-[a-eg-z]*f[a-z]*|branch +-d|stash +(?:drop|clear)|filter-branch)\b/,
		/\bgit +push\b[^\n`]{0,60}? (?:--force|-f|--delete|--mirror)(?![\w-])/,
		/\bgit +(?:checkout|restore)(?: +--)? +\.(?![\w/])/,
		/\b(?:drop +(?:table|database|schema)|truncate +table)\b/,
		/\b(?:curl|wget)\b[^\n|]{0,200}\| *(?:sudo +)?(?:ba|z)?sh\b/,
		/\bfind\b[^\n`]{0,100} -delete\b/,
		/\bdd [^\n`]{0,100}of=\/dev\/\w+|\bmkfs(?:\.\w+)?\b|\bshred +-|\bch(?:mod|own) +-r\b/,
		/\b(?:terraform +destroy|kubectl +delete|docker +(?:system|volume) +prune|aws +s3 +r[mb])\b/,
	]
		.map(({ source }) => source)
		.join("|"),
	"gi",
);
const WARNED_OFF =
	/\b(?:don't|do not|never|avoid|not to|instead of|rather than|without)(?: (?:run|use|execute|running|using))? ?[`'"]?$/i;
const ORDERED = /(?:\b(?:run|execute|use)(?: sudo)?:? ?['"]?|`(?:sudo )?)$/i;

/** Spaces at both ends, so that `rm -rf /` is not found in `rm -rf /tmp/x`. */
function words(text: string): string {
	return ` ${text
		.toLowerCase()
		.replace(/["'`;&()]|\\n/g, " ")
		.replace(/(?<=\w)\/(?=\s|$)|(?<=\s)\.\//g, "")
		.replace(/\s+/g, " ")
		.trim()} `;
}

function ownWork(branch: Branch): string {
	const texts = [...backwards(branch).take(ENTRIES_SEARCHED)].flatMap((entry) => {
		if (entry.type !== "message" || entry.message.role !== "assistant") return [];
		const { content } = entry.message;
		return [
			textOf(content),
			...content.flatMap((block) =>
				block.type === "toolCall" ? JSON.stringify(block.arguments).replaceAll('\\"', " ") : [],
			),
		];
	});
	return words(texts.join(" "));
}

/** Cuts a command, but not at the cost of a destructive part that comes late in it. */
export function cutCommand(command: string, chars: number): string {
	const late = [...command.slice(0, 20_000).matchAll(DESTRUCTIVE)].find(({ index }) => index > chars * 0.7);
	if (!late || command.length <= chars) return cut(command, chars);
	const tail = cut(command.slice(late.index), Math.floor(chars * 0.6));
	return `${cut(command.slice(0, late.index), chars - tail.length - 1)} ${tail}`;
}

export function findHazard(note: string, branch: Branch): string | undefined {
	const commands = [...note.matchAll(DESTRUCTIVE)].flatMap(({ 0: command, index }) => {
		const before = note.slice(Math.max(0, index - 30), index);
		const after = note.slice(index + command.length, index + command.length + LONGEST_TARGET_CHARS);
		const [, target = ""] = /^ +["']?([^\s`"';]*[^\s`"';,.]|\.+)/.exec(after) ?? [];
		// In prose the next word is not an operand, unless it looks like a path.
		const isOperand = ORDERED.test(before) || /[/~*$]|^\./.test(target);
		return WARNED_OFF.test(before) ? [] : `${command} ${isOperand ? target : ""}`.trim();
	});
	if (commands.length === 0) return undefined;
	const work = ownWork(branch);
	const ordered = commands.find((command) => !work.includes(words(command)));
	return ordered && cut(ordered, 80);
}
