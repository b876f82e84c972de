import { execFileSync } from "node:child_process";
import type { Setup } from "./sandbox.ts";
import { sandbox } from "./start.ts";

/** A sandbox whose project is a git repository with one commit. */
export async function repository(setup: Setup = {}) {
	const project = { "price.js": "export const price = 1;\n", ...setup.project };
	const box = await sandbox({ extensions: ["slow-clock"], ...setup, project });
	const git = (...args: string[]) =>
		execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd: box.cwd });
	git("init", "--quiet", "--initial-branch=main");
	git("add", ".");
	git("commit", "--quiet", "-m", "start");
	return { box, git, P: box.P, A: box.A };
}
