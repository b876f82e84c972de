/** Runs git so that it only reads. A repository's own config may name programs, and looking must not start them. */
import type { Project } from "../ports.ts";

export type Git = (...args: string[]) => ReturnType<Project["exec"]>;

const SETTINGS = [
	"core.fsmonitor=false",
	"core.hooksPath=/dev/null",
	"core.quotePath=false",
	// `git diff` rewrites the index even when it is told to take no optional locks.
	"diff.autoRefreshIndex=false",
	// A partial clone would fetch an object that it lacks.
	...["", ".file", ".git", ".ssh", ".http", ".https", ".ext"].map((name) => `protocol${name}.allow=never`),
];

/** Every call ends by `ms` from now. One that cannot start or is cut short has a code other than 0, and never throws. */
export async function openGit(
	project: Pick<Project, "exec">,
	cwd: string,
	signal: AbortSignal,
	ms: number,
): Promise<Git> {
	const deadline = Date.now() + ms;
	const late = { code: -1, stdout: "", stderr: `git took more than ${ms / 1000} seconds` };
	async function run(settings: string[], args: string[]): ReturnType<Git> {
		const timeout = deadline - Date.now();
		if (timeout <= 0 || signal.aborted) return late;
		const options = ["--no-optional-locks", ...settings.flatMap((setting) => ["-c", setting])];
		try {
			const result = await project.exec("git", [...options, ...args], { cwd, signal, timeout });
			// Some hosts report a killed program as a success.
			return Date.now() >= deadline || signal.aborted ? late : result;
		} catch (error) {
			return { code: -1, stdout: "", stderr: String(error) };
		}
	}
	// Git has no switch for all filters, so each is emptied by name.
	const listed = await run(SETTINGS, ["config", "-z", "--name-only", "--list"]);
	if (listed.code !== 0) return async () => listed;
	const filters = new Set(listed.stdout.split("\0").flatMap((key) => /^filter\..*\./s.exec(key) ?? []));
	if ([...filters].some((filter) => filter.includes("=")))
		return async () => ({ code: -1, stdout: "", stderr: "a git filter has = in its name, and cannot be turned off" });
	const off = [...filters].flatMap((filter) => ["clean=", "process=", "required=false"].map((key) => filter + key));
	return (...args) => run([...SETTINGS, ...off], args);
}

export async function outputOf(git: Git, ...args: string[]): Promise<string> {
	const { code, stdout, stderr } = await git(...args);
	if (code !== 0) throw new Error(stderr || `git ${args[0]} failed`);
	return stdout;
}
