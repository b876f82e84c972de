import * as fc from "fast-check";
import { expect, test } from "vitest";
import { editJson } from "../../src/effects/config/edit-json.ts";
import { parseJson } from "../../src/effects/config/files.ts";

const lines = (...each: string[]) => `${each.join("\n")}\n`;
const [A, B, C] = [
	["  // Above a.", '  "a": 1, // Beside a.'],
	["  // Above b.", '  "b": { "x": [1, 2] }, // Beside b.'],
	["  // Above c.", '  "c": 3 // Beside c.'],
];
const FILE = lines("{", ...A, ...B, ...C, "}");

test.for([
	["a", lines("{", A[0], ...B, ...C, "}")],
	["b", lines("{", ...A, B[0], ...C, "}")],
	["c", lines("{", ...A, B[0], '  "b": { "x": [1, 2] } // Beside b.', C[0], "}")],
	["d", FILE],
])("removing %s takes only its own line", ([key, left]) => {
	expect(editJson(FILE, [key], undefined)).toBe(left);
});

test("a new key leaves the last key its comment, and the others their layout", () => {
	const added = ['  "c": 3, // Beside c.', '  "d": {', '    "e": true', "  }"];
	expect(editJson(FILE, ["d", "e"], true)).toBe(lines("{", ...A, ...B, C[0], ...added, "}"));
	expect(editJson(FILE, ["a"], 5)).toBe(FILE.replace("1,", "5,"));
	expect(editJson(FILE, ["b", "x"], 5)).toBe(FILE.replace("[1, 2]", "5"));
	expect(editJson(FILE, ["b", "y"], 5)).toBe(FILE.replace("[1, 2]", '[1, 2], "y": 5'));
});

test("a file is started, and keeps its tabs and its only comment", () => {
	expect(editJson("", ["a"], 1)).toBe(lines("{", '  "a": 1', "}"));
	expect(editJson(lines("{", '\t"a": 1', "}"), ["b"], 2)).toBe(lines("{", '\t"a": 1,', '\t"b": 2', "}"));
	expect(editJson("// Mine.", ["a"], 1)).toBe(lines("// Mine.", "{", '  "a": 1', "}"));
});

test("in any layout, also with a key given twice, an edit changes one value and keeps the other keys' comments", async () => {
	const gap = fc.constantFrom("", " ", "\n", "\n\t", " /* , } # */ ", "\n// , } #\n");
	const key = fc.constantFrom("a", "b", "c");
	const entry = fc.tuple(gap, key, fc.constantFrom("1", '"// ,"', '{"a": 1}', "{}", "null"), gap);
	const file = fc.tuple(fc.array(entry, { maxLength: 4 }), fc.boolean(), gap).map(([entries, trailing, end]) => {
		const body = entries.map(([before, name, value, after]) => `${before}"${name}": ${value}${after}`).join(",");
		return `{${body}${trailing && body ? "," : ""}${end}}`;
	});
	const path = fc.array(key, { minLength: 1, maxLength: 2 });
	const value = fc.constantFrom(undefined, 7, ["x"]);
	const holds = async (text, [outer, inner], value) => {
		const data = await parseJson(text);
		const holder = data[outer] instanceof Object ? data[outer] : undefined;
		if (!inner) data[outer] = value;
		else if (holder || value) data[outer] = { ...holder, [inner]: value };
		const edited = editJson(text, inner ? [outer, inner] : [outer], value);
		expect(await parseJson(edited)).toEqual(data);
		expect(edited.split("#").length).toBe(text.split("#").length);
	};
	await fc.assert(fc.asyncProperty(file, path, value, holds), { numRuns: 2000 });
});
