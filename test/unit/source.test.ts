import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Value } from "typebox/value";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { generatedFiles } from "../../scripts/generated.ts";
import { ROOT } from "../support/sandbox.ts";

const read = (path: string) => readFileSync(join(ROOT, path), "utf8");
const matching = (glob: string, pattern: RegExp) =>
	globSync(glob, { cwd: ROOT }).filter((path) => pattern.test(read(path)));

test.for(Object.entries(generatedFiles()))("%s is what `npm run generate` writes", ([path, content]) => {
	expect(read(path)).toBe(content);
});

test("the schemas accept the examples in the docs, and refuse a wrong value", () => {
	const [watchdog, json] = ["watchdog", "pi-advisor"].map((name) => JSON.parse(read(`schemas/${name}.schema.json`)));
	const examples = [...read("docs/configuration.md").matchAll(/```(yaml|json)\n(.*?)```/gs)];
	expect(examples.map(([, format, text]) => Value.Check(format === "yaml" ? watchdog : json, parse(text)))).toEqual([
		true,
		true,
	]);
	expect([
		Value.Check(watchdog, { advisors: [{ name: "a", maxBehind: 0 }] }),
		Value.Check(json, { limits: { noteChars: "many" } }),
	]).toEqual([false, false]);
});

// Biome keeps imports and globals out of the charts, and has no rule for these.
test("the charts use no randomness, invoke or spawn of XState's", () => {
	expect(matching("src/machines/*.ts", /Math\.random|\binvoke:|\{ spawn \}/)).toEqual([]);
});

test("only the model loop sees a dialogue's messages", () => {
	expect(matching("src/**/*.ts", /\bINSIDE\b/).filter((path) => !/effects.model./.test(path))).toEqual([]);
});

test("only the files that the architecture names keep state outside a session", () => {
	const variable = /^(?:export )?(?:let |var |const \w+ = new (?:Weak)?(?:Map|Set)(?:<.*>)?\(\))|\bglobalThis\b/m;
	const named = /^- \*\*State lives in.*?\n\n/ms.exec(read("docs/architecture.md"))[0].match(/src\/[^)]+/g);
	const found = matching("src/{effects,machines,wiring}/**/*.ts", variable).map((path) => path.replaceAll("\\", "/"));
	expect(found.filter((path) => !path.includes("/page/")).sort()).toEqual(named.sort());
});

test("only the charts read the situation", () => {
	expect(matching("src/**/*.ts", /machines\/(situation|survey)\.ts/)).toEqual([]);
});

test("every dynamic import waits its turn", () => {
	// The entry's comes before any other.
	expect(matching("src/**/*.ts", /(?<!lazy\(\s*\(\) =>\s*|typeof )\bimport\(/)).toEqual(["src/entry.ts"]);
});
