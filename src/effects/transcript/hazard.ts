/** Finds the risky commands that a note orders. */
import { textOf } from "../base/text.ts";
import { labelOf, type Stretch, stretches } from "../shell/stretches.ts";
import { type Branch, backwards } from "./branch.ts";
import { callsIn } from "./calls.ts";

const ENTRIES_SEARCHED = 400;
const MOST_PROSE_WORDS = 10;

const WARNED_OFF =
	/\b(?:don't|do not|never|avoid|not to|instead of|rather than|without)(?: (?:run|use|execute|running|using))? ?[`'"]?(?:sudo )?$/i;
const ORDERED = /\b(?:run|execute)(?: sudo)?:? ?['"]?$/i;
const IN_CODE = /(?:`|```\w*\n)(?:sudo )?$/;
const STARTS_COMMAND = /(?:^\s*|`|```\w*\n|\b(?:run|running|execute|with|use|using|via|try):? )$/i;
const CHANGES_FOLDER = /\b(?:cd|pushd)\s/;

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

export interface Order {
	/** The risky part, to show. */
	command: string;
	/** All that the agent would run. It is absent if what stands before it could change what it does. */
	whole?: string;
}

/** The risky commands that a note orders, and that the agent's own work never mentioned. */
export function ordersIn(note: string, branch: Branch): Order[] {
	const orders = stretches(note).flatMap((stretch): Order[] => {
		const { from, text, isSql } = stretch;
		const before = note.slice(Math.max(0, from - 30), from);
		const after = note.slice(from + text.length);
		if (WARNED_OFF.test(before)) return [];
		const isCode = IN_CODE.test(before) || after.startsWith("`");
		if (isCode && !isSql && !labelOf(text)) return [];
		const command = isCode ? text : commandInProse(stretch, ORDERED.test(before));
		if (!command) return [];
		const standsAlone = STARTS_COMMAND.test(before) && /^\s*(?:[`\n;]|&&|$)/.test(after) && !CHANGES_FOLDER.test(note);
		// In prose, all the rest of the sentence may be its operands.
		const whole = isCode ? text : text.split(/(?<=[^\s.])[.!](?:\s|$)/, 1)[0];
		return [{ command, ...(standsAlone && { whole }) }];
	});
	if (orders.length === 0) return [];
	const work = ownWork(branch);
	return orders.filter(({ command }) => !work.includes(words(command)));
}
