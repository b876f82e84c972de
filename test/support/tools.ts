import { spawnSync } from "node:child_process";
import type { TestContext } from "vitest";

const FORMS: Record<string, string[][]> = {
	tmux: [["tmux", "-V"]],
	fd: [
		["fd", "--version"],
		["fdfind", "--version"],
	],
};

const HINTS: Record<string, string> = {
	chromium: 'Put a browser on the PATH as "chromium": "apt-get install chromium" does that on Debian.',
	firefox: 'Put Firefox on the PATH as "firefox".',
};
const USUAL_HINT = "Install it, or install micromamba, and npm test will fetch it.";

function isInstalled(program: string) {
	const forms = FORMS[program] ?? [[program, "--version"]];
	return forms.some(([name = "", ...args]) => spawnSync(name, args).status === 0);
}

const howToGet = (program: string) => `${program} is not installed. ${HINTS[program] ?? USUAL_HINT}`;

/** Skips a test that needs a missing program, and says which. In CI it fails instead. */
export function needs({ skip }: Pick<TestContext, "skip">, ...programs: string[]) {
	for (const program of programs) {
		if (isInstalled(program)) continue;
		if (process.env.CI) throw new Error(howToGet(program));
		skip(howToGet(program));
	}
}
