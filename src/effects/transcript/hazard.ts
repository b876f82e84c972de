/** Finds a risky command that a note orders. */
import { cut, oneLine, textOf } from "../base/text.ts";
import { labelOf, type Stretch, stretches } from "../shell/stretches.ts";
import { type Branch, backwards } from "./branch.ts";
import { callsIn } from "./calls.ts";

const ENTRIES_SEARCHED = 400;
const MOST_PROSE_WORDS = 10;

const WARNED_OFF =
	/\b(?:don't|do not|never|avoid|not to|instead of|rather than|without)(?: (?:run|use|execute|running|using))? ?[`'"]?(?:sudo )?$/i;
const ORDERED = /\b(?:run|execute)(?: sudo)?:? ?['"]?$/i;
const IN_CODE = /(?:`|```\w*\n)(?:sudo )?$/;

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
		const written = callsIn(entry).map(({ json }) => json.replaceAll('\\"', " "));
		return [textOf(entry.message.content), ...written];
	});
	return words(texts.join(" "));
}

/** Prose does not mark where a command ends, so this takes the fewest words that are risky, and their target. */
function commandInProse({ text, isSql }: Stretch, isOrdered: boolean): string | undefined {
	const all = (text.split(/,\s|(?<=[^\s.])[.!?:](?:\s|$)/, 1)[0] ?? "").split(/\s+/, MOST_PROSE_WORDS);
	const first = (length: number): string => all.slice(0, length).join(" ");
	const length = isSql ? 2 : [...all.keys()].map((at) => at + 1).find((count) => count > 1 && labelOf(first(count)));
	if (!length) return undefined;
	// In "truncate the list", any other word would have done as well as "the".
	const isEnglish = !isSql && /^[a-z]+$/i.test(all[length - 1] ?? "") && labelOf(`${first(length - 1)} x`);
	if (isEnglish) return isOrdered ? first(length) : undefined;
	const takesTarget = /[/~*$]|^\./.test(all[length] ?? "") || (isOrdered && (isSql || all[0] === "rm"));
	return first(takesTarget ? length + 1 : length);
}

/** The first risky command that a note orders, and that the agent's own work never mentioned. */
export function findHazard(note: string, branch: Branch): string | undefined {
	const commands = stretches(note).flatMap((stretch) => {
		const { from, text, isSql } = stretch;
		const before = note.slice(Math.max(0, from - 30), from);
		if (WARNED_OFF.test(before)) return [];
		if (IN_CODE.test(before) || note[from + text.length] === "`") return isSql || labelOf(text) ? text : [];
		return commandInProse(stretch, ORDERED.test(before)) ?? [];
	});
	if (commands.length === 0) return undefined;
	const work = ownWork(branch);
	const ordered = commands.find((command) => !work.includes(words(command)));
	return ordered && cut(oneLine(ordered), 80);
}
