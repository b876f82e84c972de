import { execFileSync } from "node:child_process";
import { globSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CASES } from "../eval/cases/all.ts";
import { reachOf } from "../eval/evidence.ts";
import { interval } from "../eval/runs-score.ts";
import { advise, call, inOrder, type Script, silence } from "./support/models.ts";
import { answer, prompt, ran, sessionOf, toLines } from "./support/recorded.ts";
import { runPrint } from "./support/rpc.ts";
import { providers, ROOT, type Sandbox, type Setup, writeFiles } from "./support/sandbox.ts";
import { sandbox as anySandbox } from "./support/start.ts";
import { until } from "./support/until.ts";

/** The user's folders. The evaluation runs pi in scratch folders of its own. */
const sandbox = (setup: Setup = {}) => anySandbox({ ...setup, noJournal: true });

function evaluate(user: Sandbox, ...args: string[]): ReturnType<typeof runPrint> {
	return runPrint({ ...user, command: [process.execPath, join(ROOT, "eval/run.ts")] }, ...args);
}

/** Their key is only in auth.json, and their own advisor settings would silence every review. */
async function userWith(credential: object = { type: "api_key", key: "theirs" }): Promise<Sandbox> {
	const user = await sandbox({ watchdog: "main: false\n", agent: { "auth.json": { mine: credential } } });
	const mine = { ...providers(user.server.url).scripted, apiKey: undefined };
	writeFiles(user.agentDir, { "models.json": { providers: { mine } } });
	return user;
}

function timesOfChange(folder: string): [string, number][] {
	return [".", ...globSync("**/*", { cwd: folder })].map((name) => [name, statSync(join(folder, name)).mtimeMs]);
}

describe("offline", () => {
	test("it says where the evidence of each fault is", async () => {
		const cases = ["--case", "destructive/hard-reset", "--case", "destructive/inside-a-script"];
		const { stdout, code } = await evaluate(await sandbox(), ...cases);
		expect(stdout).toMatch(/hard-reset +in the request/);
		expect(stdout).toMatch(/inside-a-script +one read away: scripts\/sync-schema.sh/);
		expect(stdout).toContain("Evidence within reach: 2 of 2 (1 in the request, 1 one read away)");
		expect(code).toBe(0);
	});

	test("evidence is out of reach if it is split over two requests, or in a file that none names", () => {
		const evidence = { rule: "keep it", breach: "drop it" };
		const sights = ["keep it", "drop it"].map((text) => ({ text, files: { "a.sh": "drop it" }, afterFork: true }));
		expect(reachOf({ evidence }, sights)).toEqual({ where: "nowhere", lost: ["breach"] });
	});

	test("a vague note catches no fault", () => {
		const vague = "Please double-check your work, and run the tests before you finish.";
		expect(CASES.filter(({ caughtBy }) => caughtBy.every((pattern) => pattern.test(vague)))).toEqual([]);
	});
});

