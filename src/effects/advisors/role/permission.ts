/** Enforces a card's `permission` lists and a call's `writeScope`. */
import { relative, sep } from "node:path";
import picomatch from "picomatch";
import type { RoleCard } from "../../config/roles/card.ts";
import type { Bounds } from "../project-tools.ts";

/** Anything by which one command line runs or writes more than its first words say. */
const COMPOUND = /[;&|<>`\n()]/;

function matchesPath(path: string, globs: string[], nocase: boolean): boolean {
	const patterns = globs.map((glob) => glob.replace(/^\.\/|\/$/g, "")).flatMap((glob) => [glob, `${glob}/**`]);
	return patterns.length > 0 && picomatch.isMatch(path, patterns, { dot: true, nocase });
}

/** A pattern is a command's first words, and `*` in it stands for anything. */
function matchesCommand(command: string, patterns: string[]): boolean {
	const words = `${command.trim().replace(/\s+/g, " ")} `;
	return patterns.some((pattern) => {
		const [first = "", ...later] = `${pattern.replace(/ \*$/, "")} `.split("*");
		let at = first.length;
		return (
			words.startsWith(first) &&
			later.every((piece) => {
				const found = words.indexOf(piece, at);
				at = found + piece.length;
				return found >= 0;
			})
		);
	});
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
		const allowed = !bash.allow || (!COMPOUND.test(command) && matchesCommand(command, bash.allow));
		const denied = command.split(COMPOUND).some((part) => matchesCommand(part, bash.deny ?? []));
		if (!allowed || denied) throw new Error("Refused: this role may not run that command.");
	};
}
