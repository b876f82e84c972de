/** Tells a move of HEAD, as by a switch, pull or reset, from the commits that merely record work done here. */
import { join } from "node:path";
import { type Git, listOf } from "./git.ts";
import type { Scan } from "./scan.ts";
import { statOf } from "./version.ts";

const MOST_STEPS = 200;

export interface Move {
	from: Pick<Scan, "head" | "branch">;
	to: Pick<Scan, "head" | "branch">;
	/** The files that differ because of the move. */
	paths: string[];
}

interface Step {
	commit: string;
	isWork: boolean;
}

export async function pathsBetween(git: Git, from: string | undefined, to: string | undefined): Promise<string[]> {
	const commits = [from, to].filter((commit) => commit !== undefined);
	if (from === to) return [];
	const listing = commits.length === 2 ? ["diff-tree", "--relative", "--no-renames"] : ["ls-tree"];
	return listOf(git, ...listing, "-r", "-z", "--name-only", ...commits);
}

/** How HEAD came from one scan's commit to the other's, newest step first. */
async function stepsBetween(git: Git, before: Scan, after: Scan): Promise<Step[]> {
	if (!after.head || after.head === before.head) return [];
	const { stdout } = await git("log", "--walk-reflogs", "-z", `-n${MOST_STEPS}`, "--format=%H %gs", "HEAD", "--");
	const steps = stdout
		.split("\0")
		.filter(Boolean)
		.map((entry) => ({ commit: entry.split(" ", 1).join(""), isWork: /^\w+ commit(?! \(merge)/.test(entry) }));
	const start = before.head ? steps.findIndex(({ commit }) => commit === before.head) : steps.length;
	// Without a reflog, only the branch's name can tell.
	return start > 0 ? steps.slice(0, start) : [{ commit: after.head, isWork: before.branch === after.branch }];
}

/** If HEAD has moved, `before` comes back as if it had been scanned there, so that only the work is left to compare. */
export async function followHead(git: Git, before: Scan, after: Scan): Promise<{ before: Scan; move?: Move }> {
	const steps = await stepsBetween(git, before, after);
	const last = steps.findIndex(({ isWork }) => !isWork);
	const base = steps[last]?.commit;
	if (!base)
		return { before, move: before.branch === after.branch ? undefined : { from: before, to: after, paths: [] } };

	const files = new Map(before.files);
	const work = steps.slice(last).flatMap(({ commit, isWork }) => (isWork ? commit : []));
	if (work.length > 0) {
		const listing = ["--no-walk", "--format=", "--name-only", "-z", "--relative", "--no-renames"];
		for (const path of await listOf(git, "log", ...listing, ...work, "--")) {
			if (!files.has(path)) files.set(path, { kind: before.head ? "committed" : "absent", commit: before.head });
		}
	}
	// A soft reset makes files differ from HEAD without writing to them.
	for (const [path, version] of after.files) {
		const { changedAt = Number.POSITIVE_INFINITY } = await statOf(join(after.root, path));
		if (!files.has(path) && changedAt < before.startedAt) files.set(path, version);
	}
	const paths = (await pathsBetween(git, before.head, base)).filter((path) => !files.has(path));
	return { before: { ...before, head: base, files }, move: { from: before, to: after, paths } };
}
