/** The commands here really run. They are all written below, and name only what is in the scratch project. */
import { execFile, spawnSync } from "node:child_process";
import { appendFileSync, chmodSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readCall } from "../../src/effects/transcript/call.ts";
import { listStakes, weigh } from "../../src/effects/tree/loss.ts";
import { never, rawPath, scratchProject, snapshot } from "../support/rescue.ts";

/** SEED and RUNS look further than the suite does. */
const SEED = Number(process.env.SEED ?? 1);
const RUNS = Number(process.env.RUNS ?? 1);
const PATIENT_MS = 40_000;

const PLAIN = [
	"rm -rf data/",
	"rm -rf ./*",
	"rm -f data/* notes.txt",
	"cd data && rm -rf -- ../src",
	"find . -type f -name '*.txt' -delete",
	": > notes.txt",
	"truncate -s 0 notes.txt data/*.txt",
];
const OF_GIT = [
	"git checkout -- .",
	"git checkout HEAD -- data",
	"git checkout -f HEAD~1",
	"git restore .",
	"git restore --source=HEAD~1 --staged --worktree .",
	"git reset --hard",
	"git reset --hard HEAD~1",
	"git rm -rf data",
	"git clean -f",
	"git clean -fd",
	"git clean -fdx",
	"git clean -fdX",
	"git clean -f '*.txt'",
	"git reset --hard && git clean -fd",
	"git reset && git checkout -- .",
	"git restore --staged . && git clean -fd",
	"git add -A && git reset --hard",
	"git stash -u && git stash drop",
	"rm -rf .git",
];

const bytes = (text: string) => Buffer.from(text).toString("latin1");
const NO_UTF8 = process.platform === "linux" ? ["\xff\xfe.txt", "\xfe\xff.txt"] : [];
const NAMES = [
	"a.txt",
	"b.log",
	"with space.txt",
	"-rf",
	"new\nline",
	"[x]*",
	"q'\"\\",
	bytes("日本.txt"),
	".env",
	...NO_UTF8,
];
const FOLDERS = [
	"",
	"data/",
	"data/deep/er/",
	"src/",
	"new/",
	"new/in/",
	...NO_UTF8.map((name) => `data/d${name[0]}/`),
];

const item = fc.record({
	folder: fc.constantFrom(...FOLDERS),
	name: fc.constantFrom(...NAMES),
	kind: fc.constantFrom("file", "file", "file", "file", "link", "folder"),
	content: fc.constantFrom("", "one\n", "one\r\ntwo\r\n", "mixed\r\nends\n", "\0\xff\x80"),
	mode: fc.constantFrom(0o644, 0o600, 0o755, 0o640),
	to: fc.constantFrom("nowhere", "../src", "a.txt"),
	stage: fc.constantFrom("first", "second", "staged", "untracked"),
	edit: fc.constantFrom("none", "unstaged", "staged", "hidden"),
});
const trees = fc.record({
	items: fc.uniqueArray(item, { minLength: 20, maxLength: 30, selector: ({ folder, name }) => folder + name }),
	convertsLineEnds: fc.boolean(),
});

function shellIn({ root, scratch }) {
	const env = { PATH: process.env.PATH, HOME: scratch, GIT_CONFIG_NOSYSTEM: "1", GIT_CEILING_DIRECTORIES: scratch };
	const sh = (line: string, input?: Buffer) => spawnSync("bash", ["-c", line], { cwd: root, env, input });
	const exec = (program, args, options) =>
		new Promise((resolve) => {
			execFile(program, args, { ...options, env }, (error, stdout, stderr) =>
				resolve({ code: error ? Number(error.code) : 0, stdout, stderr }),
			);
		});
	return { sh, exec };
}

