/** Changes to the working tree, on real repositories. The transcript only records calls: the test changes the files. */
import { existsSync, readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { redactAll } from "../../src/effects/model/redact.ts";
import { readCall } from "../../src/effects/transcript/call.ts";
import { unshown } from "../../src/effects/tree/unshown.ts";
import { fails, says } from "../support/ports.ts";
import { watched } from "../support/tree.ts";

/** For tests of the update's comparison alone. The final check makes a second one, from a scan of its own. */
const ONE_COMPARISON = { watchdog: "finalCheck: off" };

test("a script's changes are shown once, and neither earlier work nor a commit is a change", async () => {
	const { write, git, cwd, reviewOf } = await watched({ "a b.js": "one\n", "gone.js": "bye\n", "mine.js": "x\n" });
	write({ "mine.js": "earlier\n" });
	const first = await reviewOf(() => {
		write({ "a b.js": "two\n", "src/new.js": "fresh\n" });
		rmSync(join(cwd, "gone.js"));
	});
	expect(first).toMatch(
		/commands could have made.*a b.js: changed.*-one\n\+two.*gone.js: deleted.*-bye.*new.js: created/s,
	);
	expect(first).not.toContain("earlier");
	expect(await reviewOf(() => git("checkout", "--", "mine.js"))).toMatch(/^(?!.*two).*-earlier\n\+x/s);
	expect(await reviewOf(() => [git("add", "."), git("commit", "-qm", "b")])).not.toContain("working tree");
	expect(await reviewOf(() => [write({ "mine.js": "y\n" }), git("commit", "-qam", "c")])).toContain("-x\n+y");
});

test("an edit is not shown twice, an undone one is shown, and a write shows what it removed", async () => {
	const { write, work, reviewOf } = await watched({ a: "one\n", b: "one\n", c: "check()\nrun()\n" });
	const sent = await reviewOf(() => {
		for (const path of ["a", "b"]) work.called("edit", { path, edits: [{ oldText: "one", newText: "two" }] });
		work.called("write", { path: "./c", content: "run()\n" });
		write({ a: "two\n", c: "run()\n" });
	});
	expect(sent).toMatch(/c: the write removed lines\n.*\n.*\n-check\(\)\n`/);
	expect(sent).toMatch(/b: changed.*-two\n\+one/s);
	expect(sent).not.toMatch(/[ac]: changed/);
});

test("an edit made during the scan is not taken for somebody else's", async () => {
	const { write, work, hooks, reviewOf } = await watched({ a: "one\n" });
	const sent = await reviewOf(() => {
		hooks.onStatus = () => {
			hooks.onStatus = () => {};
			write({ a: "one\nmore\n" });
			work.called("edit", { path: "a", edits: [{ oldText: "one", newText: "one\nmore" }] });
		};
	});
	expect(sent).toContain("+more");
	expect(sent + (await reviewOf(() => {}))).not.toContain("working tree");
});

test("ignored, binary, protected and linked files stay out, and a generated one is a line", async () => {
	const { write, work, cwd, reviewOf } = await watched({ ".gitignore": "out\n", ".env": "A=hush\n" });
	const sent = await reviewOf(() => {
		write({ out: "hush", blob: "hush\0", ".env": "B=hush", copy: "B=hush", "yarn.lock": "hush" });
		write({ "key.js": `token = "ghp_${"a1B2c3".repeat(6)}"` });
		work.called("bash", { command: "cp .env copy" });
		write({ "backup/config": "hush", program: "\0".repeat(300_000), "big.txt": "hush\n".repeat(60_000) });
		write({ "log.jsonl": '{"type":"session","version":3}\n"hush"\n' });
		work.called("bash", { command: "cp -r .aws ./backup/" });
		symlinkSync(".env", join(cwd, "link"));
	});
	expect(sent).not.toMatch(/hush|a1B2c3|^(out|blob|program|log.jsonl|link|\.env):/m);
	expect(sent).toMatch(/key.js: created.*yarn.lock: created \(generated\)/s);
	expect(sent).toContain("big.txt: created, too large to compare");
});

test("the repository is not written to, and its programs are not run", async () => {
	const { write, git, cwd, reviewOf } = await watched({
		a: "one\n",
		b: "same\n",
		".gitattributes": "* diff=f\nb filter=f",
	});
	for (const key of ["filter.f.clean", "diff.f.textconv", "core.fsmonitor"]) git("config", key, "touch ran");
	git("config", "filter.f.required", "true");
	utimesSync(join(cwd, "b"), 1, 1);
	const stored = () => [readFileSync(join(cwd, ".git/index")), git("count-objects")];
	const before = stored();
	expect(await reviewOf(() => write({ a: "two\n" }))).toContain("-one\n+two");
	expect([existsSync(join(cwd, "ran")), stored()]).toEqual([false, before]);
});

test("a failed review keeps the baseline, and a pause drops it", async () => {
	const { write, core, reviewOf } = await watched({ a: "one\n" }, ONE_COMPARISON);
	await reviewOf(() => write({ a: "two\n" }), fails("401 invalid key"));
	expect(await reviewOf(() => {})).toContain("-one\n+two");
	core.dispatch({ type: "user.paused" });
	write({ a: "private\n" });
	core.dispatch({ type: "user.resumed" });
	expect(await reviewOf(() => {})).not.toContain("private");
});

test("the review of a run that only read runs no git", async () => {
	const { ran, reviewOf } = await watched({ a: "one\n" });
	await reviewOf(() => ran.splice(0), says("ok"), "read");
	expect(ran).toEqual([]);
});

test("a slow first scan and a git that never ends share one time limit, and the update says so", async () => {
	const parts = await watched({ a: "one\n" });
	await parts.reviewOf(() => {});
	vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
	onTestFinished(() => void vi.useRealTimers());
	const real = parts.project.exec;
	const exec = vi.fn(() => new Promise(() => {}));
	const slow = new Promise((resolve) => setTimeout(resolve, 4000));
	parts.project.exec = (...call) => slow.then(() => real(...call));
	const { signal } = new AbortController();
	parts.trees.drop("default");
	parts.trees.watch("default", { retry: false, signal });
	const scanned = parts.trees.ready("default").then(() => Object.assign(parts.project, { exec }));
	parts.work.called("bash", { command: "./script" });
	const changes = parts.trees.changes("default", null, { redact: redactAll, signal });
	while (vi.getTimerCount() < 2) await new Promise(setImmediate);
	await vi.advanceTimersByTimeAsync(4000);
	await scanned;
	while (exec.mock.calls.length === 0) await new Promise(setImmediate);
	await vi.advanceTimersByTimeAsync(1000);
	expect((await changes).blocks.map(({ render, texts }) => render(texts))).toEqual([
		"[the working tree could not be compared: it took more than 5 seconds]",
	]);
	expect(exec.mock.calls[0][2].signal.aborted).toBe(true);
});

test("of many changed files, 30 are compared, 20 are named and the rest are counted", async () => {
	const { write, reviewOf } = await watched({ a: "one\n" });
	const sent = await reviewOf(() => write(Object.fromEntries(Array.from({ length: 57 }, (_, n) => [`f${n}`, "x\n"]))));
	expect([sent.match(/: created/g).length, sent.match(/not compared/g).length]).toEqual([30, 20]);
	expect(sent).toContain("[and 7 more files]");
});

test("without git, a command that writes a file whole is shown", async () => {
	const { work, reviewOf } = await watched();
	const body = `${"pass\n".repeat(50)}middle\n${"pass\n".repeat(50)}`;
	const sent = await reviewOf(() => {
		for (const start of ["cat > a.py <<E", "cat <<E | tee -a b.py", "cat > .env <<E", "python3 - > c.py <<E"])
			work.called("bash", { command: `${start}\n${body}E` });
	});
	expect(sent.match(/^.*a command above.*/gm)).toEqual([
		"a.py: a command above writes this",
		"b.py: a command above appends this",
	]);
	expect(sent).toContain("+middle");
});

test("without git, a long edit in place is shown whole", async () => {
	const { work, reviewOf } = await watched();
	const script = (word: string) => `s/${"old ".repeat(40)}/${word}/`;
	const sent = await reviewOf(() => {
		work.called("bash", { command: `sed -i '${script("edited")}' a.py` });
		work.called("bash", { command: `sed '${script("printed")}' a.py` });
		work.called("bash", { command: `sed -i '${script("hidden")}' .env` });
	});
	expect(sent).toContain(`\`\`\`sed\n-i ${script("edited")} a.py\n\`\`\``);
	expect(sent).not.toMatch(/printed|hidden/);
});

test("an edit in a host's own format is subtracted by its lines", async () => {
	const outcome = { state: "ok", output: "", details: { diff: "-1 a\n+1 A" } };
	const { changes } = readCall({ id: "", tool: "edit", args: { input: "[a#1A2B]" } }, outcome);
	const gap = "x\n".repeat(9);
	const { changed } = await unshown(`a\n${gap}b\n`, `A\n${gap}B\n`, changes, redactAll);
	expect(changed).toBe("@@ -9 +9 @@\n x\n x\n-b\n+B");
});

test("the parts of an edit are all matched against the original", async () => {
	const { write, work, reviewOf } = await watched({ a: "// top\nmain(() => {\nsum(1, 2);\n});\n" });
	const edits = [
		{ oldText: "// top", newText: "function add() {\nsum(1, 2);\n}" },
		{ oldText: "sum(1, 2);", newText: "add();" },
	];
	const sent = await reviewOf(() => {
		work.called("edit", { path: "a", edits });
		write({ a: "function add() {\nsum(1, 2);\n}\nmain(() => {\nadd();\n});\n" });
	});
	expect(sent).toContain("+add();");
	expect(sent).not.toContain("working tree");
});

const numbered = (name: string, length: number, text: (n: number) => string) =>
	Object.fromEntries(Array.from({ length }, (_, n) => [`${name}${n}`, text(n)]));

test("a branch switch is one line, and the work before and after it is still shown", async () => {
	const { write, git, ran, reviewOf } = await watched({ a: "one\n", b: "one\n" }, ONE_COMPARISON);
	git("checkout", "-qb", "feature");
	write({ ...numbered("test", 60, (n) => `check(${n})\n`), a: "feature\n" });
	for (const args of ["add .", "commit -qm tests"]) git(...args.split(" "));
	const sent = await reviewOf(() => {
		ran.splice(0);
		git("checkout", "-q", "main");
		write({ a: "two\n" });
		git("commit", "-qam", "work");
	});
	expect(sent).toMatch(/HEAD moved from feature \(\w{7}\) to main \(\w{7}\)\. That alone changed 61 files/);
	expect(sent).toContain("-one\n+two");
	expect(sent).not.toMatch(/deleted|check\(/);
	expect(ran.length).toBeLessThan(15);
	const around = await reviewOf(() => {
		write({ b: "three\n" });
		git("commit", "-qam", "more");
		git("merge", "-q", "-Xours", "-m", "merge", "feature");
	});
	expect(around).toMatch(/That alone changed 60 files.*b: changed.*-one\n\+three/s);
	const reset = await reviewOf(() => git("reset", "-q", "--soft", "HEAD~1"));
	expect(reset).toContain("HEAD moved");
	expect(reset).not.toMatch(/created|That alone/);
});

test("a rename is reported as one, with what changed in it, and blobs are read together", async () => {
	const long = Array.from({ length: 300 }, (_, n) => `line ${n}\n`).join("");
	const { write, git, ran, reviewOf } = await watched(
		{ long, ...numbered("old/f", 40, (n) => `${n}\n`), z: "one\n" },
		ONE_COMPARISON,
	);
	const sent = await reviewOf(() => {
		ran.splice(0);
		git("mv", "long", "longer");
		git("mv", "old", "new");
		write({ longer: long.replace("line 7\n", "seven\n"), z: "two\n" });
	});
	expect(sent).toMatch(
		/longer: renamed from long, changed.*-line 7\n\+seven.*-one\n\+two.*new\/f0: renamed from old\/f0\n/s,
	);
	expect(sent).not.toMatch(/deleted|created|line 99/);
	expect(ran.length).toBeLessThan(10);
});

test("a write that the scan cannot cover is shown from its command", async () => {
	const { work, shell, reviewOf } = await watched({ ".gitignore": "out\n" });
	const text = (word: string) => `<<E\n${"pass\n".repeat(50)}${word}\n${"pass\n".repeat(50)}E`;
	const sent = await reviewOf(() => {
		work.called("bash", { command: `cat > ../auth/index.js ${text("outside")}` });
		shell(`cat > out ${text("ignored")}`);
		shell(`cat > seen ${text("inside")}`);
	});
	expect(sent.match(/^\+(outside|ignored|inside)$/gm).sort()).toEqual(["+ignored", "+inside", "+outside"]);
});

test("a change is put down to the user only where no command of the agent's could have made it", async () => {
	const { write, shell, reviewOf } = await watched({ a: "one\n", b: "one\n" });
	const sent = await reviewOf(() => [shell("echo two > a"), write({ b: "two\n" })]);
	expect(sent).toMatch(/commands wrote to\.]\na: changed.*could have made them\.]\nb: changed/s);
	expect(await reviewOf(() => write({ b: "three\n" }), says("ok"), "edit")).toMatch(/user may have made them\.]\nb:/);
});

