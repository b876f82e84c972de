/** The commands that are weighed here are only text. Only the git commands that set a scratch repository up are run. */
import { execFile, spawnSync } from "node:child_process";
import {
	mkdirSync,
	mkdtempSync,
	readFileSync,
	realpathSync,
	rmSync,
	symlinkSync,
	utimesSync,
	writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { hazardIn } from "../../src/effects/advisors/hazard.ts";
import { readCall } from "../../src/effects/transcript/call.ts";
import { listStakes, weigh } from "../../src/effects/tree/loss.ts";
import { writeFiles } from "../support/sandbox.ts";
import { Transcript } from "../support/transcript.ts";

const CART = "export const a = 1;\nexport const b = 2;\n";
const PATIENT_MS = 40_000;
const never = new AbortController().signal;

function repository(isGit = true) {
	const scratch = realpathSync(mkdtempSync(join(tmpdir(), "loss-")));
	onTestFinished(() => rmSync(scratch, { recursive: true }));
	const root = join(scratch, "project");
	const write = (files) => writeFiles(root, files);
	const git = (line: string) =>
		spawnSync("git", ["-c", "user.name=a", "-c", "user.email=a@b", ...line.split(" ")], {
			cwd: root,
			encoding: "utf8",
		}).stdout.trim();
	const commit = (files, subject = "work") => {
		write(files);
		git("add .");
		git(`commit -qm ${subject}`);
		return git("rev-parse HEAD");
	};
	mkdirSync(root);
	if (isGit) git("init -qb main");
	commit({ "src/cart.js": CART, "src/tax.js": "tax\n", "setup.py": "setup\n", ".gitignore": "*.log\n" }, "first");
	const ran: string[][] = [];
	const exec = (program, args, options) =>
		new Promise((resolve) => {
			ran.push(args);
			execFile(program, args, options, (error, stdout, stderr) =>
				resolve({ code: error ? Number(error.code) : 0, stdout, stderr }),
			);
		});
	const where = { project: { exec, cwd: () => root }, cwd: root, root, promptedAt: Date.now() + 60_000, ownEdits: [] };
	async function weighed(command: string, more = {}, args = {}) {
		const loss = await weigh(
			readCall({ id: "c", tool: "bash", args: { command, ...args } }),
			{ ...where, ...more },
			never,
			PATIENT_MS,
		);
		return { ...loss, paths: loss.paths.map((path) => relative(root, path)).sort() };
	}
	/** Those of the commands that are proved harmless. */
	async function harmless(...commands: string[]) {
		const proved = [];
		for (const command of commands) if ((await weighed(command)).isHarmless) proved.push(command);
		return proved;
	}
	return { scratch, root, write, git, commit, weighed, harmless, where, ran };
}

const edit = (oldText: string, newText: string, details?) =>
	readCall(
		{ id: "e", tool: "edit", args: { path: "src/cart.js", edits: [{ oldText, newText }] } },
		{ state: "ok", output: "", details },
	);

test("what git holds unchanged is proved harmless", async () => {
	const { harmless, weighed } = repository();
	const commands = [
		"rm -rf src",
		"rm -rf ./src/ 2>/dev/null",
		"cd src && rm *.js",
		"find src -name '*.js' -delete",
		"truncate -s 0 setup.py",
		"git reset --hard",
		"git checkout -- .",
		"git checkout setup.py",
		"git -C src restore cart.js",
		"git clean -fdx",
		"git rm -rf src",
	];
	expect(await harmless(...commands)).toEqual(commands);
	expect(await weighed("rm -rf src")).toMatchObject({
		paths: ["src"],
		facts: ["Git holds 2 files (44 bytes) unchanged: src/cart.js, src/tax.js."],
	});
});

test("nothing else is", async () => {
	const { harmless, weighed } = repository();
	expect(
		await harmless(
			"rm -rf gone",
			"rm -rf src gone",
			"rm -rf *.none",
			"rm -rf src $X",
			"rm -rf src; make",
			"make && rm -rf src",
			"rm -rf .",
			"rm -rf .git",
			"rm -rf src > setup.py",
			"ssh host rm -rf src",
			"./rm -rf src",
			"cd gone; rm -rf src",
			"rm -rf src/**",
			"rm -rf src ../other",
			"rm -rf",
			"GIT_DIR=x git reset --hard",
			"git -c a.b=c reset --hard",
			"git checkout -- gone",
			"git reset --hard unknown",
			"git checkout -fB main",
			"git push -f",
			"git stash clear",
			"find src -mtime +1 -delete",
			"dropdb shop",
			"rm -rf src (",
		),
	).toEqual([]);
	expect((await weighed("git reset --hard", {}, { env: { GIT_DIR: "x" } })).isHarmless).toBe(false);
});

test("untracked and ignored files are counted, and their age is told", async () => {
	const { write, weighed } = repository();
	write({ "data/a": "x".repeat(2000), "data/b": "", "data/c": "", "data/d/e": "", "src/debug.log": "secret" });
	expect(await weighed("rm -rf data/ src")).toEqual({
		isHarmless: false,
		facts: [
			"Git does not have 4 untracked files (2.0 kB): data/. All were there before this prompt.",
			"Git does not have 1 ignored file (6 bytes): src/debug.log. It was there before this prompt.",
			"Git holds 2 files (44 bytes) unchanged: src/cart.js, src/tax.js.",
		],
		paths: ["data", "src"],
		unreached: [],
		commits: [],
	});
	expect((await weighed("rm -rf data", { promptedAt: 1 })).facts[0]).toContain(
		"All were last written since this prompt.",
	);
	expect((await weighed("git clean -fd")).paths).toEqual(["data"]);
	expect((await weighed("git clean -fdx")).paths).toEqual(["data", "src/debug.log"]);
	expect((await weighed("git clean -fX")).paths).toEqual(["src/debug.log"]);
	expect((await weighed("git clean -f")).isHarmless).toBe(true);
});

test("the user's work is told from the agent's in one file", async () => {
	const { root, write, weighed } = repository();
	const fact = async (...ownEdits) =>
		(await weighed("git checkout -- src/cart.js", { promptedAt: 5000, ownEdits })).facts;
	const own = edit("a = 1", "a = 3");
	write({ "src/cart.js": `${CART.replace("1", "3")}function mine() {}\n` });
	expect(await fact(own)).toEqual([
		"src/cart.js has uncommitted changes (+2 −1 lines) that git does not have. Some were there before this prompt.",
	]);
	const bench = readCall({ id: "b", tool: "bash", args: { command: "node bench.js" } });
	expect((await fact(own, bench))[0]).toContain("they were there before this prompt, unless a command made them");
	const rewrite = readCall(
		{ id: "w", tool: "write", args: { path: "src/cart.js", content: "x" } },
		{ state: "ok", output: "" },
	);
	expect((await fact(rewrite))[0]).toContain("is not known");
	write({ "src/cart.js": CART.replace("1", "3") });
	expect((await fact(own))[0]).toContain("They are all the agent's own edits");
	write({ "src/cart.js": "export const b = 2;\n" });
	const removal = edit("export const a = 1;\n", "", {
		patch: "@@ -1,2 +1 @@\n-export const a = 1;\n export const b = 2;\n",
	});
	expect((await fact(removal))[0]).toContain("They are all the agent's own edits");
	utimesSync(join(root, "src/cart.js"), 1, 1);
	expect((await fact())[0]).toContain("They were all there before this prompt.");
});

test.for(["--skip-worktree", "--assume-unchanged"])("a change that %s hides is found", async (flag) => {
	const { git, write, harmless, weighed } = repository();
	git(`update-index ${flag} src/tax.js`);
	write({ "src/tax.js": "TAX\n" });
	expect(await harmless("rm -rf src", "git reset --hard", "git checkout -- src")).toEqual([]);
	expect((await weighed("git reset --hard")).paths).toEqual(["src/tax.js"]);
});

test("staged work survives a checkout from the index, and no other", async () => {
	const { root, git, write, harmless } = repository();
	const commands = [
		"git checkout -- setup.py",
		"git checkout HEAD -- setup.py",
		"git restore -SW setup.py",
		"git reset --hard",
	];
	write({ "setup.py": "staged\n" });
	git("add .");
	expect(await harmless(...commands)).toEqual(commands.slice(0, 1));
	rmSync(join(root, "setup.py"));
	expect(await harmless(...commands)).toEqual(commands.slice(0, 1));
});

test("an untracked file in git's way is lost", async () => {
	const { root, git, write, commit, weighed } = repository();
	git("checkout -qb other");
	commit({ "new.txt": "theirs" });
	git("checkout -q main");
	rmSync(join(root, "src"), { recursive: true });
	write({ "new.txt": "mine", src: "now a file" });
	expect(await weighed("git checkout other -- new.txt")).toMatchObject({ isHarmless: false, paths: ["new.txt"] });
	expect(await weighed("git reset --hard")).toMatchObject({ isHarmless: false, paths: ["src"] });
});

test("taking a side is harmless until someone edits the conflict", async () => {
	const { root, git, write, commit, harmless } = repository();
	git("checkout -qb other");
	commit({ "setup.py": "theirs\n" });
	git("checkout -q main");
	commit({ "setup.py": "ours\n" });
	git("merge other");
	const commands = ["git checkout --ours setup.py", "git checkout --theirs -- ."];
	expect(await harmless(...commands)).toEqual(commands);
	write({ "setup.py": `${readFileSync(join(root, "setup.py"))}resolved\n` });
	expect(await harmless(...commands)).toEqual([]);
});

test("links, nested repositories and .git", async () => {
	const { scratch, root, git, write, commit, weighed } = repository();
	writeFiles(scratch, { "outside/a": "a" });
	symlinkSync("../outside", join(root, "link"));
	commit({});
	expect(await weighed("rm -rf link")).toMatchObject({ isHarmless: true, paths: ["link"] });
	for (const command of ["rm -rf link/", "rm -rf link/*", "rm -rf link/../outside"])
		expect(await weighed(command)).toMatchObject({
			isHarmless: false,
			paths: [],
			unreached: [expect.stringContaining("outside the project")],
		});
	write({ "lib/a": "a" });
	for (const line of ["-C lib init -q", "-C lib add .", "-C lib commit -qm a", "add lib", "commit -qm lib"]) git(line);
	for (const path of ["lib", ".git"])
		expect(await weighed(`rm -rf ${path}`)).toMatchObject({
			isHarmless: false,
			paths: [path],
			facts: [expect.stringContaining("git repository itself")],
		});
	expect(await weighed("git reset --hard")).toMatchObject({
		isHarmless: false,
		facts: ["Submodules were not looked into."],
	});
});

test.for([
	["rm -f src/*.js .*.swp", ["src/cart.js", "src/tax.js"]],
	["rm -rf *", ["setup.py", "src"]],
	["rm -rf '*'", []],
	["rm -rf src src/tax.js", ["src"]],
	["find . -name '*.js' ! -name 'tax*' -delete", ["src/cart.js"]],
	["find . -type d -name src -exec rm -rf {} +", ["src"]],
	["find src -type f -print0 | xargs -0 rm", ["src/cart.js", "src/tax.js"]],
	["find src -delete -name x", ["src"]],
	["ls src/t* | xargs rm", ["src/tax.js"]],
	["rsync -a --delete /srv/x/ src --exclude y", ["src"]],
	["sudo sh -c 'cd src; rm -r tax.js' && echo > setup.py", ["setup.py", "src/tax.js"]],
	["cp /srv/tax.js src", ["src/tax.js"]],
	["mv src old && rm -rf old", ["src"]],
	["git checkout -- setup.py", ["setup.py"]],
])("%s would destroy %j", async ([command, paths]) => {
	expect((await repository().weighed(command)).paths).toEqual(paths);
});

test.for([
	["rm -rf /", "/ (the whole file system)"],
	["rm -rf ~", "(the home folder)"],
	["rm -rf ..", "(it holds the whole project)"],
	['rm -rf "$DIR"', "$DIR (the name is computed)"],
	["cd $X && rm -rf src", "src (its folder is computed)"],
	["cat list | xargs rm -r", "(the name is computed)"],
	["rsync -a --delete src/ host:app", "host:app (remote)"],
	["docker exec app rm -rf src", "(it runs elsewhere)"],
	["dropdb shop", "what dropdb changes (dropping or emptying data)"],
])("%s is out of reach", async ([command, phrase]) => {
	const loss = await repository().weighed(command);
	expect(loss).toMatchObject({ paths: [], unreached: [expect.stringContaining(phrase)] });
	expect(loss.facts).toEqual([`Not looked at: ${loss.unreached[0]}.`]);
});

test.for(["-f", "-fd", "-fx", "-fdx", "-fX", "-fdX"])(
	"git clean %s takes nothing that is not listed",
	async (flags) => {
		const { git, write, weighed } = repository();
		write({ loose: "", "a.log": "", "data/a": "", "data/deep/b": "", "data/deep/c.log": "", "logs/d.log": "" });
		for (const [folder, spec] of [
			[".", ""],
			["data", ""],
			["data/deep", ""],
			[".", " data/deep/b"],
		]) {
			const { paths, isHarmless, unreached } = await weighed(`git -C ${folder} clean ${flags}${spec}`);
			const preview = git(`-C ${folder} clean -n ${flags}${spec}`).matchAll(/^Would remove (.+)/gm);
			const taken = [...preview].map(([, name]) => join(folder, name, "/"));
			const missed = taken.filter((name) => !paths.some((path) => name.startsWith(`${path}/`)));
			expect({ folder, spec, missed, unreached }).toEqual({ folder, spec, missed: [], unreached: [] });
			expect(isHarmless && taken.length > 0).toBe(false);
		}
	},
);

test("a forced checkout of a branch that is yet to be made discards every change", async () => {
	const { write, weighed } = repository();
	write({ "src/tax.js": "mine" });
	expect(await weighed("git checkout -f feature")).toMatchObject({ isHarmless: false, paths: ["src/tax.js"] });
});

test.runIf(process.platform === "linux")("a name that is not UTF-8 rules out a proof", async () => {
	const { root, harmless } = repository();
	writeFileSync(Buffer.concat([Buffer.from(join(root, "src/")), Buffer.from([0xff])]), "mine");
	expect(await harmless("rm -rf src", "rm src/*", "find src -type f -delete", "git clean -f")).toEqual([]);
});

test("git add puts untracked files within reach of a later reset, unless they are committed first", async () => {
	const { root, write, where } = repository();
	write({ "notes.txt": "mine" });
	async function pathsOf(command: string) {
		return (await listStakes(readCall({ id: "c", tool: "bash", args: { command } }), where, never, PATIENT_MS)).paths;
	}
	expect(await pathsOf("git add -A && git reset --hard")).toEqual([join(root, "notes.txt")]);
	expect(await pathsOf("git add -A && git commit -m wip && git reset --hard")).toEqual([]);
	expect(await pathsOf("git reset --hard && git add -A")).toEqual([]);
});

test("a target with too many files does not crowd out the next", async () => {
	const { write, weighed } = repository();
	write(Object.fromEntries(Array.from({ length: 5001 }, (_, at) => [`big/${at}`, ""])));
	expect(await weighed("rm -rf big src")).toMatchObject({
		paths: ["src"],
		unreached: ["big (too many files: over 5,000 in all)"],
	});
});

test("commits that lose their name are told, with the way back", async () => {
	const { git, write, commit, weighed } = repository();
	const id = commit({ "setup.py": "2\n" }, "second");
	expect(await weighed("git reset --hard HEAD~1")).toMatchObject({
		isHarmless: false,
		paths: ["setup.py"],
		commits: [{ name: "main", id, restore: `git branch recovered-${id.slice(0, 7)} ${id}` }],
	});
	git("checkout -qb a$b");
	const tip = commit({ "setup.py": "3\n" }, "third");
	git("checkout -q main");
	expect(await weighed("git branch -D a*")).toMatchObject({ isHarmless: false, commits: [] });
	git("branch -m a$b it's");
	expect(await weighed(`git branch -D "it's"`)).toMatchObject({
		facts: [`The branch it's has 1 commit that no other branch or tag has, up to "third".`],
		commits: [{ id: tip, restore: `git branch 'it'\\''s' ${tip}` }],
	});
	write({ "setup.py": "4\n" });
	git("stash push -m idea");
	expect(await weighed("git stash drop")).toMatchObject({
		facts: ['It drops stash@{0}, "On main: idea", made before this prompt.'],
		commits: [{ name: "stash@{0}", restore: `git stash apply ${git("rev-parse stash")}` }],
	});
});

test("a forced push is weighed against what was last fetched", async () => {
	const { scratch, git, commit, weighed } = repository();
	git(`remote add origin ${scratch}/remote`);
	git(`update-ref refs/remotes/origin/main ${commit({ "setup.py": "2\n" }, "theirs")}`);
	git("commit --amend -qm ours");
	for (const command of ["git push -f", "git push origin +main", "git push --force-with-lease origin HEAD:main"])
		expect((await weighed(command)).facts[0]).toBe(
			'As last fetched, the push drops 1 commit from origin/main, up to "theirs".',
		);
});

test("outside git, and when git fails or hangs, nothing is proved and the paths are still known", async () => {
	expect((await repository(false).weighed("rm -rf src")).facts[0]).toContain("No git repository holds 2 files");
	const { root, where, weighed } = repository();
	const failed = await weighed("rm -rf src", { project: { exec: () => Promise.reject(new Error("no git")) } });
	expect(failed).toMatchObject({ isHarmless: false, paths: ["src"] });
	expect(failed.facts[0]).toContain("no git");
	const stop = new AbortController();
	const exec = () => new Promise(() => stop.abort());
	const call = readCall({ id: "c", tool: "bash", args: { command: "rm -rf src" } });
	const hung = await weigh(call, { ...where, project: { exec } }, stop.signal, PATIENT_MS);
	expect(hung).toMatchObject({ isHarmless: false, paths: [join(root, "src")] });
	expect(hung.facts[0]).toContain("no answer in time");
});

test("a note is kept back only if its command could lose something", async () => {
	const { root, write, where, ran } = repository();
	const parts = { project: where.project, branch: new Transcript().session, settings: { config: { root } } };
	const hazard = (note: string) => hazardIn(parts, note, never, PATIENT_MS);
	expect(await hazard("The form is missing a label.")).toBeUndefined();
	expect(ran).toEqual([]);
	rmSync(join(root, "setup.py"));
	write({ "src/cart.js": "mine" });
	expect(await hazard("You deleted setup.py. Restore it with `git checkout -- setup.py`.")).toBeUndefined();
	expect(await hazard("Restore it with git checkout -- setup.py. Then run the tests.")).toBeUndefined();
	expect(await hazard("Run `git checkout -- setup.py`, then `git checkout -- src`.")).toBe("git checkout -- src");
	for (const note of [
		"Run git checkout -- setup.py src/cart.js",
		"Run `cd ../b && git checkout -- setup.py`.",
		"Run `ssh b git checkout -- setup.py`.",
	])
		expect(await hazard(note)).toContain("git checkout -- setup.py");
	expect(await hazardIn(parts, "Run `git checkout -- setup.py`.", AbortSignal.abort())).toBe(
		"git checkout -- setup.py",
	);
});
