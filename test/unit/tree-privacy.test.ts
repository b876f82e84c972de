/** What must not leave the working tree, for a watcher and for a consult alike. */
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { SECRETS } from "../support/secrets.ts";
import { watched } from "../support/tree.ts";

const body = (seed: string) =>
	Array.from({ length: 25 }, (_, n) => `${SECRETS.pem.slice(0, 56)}${seed}${1000 + n}\n`).join("");
const [BEGIN, END] = ["BEGIN", "END"].map((word) => `-----${word} RSA PRIVATE KEY-----\n`);
const key = (seed: string) => BEGIN + body(seed) + END;

test("a key is redacted whole before its versions are compared", async () => {
	const files = {
		replaced: key("AAAA"),
		beside: `${key("BBBB")}port = 1\n`,
		unmarked: key("CCCC"),
		rotated: key("EEEE"),
	};
	const { write, work, reviewOf, consultDiff } = await watched(files);
	const sent = await reviewOf(() => {
		work.called("write", { path: "replaced", content: key("DDDD") });
		write({ replaced: key("DDDD"), beside: `${key("BBBB")}port = 2\n`, unmarked: body("CCCC"), rotated: key("FFFF") });
	});
	for (const text of [sent, await consultDiff()]) {
		expect(text).toContain("-port = 1\n+port = 2");
		expect(text).toContain("rotated: changed, only in what is redacted");
		expect(text).not.toContain(SECRETS.pem.slice(0, 20));
	}
});

test("a copy stays withheld in later reviews, under other names, and after a pause", async () => {
	const { write, shell, core, reviewOf } = await watched({ ".gitignore": ".env\n", ".env": "A=hush\n" });
	let sent = await reviewOf(() => shell("cp .env kept"));
	expect(sent).toContain("kept: created (may hold private content, not shown)");
	sent += await reviewOf(() => shell("cat kept > second; mv kept third"));
	core.dispatch({ type: "user.paused" });
	shell("cp .env fourth");
	write({ ".env": "" });
	core.dispatch({ type: "user.resumed" });
	sent += await reviewOf(() => shell("rm second third fourth"));
	expect(sent).toMatch(/fourth: deleted/);
	expect(sent).not.toContain("hush");
});

test("a copy that no command names is known by its lines", async () => {
	const secret = '{\n"pet": "hush puppy"\n}\n';
	const { write, git, reviewOf, consultDiff } = await watched({ "conf/credentials.json": secret });
	const sent = await reviewOf(() => write({ "conf/credentials.json": "{}\n", "conf/saved": secret }));
	git("add", ".");
	for (const text of [sent, await consultDiff()]) {
		expect(text).toContain("conf/saved: created (may hold private content");
		expect(text).not.toContain("hush");
	}
});

test("the file behind a protected link is withheld", async () => {
	const { write, shell, reviewOf, consultDiff } = await watched({ "conf/local": "A=1\n" });
	const sent = await reviewOf(() => {
		shell("ln -s conf/local .env.local");
		write({ ".env.local": "A=hush\n" });
	});
	expect(sent).toContain("conf/local: changed");
	expect(sent + (await consultDiff())).not.toContain("hush");
});

test.for([
	"ln a b; cat diary >> b; rm b",
	"ln -s a b; mv b c; cp diary c; rm c",
	"ln -s ../c conf/d; cp diary c; sed -i 1p conf/d",
	"ln -s a .env.local; echo hush > .env.local; rm .env.local",
	"sed -i.was 1p diary",
])("private text is followed through %j", async (commands) => {
	const { shell, reviewOf } = await watched({ ".gitignore": "diary\n", diary: "hush\n", a: "one\n", "conf/x": "" });
	const sent = await reviewOf(() => commands.split("; ").map(shell));
	expect(sent).toContain("may hold private content");
	expect(sent).not.toContain("hush");
});

test("what was ignored at the prompt stays out when the rules go", async () => {
	const { write, reviewOf } = await watched({ ".gitignore": "*.log\nnotes/\n", "a.log": "hush", "notes/a": "hush" });
	let sent = await reviewOf(() => write({ ".gitignore": "dist\n", "b.log": "hush", "notes/b": "hush", c: "plain" }));
	sent += await reviewOf(() => write({ "a.log": "hush hush", "deep/c.log": "hush" }));
	expect(sent).toMatch(/-\*\.log.*\+plain/s);
	expect(sent).not.toMatch(/hush|a\.log/);
});

test("a file that git stores through a filter is only named, also once the attribute is gone", async () => {
	const { write, git, cwd, reviewOf, consultDiff } = await watched({ ".gitattributes": "vault filter=f\n" });
	git("config", "filter.f.clean", "tr a-z n-za-m");
	write({ vault: "hush\n" });
	for (const args of ["add .", "commit -qm vault"]) git(...args.split(" "));
	let sent = await reviewOf(() => write({ vault: "hush\n" }));
	rmSync(join(cwd, ".gitattributes"));
	sent += await reviewOf(() => write({ vault: "hush more\n" }));
	expect(sent).toContain("vault: touched (git filters");
	expect(sent + (await consultDiff())).not.toMatch(/hush|uhfu/);
});

