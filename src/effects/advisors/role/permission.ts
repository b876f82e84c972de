/** Enforces a card's `permission` lists and a call's `writeScope`. */
import { relative, sep } from "node:path";
import picomatch from "picomatch";
import type { RoleCard } from "../../config/roles/card.ts";
import { firstCommandMatches, someProgramMatches } from "../../shell/match.ts";
import { readCommandLine } from "../../shell/parse.ts";
import type { Bounds } from "../project-tools.ts";

/** Anything by which one command line runs or writes more than its first words say. */
const COMPOUND = /[;&|<>`\n()]/;

function matchesPath(path: string, globs: string[], nocase: boolean): boolean {
	const patterns = globs.map((glob) => glob.replace(/^\.\/|\/$/g, "")).flatMap((glob) => [glob, `${glob}/**`]);
	return patterns.length > 0 && picomatch.isMatch(path, patterns, { dot: true, nocase });
}

function checkCommand(command: string, { allow, deny = [] }: RoleCard["permission"]["bash"]): void {
	const line = readCommandLine(command);
	const isAllowed = !allow || (!COMPOUND.test(command) && firstCommandMatches(line, allow));
	const denied = someProgramMatches(line, deny);
	if (!isAllowed || denied === "yes") throw new Error("Refused: this role may not run that command.");
	if (denied === "unknown")
		throw new Error(
			`Refused: this role has a deny list, and the command cannot be checked against it, because ${line.unread ?? "its text does not say what it runs"}. Spell out each program and subcommand.`,
		);
}

export function enforce(
	{ write, bash }: RoleCard["permission"],
	writeScope: string[] | undefined,
	cwd: string,
): Bounds["check"] {
	return (tool, { path, command = "" }) => {
		if (tool === "edit" || tool === "write") {
			const name = relative(cwd, path).split(sep).join("/");
			const allowed = [write.allow, writeScope].every((globs) => !globs || matchesPath(name, globs, false));
			if (!allowed || matchesPath(name, write.deny ?? [], true))
				throw new Error(`Refused: this role may not write ${name}.`);
		}
		if (tool !== "bash") return;
		if (writeScope && !bash.allow)
			throw new Error("Refused: under a writeScope, a role runs only the commands on its allow list.");
		checkCommand(command, bash);
	};
}
