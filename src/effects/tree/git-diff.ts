/** The working tree against HEAD, without the protected files. */

import { protectedBy } from "../base/protected.ts";
import { cut, oneLine } from "../base/text.ts";
import type { Settings } from "../config/settings.ts";
import type { Ports } from "../ports.ts";
import { type Block, inert, tagged } from "../transcript/blocks.ts";
import { openGit } from "./git.ts";

const DIFF = [
	"diff",
	"HEAD",
	"--no-ext-diff",
	"--no-textconv",
	"--no-color",
	"--no-renames",
	"--relative",
	"--ignore-submodules=dirty",
];

/** A diff that cannot be had is noted in its place. */
export async function gitDiff(
	parts: Pick<Ports, "project"> & { settings: Settings },
	cwd: string,
	signal: AbortSignal,
	chars: number,
): Promise<Block> {
	const git = await openGit(parts.project, cwd, signal, 15_000);
	const isProtected = protectedBy(parts.settings.config.values["privacy.protectedPaths"], cwd);
	const listed = await git(...DIFF, "--name-only", "-z");
	if (listed.code !== 0) {
		const render = ([cause = ""]: string[]): string =>
			`[no git diff is available: ${inert(cut(oneLine(cause.split("\n", 1)[0] ?? ""), 200))}]`;
		return { texts: [listed.stderr], render, keep: true };
	}
	const hidden = listed.stdout.split("\0").filter((path) => path && isProtected(path));
	const [diff, untracked] = await Promise.all([
		git(...DIFF, "--", ".", ...hidden.map((path) => `:(exclude,literal)${path}`)),
		git("ls-files", "--others", "--exclude-standard", "-z"),
	]);
	const fresh = untracked.stdout
		.split("\0")
		.filter((path) => path && !isProtected(path))
		.slice(0, 100);
	const text = [
		diff.stdout || "No tracked file differs from HEAD.",
		...(fresh.length > 0 ? [`Untracked: ${fresh.join(", ")}`] : []),
	];
	return { ...tagged("diff", text.join("\n"), chars), keep: true };
}
