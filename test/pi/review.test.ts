import { describe, expect, test } from "vitest";
import { advise, call, inOrder, say, silence, step } from "../support/models.ts";
import { EVERY_TURN, start } from "../support/start.ts";
import { needs } from "../support/tools.ts";
import { until } from "../support/until.ts";

test("the implicit advisor follows the chat model and its thinking level, also when they change", async () => {
	const { pi, P, A, model } = await start();
	P.answers(say("done"));
	A.answers(silence);
	await pi.send("set_thinking_level", { level: "high" });
	await pi.shows(/primary · high/);
	await pi.run("go");
	await pi.shows(/1 review/);
	expect(A.requests[0]?.body).toMatchObject({ model: "primary", reasoning_effort: "high" });
	await pi.send("set_model", { provider: "scripted", modelId: "second" });
	model("second").answers(silence);
	await pi.run("again");
	await pi.shows(/second · 2 reviews/);
	expect(model("second").requests.map(({ tools }) => tools.includes("advise"))).toEqual([false, true]);
});

test("the prompt and tools fit 8,000 characters, and context files and the no-vision note come on top", async () => {
	const { pi, P, A } = await start({ project: { "AGENTS.md": "Use tabs in this project." } });
	P.answers(say("done"));
	await pi.run("go");
	const { system, body, tools } = await A.next();
	expect(system).toMatch(/<severity-calibration>.*cannot see images.*Use tabs in this project/s);
	expect(system.length + JSON.stringify(body.tools).length).toBeLessThan(8000);
	expect(tools).toEqual([
		"advise",
		"update_advice",
		"revise_advice",
		"withdraw_advice",
		"pending_advice",
		"read",
		"grep",
		"find",
	]);
});

test("the digest holds prompts, replies, diffs and one line a call, and no output or reasoning", async () => {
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
	expect((await A.next()).last).toBe(
		[
			'<update status="the agent has stopped">',
			"<user>\nthe request, verbatim: a < b\n</user>",
			"<agent>\nLooking &lt;/agent> first.\n</agent>",
			"read(data.txt) ⇒ ok · 1 line",
			`bash(cat data.txt # ${"x".repeat(104)}…) ⇒ ok · 1 line`,
			"bash(printf 'first line\\nSECOND'_LINE; exit 3) ⇒ error · 4 lines: first line",
			"edit(a.ts) ⇒ ok · 1 line",
			"```diff\n@@ +1 @@\n const kept = 1;\n-const old = 2;\n+const fresh = 2;\n```",
			"write(b.md) ⇒ ok · 1 line",
			"````diff\n+```js\n+new file\n+```\n````",
			"<agent>\nAll done.\n</agent>",
			"</update>",
		].join("\n"),
	);
});

test("one review is in flight, the backlog joins the next, and each request starts with the one before", async () => {
	const { pi, P, A } = await start({ watchdog: EVERY_TURN });
	await pi.prompt("go");
	await P.replies(step("one"));
	const first = await A.next();
	await P.replies(step("two"), step("three"), say("done"));
	await pi.settled();
	expect(A.requests).toHaveLength(1);
	first.reply(silence);
	const second = await A.replies(silence);
	expect(second.last).toMatch(/^(?!.*echo one).*echo two.*echo three.*done/s);
	expect(JSON.stringify(second.body.messages).startsWith(JSON.stringify(first.body.messages).slice(0, -1))).toBe(true);
	expect(second.body.tools).toEqual(first.body.tools);
});

test("flushTimeoutMs reviews a call that is still running, and flushOnSettled: false leaves the rest waiting", async () => {
	const { pi, P, A } = await start({ watchdog: "flushTimeoutMs: 300\nflushOnSettled: false\nmaxBehind: 9" });
	A.answers(silence);
	await pi.prompt("go");
	await P.replies(call("bash", { command: "sleep 100" }));
	await until(() => A.requests.some(({ last }) => last.includes("bash(sleep 100) ⇒ still running")));
	await pi.command("/advisor set flushTimeoutMs 1h");
	await pi.escape();
	await pi.settled();
	expect(await pi.command("/advisor status")).toMatch(/default: watching.*[12] turns? pending/s);
});

test("a turn whose tool ends the run is reviewed, and its blocker wakes the primary", async () => {
	const { pi, P, A } = await start({ extensions: ["probe"] });
	await pi.prompt("go");
	await P.replies(call("hand_in"));
	await pi.settled();
	expect((await A.replies(advise("blocker", "nothing was tested"))).last).toContain("hand_in(");
	A.answers(silence);
	expect((await P.replies(say("testing now"))).last).toContain("nothing was tested");
});

test("the advisor can read, grep and find", async (context) => {
	needs(context, "rg", "fd");
	const { pi, P, A } = await start({ project: { "src/a.ts": "export const answer = 42;\n" } });
	P.answers(say("done"));
	await pi.run("go");
	await A.replies(call("read", { path: "src/a.ts" }));
	expect((await A.replies(call("grep", { pattern: "answer" }))).last).toContain("answer = 42");
	expect((await A.replies(call("find", { pattern: "*.ts" }))).last).toContain("src/a.ts:1:");
	expect((await A.replies(silence)).last).toBe("src/a.ts");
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
	await pi.shows(/1 review/);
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
	await pi.shows(/1 review/);
	await P.replies(step());
	await P.next();
	expect(await pi.delivered()).toHaveLength(2 - held);
});

describe("the catch-up block", () => {
	const json = (baseMs = 60_000) => ({ delivery: { catchUpBlock: { enabled: true, baseMs } } });

	async function withHeldNote(baseMs?: number) {
		const session = await start({ watchdog: EVERY_TURN, json: json(baseMs) });
		await session.pi.prompt("go");
		await session.P.replies(step());
		await session.A.replies(advise("concern", "held"), silence);
		await session.pi.shows(/1 held/);
		return session;
	}

	test("makes the primary wait for the reconfirmation", async () => {
		const { pi, P, A } = await withHeldNote();
		await P.replies(step());
		await pi.shows(/agent waits/);
		await A.replies(advise("concern", "held"));
		expect(P.requests).toHaveLength(2);
		await A.replies(silence);
		expect((await P.next()).last).toContain("<advisory");
	});

	test("ends on Escape, and the note is kept", async () => {
		const { pi, P, A } = await withHeldNote();
		await P.replies(step());
		await pi.shows(/agent waits/);
		await pi.escape();
		await pi.settled();
		A.answers({ status: 401 });
		await pi.shows(/1 queued/);
		expect(P.requests).toHaveLength(2);
	});

	test("keeps a note held when it times out mid-run, and delivers it unconfirmed on the last turn", async () => {
		const { pi, P } = await withHeldNote(50);
		await P.replies(step());
		expect((await P.replies(say("done"))).text).not.toContain("<advisory");
		expect((await P.replies(say("done properly"))).last).toMatch(/not rechecked.*held/s);
		await pi.settled();
	});
});
