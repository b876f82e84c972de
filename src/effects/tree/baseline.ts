/** A watcher's first scan. It loads as the agent starts, so it leaves out what only a review needs. */
import type { Ports } from "../ports.ts";
import type { Redact } from "../transcript/blocks.ts";
import { isInGit, openGit } from "./git.ts";
import { type Scan, scan } from "./scan.ts";
import type { Edit } from "./unshown.ts";
import type { Withheld } from "./withheld.ts";

export const LONGEST_MS = 5000;

export type Looking = Pick<Ports, "branch" | "project"> & { withheld: Withheld };

export interface Asking {
	redact: Redact;
	signal: AbortSignal;
}

/** A change by `edit` or `write`, with its file's path in the scan. */
export type FileEdit = Edit & { path: string };

/** The working tree as a watcher last knew it. */
export interface Baseline {
	/** There is none outside git. */
	scan?: Scan;
	/** Why a repository could not be scanned. */
	failure?: string;
	/** The last entry whose edits the scan holds, apart from `edits`. */
	at: string | null;
	edits: FileEdit[];
}

export interface Watch {
	baseline: Promise<Baseline>;
	/** The baseline's `at` once a review has moved it, for asking without a wait whether files may have changed. */
	scannedAt?: string | null;
}

export async function takeBaseline({ branch, project, withheld }: Looking, signal: AbortSignal): Promise<Baseline> {
	const cwd = project.cwd();
	const git = await openGit(project, cwd, signal, LONGEST_MS);
	if (!(await isInGit(git, cwd))) return { at: null, edits: [] };
	return { scan: await scan(git, cwd, withheld), at: branch.getLeafId(), edits: [] };
}
