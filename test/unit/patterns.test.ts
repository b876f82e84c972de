import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseAst } from "rolldown/parseAst";
import { analyse } from "scslre";
import { expect, test } from "vitest";
import { ROOT } from "../support/sandbox.ts";

function slowPatterns(code: string) {
	const slow: string[] = [];
	JSON.stringify(parseAst(code, { lang: "ts" }), (key, value) => {
		if (key === "regex" && analyse({ source: value.pattern, flags: value.flags }).reports.length > 0)
			slow.push(value.pattern);
		return typeof value === "bigint" ? undefined : value;
	});
	return slow;
}

test("the check finds a quadratic pattern and an exponential one", () => {
	const code = String.raw`const patterns: RegExp[] = [/\s+$/, /^(?:a+)+b/, /^a+b/];`;
	expect(slowPatterns(code)).toEqual([String.raw`\s+$`, "^(?:a+)+b"]);
});

test("no pattern in the source takes more than linear time", () => {
	const slow = globSync("src/**/*.ts", { cwd: ROOT }).flatMap((path) =>
		slowPatterns(readFileSync(join(ROOT, path), "utf8")).map((pattern) => `${path}: ${pattern}`),
	);
	expect(slow).toEqual([]);
});
