import { spawnSync } from "node:child_process";
import type { TestContext } from "vitest";

const FORMS: Record<string, string[][]> = {
	tmux: [["tmux", "-V"]],
	fd: [
		["fd", "--version"],
		["fdfind", "--version"],
	],
};

/** Skips a test that needs a missing program, and says which. In CI it fails instead. */
export function needs({ skip }: Pick<TestContext, "skip">, ...programs: string[]) {
	for (const program of programs) {
		const forms = FORMS[program] ?? [[program, "--version"]];
		if (forms.some(([name = "", ...args]) => spawnSync(name, args).status === 0)) continue;
		if (process.env.CI) throw new Error(`${program} is not installed`);
		skip(`${program} is not installed`);
	}
}
