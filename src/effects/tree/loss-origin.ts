/** Tells whose a file's uncommitted changes are, by taking back the agent's own edits and seeing what is left. */
import { readFile } from "node:fs/promises";
import { absolute } from "../base/paths.ts";
import type { FileChange } from "../shell/files.ts";
import { type Call, changesMadeBy, onlyReads, withNested } from "../transcript/call.ts";
import { realOf } from "./loss-paths.ts";
import type { Weighed } from "./loss-scale.ts";

const LARGEST_COMPARED_BYTES = 2 ** 20;
export const ORIGIN_UNKNOWN = "Whether any were there before this prompt is not known.";

type Replacements = NonNullable<FileChange["replacements"]>;

function hunksOf(diff: string): Replacements {
	const side = (hunk: string, sign: string): string =>
		hunk
			.split("\n")
			.filter((line) => line.startsWith(" ") || line.startsWith(sign))
			.map((line) => line.slice(1))
			.join("\n");
	return diff
		.split(/^@@.*$/m)
		.map((hunk) => ({ old: side(hunk, "-"), new: side(hunk, "+") }))
		.filter((hunk) => hunk.old !== hunk.new);
}

function withLf(text: string): string {
	return text.replace(/\r(?=\n|$)/g, "");
}

/** There is no answer unless each new text stands in exactly one place. */
function takenBack(text: string, replacements: Replacements): string | undefined {
	let earlier = text;
	for (const replacement of replacements.toReversed()) {
		const pieces = earlier.split(withLf(replacement.new));
		if (replacement.new === "" || pieces.length !== 2) return undefined;
		earlier = pieces.join(withLf(replacement.old));
	}
	return replacements.length > 0 ? earlier : undefined;
}

function before(text: string, { how, diff = "", replacements = [] }: FileChange): string | undefined {
	if (how !== "edit") return undefined;
	// The host's own diff is exact, while it may have matched the call's old text loosely.
	const reported = diff.startsWith("@@ -") ? takenBack(text, hunksOf(diff)) : undefined;
	return reported ?? takenBack(text, replacements);
}

/** A sentence that follows "… has uncommitted changes". `calls` are the agent's since the prompt. */
export async function originOf(file: Weighed, calls: Call[], cwd: string): Promise<string> {
	if (file.isUntouched) return "They were all there before this prompt.";
	if (!file.readBase || file.bytes > LARGEST_COMPARED_BYTES) return ORIGIN_UNKNOWN;
	const made = [...new Set(withNested(calls))];
	const changes = made.flatMap(changesMadeBy);
	const places = await Promise.all(changes.map(({ path }) => realOf(absolute(cwd, path)).catch(() => undefined)));
	const own = changes.filter((_, at) => places[at] === file.path);
	if (own.length === 0) return `None come from the agent's edits, but the file was written since this prompt.`;
	const [now, base] = await Promise.all([readFile(file.path, "utf8"), file.readBase()]);
	let text: string | undefined = withLf(now);
	for (const change of own.toReversed()) text = text === undefined ? undefined : before(text, change);
	if (text === undefined) return ORIGIN_UNKNOWN;
	if (text === withLf(base)) return "They are all the agent's own edits since this prompt.";
	const ranOthers = made.some((call) => call.kind !== "edit" && call.kind !== "question" && !onlyReads(call));
	if (!ranOthers) return "Some were there before this prompt.";
	return "Some are not from the agent's edits: they were there before this prompt, unless a command made them.";
}
