import { describe, expect, test } from "vitest";
import { advise, call, inOrder, say, silence, step } from "../support/models.ts";
import { EVERY_TURN, NO_HOLD, start, startIn } from "../support/start.ts";

const blocker = () => inOrder(advise("blocker", "stop that"), silence);

test("a note that is ready when the user presses Escape lands in the inbox", async () => {
	const { pi, P, A } = await start({ watchdog: EVERY_TURN, json: NO_HOLD });
	A.answers(blocker());
	await pi.prompt("go");
	await P.replies(step(), call("bash", { command: "sleep 100" }));
	await pi.reaches({ reviews: 1 });
	await pi.sees("tool_execution_start", 2);
	await pi.escape();
	await pi.settled();
	await pi.reaches({ inbox: 1 });
	expect(await pi.undelivered()).toEqual(["blocker"]);
	expect(await pi.delivered()).toEqual([]);
	expect(P.requests).toHaveLength(2);
});

describe("a blocker does not restart a primary that was stopped", () => {
	async function expectNoRestart({ pi, P, A }: Awaited<ReturnType<typeof start>>) {
		await pi.settled();
		const requests = P.requests.length;
		A.answers(blocker());
		await pi.reaches({ inbox: 1 });
		expect(await pi.undelivered()).toEqual(["blocker"]);
		expect((await pi.send("get_state")).isStreaming).toBe(false);
		expect(P.requests).toHaveLength(requests);
	}

	test("during a tool", async () => {
		const session = await start();
		await session.pi.prompt("go");
		await session.P.replies(call("bash", { command: "sleep 100" }));
		await session.pi.sees("tool_execution_start");
		await session.pi.escape();
		await expectNoRestart(session);
	});

	test("during a stream", async () => {
		const session = await start();
		await session.pi.prompt("go");
		await session.P.replies({ text: "half an ans", stall: true });
		await session.pi.escape();
		await expectNoRestart(session);
	});

	// abort_retry is what Escape does in the terminal, where pi then reports the run as not aborted.
	test.for(["abort", "abort_retry"])("during a retry backoff, by %s", async (gesture) => {
		const session = await start({
			settings: { retry: { enabled: true, baseDelayMs: 60_000, provider: { maxRetries: 0 } } },
		});
		await session.pi.prompt("go");
		await session.P.replies(step(), { status: 503, error: "overloaded" });
		await session.pi.sees("auto_retry_start");
		await session.pi.send(gesture);
		await expectNoRestart(session);
	});

	test("during a compaction", async () => {
		const session = await start({ settings: { compaction: { keepRecentTokens: 1 } } });
		await session.pi.prompt("go");
		await session.P.replies(step(), { text: "done", usage: { input: 199_000 } });
		await session.P.next();
		await session.pi.escape();
		await expectNoRestart(session);
	});
});

test("a blocker starts no run in the middle of the user's own compaction", async () => {
	const { pi, P, A } = await start({ settings: { compaction: { keepRecentTokens: 1 } } });
	await pi.prompt("go");
	await P.replies(step(), say("done"));
	await pi.settled();
	const compacted = pi.send("compact");
	const summary = await P.next();
	A.answers(blocker());
	await pi.reaches({ inbox: 1 });
	P.answers(say("a summary"));
	summary.reply(say("a summary"));
	await compacted;
	expect(pi.all("agent_start")).toHaveLength(1);
});

test("after kill -9 with a held note, the resumed session has it once", async () => {
	const { pi, P, A, box } = await start({ watchdog: EVERY_TURN });
	await pi.prompt("go");
	await P.replies(step());
	await A.replies(advise("concern", "held at the crash"), silence);
	await pi.reaches({ held: 1 });
	await P.next();
	await pi.kill();

	const resumed = await startIn(box, ["--continue"]);
	await resumed.reaches({ inbox: 1 });
	expect(await resumed.undelivered()).toEqual(["concern"]);
	expect(A.requests).toHaveLength(2);
	P.answers(say("done"));
	A.answers(silence);
	await resumed.run("again");
	expect(P.requests.at(-1)?.last).toMatch(/not rechecked.*held at the crash/s);
	await resumed.kill();

	const again = await startIn(box, ["--continue"]);
	await again.reaches({ watching: true });
	expect(again.state().inbox).toBe(0);
	expect(await again.delivered()).toEqual(["inbox concern: held at the crash"]);
});
