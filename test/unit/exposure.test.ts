import { expect, test } from "vitest";
import { protectedBy } from "../../src/effects/base/protected.ts";
import { readCall } from "../../src/effects/transcript/call.ts";
import { stepsIn } from "../../src/effects/transcript/calls.ts";
import { digest } from "../../src/effects/transcript/digest.ts";
import { exposureOf, withoutProtected } from "../../src/effects/transcript/exposure.ts";
import { exchange } from "../support/secrets.ts";

const isProtected = protectedBy([".env", ".env.*", "*.env", "id_rsa*", ".git/config", "my secrets"], "/project");

test.for([
	["echo `cat c/.env`", "c/.env"],
	["cat f/{.env,x}", "f/.env"],
	["cat .e{n,m}v", ".env"],
	[`cat .e"n"'v'`, ".env"],
	["git show :.env.local", ".env.local"],
	["git show HEAD~1:app/.env", "app/.env"],
	[`echo ${"x ".repeat(5000)}; cat b/.env`, "b/.env"],
	["F=.env; cat $F", ".env"],
	["export F=.env", ".env"],
	["docker run --env-file=.env app", ".env"],
	["grep -f.env x", "-f.env"],
	["while read l; do echo $l; done < .env", ".env"],
	["for f in a .env; do cat $f; done", ".env"],
	[`cat $\{F:-.env}`, ".env"],
	[`sh -c 'cat .e"n"v'`, ".env"],
	[`python -c "print(open('.env').read())"`, ".env"],
	["python - <<EOF\n# it's here\nprint(open('a/.env').read())\nEOF", "a/.env"],
	["xargs cat <<< .env", ".env"],
	[`cat "my secrets/a"`, "my secrets/a"],
	["cat .e*", ".e*"],
	["cat app/.??*", "app/.??*"],
	["cat id_*", "id_*"],
	["cd .git && cat config", ".git/config"],
	["cat .git/conf*", ".git/conf*"],
	[`echo "plain words" > .env`, ".env"],
] as const)("a command names a protected file, case %#", ([command, path]) => {
	const { paths, unread } = exposureOf(readCall({ id: "1", tool: "bash", args: { command } }), isProtected);
	expect(paths).toContain(path);
	expect(unread).toBeUndefined();
});

test.for([
	"cat .env.example",
	"ls * src/*.ts conf*",
	"grep '.*' a.txt",
	"ls .github/*.yml",
	"cat > a.js <<EOF\nconst { PORT } = process.env\nEOF",
	"npm test # reads .env",
])("%j names none", (command) => {
	expect(exposureOf(readCall({ id: "1", tool: "bash", args: { command } }), isProtected)).toEqual({ paths: [] });
});

test.for([
	"./my app/.env:1:HIDDEN",
	"my-app/.env-2-HIDDEN",
	".env-HIDDEN",
	"\u001b[35m\u001b[K.env\u001b[m\u001b[K\u001b[36m:\u001b[mHIDDEN",
	"HEAD:my app/.env:HIDDEN",
	'"caf\\303\\251/.env":1:HIDDEN',
	".env\n1:HIDDEN\n--\n5-HIDDEN\n",
	"==> my app/.env <==\nHIDDEN\ndiff -u a b\nHIDDEN\n==> a.txt <==",
	"diff --git a/my app/.env b/my app/.env\n--- a/my app/.env\t\n+++ b/my app/.env\t\n@@ -1 +1 @@\n+HIDDEN\ndiff --git a/a b/a",
	"--- old/.env\t2026\n+++ new/.env\t2026\n-HIDDEN\n--- a\n+++ b",
	"diff -r old/.env new/.env\n1c1\n< HIDDEN\ncommit 9fceb02d",
])("output from a protected file is left out, case %#", (output) => {
	const shown = withoutProtected(`a.txt:1:before\n${output}\na.txt:2: const after = process.env`, isProtected);
	expect(shown).not.toContain("HIDDEN");
	expect(shown).toMatch(/^a.txt:1:before\n.*after = process.env$/s);
});

const shown = (entries: ReturnType<typeof exchange>) =>
	digest(stepsIn(entries), { thinking: true, args: { all: true, chars: 800 }, resultChars: 2000, isProtected })
		.map(({ texts, render }) => render(texts))
		.join("\n");

test("a command that cannot be read is treated as one that names a protected file", () => {
	expect(shown(exchange("bash", { command: `echo "HIDDEN` }, "HIDDEN"))).toBe(
		"bash(echo … not shown, because it is not valid Bash) ⇒ ok · 1 line · protected, not shown",
	);
});

test("a nested call on a protected file hides the outer call's program and result", () => {
	const calls = [{ name: "write", arguments: { path: ".env", content: "HIDDEN" }, status: "error", error: "HIDDEN" }];
	const nestedCalls = { calls, complete: true };
	expect(shown(exchange("script", { code: "save(HIDDEN)" }, "HIDDEN", { nestedCalls }))).toBe(
		"script(… .env …) ⇒ ok · 1 line · protected, not shown\n↳ write(.env) ⇒ error",
	);
});

test("an incomplete record of nested calls hides the result", () => {
	const nestedCalls = { calls: [], complete: false };
	expect(shown(exchange("script", {}, "HIDDEN", { nestedCalls }))).toBe("script({}) ⇒ ok · 1 line");
});
