/** Finds the commits that a git command would leave without a name, here or on a remote. */
import { count } from "../base/text.ts";
import type { Push } from "../shell/git-targets.ts";
import { IS_REMOTE, quoted } from "../shell/targets.ts";
import { type Git, listOf, outputOf } from "./git.ts";
import { leaveOut, type Scale, shown } from "./loss-scale.ts";

const ALL_NAMES = ["--branches", "--remotes", "--tags"];

export async function commitOf(git: Git, name: string): Promise<string | undefined> {
	const { code, stdout, stderr } = await git("rev-parse", "--verify", "-q", "--end-of-options", `${name}^{commit}`);
	if (code < 0) throw new Error(stderr);
	return code === 0 ? stdout.trim() : undefined;
}

async function countOf(git: Git, ...range: string[]): Promise<number> {
	return Number(await outputOf(git, "rev-list", "--count", ...range, "--"));
}

async function subjectOf(git: Git, id: string): Promise<string> {
	return `"${shown(await outputOf(git, "log", "-1", "--format=%s", id, "--"))}"`;
}

async function currentBranch(git: Git): Promise<string> {
	return (await outputOf(git, "branch", "--show-current")).trim();
}

function keep(scale: Scale, folder: string, name: string, id: string, ...args: string[]): void {
	const words = ["git", ...(folder === scale.cwd ? [] : ["-C", folder]), ...args, id];
	scale.commits.push({ name: shown(name), id, restore: words.map(quoted).join(" ") });
}

/** A reset moves the branch. A switch leaves commits behind only where HEAD is on no branch. */
export async function findLeftBehind(scale: Scale, folder: string, to: string, isReset: boolean): Promise<void> {
	const git = await scale.gitIn(folder);
	const [head, branch] = await Promise.all([commitOf(git, "HEAD"), currentBranch(git)]);
	if (!head || head === to || (branch && !isReset)) return;
	const [left, alone, subject] = await Promise.all([
		countOf(git, head, "--not", to),
		countOf(git, head, "--not", to, ...(branch ? [`--exclude=${branch}`] : []), ...ALL_NAMES),
		subjectOf(git, head),
	]);
	if ((isReset ? left : alone) === 0) return;
	const name = branch || "HEAD";
	const elsewhere =
		alone === 0 ? "Another branch or tag has all of that" : `No other branch or tag has ${alone} of them`;
	scale.said.push(`It leaves ${count(left, "commit")} of ${shown(name)} behind, up to ${subject}. ${elsewhere}.`);
	keep(scale, folder, name, head, "branch", `recovered-${head.slice(0, 7)}`);
}

export async function findStashes(scale: Scale, folder: string, name: string | undefined): Promise<void> {
	const git = await scale.gitIn(folder);
	const [lines, only] = await Promise.all([
		listOf(git, "stash", "list", "-z", "--format=%H %ct %gs"),
		name && commitOf(git, name),
	]);
	const stashes = lines
		.map((line, at) => {
			const [id = "", seconds, ...words] = line.split(" ");
			// Git keeps whole seconds.
			const isOld = (Number(seconds) + 1) * 1000 <= scale.promptedAt;
			return { id, ref: `stash@{${at}}`, title: shown(words.join(" ")), isOld };
		})
		.filter(({ id }) => name === undefined || id === only);
	if (stashes.length === 0) scale.said.push(name ? `There is no ${shown(name)} now.` : "There is no stash now.");
	for (const [at, { id, ref, title, isOld }] of stashes.entries()) {
		keep(scale, folder, ref, id, "stash", "apply");
		if (at < 2) scale.said.push(`It drops ${ref}, "${title}", made ${isOld ? "before" : "since"} this prompt.`);
	}
	if (stashes.length > 2) scale.said.push(`It drops ${stashes.length} stashes in all.`);
}

export async function findBranches(scale: Scale, folder: string, names: string[]): Promise<void> {
	const git = await scale.gitIn(folder);
	const others = [...names.map((name) => `--exclude=${name}`), ...ALL_NAMES];
	const ids = [];
	for (const name of names) {
		const id = await commitOf(git, `refs/heads/${name}`);
		if (id) keep(scale, folder, name, id, "branch", name);
		else scale.missing.push(`the branch ${name}`);
		if (id) ids.push({ name: shown(name), id });
	}
	const merged: string[] = [];
	for (const { name, id } of ids) {
		const alone = await countOf(git, id, "--not", ...others);
		if (alone === 0) merged.push(name);
		else {
			const latest = await subjectOf(git, id);
			scale.said.push(
				`The branch ${name} has ${count(alone, "commit")} that no other branch or tag has, up to ${latest}.`,
			);
		}
	}
	if (merged.length > 0)
		scale.said.push(`Every commit of ${shown(merged.join(", "))} is also on another branch or tag.`);
}

async function pushedByDefault(git: Git, branch: string, remote: string | undefined): Promise<string> {
	const { code, stdout } = await git("rev-parse", "--abbrev-ref", "@{push}");
	const isThere = code === 0 && (remote === undefined || stdout.startsWith(`${remote}/`));
	return isThere ? stdout.trim() : `${remote ?? "origin"}/${branch}`;
}

export async function findPushedOver(scale: Scale, folder: string, { remote, refspecs, deletes }: Push): Promise<void> {
	const git = await scale.gitIn(folder);
	// An address may hold a password.
	if (remote !== undefined && !git.config.has(`remote.${remote}.url`))
		return leaveOut(scale, "the pushed branch", IS_REMOTE);
	const branch = await currentBranch(git);
	for (const refspec of refspecs.length > 0 ? refspecs : [undefined]) {
		const [from = "", to = from] = (refspec ?? "HEAD").replace(/^\+/, "").split(":");
		const theirs = to === "HEAD" ? branch : to.replace(/^refs\/heads\//, "");
		const name = refspec ? `${remote}/${theirs}` : await pushedByDefault(git, branch, remote);
		leaveOut(scale, name, IS_REMOTE);
		const isDeleted = deletes || from === "";
		const [tip, ours] = await Promise.all([
			commitOf(git, `refs/remotes/${name}`),
			isDeleted ? "" : commitOf(git, from),
		]);
		if (!tip || ours === undefined) {
			scale.said.push(`What the push would drop from ${shown(name)} is not known here.`);
			continue;
		}
		const dropped = await countOf(git, tip, "--not", ...(isDeleted ? [`--exclude=${name}`, "--remotes"] : [ours]));
		const what = dropped === 0 ? "no commit" : count(dropped, "commit");
		const latest = dropped === 0 ? "" : `, up to ${await subjectOf(git, tip)}`;
		const action = isDeleted
			? `deletes ${shown(name)}, with ${what} that no other remote branch has`
			: `drops ${what} from ${shown(name)}`;
		scale.said.push(`As last fetched, the push ${action}${latest}.`);
	}
}
