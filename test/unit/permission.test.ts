/** The check only answers. No command here is run, and no file is written. */
import { describe, expect, test } from "vitest";
import { enforce } from "../../src/effects/advisors/role/permission.ts";

function allows(tool: string, args: object, { write = {}, bash = {}, scope = undefined } = {}) {
	try {
		enforce({ write, bash }, scope, "/project")(tool, { path: "/project", ...args });
		return true;
	} catch (error) {
		expect(error.message).toMatch(/^Refused: /);
		return false;
	}
}

describe.for(["write", "edit"])("%s", (tool) => {
	test.for([
		["a.ts", {}, true],
		["src/deep/.hidden", { write: { allow: ["./src/"] } }, true],
		["src2/a.ts", { write: { allow: ["src"] } }, false],
		["SRC/a.ts", { write: { allow: ["src"] } }, false],
		["a.ts", { write: { allow: [] } }, false],
		["src/X.LOCK", { write: { allow: ["src"], deny: ["**/*.lock"] } }, false],
		["src/a.ts", { write: { allow: ["src"] }, scope: ["**/*.ts"] }, true],
		["src/a.md", { write: { allow: ["src"] }, scope: ["**/*.ts"] }, false],
		["lib/a.ts", { write: { allow: ["src"] }, scope: ["**/*.ts"] }, false],
		["src/../a.ts", { scope: ["src/**"] }, false],
		["a.ts", { scope: [] }, false],
	] as const)("of %s under %j is allowed: %s", ([path, rules, expected]) => {
		expect(allows(tool, { path: `/project/${path}` }, rules)).toBe(expected);
	});
});

test("the lists do not limit reading", () => {
	expect(allows("read", { path: "/project/a.ts" }, { write: { allow: [] }, bash: { allow: [] }, scope: [] })).toBe(
		true,
	);
});

describe("bash", () => {
	test.for([
		["npm test", true],
		["  npm   test -- a.ts", true],
		["npm testing", false],
		["npm", false],
		["git -C x status", true],
		["git -C x push", false],
		["sudo npm test", false],
		["A=1 npm test", false],
		["./npm test", false],
		["/tmp/npm test", false],
		["npm --prefix x test", false],
		['"npm test"', false],
		['npm "test x"', false],
		["git push # status", false],
		['npm test "open', false],
	] as const)("%j is on the allow list: %s", ([command, expected]) => {
		expect(allows("bash", { command }, { bash: { allow: ["npm test", "git * status"] } })).toBe(expected);
	});

	test.for(["; ls", " && ls", " | ls", " > a", " < a", " `ls`", " $(ls)", "\nls", " & ls"])(
		"an allowed command with %j after it is refused",
		(rest) => {
			expect(allows("bash", { command: `echo a${rest}` }, { bash: { allow: ["echo *"] } })).toBe(false);
		},
	);

	test.for([
		["git push origin", false],
		["ls && git  push", false],
		["echo $(git push)", false],
		["A=1 git push", false],
		["git $verb", false],
		['echo "open', false],
		["ls && git pull", true],
	] as const)("%j passes a deny list: %s", ([command, expected]) => {
		expect(allows("bash", { command }, { bash: { deny: ["git push"] } })).toBe(expected);
	});

	test("deny beats allow", () => {
		expect(allows("bash", { command: "git push" }, { bash: { allow: ["git"], deny: ["git push"] } })).toBe(false);
	});

	test("under a writeScope needs an allow list, since a command could write anywhere", () => {
		expect(allows("bash", { command: "ls" }, { scope: ["src"] })).toBe(false);
		expect(allows("bash", { command: "ls" }, { scope: ["src"], bash: { allow: ["ls"] } })).toBe(true);
	});
});