function plant(project, { items, convertsLineEnds }, inGit: boolean) {
	const { sh } = shellIn(project);
	const git = (line: string, input?: Buffer) => inGit && expect(sh(line, input).status, line).toBe(0);
	const pathOf = ({ folder, name }) => rawPath(project.root, folder + name);
	function make(stage: string) {
		for (const each of items.filter((one) => one.stage === stage)) {
			mkdirSync(rawPath(project.root, each.folder), { recursive: true, mode: 0o750 });
			if (each.kind === "folder") mkdirSync(pathOf(each), 0o700);
			if (each.kind === "link") symlinkSync(each.to, pathOf(each));
			if (each.kind !== "file") continue;
			writeFileSync(pathOf(each), each.content, "latin1");
			chmodSync(pathOf(each), each.mode);
		}
	}
	function edit(how: string) {
		// Git refuses to take a file with a hidden edit to another version.
		const stages = how === "hidden" ? ["first"] : ["first", "second", "staged"];
		const edited = items.filter((each) => each.kind === "file" && each.edit === how && stages.includes(each.stage));
		for (const each of edited) appendFileSync(pathOf(each), `${how}\r\n`);
		return edited.filter(({ name }) => name !== "b.log").map(({ folder, name }) => `${folder}${name}\0`);
	}
	project.write({ "notes.txt": "notes\n", "data/kept": "kept\n", "src/kept": "kept\n", ".gitignore": "*.log\n" });
	make("first");
	const settings = `git config user.name a && git config user.email a@b && git config core.autocrlf ${convertsLineEnds}`;
	git(`git init -q --template= && ${settings} && git add -A && git commit -qm first`);
	make("second");
	project.write({ "data/kept": "second\n" });
	git("git add -A && git commit -qm second");
	make("staged");
	edit("staged");
	project.write({ "src/staged": "staged\n", "src/kept": "staged\n" });
	git("git add -A");
	git("git update-index --assume-unchanged -z --stdin", Buffer.from(edit("hidden").join(""), "latin1"));
	edit("unstaged");
	make("untracked");
	// The rule that ignores `private` is itself not committed.
	project.write({ "notes.txt": "mine\r\n", ".gitignore": "*.log\nprivate\n", "private/x": "x", "loose.txt": "loose" });
}

const CASES = [
	...PLAIN.map((command) => [command, false]),
	...["rm -rf data/", ...OF_GIT].map((command) => [command, true]),
];

test.skipIf(process.platform === "win32").for(CASES.map((each, at) => [...each, at]))(
	"after `%s` (in git: %s) and an undo, every file is back and nothing new is gone",
	async ([command, inGit, at]) => {
		const property = fc.asyncProperty(trees, async (tree) => {
			const project = scratchProject();
			const { root, store } = project;
			const { sh, exec } = shellIn(project);
			plant(project, tree, inGit);
			// Git's own records are left as the command made them, unless it deleted them.
			const isCompared = ([name]) => command === "rm -rf .git" || !/^\.git(\/|$)/.test(name);
			const look = () => Object.fromEntries(Object.entries(snapshot(root)).filter(isCompared));
			const before = look();

			const call = readCall({ id: "c", tool: "bash", args: { command } });
			const where = { project: { exec }, cwd: root, root, promptedAt: 0, ownEdits: [] };
			const stakes = await listStakes(call, where, never, PATIENT_MS);
			const weighed = await weigh(call, where, never, PATIENT_MS);
			expect(stakes.paths.filter((path) => !path.includes("\ufffd")).sort()).toEqual(weighed.paths.sort());
			const { copy, unsaved } = await store.save({ command, ...stakes }, never);
			expect([...unsaved, ...stakes.unreached]).toEqual([]);

			sh(command);
			expect(look()).not.toEqual(before);
			project.write({ "data/made since": "new", "made since": "new" });
			const made = Object.entries(look()).filter(([name]) => !(name in before));
			const { changed } = await store.preview(copy.id);
			const { left } = await store.restore(copy.id, { overwrite: changed });
			const after = look();
			// A folder that has been made again since keeps its new mode.
			expect({ ...after, data: before.data }).toEqual({ ...before, ...Object.fromEntries(made) });
			expect(left).toEqual([]);
		});
		await fc.assert(property, {
			seed: SEED * 1000 + at,
			numRuns: RUNS,
			endOnFailure: true,
			includeErrorInReport: true,
		});
	},
);
