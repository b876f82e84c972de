/** A whole change, for checking it at once: the working tree against a scan from the prompt, or against a commit. */
import { join } from "node:path";
import { type Block, literal } from "../transcript/blocks.ts";
import type { Asking, Looking } from "./baseline.ts";
import { compare, touchedBetween } from "./compare.ts";
import { followCopies } from "./copies.ts";
import { type Git, isInGit, openGit } from "./git.ts";
import { followHead } from "./head.ts";
import { moveBlock, report } from "./report.ts";
import { atCommit, type Scan, scan } from "./scan.ts";

const LONGEST_MS = 15_000;

export interface NetChange {
	/** Every file that differs, relative to the working directory, also those that are not shown. */
	files: string[];
	changes: { path: string; block: Block }[];
	/** Names the files past the limits, and says what else happened. */
	rest: Block[];
	/** The files that have a line and no diff, because of their size. */
	tooLarge?: string[];
}

export interface Wanted extends Asking {
	limits: { files: number; lines: number };
}

async function between(parts: Looking, git: Git, scans: [Scan, Scan], { redact, limits }: Wanted): Promise<NetChange> {
	const { withheld } = parts;
	const comparison = await compare(git, scans, await touchedBetween(git, ...scans), withheld);
	await followCopies(parts, scans[1]);
	const { changes, rest } = await report(comparison, {
		withheld,
		redact,
		limits: { ...limits, perDiff: limits.lines },
	});
	const { differences, unread } = comparison;
	const tooLarge = differences.filter(({ old, now }) => old.kind === "unread" || now.kind === "unread");
	const differing = differences.filter(({ from, old, now }) => from || old.kind !== now.kind || old.text !== now.text);
	const files = [...new Set([...differing, ...tooLarge].map(({ path }) => path)), ...unread];
	return { files, changes, rest, tooLarge: tooLarge.map(({ path }) => path) };
}

/** The agent never waits for the scan at the prompt, so a file that was written since is compared with its commit instead. */
function asAt(promptedAt: number, late: Scan): Scan {
	const files = new Map([...late.files].filter(([, { changedAt = 0 }]) => changedAt < promptedAt));
	return { ...late, files };
}

export async function changeSince(
	parts: Looking,
	scanned: Scan,
	promptedAt: number,
	wanted: Wanted,
): Promise<NetChange> {
	const earlier = asAt(promptedAt, scanned);
	const { project, withheld } = parts;
	const git = await openGit(project, project.cwd(), wanted.signal, LONGEST_MS);
	const now = await scan(git, project.cwd(), withheld, earlier);
	const { before, move } = await followHead(git, earlier, now);
	const change = await between(parts, git, [before, now], wanted);
	const moved = move ? [moveBlock(move, (path) => !withheld.isProtected(join(now.root, path)))] : [];
	return { ...change, rest: [...change.rest, ...moved] };
}

/** Staged, unstaged and new files, and with `base` the commits since then too. */
export async function changeAgainst(parts: Looking, base: string | undefined, wanted: Wanted): Promise<NetChange> {
	const { project, withheld } = parts;
	const git = await openGit(project, project.cwd(), wanted.signal, LONGEST_MS);
	const now = await scan(git, project.cwd(), withheld);
	const change = await between(parts, git, [atCommit(now, base ?? now.head), now], wanted);
	return change.changes.length + change.rest.length > 0
		? change
		: { ...change, rest: [literal("[none can be shown]")] };
}

/** Gives nothing outside git. */
export async function countChanged(parts: Looking, base: string | undefined): Promise<number | undefined> {
	const { project } = parts;
	const signal = AbortSignal.timeout(LONGEST_MS);
	if (!(await isInGit(await openGit(project, project.cwd(), signal, LONGEST_MS), project.cwd()))) return undefined;
	const namesOnly = { signal, redact: async (texts: string[]) => texts, limits: { files: 0, lines: 0 } };
	return (await changeAgainst(parts, base, namesOnly)).files.length;
}

/** The commit at which HEAD's history left a revision, or nothing if the words name none. */
export async function forkPoint({ project }: Looking, revision: string): Promise<string | undefined> {
	const git = await openGit(project, project.cwd(), AbortSignal.timeout(LONGEST_MS), LONGEST_MS);
	const { code, stdout } = await git("merge-base", "--end-of-options", revision, "HEAD");
	return code === 0 ? stdout.trim() : undefined;
}