test("untracked files stay out where the user's git does not list them", async () => {
	const { write, git, shell, reviewOf, consultDiff } = await watched({ rc: "one\n", other: "" });
	git("config", "status.showUntrackedFiles", "no");
	const sent = await reviewOf(() => {
		write({ rc: "two\n", history: "hush\n", "cluster/config": "hush\n" });
		shell("cat hist*y > /dev/null; cp cluster/config other");
	});
	for (const text of [sent, await consultDiff()]) {
		expect(text).toContain("-one\n+two");
		expect(text).not.toMatch(/hush|history/);
	}
});

test("a consult gets nothing from inside a submodule", async () => {
	const { write, git, consultDiff } = await watched({ a: "one\n" });
	write({ "sub/.env": "A=old\n" });
	const commit = () => ["add .", "commit -qm x"].map((args) => git("-C", "sub", ...args.split(" ")));
	git("-C", "sub", "init", "-q");
	commit();
	for (const args of ["add .", "commit -qm sub", "config diff.submodule diff"]) git(...args.split(" "));
	write({ "sub/.env": "A=hush\n", a: "two\n" });
	commit();
	expect(String(git("diff"))).toContain("hush");
	expect(await consultDiff()).toMatch(/^(?!.*hush).*-one\n\+two/s);
});

test("with workingTree off, git is not run and a change by hand is not sent", async () => {
	const { write, ran, reviewOf, consultDiff } = await watched({ a: "one\n" }, { watchdog: "workingTree: off" });
	expect(await reviewOf(() => write({ a: "hush\n" }))).not.toContain("hush");
	expect(await consultDiff()).toBe("[no git diff is available: the user has set workingTree to off]");
	expect(ran).toEqual([]);
});

const PRIVATE = {
	".env": "PET=canary one\n",
	"conf/credentials.json": "canary two\n",
	diary: "canary three\n",
	"own/x": "canary four\n",
};
const OPEN = ["a", "b", "c", "conf/d"];
const source = fc.constantFrom(...Object.keys(PRIVATE), ...OPEN);
const target = fc.constantFrom(...OPEN);
const FORMS = {
	copy: (from, to) => `cp ${from} ${to}`,
	move: (from, to) => `mv ${from} ${to}`,
	append: (from, to) => `cat ${from} >> ${to}`,
	folder: () => "cp -r own conf",
	link: (from, to) => `ln -s ${to.includes("/") ? "../" : ""}${from} ${to}`,
	hardLink: (from, to) => `ln ${from} ${to}`,
	remove: (from) => `rm ${from}`,
	backup: (from) => `sed -i.bak 1p ${from}`,
	unignore: () => "echo dist > .gitignore",
	except: () => "echo '!diary' >> .gitignore",
	stage: () => "git add -A",
	commit: () => "git add -A; git -c user.name=a -c user.email=a@b commit -qm work",
};
const step = fc.tuple(fc.constantFrom(...Object.keys(FORMS)), source, target);
const session = fc.array(fc.array(step, { minLength: 2, maxLength: 5 }), { minLength: 3, maxLength: 4 });
/** SEED and RUNS look further than the suite does. */
const sessions = await fc.sample(session, {
	seed: Number(process.env.SEED ?? 1),
	numRuns: Number(process.env.RUNS ?? 10),
});
const reached = { forms: new Set(), carried: 0, withheld: 0 };

test.for([...sessions.entries()])("no canary leaves generated session %#", async ([, reviews]) => {
	const files = { ...PRIVATE, ".gitignore": ".env\ndiary\nown/\n", a: "plain\n", control: "0\n" };
	const { cwd, write, shell, reviewOf, consultDiff } = await watched(files);
	const holdsCanary = (path) => existsSync(join(cwd, path)) && readFileSync(join(cwd, path), "utf8").includes("canary");
	const commands: string[] = [];
	for (const [index, steps] of reviews.entries()) {
		const sent = await reviewOf(() => {
			for (const [form, from, to] of steps) {
				reached.forms.add(form);
				commands.push(FORMS[form](from, to));
				shell(commands.at(-1));
			}
			write({ control: `control ${index}\n` });
		});
		for (const text of [sent, await consultDiff()]) {
			expect(text, commands.join("\n")).not.toContain("canary");
			expect(text).toContain(`+control ${index}`);
		}
		reached.carried += Number(OPEN.some(holdsCanary));
		reached.withheld += Number(sent.includes("may hold private content"));
	}
});

test("the generated sessions use every form, and carry canaries into files that git shows", () => {
	expect([...reached.forms].sort()).toEqual(Object.keys(FORMS).sort());
	expect(Math.min(reached.carried, reached.withheld)).toBeGreaterThan(sessions.length / 2);
});
