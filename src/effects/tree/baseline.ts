/** A watcher's first scan. It loads as the agent starts, so it leaves out what only a review needs. */
import { join, resolve } from "node:path";
import { isInside } from "../base/paths.ts";
import { type Protection, protectedBy } from "../base/protected.ts";
import { messageOf } from "../base/text.ts";
import type { Settings } from "../config/settings.ts";
import type { Baseline } from "../model/memory.ts";
import type { Ports } from "../ports.ts";
import { openGit } from "./git.ts";
import { isInGit, scan } from "./scan.ts";

export const LONGEST_MS = 5000;

export type TreeParts = Pick<Ports, "branch" | "project" | "platform"> & { settings: Settings };

/** Our own journals count as protected. They change with every review, and the agent directory may be in the project. */
export function protectionOf({ settings: { config }, platform }: TreeParts, advisor: string): Protection {
	const { values } = config.advisors.find(({ id }) => id === advisor) ?? config;
	const listed = protectedBy(values["privacy.protectedPaths"], config.root);
	const ours = join(platform.agentDir, "pi-advisor");
	const isProtected = (path: string): boolean => listed(path) || isInside(ours, resolve(config.root, path));
	return Object.assign(isProtected, { byGlob: listed.byGlob });
}

/** It never throws. Outside git, the baseline has no scan. */
export async function takeBaseline(parts: TreeParts, advisor: string, signal: AbortSignal): Promise<Baseline> {
	try {
		const cwd = parts.project.cwd();
		const git = await openGit(parts.project, cwd, signal, LONGEST_MS);
		if (!(await isInGit(git))) return { at: null, edits: [] };
		const tree = await scan(git, cwd, protectionOf(parts, advisor));
		return { tree, at: parts.branch.getLeafId(), edits: [] };
	} catch (error) {
		return { at: null, edits: [], failure: messageOf(error) };
	}
}
