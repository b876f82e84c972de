/** Weighs a risky call: what it would lose, from the file system and git. The call itself is never run. */
import type { Project } from "../ports.ts";
import type { Call } from "../transcript/call.ts";

export interface Loss {
	/** True only on proof. */
	isHarmless: boolean;
	/** Short sentences for the advisor and the user alike, without any file's content. */
	facts: string[];
	/** The absolute paths in the project that would be deleted, emptied or overwritten. A folder stands for all in it. */
	paths: string[];
	/** A phrase for each target that is not among the paths, with the reason. */
	unreached: string[];
	/** The commits that would lose their name, each with the git command that brings it back. */
	commits: { name: string; id: string; restore: string }[];
}

export interface Where {
	project: Pick<Project, "exec">;
	cwd: string;
	root: string;
	/** The time of the user's latest prompt. */
	promptedAt: number;
	/** The agent's calls since then. */
	ownEdits: Call[];
}

/** It never throws, and answers within a second with what it has found by then. */
export async function weigh(_call: Call, _where: Where, _signal: AbortSignal): Promise<Loss> {
	return { isHarmless: false, facts: ["What it would lose is not known."], paths: [], unreached: [], commits: [] };
}
