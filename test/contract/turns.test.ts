import { describe, expect, test } from "vitest";
import { advise, call, inOrder, say, silence, step } from "../support/models.ts";
import { writeFiles } from "../support/sandbox.ts";
import { EVERY_TURN, start } from "../support/start.ts";
import { until } from "../support/until.ts";

test("a turn whose tool ends the run is reviewed, and its blocker wakes the primary", async () => {
	const { pi, P, A } = await start({ extensions: ["probe"] });
	await pi.prompt("go");
	await P.replies(call("hand_in"));
	await pi.settled();
	expect((await A.replies(advise("blocker", "nothing was tested"))).last).toContain("hand_in(");
	A.answers(silence);
	expect((await P.replies(say("testing now"))).last).toContain("nothing was tested");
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
	expect(await pi.command("/advisor status")).toMatch(/default: watching.*[12] turns? to review/s);
});

test("a review starts on the user's input, and not on another extension's or our own", async () => {
	const { pi, P, A } = await start({ watchdog: "triggers: [input]", extensions: ["probe"] });
	await pi.prompt("the plan");
	const request = await A.next();
	expect(request.last).toContain("the plan");
	P.answers(say("done"));
	await pi.settled();
	request.reply(advise("blocker", "bad plan"));
	await A.replies(silence);
	await pi.settled();
	await pi.run("/probe-say injected");
	expect(await pi.command("/advisor status")).toMatch(/default: watching.*1 review, 2 requests/s);
});

describe("the catch-up block", () => {
	const json = (baseMs = 60_000) => ({ delivery: { catchUpBlock: { enabled: true, baseMs } } });

	async function withHeldNote(baseMs?: number) {
		const session = await start({ watchdog: EVERY_TURN, json: json(baseMs) });
		await session.pi.prompt("go");
		await session.P.replies(step());
		await session.A.replies(advise("concern", "held"), silence);
		await session.pi.reaches({ held: 1 });
		return session;
	}

	test("makes the primary wait for the reconfirmation", async () => {
		const { pi, P, A } = await withHeldNote();
		await P.replies(step());
		await pi.reaches({ primaryWaits: true });
		await A.replies(advise("concern", "held"));
		expect(P.requests).toHaveLength(2);
		await A.replies(silence);
		expect((await P.next()).last).toContain("<advisory");
	});

	test("ends on Escape, and the note is kept", async () => {
		const { pi, P, A } = await withHeldNote();
		await P.replies(step());
		await pi.reaches({ primaryWaits: true });
		await pi.escape();
		await pi.settled();
		A.answers({ status: 401 });
		await pi.reaches({ inbox: 1 });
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

describe("syncBacklog", () => {
	test("stops waiting when the review fails, and on Escape", async () => {
		const { pi, P, A } = await start({ watchdog: `${EVERY_TURN}syncBacklog: strict` });
		await pi.prompt("go");
		await P.replies(step());
		await A.replies({ status: 503 });
		const resumed = await P.next();
		await A.next();
		resumed.reply(step());
		await pi.reaches({ primaryWaits: true });
		await pi.escape();
		await pi.settled();
		expect(P.requests).toHaveLength(2);
	});
});

describe("the emergency stop", () => {
	const watchdog = "tools: [request_stop]\nflushTimeoutMs: 200";

	async function during(calls: [string, object][], setup = {}) {
		const session = await start({ watchdog, extensions: ["probe"], ...setup });
		session.A.answers(({ text }) => (text.includes("still running") ? undefined : silence));
		await session.pi.prompt("go");
		await session.P.replies({ calls });
		return session;
	}

	test("aborts the sole call, shows the reason, leaves a receipt, and restarts nothing", async () => {
		const { pi, P, A } = await during([["bash", { command: "sleep 100" }]]);
		expect((await A.replies(call("current_tool"))).last).toContain("targetId t1: bash(sleep 100)");
		expect((await A.replies(call("request_stop", { targetId: "t0", reason: "x" }))).last).toContain("targetId t1");
		expect((await A.replies(call("request_stop", { targetId: "t1", reason: "It hangs." }))).last).toContain(
			"not the running call's",
		);
		await pi.says(/The advisor asked to stop bash: It hangs/);
		await pi.settled();
		A.answers(
			inOrder(
				{ calls: ["nit", "concern", "blocker"].map((severity) => ["advise", { severity, note: `a ${severity}` }]) },
				silence,
			),
		);
		await pi.reaches({ inbox: 3 });
		const receipts = (await pi.entries()).filter(({ customType }) => customType === "advisor-stop");
		expect(receipts.map(({ content }) => content)).toEqual([expect.stringMatching(/It hangs.*ended with an error/s)]);
		expect((await pi.snapshots()).at(-1)).toMatchObject({
			stopped: true,
			stops: [{ target: "t1", observed: "failed" }],
		});
		expect(P.requests).toHaveLength(1);
	});

	test("says so when the tool ignores the abort, and refuses a second request", async () => {
		const { pi, A, cwd } = await during([["stubborn", {}]]);
		const stop = call("request_stop", { targetId: "t1", reason: "Harmful." });
		expect((await A.replies(stop, stop, silence)).last).toContain("already requested");
		writeFiles(cwd, { release: "" });
		await pi.settled();
		expect(JSON.stringify(await pi.entries())).toContain("did not heed the abort and ran to its end");
	});

	test("is refused while two calls run", async () => {
		const sleep: [string, object] = ["bash", { command: "sleep 100" }];
		const { pi, A } = await during([sleep, sleep]);
		await pi.sees("tool_execution_start", 2);
		expect((await A.replies(call("request_stop", { targetId: "t1", reason: "x" }), silence)).last).toContain(
			"exactly one running call",
		);
		await pi.escape();
	});
});

test("a subagent's status events are published once for each change, and never by a main session", async () => {
	for (const child of ["1", ""]) {
		const { pi, P, A } = await start({
			watchdog: "subagents: on",
			env: { PI_SUBAGENT_CHILD: child },
			extensions: ["probe"],
		});
		P.answers(say("done"));
		A.answers(silence);
		await pi.run("go");
		await pi.reaches({ reviews: 1 });
		await pi.quit();
		await until(() => !child || pi.stderr.includes("stopped"));
		const events = pi.stderr
			.split("\n")
			.filter(Boolean)
			.map((line) => JSON.parse(line));
		expect(events.map(({ state }) => state)).toEqual(child ? ["starting", "idle", "reviewing", "idle", "stopped"] : []);
		if (child)
			expect(events.at(-1)).toMatchObject({
				models: ["scripted/primary"],
				reviews: 1,
				lastReviewAt: expect.any(Number),
			});
	}
});
