/** Words a comparison, within its limits. Every text of a file that leaves this folder passes through here. */
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { count, cut, oneLine } from "../base/text.ts";
import { type Block, inert, literal, type Redact } from "../transcript/blocks.ts";
import { diffBlock, LINES_PER_DIFF } from "../transcript/diff.ts";
import { type Comparison, type Difference, GENERATED_PATH } from "./compare.ts";
import type { Move } from "./head.ts";
import { type Edit, unshown } from "./unshown.ts";
import type { Reason, Withheld } from "./withheld.ts";

export const NO_ROOM = "(no room for its diff)";
const MOST_NAMED = 20;
const MOST_NAMED_IN_MOVE = 5;
const GENERATED_TEXT = /@generated\b|\b(auto-?)?generated\b.*\bdo not (edit|modify)\b/i;
const REASONS: Record<Reason, string> = {
	private: "may hold private content, not shown",
	filtered: "git filters or hides its text, not shown",
	ignored: "ignored until lately, not shown",
};

export interface Wording {
	withheld: Withheld;
	redact: Redact;
	/** Past this many files, or this many lines of diffs, further files are only named. */
	limits: { files: number; lines: number; perDiff?: number };
	/** The edits of a file that the reader has been shown already. */
	editsOf?: (path: string) => Edit[];
}

export interface Report {
	/** What writes replaced. */
	removals: Block[];
	changes: { path: string; block: Block }[];
	/** Names or counts the files past the limits. */
	rest: Block[];
}

function shortName(name: string): string {
	return inert(cut(oneLine(name), 200));
}

/** A line about a file, and its diff if there is one. */
export function fileBlock(
	{ path, from }: Pick<Difference, "path" | "from">,
	what: string,
	patch = "",
	mostLines?: number,
): Block {
	const diff = patch ? diffBlock(patch, mostLines) : undefined;
	function render([name = "", source = "", ...rest]: string[]): string {
		const title = `${shortName(name)}: ${source ? `renamed from ${shortName(source)}${what && ", "}` : ""}${what}`;
		return diff ? `${title}\n${diff.render(rest)}` : title;
	}
	return { texts: [path, from ?? "", ...(diff?.texts ?? [])], render };
}

/** Says why something is missing, by the first line of its cause. */
export function failureBlock(what: string, cause: string): Block {
	return { texts: [cause], render: ([text = ""]) => `[${what}: ${shortName(text.trim().split("\n", 1).join(""))}]` };
}

export function moveBlock({ from, to, paths }: Move, mayBeNamed: (path: string) => boolean): Block {
	const place = ({ branch, head }: Move["from"]): string =>
		`${branch ?? "no branch"} (${head?.slice(0, 7) ?? "no commit"})`;
	const named = paths.values().filter(mayBeNamed).take(MOST_NAMED_IN_MOVE).toArray();
	function render([start = "", end = "", names = ""]: string[]): string {
		const examples = names && `, such as ${shortName(names)}`;
		const effect =
			paths.length > 0 ? ` That alone changed ${count(paths.length, "file")}${examples}. No diff is shown for it.` : "";
		return `[Git's HEAD moved from ${shortName(start)} to ${shortName(end)}.${effect}]`;
	}
	return { texts: [place(from), place(to), named.join(", ")], render };
}

function isGenerated({ path, old, now }: Difference): boolean {
	return GENERATED_PATH.test(path) || GENERATED_TEXT.test((now.text ?? old.text ?? "").slice(0, 500));
}

function verbFor({ old, now }: Difference, edits: Edit[]): string {
	if (now.kind === "absent") return "deleted";
	return old.kind === "absent" && edits.length === 0 ? "created" : "changed";
}

export async function report({ root, differences, unread }: Comparison, wording: Wording): Promise<Report> {
	const { withheld, redact, limits, editsOf = () => [] } = wording;
	const removals: Block[] = [];
	const changes: Report["changes"] = [];
	const passedOver: string[] = [];
	let room = limits.lines;

	function shown(difference: Difference, what: string, patch: string): Block {
		const file = join(root, difference.path);
		// The lines around a change may be private too.
		if (withheld.privateLines(patch.replace(/^./gm, "")).length > 0) withheld.add(file, "private");
		const reason = withheld.reasonFor(file);
		if (isGenerated(difference)) return fileBlock(difference, `${what} (generated)`);
		if (reason) return fileBlock(difference, `${what} (${REASONS[reason]})`);
		if (room <= 0) return fileBlock(difference, `${what} ${NO_ROOM}`);
		room -= Math.min(limits.perDiff ?? LINES_PER_DIFF, patch.split("\n").length);
		return fileBlock(difference, what, patch, limits.perDiff);
	}

	async function describe(difference: Difference): Promise<Block | undefined> {
		const { path, from, old, now } = difference;
		const edits = [...(from ? editsOf(from) : []), ...editsOf(path)];
		const what = verbFor(difference, edits);
		if (old.kind === "unread" || now.kind === "unread") return fileBlock(difference, `${what}, too large to compare`);
		// Git's copy of a filtered file differs from the real one even when nothing has changed.
		if (what === "changed" && withheld.reasonFor(join(root, path)) === "filtered" && !isGenerated(difference))
			return edits.length > 0 ? undefined : fileBlock(difference, `touched (${REASONS.filtered})`);
		// A text that will not be shown need not be redacted, which takes time.
		const isShown = room > 0 && !isGenerated(difference);
		const clean: Redact = isShown ? redact : async (texts) => texts;
		const { removed, changed, inSecret } = await unshown(old.text ?? "", now.text ?? "", edits, clean);
		if (removed) removals.push(shown({ ...difference, from: undefined }, "the write removed lines", removed));
		if (changed) return shown(difference, what, changed);
		if (inSecret) return fileBlock(difference, `${what}, only in what is redacted`);
		if (from) return fileBlock(difference, "");
		return old.kind !== now.kind && edits.length === 0 ? fileBlock(difference, `${what}, empty`) : undefined;
	}

	// Renames alone come last, so that a moved folder does not crowd out a real change.
	const isBareRename = ({ from, old, now }: Difference): number => Number(from !== undefined && old.text === now.text);
	for (const difference of differences.toSorted((a, b) => isBareRename(a) - isBareRename(b))) {
		if (changes.length + removals.length >= limits.files) {
			passedOver.push(difference.path);
			continue;
		}
		await setImmediate();
		const block = await describe(difference);
		if (block) changes.push({ path: difference.path, block });
	}
	const others = [...passedOver, ...unread].filter((path) => editsOf(path).length === 0);
	const rest = others.slice(0, MOST_NAMED).map((path) => fileBlock({ path }, "touched, not compared"));
	if (others.length > MOST_NAMED) rest.push(literal(`[and ${count(others.length - MOST_NAMED, "more file")}]`));
	return { removals, changes, rest };
}