test.for(["--skip-worktree", "--assume-unchanged"])("an edit of a %s file is not taken for undone", async (flag) => {
	const { write, git, work, reviewOf } = await watched({ a: "one\n" });
	git("update-index", flag, "a");
	const sent = await reviewOf(() => {
		work.called("edit", { path: "a", edits: [{ oldText: "one", newText: "two" }] });
		write({ a: "two\n" });
	});
	expect(sent).toContain("+two");
	expect(sent).not.toContain("working tree");
});

test("before the first commit, a consult and a review both get the changes", async () => {
	const { write, git, consultDiff, reviewOf } = await watched({});
	expect(await reviewOf(() => write({ a: "one\n", b: "x\n" }))).toMatch(/a: created.*\+one/s);
	git("add", "a");
	expect(await consultDiff()).toMatch(/a: created.*\+one.*Untracked: b\n/s);
	expect(await reviewOf(() => git("commit", "-qm", "first"))).not.toMatch(/working tree|HEAD/);
});

test("a git that refuses is not taken for no repository, and is asked again at the next prompt", async () => {
	const { write, project, consultDiff, reviewOf } = await watched({ a: "one\n" });
	const { exec } = project;
	project.exec = async () => ({ code: 128, stdout: "", stderr: "fatal: detected dubious ownership\nTo add …" });
	expect(await reviewOf(() => {})).toContain("could not be compared: fatal: detected dubious ownership]");
	expect(await consultDiff()).toBe("[no git diff is available: fatal: detected dubious ownership]");
	project.exec = exec;
	expect(await reviewOf(() => write({ a: "two\n" }))).toContain("-one\n+two");
});
