/** Runs git so that it only reads. A repository's own config may name programs, and looking must not start them. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Project } from "../ports.ts";

type Result = Awaited<ReturnType<Project["exec"]>>;

export interface Git {
	(...args: string[]): Promise<Result>;
	/** The user's own settings, by their keys as git lists them. */
	config: ReadonlyMap<string, string>;
}

const SETTINGS = [
	"core.fsmonitor=false",
	"core.hooksPath=/dev/null",
	"core.quotePath=false",
	"log.showSignature=false",
	"submodule.recurse=false",
	// `git diff` rewrites the index even when it is told to take no optional locks.
	"diff.autoRefreshIndex=false",
	// A partial clone would fetch an object that it lacks.
	...["", ".file", ".git", ".ssh", ".http", ".https", ".ext"].map((name) => `protocol${name}.allow=never`),
];

function configOf(listing: string): Map<string, string> {
	return new Map(
		listing.split("\0").map((entry) => {
			const [key = "", value = "true"] = entry.split("\n", 2);
			return [key, value];
		}),
	);
}

/** Every call ends by `ms` from now. One that cannot start or is cut short has a code other than 0, and never throws. */
export async function openGit(
	project: Pick<Project, "exec">,
	cwd: string,
	signal: AbortSignal,
	ms: number,
): Promise<Git> {
	const deadline = performance.now() + ms;
	const late = { code: -1, stdout: "", stderr: `git took more than ${ms / 1000} seconds` };
	async function run(settings: string[], args: string[]): Promise<Result> {
		const timeout = Math.ceil(deadline - performance.now());
		if (timeout <= 0 || signal.aborted) return late;
		const options = ["--no-optional-locks", ...settings.flatMap((setting) => ["-c", setting])];
		try {
			const result = await project.exec("git", [...options, ...args], { cwd, signal, timeout });
			// Some hosts report a killed program as a success.
			return performance.now() >= deadline || signal.aborted ? late : result;
		} catch (error) {
			return { code: -1, stdout: "", stderr: String(error) };
		}
	}
	const listed = await run(SETTINGS, ["config", "-z", "--list"]);
	const config = configOf(listed.stdout);
	const failing = (result: Result): Git => Object.assign(async () => result, { config });
	if (listed.code !== 0) return failing(listed);
	// Git has no switch for all filters, so each is emptied by name.
	const filters = filtersIn(config);
	if (filters.some((filter) => filter.includes("=")))
		return failing({ code: -1, stdout: "", stderr: "a git filter has = in its name, and cannot be turned off" });
	const off = filters.flatMap((filter) => ["clean=", "process=", "required=false"].map((key) => filter + key));
	return Object.assign((...args: string[]) => run([...SETTINGS, ...off], args), { config });
}

/** Each filter that is set up, as the start of its keys: `filter.lfs.`. */
export function filtersIn(config: Git["config"]): string[] {
	return [...new Set([...config.keys()].flatMap((key) => /^filter\..*\./s.exec(key) ?? []))];
}

export function isOff(value: string | undefined): boolean {
	return /^(no|false|off|0|)$/i.test(value ?? "unset");
}

export async function outputOf(git: Git, ...args: string[]): Promise<string> {
	const { code, stdout, stderr } = await git(...args);
	if (code !== 0) throw new Error(stderr || `git ${args[0]} failed`);
	return stdout;
}

/** The entries of a command that is given `-z`. */
export async function listOf(git: Git, ...args: string[]): Promise<string[]> {
	return (await outputOf(git, ...args)).split("\0").filter(Boolean);
}

function hasGitFolder(folder: string): boolean {
	return existsSync(join(folder, ".git")) || (dirname(folder) !== folder && hasGitFolder(dirname(folder)));
}

/**
 * False outside a repository, and in a folder that a repository further up ignores, since git sees nothing there.
 * It throws if there is a repository and git gives no answer, as when it is slow or distrusts the folder's owner.
 */
export async function isInGit(git: Git, cwd: string): Promise<boolean> {
	const { code, stdout, stderr } = await git("rev-parse", "--is-inside-work-tree", "--show-prefix");
	if (code !== 0) {
		// Git's messages are translated, so they alone cannot tell.
		if (/not a git repository/i.test(stderr) || !hasGitFolder(cwd)) return false;
		throw new Error(stderr || "git rev-parse failed");
	}
	const [inside, prefix] = stdout.split("\n");
	return inside === "true" && (!prefix || (await git("check-ignore", "-q", ".")).code !== 0);
}
