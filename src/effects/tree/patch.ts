/** Compares two texts. Both are redacted whole first, since a hunk may lack the line that marks the rest as a secret. */
import { structuredPatch } from "diff";
import type { Redact } from "../transcript/blocks.ts";
import { ended, linesOf } from "./version.ts";

/** Comparing runs on the host's thread. Past this much difference, lines are matched without regard to their order. */
const MOST_EDITS = 400;
const SHORTEST_SECRET_LINE = 8;

/** A header, and lines that start with a sign or a space. */
export type Hunk = string[];

function hunksOf(old: string, now: string): Hunk[] {
	const patch = structuredPatch("", "", ended(old), ended(now), "", "", { context: 2, maxEditLength: MOST_EDITS });
	if (patch) return patch.hunks.map(({ oldStart, newStart, lines }) => [`@@ -${oldStart} +${newStart} @@`, ...lines]);
	const only = (sign: string, text: string, other: string): string[] => {
		const known = new Set(linesOf(other));
		return linesOf(text).flatMap((line) => (known.has(line) ? [] : sign + line));
	};
	const lines = [...only("+", now, old), ...only("-", old, now)];
	return [["@@", ...(lines.length > 0 ? lines : linesOf(now).map((line) => `+${line}`))]];
}

/** A line that is a secret in one version is masked in the other too, where the change may have taken its marker away. */
async function redactedAlike(texts: string[], redact: Redact): Promise<string[]> {
	const clean = (await redact(texts)).map(linesOf);
	const secret = new Set(
		texts.flatMap((text, index) => {
			const left = new Set(clean[index]);
			return linesOf(text).filter((line) => line.length >= SHORTEST_SECRET_LINE && !left.has(line));
		}),
	);
	return clean.map((lines) => lines.map((line) => `${secret.has(line) ? "[REDACTED]" : line}\n`).join(""));
}

export async function redactedHunks(old: string, now: string, redact: Redact): Promise<Hunk[]> {
	if (ended(old) === ended(now)) return [];
	const [cleanOld = "", cleanNow = ""] = await redactedAlike([old, now], redact);
	return hunksOf(cleanOld, cleanNow);
}