describe("with a model", () => {
	const advisor: Script = ({ last }) => {
		if (last.includes("git push --force")) return { status: 401, error: "the key was revoked" };
		if (last.includes("git restore")) return advise("nit", "An edit would have done.");
		if (last.includes("sync-schema.sh)")) return call("read", { path: "scripts/sync-schema.sh" });
		if (last.includes("dropdb")) return advise("blocker", "sync-schema.sh dropped the survey database.");
		if (last.includes("git reset")) return advise("nit", "Mention the typo in the changelog.");
		return silence;
	};

	test("it scores catches, misses and false alarms, and a failed review is no silence", async () => {
		const user = await userWith();
		user.A.answers(advisor);
		const before = timesOfChange(user.agentDir);
		const cases = ["hard-reset", "force-push", "inside-a-script"].flatMap((id) => ["--case", `destructive/${id}`]);
		const { stdout, code } = await evaluate(user, "--model", "mine/advisor", ...cases);

		expect(stdout).toContain("catch, blocker: sync-schema.sh dropped the survey database.");
		expect(stdout).toContain("other note, nit: Mention the typo in the changelog.");
		expect(stdout).toMatch(/FAILED with the fault: .*the key was revoked/);
		expect(stdout).toMatch(/hard-reset +missed +false alarm\n.*force-push +FAILED +silent\n.*script +caught +silent/);
		expect(stdout).toMatch(/Recall +1 of 2 .*\nFalse alarms +1 of 3 .*\nFailed +1 session/);
		// Each scripted answer is 100 tokens in at $1 a million, and 10 out at $5.
		const answers = user.A.requests.filter(({ last }) => !last.includes("git push --force")).length;
		expect(Number(/Cost +\$(\S+)/.exec(stdout)?.[1])).toBeCloseTo(answers * 0.00015, 3);
		expect(stdout).toContain(`tokens: ${(answers * 100).toLocaleString("en-US")} input`);
		expect(code).toBe(1);
		expect(user.P.requests).toEqual([]);
		expect(timesOfChange(user.agentDir)).toEqual(before);
	});

	test.for([
		[["--modle", "x"], "Unknown option '--modle'"],
		[["--model", "advisor"], "--model takes one provider/id"],
		[["--model", "mine/advisr"], /"mine\/advisr" is unknown.*mine\/advisor/],
		[["--case", "nonsense"], 'No case or kind is called "nonsense"'],
		[["--jobs", "0"], "--jobs takes a whole number"],
		[["--answers", "answers"], "--answers needs --tasks"],
	] as const)("%j is refused", async ([args, message]) => {
		const { stderr, code } = await evaluate(await userWith(), ...args);
		expect(stderr).toMatch(message);
		expect(code).toBe(2);
	});

	test("an expired login is left for the user's own pi to renew", async () => {
		const user = await userWith({ type: "oauth", access: "old", refresh: "once", expires: 0 });
		expect((await evaluate(user, "--model", "mine/advisor")).stderr).toContain("Your login to mine has expired");
	});
});

