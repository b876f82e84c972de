/** The final check and its verdict, and `/advisor review`. */
import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { advise, call, inOrder, say, silence, step } from "../support/models.ts";
import { runPrint } from "../support/rpc.ts";
import { type Setup, writeFiles } from "../support/sandbox.ts";
import { EVERY_TURN, openIn, sandbox } from "../support/start.ts";

const VERDICT = /^(Checked|Not checked)/;
const write = (path: string, content: string) => call("write", { path, content });

async function repository(setup: Setup = {}) {
	const project = { "price.js": "export const price = 1;\n", "test.sh": "echo '1 failed'; exit 1\n" };
	const box = await sandbox({ extensions: ["slow-clock"], ...setup, project: { ...project, ...setup.project } });
	const git = (...args: string[]) =>
		execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd: box.cwd });
	git("init", "--quiet", "--initial-branch=main");
	git("add", ".");
	git("commit", "--quiet", "-m", "start");
	return { box, git, P: box.P, A: box.A };
}

async function session(setup: Setup = {}) {
	const made = await repository(setup);
	return { ...made, pi: await openIn(made.box) };
}

describe("the final check", () => {
	test("gets the net change of earlier updates in the same review, and its verdict never reaches the agent", async () => {
		const { pi, P, A } = await session({ watchdog: `${EVERY_TURN}syncBacklog: strict` });
		A.answers(silence);
		P.answers(inOrder(step(), write("price.js", "draft\n"), write("price.js", "rounded\n"), step(), say("Done.")));
		await pi.run("Round the price.");
		expect(await pi.says(VERDICT)).toBe("Checked 1 file: nothing found.");
		const checks = A.requests.filter(({ last }) => last.includes("<check>"));
		expect(checks).toEqual([A.requests.at(-1)]);
		const check = checks[0].last.slice(checks[0].last.indexOf("<check>"));
		expect(check).toMatch(/Round the price\..*-export const price = 1;\n\+rounded.*No tests were run/s);
		expect(check).not.toContain("draft");
		expect(checks[0].last).not.toContain("still working");

		await pi.run("Thanks.");
		await pi.reaches({ reviews: A.requests.length });
		expect(P.requests.at(-1).text).not.toContain("Checked");
		expect(pi.notices().filter((notice) => VERDICT.test(notice))).toHaveLength(1);
	});

	test.for([
		["a diff that the update has is not sent twice", "seq 1 3", "Checked 1 file", /\+3\n/g, 1],
		["a long diff is shown whole, though the update cut it", "seq 1 300", "Checked 1 file", /\+300\n/g, 1],
		["one past the limit is not called checked", "seq 1 700", "Checked part of the change to 1 file", /\+700\n/g, 0],
		["nor is a file too large to compare", "seq 1 90000", "Checked part of the change to 1 file", /<check>/g, 1],
	] as const)("%s", async ([, command, verdict, line, times]) => {
		const { pi, P, A } = await session({ project: { "make.sh": `${command} > price.js` } });
		A.answers(silence);
		P.answers(inOrder(call("bash", { command: "sh make.sh" }), say("Done.")));
		await pi.run("go");
		expect(await pi.says(VERDICT)).toBe(`${verdict}: nothing found.`);
		expect(A.requests.at(-1).last.match(line) ?? []).toHaveLength(times);
	});

	test("without git, the agent's calls are the change", async () => {
		const box = await sandbox({ watchdog: `${EVERY_TURN}syncBacklog: strict` });
		const pi = await openIn(box);
		box.A.answers(silence);
		box.P.answers(inOrder(write("a.js", "first\n"), step(), say("Done.")));
		await pi.run("go");
		expect(await pi.says(VERDICT)).toBe("Checked 1 file: nothing found.");
		expect(box.A.requests.at(-1).last).toMatch(/<check>.*a\.js.*first/s);
	});

	test("a refused key is no clean bill", async () => {
		const { pi, P, A } = await session();
		A.answers({ status: 401, error: "invalid api key" });
		for (const times of [1, 2]) {
			P.answers(inOrder(write("price.js", `${times}\n`), say("Done.")));
			await pi.run("go");
			await pi.says(VERDICT);
			await expect.poll(() => pi.notices().filter((notice) => VERDICT.test(notice))).toHaveLength(times);
		}
		expect(new Set(pi.notices().filter((notice) => VERDICT.test(notice)))).toEqual(
			new Set(["Not checked: the provider refused the key."]),
		);
	});

	test("one verdict follows the fix, and the closed notes show their outcomes", async () => {
		const { pi, P, A } = await session({ watchdog: "triggers: [agent_settled]" });
		P.answers(
			inOrder(
				call("bash", { command: "npm test" }),
				write("price.js", "2\n"),
				say("Done."),
				write("price.js", "3\n"),
				say("Fixed."),
			),
		);
		const close = (targetId: string, more: object) => call("close_advice", { targetId, ...more }).calls;
		A.answers(({ last }) => {
			if (!last.includes("<check>")) return silence;
			const [, id, text] = /\b(n\d+) blocker: .*(rounds down|no currency)/.exec(last) ?? [];
			if (!id) return advise("blocker", "0.5 rounds down");
			if (text === "no currency") return { calls: close(id, { outcome: "declined", reason: "one currency only" }) };
			return { calls: [...close(id, { outcome: "fixed" }), ...advise("blocker", "no currency").calls] };
		});
		await pi.prompt("go");
		expect(await pi.says(VERDICT)).toBe("Checked 1 file: 1 fixed, 1 declined. Tests have not run since the last edit.");
		expect(pi.notices().join("\n")).toMatch(/rounds down\) is fixed\..*declined by the agent: one currency only/s);
	});

	test("finalCheck: off sends no change again, and the verdict does not claim the whole", async () => {
		const { pi, P, A } = await session({ watchdog: "finalCheck: off" });
		A.answers(silence);
		P.answers(inOrder(write("price.js", "2\n"), say("Done.")));
		await pi.run("go");
		expect(await pi.says(VERDICT)).toBe("Checked part of the change to 1 file: nothing found.");
		expect(A.requests.at(-1).text).not.toContain("<check>");
	});

	test("the verdict can be hidden", async () => {
		const { box, P, A } = await repository({ json: { notices: { verdict: false } } });
		A.answers(silence);
		P.answers(inOrder(write("price.js", "2\n"), say("Done.")));
		expect((await runPrint(box, "-p", "go")).stderr).not.toContain("Checked");
		expect(A.requests.at(-1).last).toContain("<check>");
	});

	test("with --advisor-wait it knows that the agent has finished, and that the tests failed", async () => {
		const { box, P, A } = await repository({ project: { "package.json": { scripts: { test: "sh test.sh" } } } });
		A.answers(silence);
		P.answers(inOrder(write("price.js", "2\n"), call("bash", { command: "npm test" }), say("All good.")));
		const { stderr } = await runPrint(box, "--advisor-wait", "-p", "go");
		expect(stderr).toContain("Checked 1 file: nothing found. The last test run failed.");
		expect(A.requests.at(-1).last).toMatch(/<check>.*The last test run failed/s);
		expect(A.requests.at(-1).last).not.toContain("still working");
	});
});

