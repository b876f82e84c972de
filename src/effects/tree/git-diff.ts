/** The working tree against HEAD, for a consult or a role. Untracked files are only named. */
import { join } from "node:path";
import { messageOf } from "../base/text.ts";
import { type Block, compose, literal, tagged } from "../transcript/blocks.ts";
import type { Asking, Looking } from "./baseline.ts";
import { compare, touchedBetween } from "./compare.ts";
import { followCopies } from "./copies.ts";
import { isInGit, openGit } from "./git.ts";
import { failureBlock, report } from "./report.ts";
import { atCommit, scan } from "./scan.ts";

const LONGEST_MS = 15_000;
const LIMITS = { files: 100, lines: 5000 };
const MOST_UNTRACKED = 100;

export function noDiff(cause: string): Block {
	return { ...failureBlock("no git diff is available", cause), keep: true };
}

async function blocksOf(parts: Looking, cwd: string, { redact, signal }: Asking): Promise<Block[]> {
	const { project, withheld } = parts;
	const git = await openGit(project, cwd, signal, LONGEST_MS);
	if (!(await isInGit(git, cwd))) throw new Error("the folder is not in a git repository");
	const now = await scan(git, cwd, withheld);
	const head = atCommit(now, now.head);
	const tracked = (await touchedBetween(git, head, now)).filter((path) => !now.untracked.has(path));
	const comparison = await compare(git, [head, now], tracked, withheld);
	await followCopies(parts, now);
	const { changes, rest } = await report(comparison, { withheld, redact, limits: LIMITS });
	const blocks = [...changes.map(({ block }) => block), ...rest];
	if (blocks.length === 0) blocks.push(literal("No change to a tracked file can be shown."));
	const fresh = [...now.untracked].filter((path) => !withheld.wasRuledOut(join(now.root, path)));
	if (fresh.length === 0) return blocks;
	return [...blocks, { texts: fresh.slice(0, MOST_UNTRACKED), render: (names) => `Untracked: ${names.join(", ")}` }];
}

export async function gitDiff(parts: Looking, cwd: string, chars: number, asking: Asking): Promise<Block> {
	try {
		const text = await compose(await blocksOf(parts, cwd, asking), asking.redact, Number.POSITIVE_INFINITY);
		return { ...tagged("diff", text, chars), keep: true };
	} catch (error) {
		return noDiff(messageOf(error));
	}
}