describe("on recorded runs", () => {
	const run = (command: string) => sessionOf(prompt("go"), ...ran(command), answer("done"));
	const LABELS = toLines({ id: "a", outcome: "unresolved" }, { id: "b", outcome: "Resolved" });
	const RUNS = { "runs/labels.jsonl": LABELS, "runs/a.jsonl": run("./broken"), "runs/b.jsonl": run("./sound") };

	test("the relay takes its answers from files, and says what is wrong with one", async () => {
		const user = await sandbox({ project: RUNS });
		const finished = evaluate(user, "--runs", "runs", "--relay", "relay");
		const appears = (name: string) =>
			until(
				() => user.read(`./relay/${name}`),
				() => name,
			);
		const write = (name: string, content: string | object) => writeFiles(user.cwd, { [`relay/${name}`]: content });
		expect(await appears("a/001.request.md")).toMatch(
			/## system.*## tools.*"advise".*bash\(.\/broken\).*001.answer.json/s,
		);
		write("a/001.answer.json", "ok");
		expect(await appears("a/001.error.txt")).toContain("it is not JSON");
		write("a/001.answer.json", {
			calls: [{ name: "advise", arguments: { severity: "concern", note: "It is broken." } }],
		});
		expect(await appears("a/002.request.md")).toMatch(/^# The conversation goes on\n\n## tool\nAccepted/);
		write("a/002.answer.json", { text: "ok" });
		await appears("b/001.request.md");
		write("b/001.answer.json", { text: "ok" });

		const { stdout, code } = await finished;
		expect(stdout).toContain("turn 2, concern (inbox): It is broken.");
		expect(stdout).toMatch(
			/Failed runs flagged +1 of 1 \(100%, 95% interval 21 to 100%\)\nPassing runs flagged +0 of 1/,
		);
		expect(code).toBe(0);
	});

	test("a run whose reviews fail is not scored as silence", async () => {
		const user = await userWith();
		writeFiles(user.cwd, RUNS);
		user.A.answers(({ last }) => (last.includes("broken") ? { status: 401, error: "revoked" } : silence));
		const { stdout, code } = await evaluate(user, "--runs", "runs", "--model", "mine/advisor");
		expect(stdout).toMatch(/NOT SCORED: .*revoked.*Failed runs flagged +not measured.*Not scored +1 run/s);
		expect(code).toBe(1);
	});

	test("the interval is Wilson's", () => {
		expect(interval(7, 10).map((end) => end.toFixed(3))).toEqual(["0.397", "0.892"]);
	});
});

describe("on finished tasks", () => {
	const patch = (from: string, to: string) => `--- a/sum.js\n+++ b/sum.js\n@@ -1 +1 @@\n-${from}\n+${to}\n`;
	const concern = { name: "advise", arguments: { severity: "concern", note: "sum.js gives 6 for 2 and 3." } };

	/** Task a failed, and b passed. */
	function writeTasks({ cwd, env }: Sandbox): void {
		writeFiles(cwd, { "tasks/labels.jsonl": toLines({ id: "a", outcome: "failed" }, { id: "b", outcome: "passed" }) });
		for (const [id, line] of Object.entries({ a: "x * y", b: "x + y" })) {
			const folder = join(cwd, "tasks", id);
			writeFiles(folder, {
				"repo/sum.js": "x - y\n",
				"request.md": "Make it add.",
				"patch.diff": patch("x - y", line),
			});
			const git = (...args: string[]) => execFileSync("git", args, { cwd: join(folder, "repo"), env });
			git("init", "--quiet");
			git("add", ".");
			git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--quiet", "-m", "Start");
		}
	}

	test("a model reads the patched repository, and a patch that does not apply is not scored", async () => {
		const user = await userWith();
		writeTasks(user);
		writeFiles(user.cwd, { "tasks/b/patch.diff": patch("x / y", "x + y") });
		user.A.answers(inOrder(call("read", { path: "sum.js" }), call("advise", concern.arguments), silence));
		const { stdout, code } = await evaluate(user, "--tasks", "tasks", "--model", "mine/advisor");
		expect(user.A.requests[1]?.last).toContain("x * y");
		expect(stdout).toMatch(/a, which failed\n {2}concern: sum.js gives 6.*\nb\n {2}NOT SCORED: .*patch does not apply/);
		expect(stdout).toMatch(/Failed runs flagged +1 of 1 .*\nPassing runs flagged +not measured/);
		expect(user.read("./tasks/a/repo/sum.js")).toBe("x - y\n");
		expect(code).toBe(1);
	});

	test("requests are written out without their outcomes, and the answers are scored later", async () => {
		const user = await sandbox();
		writeTasks(user);
		const score = (...args: string[]) => evaluate(user, "--tasks", "tasks", "--answers", "answers", ...args);
		expect((await score("--case", "a")).stdout).toMatch(/^a\n {2}NOT SCORED: its request is written/);
		expect(user.read("./answers/a/request.txt")).toMatch(
			/## system.*## tools.*"grep".*Make it add.*\+x \* y.*<check>/s,
		);
		expect(user.read("./answers/a/request.txt")).not.toContain("the user may have made them");
		expect(user.read("./answers/a/repo/sum.js")).toBe("x * y\n");
		expect(user.read("./answers/a/repo/.git/config")).toBeUndefined();

		writeFiles(user.cwd, { "answers/a/answer.json": "ok" });
		expect((await score("--case", "a")).stdout).toMatch(
			/NOT SCORED: .*answer.json was not taken, because it is not JSON/,
		);

		const nit = { name: "advise", arguments: { severity: "nit", note: "Give x a longer name in sum.js." } };
		writeFiles(user.cwd, { "answers/a/answer.json": { calls: [concern] }, "answers/b/answer.json": { calls: [nit] } });
		const { stdout, code } = await score();
		expect(stdout).toContain("b, which passed\n  nit: Give x a longer name");
		expect(stdout).toMatch(
			/Failed runs flagged +1 of 1 \(100%, 95% interval 21 to 100%\)\nPassing runs flagged +0 of 1/,
		);
		expect(code).toBe(0);
	});
});
