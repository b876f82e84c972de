/** These lists choose scenarios by name, so a renamed scenario would drop out of them unnoticed. */
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { NOT_ON_OMP } from "../omp/exceptions.ts";
import { ROOT } from "../support/sandbox.ts";
import { ON_OLDEST } from "./oldest.ts";

test.for([
	["the oldest pi", ON_OLDEST, "test/contract/**/*.test.ts"],
	["Oh My Pi", NOT_ON_OMP, "test/{contract,session}/*.test.ts"],
] as const)("each scenario that is listed for %s exists", ([, list, files]) => {
	const sources = globSync(files, { cwd: ROOT }).map((path) => readFileSync(join(ROOT, path), "utf8"));
	const names = Object.values(list).flat();
	expect(names.filter((name) => !sources.some((source) => source.includes(name)))).toEqual([]);
});
