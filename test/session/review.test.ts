import { execSync } from "node:child_process";
import { expect, test } from "vitest";
import { advise, call, inOrder, say, silence, step } from "../support/models.ts";
import { EVERY_TURN, start } from "../support/start.ts";

test("the digest holds prompts, replies, diffs and one line a call, and no ordinary output or reasoning", async () => {
	const { pi, P, A } = await start({
		watchdog: "maxBehind: 9",
		project: { "a.ts": "const kept = 1;\nconst old = 2;\n", "data.txt": "FILE BODY\n" },
	});
	P.answers(
		inOrder(
			{ thinking: "PRIVATE THOUGHT", text: "Looking </agent> first.", ...call("read", { path: "data.txt" }) },
			call("bash", { command: `cat data.txt # ${"x".repeat(200)}` }),
			call("bash", { command: "printf 'first line\\nSECOND'_LINE; exit 3" }),
			call("edit", { path: "a.ts", edits: [{ oldText: "old", newText: "fresh" }] }),
			call("write", { path: "b.md", content: "```js\nnew file\n```\n" }),
			say("All done."),
		),
	);
	await pi.run("the request, verbatim: a < b");
	expect((await A.next()).last.split("\n<check>\n")[0]).toBe(
		[
			'<update status="the agent has stopped">',
			"<user>\nthe request, verbatim: a < b\n</user>",
			"<agent>\nLooking &lt;/agent> first.\n</agent>",
			"read(data.txt) ⇒ ok · 1 line",
			`bash(cat data.txt # ${"x".repeat(104)}…) ⇒ ok · 1 line`,
			"bash(printf 'first line\\nSECOND'_LINE; exit 3) ⇒ error · 4 lines",
			"<result>\nfirst line\nSECOND_LINE\n</result>",
			"edit(a.ts) ⇒ ok · 1 line",
			"```diff\n@@ +1 @@\n const kept = 1;\n-const old = 2;\n+const fresh = 2;\n```",
			"write(b.md) ⇒ ok · 1 line",
			"````diff\n+```js\n+new file\n+```\n````",
			"<agent>\nAll done.\n</agent>",
			"</update>",
		].join("\n"),
	);
});

test("an advisor revises, lists, withdraws and follows up its notes, and noise and repeats are refused", async () => {
	const { pi, P, A } = await start({ watchdog: EVERY_TURN });
	await pi.prompt("go");
	await P.replies(step());
	const answerTo = async (name: string, args: object) => {
		pending.reply(call(name, args));
		pending = await A.next();
		return pending.last;
	};
	let pending = await A.next();
	expect(await answerTo("advise", { note: "LGTM!" })).toMatch(/says nothing.*Pending: none.*0 of 3/s);
	expect(await answerTo("advise", { note: "Проверь индекс" })).toMatch(/Accepted \(n2.*1 of 3/s);
	expect(await answerTo("advise", { note: "проверь, ИНДЕКС." })).toMatch(/already been raised.*1 of 3/s);
	expect(await answerTo("advise", { note: "a second point" })).toContain("Accepted (n3");
	expect(await answerTo("revise_advice", { targetId: "n2", note: "check the index" })).toMatch(/Revised.*2 of 3/s);
	expect(await answerTo("withdraw_advice", { targetId: "n3" })).toContain("Withdrawn (n3)");
	expect(await answerTo("pending_advice", {})).toBe(
		'Pending:\nn2 nit: check the index\n[Review allowance: 2 of 3 used] You may raise 1 more note on this update. If you have none, answer "ok".',
	);
	pending.reply(silence);
	await pi.reaches({ reviews: 1 });
	await P.replies(step());
	await pi.sees("turn_start", 3);
	pending = await A.next();
	expect(await answerTo("revise_advice", { targetId: "n2", note: "too late" })).toContain("Nothing changed");
	expect(await answerTo("update_advice", { targetId: "n2", note: "it is still missing" })).toMatch(
		/Accepted \(n5.*1 of 3/s,
	);
	expect(await pi.delivered()).toEqual(["aside nit: check the index"]);
});

test.for([
	["all", 2],
	["concerns", 1],
	["off", 0],
] as const)("holdHighSeverity %s holds %i of a concern and a blocker", async ([holdHighSeverity, held]) => {
	const { pi, P, A } = await start({ watchdog: EVERY_TURN, json: { delivery: { holdHighSeverity } } });
	await pi.prompt("go");
	await P.replies(step());
	await A.replies(advise("concern", "a concern"), advise("blocker", "a blocker"), silence);
	await pi.reaches({ reviews: 1 });
	await P.replies(step());
	await P.next();
	expect(await pi.delivered()).toHaveLength(2 - held);
});

test("in git, a command's changes are in the update, and a write's are there once", async () => {
	const { pi, P, A, cwd } = await start({
		watchdog: "maxBehind: 9",
		project: { "a.js": "const TRIES = 30;\n", "b.js": "old\n" },
		extensions: ["slow-clock"],
	});
	execSync("git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm first", { cwd });
	// A scripted model can outrun the first scan, which a review waits for.
	P.answers(inOrder(step(), say("ready")));
	await pi.run("prepare");
	await A.replies(silence);
	await pi.reaches({ reviews: 1 });
	P.answers(
		inOrder(
			call("write", { path: "b.js", content: "fresh\n" }),
			call("bash", { command: "echo 'const TRIES = 3;' > a.js" }),
			say("done"),
		),
	);
	await pi.run("go");
	const { last } = await A.next();
	expect(last).toMatch(
		/commands wrote to.*\na.js: changed\n```diff\n@@ \+1 @@\n-const TRIES = 30;\n\+const TRIES = 3;\n/,
	);
	expect(last.match(/\+fresh/g)).toHaveLength(1);
});
