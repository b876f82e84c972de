/** A copy of the package in a sandbox, whose source and bundle a test may change. */
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./sandbox.ts";

export function copyPackage(root: string) {
	for (const name of ["src", "drawings", "package.json", "scripts/build.mjs", "dist/extension.cjs"])
		cpSync(join(ROOT, name), join(root, name), { recursive: true });
	return root;
}

export function linkDependencies(root: string) {
	symlinkSync(join(ROOT, "node_modules"), join(root, "node_modules"));
}