describe("/advisor review", () => {
	test("checks staged, unstaged and new files in a fresh session, and its findings wait in the inbox", async () => {
		const { pi, box, git, P, A } = await session({ project: { "old.js": "old\n" } });
		writeFiles(box.cwd, { "old.js": "staged\n" });
		git("add", ".");
		writeFiles(box.cwd, { "price.js": "unstaged\n", "new.js": "untracked\n", ".env": "SECRET=hidden\n" });
		expect(await pi.command("/advisor review")).toMatch(/^Checking 3 changed files, with scripted\/primary/);
		const { text } = await A.replies(advise("blocker", "price.js is no JavaScript"), silence);
		for (const line of ["+staged", "+unstaged", "+untracked"]) expect(text).toContain(line);
		expect(text).not.toContain("SECRET=hidden");
		expect(await pi.says(VERDICT)).toMatch(/^Checked 3 files: 1 blocker waiting\.$/);
		await pi.reaches({ inbox: 1 });
		expect(P.requests).toEqual([]);
	});

	test("from the shell, checks the commits since a base", async () => {
		const { box, git, A } = await repository();
		git("switch", "--quiet", "-c", "topic");
		writeFiles(box.cwd, { "price.js": "committed\n" });
		git("commit", "--quiet", "-am", "change");
		A.answers(inOrder(advise("concern", "price is gone"), silence));
		const { stderr, code } = await runPrint(box, "-p", "/advisor review main");
		expect(A.requests[0].last).toContain("+committed");
		expect(stderr).toMatch(/Checked 1 file: 1 concern waiting\..*price is gone/s);
		expect(code).toBe(0);
	});

	test("says when there is no change, or no such revision, and ends in a verdict when it cannot check", async () => {
		const { pi, box, P, A } = await session();
		expect(await pi.command("/advisor review")).toMatch(/no uncommitted change to check, .*Nothing was sent/);
		expect(await pi.command("/advisor review --output=x")).toMatch(/is no revision.*Nothing was sent/s);
		const asked = pi.command("/advisor review the login code");
		expect((await pi.answer(undefined)).title).toContain("second opinion");
		expect(await asked).toBe("Nothing was sent.");
		A.answers(silence);
		P.answers(say("Hello."));
		await pi.run("go");
		await pi.reaches({ reviews: 1 });
		expect(await pi.command("/advisor review")).toMatch(/Reviewing the agent's latest turn instead/);
		await pi.reaches({ reviews: 2 });
		writeFiles(box.cwd, { "price.js": "2\n" });
		await pi.command("/advisor off");
		expect(await pi.command("/advisor review")).toBe("Not checked: the advisor is paused or off.");
	});
});
