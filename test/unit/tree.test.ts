/** Changes to the working tree, on real repositories. The transcript only records calls: the test changes the files. */
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { treeChanges } from "../../src/effects/tree/changes.ts";
import { unshown } from "../../src/effects/tree/unshown.ts";
import { assembled, fails, says } from "../support/ports.ts";
import { writeFiles } from "../support/sandbox.ts";

async function watched(committed?: Record<string, string>) {
	const parts = await assembled();
	const { core, work, project } = parts;
	const cwd = project.cwd();
	const git = (...args) => execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@b", ...args], { cwd });
	const write = (files) => writeFiles(cwd, files);
	const ran: string[][] = [];
	const hooks = { onStatus() {} };
	if (committed) {
		write(committed);
		for (const args of ["init -q", "add .", "commit -qm first"]) git(...args.split(" "));
		project.exec = async (program, args) => {
			ran.push(args);
			if (args.includes("status")) hooks.onStatus();
			const { status, stdout, stderr } = spawnSync(program, args, { cwd, encoding: "utf8" });
			return { code: status, stdout, stderr };
		};
	}
	/** One prompt, in which `act` is the agent's work. Returns what the review was sent. */
	async function reviewOf(act: () => unknown, reply = says("ok"), tool = "bash") {
		parts.replies(reply);
		work.user("go");
		core.dispatch({ type: "user.prompted" });
		core.dispatch({ type: "turn.started" });
		await parts.runs.memoryOf("default").baseline;
		act();
		work.called(tool, { command: "./script" }).agent("done");
		const ending = parts.nextEnding();
		core.dispatch({ type: "message.seen", from: "primary" });
		core.dispatch({ type: "turn.ended", outcome: "completed", final: true, toolFailed: false });
		core.dispatch({ type: "primary.settled" });
		await ending;
		return parts.requests.at(-1).at(-1);
	}
	return { ...parts, cwd, git, write, ran, hooks, reviewOf };
}

test("a script's changes are shown once, and neither earlier work nor a commit is a change", async () => {
	const { write, git, cwd, reviewOf } = await watched({ "a b.js": "one\n", "gone.js": "bye\n", "mine.js": "x\n" });
	write({ "mine.js": "earlier\n" });
	const first = await reviewOf(() => {
		write({ "a b.js": "two\n", "src/new.js": "fresh\n" });
		rmSync(join(cwd, "gone.js"));
	});
	expect(first).toMatch(/user may have made.*a b.js: changed.*-one\n\+two.*gone.js: deleted.*-bye.*new.js: created/s);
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
		".gitattributes": "* filter=f diff=f",
	});
	for (const key of ["filter.f.clean", "diff.f.textconv", "core.fsmonitor"]) git("config", key, "touch ran");
	git("config", "filter.f.required", "true");
	utimesSync(join(cwd, "b"), 1, 1);
	const stored = () => [readFileSync(join(cwd, ".git/index")), git("count-objects")];
	const before = stored();
	expect(await reviewOf(() => write({ a: "two\n" }))).toContain("-one\n+two");
	expect([existsSync(join(cwd, "ran")), stored()]).toEqual([false, before]);
});

test("a failed review keeps the baseline, a pause drops it, and reading runs no git", async () => {
	const { write, core, ran, reviewOf } = await watched({ a: "one\n" });
	await reviewOf(() => write({ a: "two\n" }), fails("401 invalid key"));
	expect(await reviewOf(() => {})).toContain("-one\n+two");
	core.dispatch({ type: "user.paused" });
	write({ a: "private\n" });
	core.dispatch({ type: "user.resumed" });
	expect(await reviewOf(() => {})).not.toContain("private");
	await reviewOf(() => ran.splice(0), says("ok"), "read");
	expect(ran).toEqual([]);
});

test("a slow first scan and a git that never ends share one time limit, and the update says so", async () => {
	const parts = await watched({ a: "one\n" });
	await parts.reviewOf(() => {});
	const memory = parts.runs.memoryOf("default");
	const baseline = await memory.baseline;
	vi.useFakeTimers();
	onTestFinished(() => void vi.useRealTimers());
	memory.baseline = new Promise((resolve) => setTimeout(resolve, 4000, baseline));
	const exec = vi.fn(() => new Promise(() => {}));
	parts.project.exec = exec;
	parts.work.called("bash", { command: "./script" });
	const changes = treeChanges(parts, { plan: { advisor: "default" }, memory, signal: new AbortController().signal });
	await vi.advanceTimersByTimeAsync(5000);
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

test("an edit in a host's own format is subtracted by its lines", () => {
	const edit = { path: "a", tool: "edit", args: { input: "[a#1A2B]" }, details: { diff: "-1 a\n+1 A" } };
	const gap = "x\n".repeat(9);
	expect(unshown(`a\n${gap}b\n`, `A\n${gap}B\n`, [edit]).changed).toBe("@@ -9 +9 @@\n x\n x\n-b\n+B");
});
