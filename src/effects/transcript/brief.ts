/** What must outlive every reset: the user's own words, and the notes that are settled. Built from the branch alone. */
import { type ClosedNote, isUndoNotice } from "../../machines/vocabulary.ts";
import type { Protection } from "../base/protected.ts";
import { oneLine } from "../base/text.ts";
import { type Block, inert, literal, omission, tagged } from "./blocks.ts";
import { type Branch, backwards } from "./branch.ts";
import { isAnswer, questionBlock } from "./call-blocks.ts";
import { callsEndedAt } from "./calls.ts";
import { extensionBlock, extensionMessage } from "./extension-message.ts";
import { promptIn } from "./prompt.ts";

/** Shares of the brief. What the rules and notes leave goes to the latest prompts. */
const FIRST_SHARE = 0.3;
const RULES_SHARE = 0.25;
const NOTES_SHARE = 0.15;
const PROMPT_CHARS = 2000;
const TAG_CHARS = 16;
const MOST_EXTENSION_MESSAGES = 3;

/** A sentence that sets a standing rule is worth keeping when the rest of its prompt is not. */
const RULE =
	/\b(never|always|must|do not|don't|dont|only|under no|without asking)\b|不要|不能|必须|禁止|никогда|нельзя|\bniemals\b|\bnunca\b|\bjamais\b/i;

interface Said {
	block: Block;
	chars: number;
	prompt?: string;
}

/** Newest first. An extension may pass on the user's decision, such as the approval of a plan, so its last words count. */
function userWords(branch: Branch, upTo: string, isProtected: Protection): Said[] {
	const said: Said[] = [];
	const toldTypes = new Set<string>();
	for (const entry of backwards(branch, upTo)) {
		const prompt = promptIn(entry)?.words;
		const told = extensionMessage(entry);
		if (told && !toldTypes.has(told.type) && toldTypes.size < MOST_EXTENSION_MESSAGES) {
			toldTypes.add(told.type);
			const block = extensionBlock(told, isProtected);
			said.push({ block, chars: block.render(block.texts).length });
		} else if (prompt !== undefined) {
			said.push({
				prompt,
				block: tagged("user", prompt, PROMPT_CHARS),
				chars: Math.min(prompt.length, PROMPT_CHARS) + TAG_CHARS,
			});
		}
		for (const block of callsEndedAt(branch, entry).filter(isAnswer).map(questionBlock))
			said.push({ block: { ...block, keep: false }, chars: block.render(block.texts).length });
	}
	// The first prompt has a place of its own in the brief, ahead of all else.
	return said.slice(0, said.findLastIndex(({ prompt }) => prompt !== undefined) + 1 || undefined);
}

function within<T extends { chars: number }>(items: T[], chars: number): T[] {
	let left = chars;
	return items.filter((item) => (left -= item.chars) >= 0);
}

function total(items: { chars: number }[]): number {
	return items.reduce((sum, item) => sum + item.chars, 0);
}

function ruleOf({ prompt, block, chars }: Said): Said[] {
	if (prompt === undefined) return [{ block, chars }];
	const rules = (text: string): string =>
		text
			.split(/(?<=[.!?])\s+|(?<=[。！])|\n/)
			.filter((sentence) => sentence.length < 300 && RULE.test(sentence))
			.slice(0, 3)
			.join(" … ");
	const excerpt = rules(prompt);
	return excerpt
		? [
				{
					chars: excerpt.length + TAG_CHARS,
					block: { texts: [prompt], render: ([text = ""]) => `<user>\n${inert(rules(text))}\n</user>` },
				},
			]
		: [];
}

export function settledNote({ id, fate, gist }: ClosedNote): Block {
	const how = fate === "dismissed" ? "dismissed by the user" : "delivered";
	return { texts: [gist], render: ([text = ""]) => `Note ${id}, ${how}: ${inert(oneLine(text))}` };
}

export function brief(
	branch: Branch,
	upTo: string | null,
	closed: ClosedNote[],
	chars: number,
	isProtected: Protection,
): Block[] {
	const later = upTo ? userWords(branch, upTo, isProtected) : [];
	const first = later.at(-1)?.prompt === undefined ? undefined : later.pop()?.prompt;
	const advice = closed.filter((note) => !isUndoNotice(note));
	const settled = advice.filter(({ fate }) => fate === "delivered" || fate === "dismissed").reverse();
	const notes = within(
		settled.map((note) => ({ ...note, chars: note.gist.length + TAG_CHARS })),
		chars * NOTES_SHARE,
	).reverse();
	if (first === undefined && later.length === 0 && notes.length === 0) return [];

	const room = chars - Math.min(first?.length ?? 0, chars * FIRST_SHARE) - total(notes);
	const latest = total(later) <= room ? later : within(later, room - chars * RULES_SHARE);
	const rules = within(later.slice(latest.length).flatMap(ruleOf), room - total(latest));
	const blocksOf = (said: Said[]): Block[] => said.map(({ block }) => block).reverse();
	return [
		literal("<brief>\nEarlier in this session, oldest first. Later words of the user override earlier ones."),
		...(first === undefined ? [] : [{ ...tagged("user", first, chars * FIRST_SHARE), keep: true }]),
		...blocksOf(rules),
		...(latest.length < later.length ? [literal(omission("other prompts"))] : []),
		...blocksOf(latest),
		...notes.map(settledNote),
		literal("</brief>"),
	];
}
