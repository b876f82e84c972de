import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { protectedBy } from "../../src/effects/base/protected.ts";
import { protectedPath } from "../../src/effects/config/protected-path.ts";
import { DEFAULTS } from "../../src/effects/config/table.ts";
import { readCall } from "../../src/effects/transcript/call.ts";
import { exposureOf } from "../../src/effects/transcript/exposure.ts";

const byDefault = protectedBy(DEFAULTS["privacy.protectedPaths"], "/project");

test.for([
	...["~/notes", "~\\notes\\", "$HOME/notes", "%USERPROFILE%\\notes", "'~/notes'", `${homedir()}/notes`].map(
		(entry) => [entry, `${homedir()}/notes/a`, "notes/a"],
	),
	["/project/vault", "vault/a", "src/vault/a"],
	["/project/*.db", "a.db", "src/a.db"],
	["/vault", "src/vault/a", "vaults"],
	["../other", "/other/a", "other/a"],
	["config\\live\\*.json", "config/live/a.json", "config/a.json"],
	[".\\vault", "vault\\a", "a"],
	["C:\\Users\\me\\vault", "c:/users/me/vault/a", "D:\\Users\\me\\vault"],
	["C:\\Program Files (x86)\\x", "/mnt/c/Program Files (x86)/x", "x"],
	["\\\\server\\share", "//server/share/a", "share"],
	["file:///data/my%20vault", "/data/my vault/a", "my vault"],
	["app/(admin)", "app/(admin)/a", "app/a"],
	["\\[id\\].json", "[id].json", "i.json"],
	["@private", "@private/a", "private/a"],
	["vault", "@vault/a", "@types/a"],
	["my café's", "my\u00a0cafe\u0301\u2019s/a", "my"],
])("the entry %s protects %s, and not %s", ([entry, covered, open]) => {
	expect([covered, open].map(protectedBy([protectedPath.parse(entry)], "/project"))).toEqual([true, false]);
});

test.for(["~/notes/a", "$HOME/notes/a", '"$HOME"/notes/a', `"\${HOME}/notes/a"`, "~/not*/a", "--file=$HOME/notes/a"])(
	"a command that names %s is hidden",
	(word) => {
		const call = readCall({ id: "1", tool: "bash", args: { command: `cat ${word}` } });
		expect(exposureOf(call, protectedBy(["~/notes"], "/project")).paths).not.toEqual([]);
	},
);

test("an entry that leads through a link protects the real place", () => {
	const folder = realpathSync(mkdtempSync(join(tmpdir(), "pi-advisor-")));
	onTestFinished(() => rmSync(folder, { recursive: true }));
	mkdirSync(join(folder, "real"));
	symlinkSync(join(folder, "real"), join(folder, "link"));
	expect(["a.db", "a.ts"].map(protectedBy([join(folder, "link/*.db")], join(folder, "real")))).toEqual([true, false]);
});

test.for([
	["!.env.test", "exception"],
	["~bob/notes", "your own home"],
	["$XDG_DATA_HOME/x", "variable"],
	["%APPDATA%\\x", "variable"],
	["s3://bucket/x", "URL"],
	["^.*\\.secret$", "regular expression"],
	["a\nb", "several lines"],
])("the entry %j is refused with its cause", ([entry, cause]) => {
	expect(() => protectedPath.parse(entry)).toThrow(cause);
});

test("copies of a protected file are protected", () => {
	const suffixes = [".bak", "~", ".~2~", ".orig", ".old", ".save", ".save.1", ".1", " copy", "-e", "bak", "''"];
	const dated = [".2026-01-02", ".bak.20260102-030405", "_2026-01-02T03:04:05Z"];
	const marks = [" copy", " copy 2", " (1)", " - Copy", ".old", "-2026-01-02", "_BACKUP_123"];
	const copies = [
		...[...suffixes, ...dated].map((suffix) => `a/credentials.json${suffix}`),
		...marks.map((mark) => `credentials${mark}.json`),
		...["#.env#", ".#.env", ".auth.json.swp", ".npmrc.swo", "Copy of auth.json", ".aws.bak/config", ".kube/config.1"],
	];
	expect(copies.filter((path) => !byDefault(path))).toEqual([]);
});

test("the defaults cover a home directory's credentials and histories, and no ordinary file", () => {
	const home = [".pgpass", ".kube/config", ".bash_history", ".psql_history", ".docker/config.json", ".gnupg/a"];
	expect(home.filter((path) => !byDefault(path) || !byDefault(`~/${path}`))).toEqual([]);
	const ordinary = ["a.ts.bak", "auth.json.ts", "process.env.HOME", "order_history/a.ts", ".env.example", "config", ""];
	expect(ordinary.filter(byDefault)).toEqual([]);
});

test("no entry and no path makes the test throw", () => {
	const unit = fc.constantFrom(..."a.~/\\*?()[]{},!@%$:#", "file://", "C:", "..", "\0");
	const odd = fc.string({ unit, maxLength: 8 });
	const property = fc.property(odd, odd, (entry, path) => {
		expect(protectedBy([entry, ".env"], "/project")(`${path}/.env`)).toBe(true);
	});
	return fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 500) });
});
