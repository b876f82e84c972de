import { describe, expect, test } from "vitest";
import { advise, call, inOrder, say, silence, step } from "../support/models.ts";
import { runPrint } from "../support/rpc.ts";
import { writeFiles } from "../support/sandbox.ts";
import { EVERY_TURN, sandbox, start, startIn } from "../support/start.ts";
import { needs } from "../support/tools.ts";
import { until } from "../support/until.ts";

describe("cost", () => {
	test("an advisor that greps forever is ended at its request limit", async (context) => {
		needs(context, "rg");
		const { pi, P, A } = await start();
		P.answers(say("done"));
		A.answers((_request, index) => call("grep", { pattern: `Scratch|${index}` }));
		await pi.run("go");
		await pi.says(/ended at its limit of 8 requests/);
		expect(A.requests.map(({ last }) => last.includes("README.md:1"))).toEqual([
			false,
			true,
			true,
			true,
			false,
			false,
			false,
			false,
		]);
		expect(A.requests[4]?.last).toContain("No investigating rounds are left");
	});

	test("an advisor that raises blockers forever is bound by the allowance and the limit", async () => {
		const { pi, P, A } = await start({ json: { limits: { wakesPerPrompt: 0 } } });
		P.answers(say("done"));
		A.answers((_request, index) => advise("blocker", `blocker number ${index}`));
		await pi.run("go");
		await pi.shows(/1 review.*3 queued/);
		expect(A.requests).toHaveLength(8);
	});

	test("usage is in pi's totals, survives a reload, and stops at limits.sessionUsd", async () => {
		const { pi, P, A } = await start({ json: { limits: { sessionUsd: "$0.15" } }, extensions: ["probe"] });
		P.answers({ text: "done", usage: { input: 0, output: 0 } });
		A.answers({ ...advise("nit", "costly"), usage: { input: 90_000, cached: 90_000, output: 200 } });
		await pi.run("go");
		await pi.says(/reached this session's limit of \$0.15/);
		await pi.shows(/LIMIT REACHED.*1 queued.*\$0.20/);
		expect((await pi.send("get_session_stats")).cost).toBeCloseTo(0.2);
		await pi.prompt("/probe-reload");
		await pi.run("again");
		expect(await pi.command("/advisor status")).toMatch(/spent \$0.20 of \$0.15.*360k in, 400 out · 50% cache hits/s);
		expect(A.requests).toHaveLength(2);
		A.answers(silence);
		await pi.command("/advisor set limits.sessionUsd none");
		await pi.shows(/ON.*1 review/);
	});

	test("rereading an unchanged file costs one line, and an edit brings the new content", async () => {
		const { pi, P, A, cwd } = await start();
		const read = call("read", { path: "README.md" });
		P.answers(say("done"));
		await pi.run("go");
		await A.replies(read, read);
		const third = await A.next();
		writeFiles(cwd, { "README.md": "edited" });
		third.reply(read);
		await A.replies(silence);
		expect(A.requests.slice(1).map(({ last }) => last.trim())).toEqual([
			"# Scratch project",
			"Unchanged since you read it above.",
			"edited",
		]);
	});
});

describe("loops", () => {
	test("a fresh blocker after every answer wakes the primary twice, and then waits", async () => {
		const { pi, P, A } = await start();
		P.answers(say("done"));
		A.answers(async ({ body }, index) => {
			if (body.messages.at(-1)?.role === "tool") return silence;
			await until(() => pi.all("agent_settled").length === P.requests.length);
			return advise("blocker", `fresh blocker ${index}`);
		});
		await pi.prompt("go");
		await pi.shows(/3 reviews · 1 queued · blocker×1/);
		expect(P.requests).toHaveLength(3);
	});

	test("three advisors raise the same point, and the primary hears it once", async () => {
		const ids = ["advisor", "second", "third"];
		const { pi, P, model } = await start({
			watchdog: `advisors:\n${ids.map((id) => `  - { name: ${id}, model: scripted/${id} }\n`).join("")}`,
		});
		P.answers(say("done"));
		for (const [index, id] of ids.entries())
			model(id).answers(inOrder(advise("concern", `缺少迁移${"!".repeat(index)}`), silence));
		await pi.run("go");
		await pi.shows(/3 reviews/);
		await pi.run("again");
		expect(await pi.delivered()).toHaveLength(1);
	});

	test("the advisor is told of a dismissal, and cannot raise that note, or a delivered one, again by its id", async () => {
		const { pi, P, A } = await start();
		P.answers(say("done"));
		await pi.run("go");
		await A.replies(advise("nit", "use tabs"), silence);
		await pi.shows(/1 queued/);
		await pi.command("/advisor clear");
		await pi.run("again");
		expect((await A.replies(advise("blocker", "other words", { reconfirms: "n2" }))).last).toContain(
			"n2, dismissed by the user",
		);
		expect((await A.replies(advise("nit", "a new point"), silence)).text).toContain("the user dismissed that");
		await pi.shows(/1 queued/);
		await pi.run("once more");
		expect((await A.replies(advise("nit", "that point, reworded", { reconfirms: "n4" }), silence)).last).toContain(
			"already been raised",
		);
	});

	test("a dismissed note is refused after a reload, and the brief says that it was dismissed", async () => {
		const { pi, P, A } = await start({ extensions: ["probe"] });
		P.answers(say("done"));
		await pi.run("go");
		await A.replies(advise("nit", "use tabs"), silence);
		await pi.shows(/1 queued/);
		await pi.command("/advisor clear");
		await pi.prompt("/probe-reload");
		await pi.run("again");
		expect((await A.replies(advise("blocker", "Use tabs."), silence)).text).toMatch(
			/dismissed by the user: use tabs.*the user dismissed that/s,
		);
	});
});

describe("health", () => {
	test("a model that only writes prose gets one warning", async () => {
		const { pi, P, A } = await start();
		P.answers(say("done"));
		A.answers(say("Let me think about this at length. ".repeat(30)));
		for (const count of [1, 2, 3, 4]) {
			await pi.run("go");
			await pi.shows(new RegExp(`${count} review`));
		}
		expect(pi.notices()).toEqual([expect.stringContaining("may not support tools")]);
	});

	test("a missing model gets a notice, and is used once it appears", async () => {
		const { pi, P, model, server } = await start({ watchdog: "model: plugin/late", extensions: ["probe"] });
		await pi.says(/"plugin\/late" is unknown or has no credentials/);
		await pi.shows(/NO MODEL/);
		P.answers(say("done"));
		await pi.run("before");
		await pi.prompt(`/probe-provider ${server.url}`);
		await pi.run("after");
		expect((await model("late").next()).last).toContain("before");
		expect(pi.notices()).toHaveLength(1);
	});

	test("a misspelt id on a known provider is not made up", async () => {
		const { pi } = await start({ watchdog: "model: scripted/nonesuch" });
		await pi.shows(/NO MODEL/);
		expect(pi.notices()).toEqual([expect.stringContaining("unknown")]);
	});

	test("a 429 backs off and recovers with the batch kept, and is reported and logged once", async () => {
		const { pi, P, A, read } = await start();
		P.answers(say("the work"));
		await pi.run("go");
		const limited = { status: 429, error: "Rate limit\u001b[31m for\nBearer abc123def456ghi789" };
		await A.replies(limited);
		await pi.shows(/ERROR — 429.*Rate limit.*retrying/);
		expect((await A.replies(limited, silence)).last).toContain("the work");
		await pi.shows(/ON.*1 review/);
		expect(pi.notices()).toEqual([
			expect.stringMatching(
				/^Review by default \(scripted\/primary:off\) failed: 429.*Rate limit.* for Bearer \[REDACTED\]$/,
			),
		]);
		const log = await until(() => read("pi-advisor/advisor-errors.jsonl"));
		expect(JSON.parse(log)).toMatchObject({
			advisor: "default",
			cause: expect.stringContaining("429"),
			timestamp: expect.any(String),
		});
		expect(await pi.command("/advisor status")).toMatch(/last failure.*429.*advisor-errors.jsonl/s);
	});

	test("after maxRetries the backlog is dropped, and that is said", async () => {
		const { pi, P, A } = await start({ watchdog: "maxRetries: 1" });
		P.answers(inOrder(say("lost work"), say("new work")));
		await pi.run("go");
		await A.replies({ status: 503 }, { status: 503 });
		await pi.says(/failed 2 times in a row, so its backlog of 1 turn goes unreviewed/);
		await pi.run("again");
		expect((await A.next()).text).not.toContain("lost work");
	});

	test("a 401 is one request, shown, never counted as a review, and tried again at the next prompt", async () => {
		const { pi, P, A } = await start({ watchdog: EVERY_TURN });
		A.answers({ status: 401, error: "invalid key" });
		await pi.prompt("go");
		await P.replies(step());
		await pi.shows(/ERROR — 401.*invalid key/);
		await P.replies(step(), say("done"));
		await pi.settled();
		expect(await pi.command("/advisor status")).toMatch(/waiting for your next prompt.*0 reviews, 1 request/s);
		A.answers(silence);
		await pi.prompt("again");
		await pi.shows(/ON.*1 review/);
	});

	test("a comma list of models is a fallback chain", async () => {
		const { pi, P, A, model } = await start({ watchdog: "model: scripted/advisor, scripted/second" });
		P.answers(say("the work"));
		A.answers({ status: 500 });
		model("second").answers(silence);
		await pi.run("go");
		await pi.shows(/ON · second · 1 review/);
		expect([A.requests.length, model("second").requests[0]?.last]).toEqual([1, expect.stringContaining("the work")]);
	});

	test("an endpoint that hangs never stalls the primary, and times out with a notice", async () => {
		const { pi, P, A } = await start({ watchdog: EVERY_TURN, json: { limits: { reviewTimeoutMs: 2000 } } });
		await pi.prompt("go");
		await P.replies(step(), step(), say("done"));
		await pi.settled();
		await pi.says(/timed out after 2 s/);
		await until(() => A.requests[0]?.dropped);
	});

	test("in print mode a failure goes to stderr", async () => {
		const box = await sandbox();
		box.P.answers(say("the answer"));
		box.A.answers({ status: 403, error: "forbidden" });
		expect(await runPrint(box, "-p", "go")).toEqual({
			stdout: "the answer\n",
			stderr: expect.stringMatching(/failed: 403.*forbidden/),
			code: 0,
		});
	});

	test("an agent directory that cannot be written costs one notice", async () => {
		// A file in the folder's place fails every write, also for root.
		const box = await sandbox({ firstUse: true, agent: { "pi-advisor": "" } });
		const pi = await startIn(box, [], { faults: true });
		box.P.answers(say("done"));
		await pi.run("go");
		await box.A.replies({ status: 503 }, advise("nit", "still works"), silence);
		await pi.shows(/1 queued/);
		expect(await pi.quit()).toBe(0);
		expect(pi.notices().filter((notice) => notice.includes("hit a problem"))).toHaveLength(1);
	});
});
