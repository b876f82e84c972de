import { describe, expect, test } from "vitest";
import { advise, call, inOrder, say, silence, step } from "../support/models.ts";
import { writeFiles } from "../support/sandbox.ts";
import { EVERY_TURN, sandbox, start, startIn } from "../support/start.ts";
import { needs } from "../support/tools.ts";
import { until } from "../support/until.ts";

describe("cost", () => {
	test("an advisor that raises blockers forever is bound by the allowance and the limit", async () => {
		const { pi, P, A } = await start({ json: { limits: { wakesPerPrompt: 0 } } });
		P.answers(say("done"));
		A.answers((_request, index) => advise("blocker", `blocker number ${index}`));
		await pi.run("go");
		await pi.reaches({ reviews: 1, inbox: 3 });
		expect(A.requests).toHaveLength(8);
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
		await pi.reaches({ reviews: 3, inbox: 1 });
		expect(await pi.undelivered()).toEqual(["blocker"]);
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
		await pi.reaches({ reviews: 3 });
		await pi.run("again");
		expect(await pi.delivered()).toHaveLength(1);
	});

	test("the advisor is told of a dismissal, and cannot raise that note, or a delivered one, again by its id", async () => {
		const { pi, P, A } = await start();
		P.answers(say("done"));
		await pi.run("go");
		await A.replies(advise("nit", "use tabs"), silence);
		await pi.reaches({ inbox: 1 });
		await pi.command("/advisor clear");
		await pi.run("again");
		expect((await A.replies(advise("blocker", "other words", { reconfirms: "n2" }))).last).toContain(
			"n2, dismissed by the user",
		);
		expect((await A.replies(advise("nit", "a new point"), silence)).text).toContain("the user dismissed that");
		await pi.reaches({ inbox: 1 });
		await pi.run("once more");
		expect((await A.replies(advise("nit", "that point, reworded", { reconfirms: "n4" }), silence)).last).toContain(
			"already been raised",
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
			await pi.reaches({ reviews: count });
		}
		expect(pi.notices()).toEqual([expect.stringContaining("may not support tools")]);
	});

	test("after maxRetries the backlog is dropped, and that is said", async () => {
		const { pi, P, A } = await start({ watchdog: "maxRetries: 1" });
		P.answers(inOrder(say("lost work"), say("new work")));
		await pi.run("go");
		await A.replies({ status: 503 }, { status: 503 });
		await pi.says(/failed 2 times in a row, so 1 turn of the agent's will not be reviewed/);
		await pi.run("again");
		expect((await A.next()).text).not.toContain("lost work");
	});

	test("a 401 is one request, shown, never counted as a review, and tried again at the next prompt", async () => {
		const { pi, P, A } = await start({ watchdog: EVERY_TURN });
		A.answers({ status: 401, error: "invalid key" });
		await pi.prompt("go");
		await P.replies(step());
		await pi.reaches({ failing: true });
		await pi.says(/failed: .*401.*invalid key/);
		await P.replies(step(), say("done"));
		await pi.settled();
		expect(await pi.command("/advisor status")).toMatch(/waiting for your next prompt.*0 reviews, 1 request/s);
		A.answers(silence);
		await pi.prompt("again");
		await pi.reaches({ watching: true, reviews: 1 });
	});

	test("a comma list of models is a fallback chain", async () => {
		const { pi, P, A, model } = await start({ watchdog: "model: scripted/advisor, scripted/second" });
		P.answers(say("the work"));
		A.answers({ status: 500 });
		model("second").answers(silence);
		await pi.run("go");
		await pi.reaches({ watching: true, reviews: 1 });
		await pi.reports(/scripted\/second/);
		expect([A.requests.length, model("second").requests[0]?.last]).toEqual([1, expect.stringContaining("the work")]);
	});

	test("an agent directory that cannot be written costs one notice", async () => {
		// A file in the folder's place fails every write, also for root.
		const box = await sandbox({ firstUse: true, agent: { "pi-advisor": "" }, noJournal: true });
		const pi = await startIn(box, [], { faults: true });
		box.P.answers(say("done"));
		await pi.run("go");
		await box.A.replies({ status: 503 }, advise("nit", "still works"), silence);
		await pi.reaches({ inbox: 1 });
		expect(await pi.quit()).toBe(0);
		expect(pi.notices().filter((notice) => notice.includes("hit a problem"))).toHaveLength(1);
	});
});
