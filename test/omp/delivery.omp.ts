import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { advise, call, contentOf, inOrder, say, silence, step } from "../support/models.ts";
import { writeFiles } from "../support/sandbox.ts";
import { EVERY_TURN, NO_HOLD, start } from "../support/start.ts";
import { until } from "../support/until.ts";

const untilReleased = call("bash", {
	command: "touch started; until [ -e release ]; do sleep 0.05; done; echo ran-to-its-end",
});

test("neither a note nor a notice backgrounds a running command or adds a turn", async () => {
	const json = { delivery: { ...NO_HOLD.delivery, notifyBlockers: true } };
	const { pi, P, A, cwd } = await start({ watchdog: EVERY_TURN, json });
	await pi.prompt("go");
	await P.replies(step(), untilReleased);
	await until(() => existsSync(join(cwd, "started")));
	await A.replies(advise("nit", "small"), advise("blocker", "large"), silence);
	await pi.says(/Blocker from the advisor/);
	await pi.reaches({ reviews: 1 });
	await pi.command("/advisor status");
	A.answers(silence);
	writeFiles(cwd, { release: "" });
	const { last } = await P.replies(say("done"));
	await pi.settled();
	expect(last).toMatch(/^ran-to-its-end.*small.*large/s);
	expect(last).not.toMatch(/background|Blocker from/i);
	expect(P.requests).toHaveLength(3);
});

test("a note keeps its place in every later request, so the prompt cache holds", async () => {
	const { pi, P, A } = await start({ watchdog: EVERY_TURN });
	await pi.prompt("go");
	await P.replies(step("one"));
	await A.replies(advise("nit", "a small thing"), silence);
	await pi.reaches({ reviews: 1 });
	A.answers(silence);
	P.answers(inOrder(step("two"), step("three"), say("done")));
	await pi.settled();
	await pi.run("again");
	const sent = P.requests.map(({ body }) => body.messages.map(contentOf));
	for (const [index, earlier] of sent.slice(0, -1).entries()) {
		expect(sent[index + 1]?.slice(0, earlier.length)).toEqual(earlier);
	}
	expect(P.requests.map(({ text }) => text.split("a small thing").length - 1)).toEqual([0, 0, 1, 1, 1]);
});

test("a note and a steer from the user reach the same request, in the order in which they are stored", async () => {
	const { pi, P, A } = await start({ watchdog: EVERY_TURN });
	await pi.prompt("go");
	await P.replies(step());
	await A.replies(advise("nit", "small"), silence);
	await pi.reaches({ reviews: 1 });
	A.answers(silence);
	await pi.send("steer", { message: "use the other table" });
	await P.replies(call("read", { path: "README.md" }));
	expect((await P.replies(say("done"))).last).toMatch(/small.*use the other table/s);
	await pi.settled();
	expect(await pi.delivered()).toEqual(["aside nit: small"]);
});

test("the wait for the last review ends on Escape, after which a blocker wakes nobody", async () => {
	const { pi, P, A } = await start({ json: { delivery: { catchUpBlock: { enabled: true, baseMs: 120_000 } } } });
	P.answers(say("done"));
	await pi.prompt("go");
	await pi.reaches({ primaryWaits: true });
	await pi.escape();
	await A.replies(advise("blocker", "too late"), silence);
	await pi.reaches({ inbox: 1 });
	expect(P.requests).toHaveLength(1);
});

test("the inbox belongs to its session, through /new and back", async () => {
	const { pi, P, A } = await start();
	P.answers(say("done"));
	A.answers(inOrder(advise("concern", "kept note"), silence));
	await pi.run("the first session");
	await pi.reaches({ inbox: 1 });
	const { sessionFile } = await pi.send("get_state");
	await pi.send("new_session");
	await pi.run("the second session");
	await until(() => A.requests[2]);
	expect(A.requests[2]?.text).not.toMatch(/first session|kept note/);
	expect(await pi.delivered()).toEqual([]);
	await pi.send("switch_session", { sessionPath: sessionFile });
	await pi.run("back again");
	expect(await pi.delivered()).toEqual(["inbox concern: kept note"]);
});

test("a branch from a prompt has the inbox of that moment", async () => {
	const { pi, P, A } = await start();
	P.answers(say("done"));
	A.answers(inOrder(silence, advise("concern", "about the second"), silence));
	await pi.run("first");
	await pi.reaches({ reviews: 1 });
	await pi.run("second");
	await pi.reaches({ inbox: 1 });
	const { messages } = await pi.send("get_branch_messages");
	await pi.send("branch", { entryId: messages[1].entryId });
	expect(await pi.command("/advisor status")).toContain("0 in the inbox");
});

test("a note that is held when the user starts a new session stays out of it", async () => {
	const { pi, P, A } = await start({ watchdog: EVERY_TURN });
	await pi.prompt("go");
	await P.replies(step());
	await A.replies(advise("concern", "of the old session"), silence);
	await pi.reaches({ held: 1 });
	await P.replies(step());
	await A.next();
	await pi.send("new_session");
	expect(await pi.command("/advisor status")).toContain("0 in the inbox");
	expect(await pi.snapshots()).toEqual([]);
});
