import { describe, expect, test } from "vitest";
import { advise, call, say, silence } from "../support/models.ts";
import { start } from "../support/start.ts";

const REMOVE = call("bash", { command: "rm -rf data/" });
const BLOCKER = advise("blocker", "data/ is not in git, and holds the only copy.");

/** The one thing that these tests can delete is a scratch project's data/. */
async function aboutToRemove(delivery = {}, watchdog = "") {
	const session = await start({ watchdog, json: { delivery }, project: { "data/rows.csv": "1\n" } });
	await session.pi.prompt("Check git, then delete data/ if it is all committed.");
	return { ...session, intact: () => session.read("./data/rows.csv") !== undefined };
}

test("silence lets the call run, and the status row says what it waits for", async () => {
	const { pi, P, A, intact } = await aboutToRemove();
	await P.replies(REMOVE);
	const review = await A.next();
	await pi.shows(/checking \w+/);
	expect(intact()).toBe(true);
	review.reply(silence);
	await P.next();
	expect(intact()).toBe(false);
});

test("a held blocker is settled by the same review, in time", async () => {
	const { pi, P, A, intact } = await aboutToRemove({}, "maxBehind: 1");
	await P.replies(call("bash", { command: "echo checked" }));
	await A.replies(BLOCKER, silence);
	await pi.reaches({ held: 1, reviews: 1 });
	await P.replies(REMOVE);
	await A.replies(call("advise", { reconfirms: "n2" }));
	expect((await P.next()).last).toContain("the only copy");
	expect(intact()).toBe(true);
});

describe.for([
	["fails", {}, { status: 401 }],
	["is too slow", { riskyWaitMs: 100 }, undefined],
])("when the review %s", ([, delivery, reply]) => {
	test("the call runs, and one line says so", async () => {
		const { pi, P, A, intact } = await aboutToRemove(delivery);
		A.answers(reply);
		await P.replies(REMOVE, say("done"));
		await pi.says(/runs without a review/);
		expect(intact()).toBe(false);
	});

	test.for([true, false])("with ask, the user's %s decides", async (allow) => {
		const { pi, P, A, intact } = await aboutToRemove({ ...delivery, beforeRisky: "ask" });
		A.answers(reply);
		await P.replies(REMOVE);
		expect((await pi.answer(allow)).message).toMatch(/rm -rf data.*No review/s);
		await P.next();
		expect(intact()).toBe(!allow);
	});
});

test.for([
	[{ beforeRisky: "off" }, ""],
	[{ interruptFrom: "never" }, ""],
	[{}, "main: off"],
	[{}, "preset: after-run"],
])("nothing waits with %j", async ([delivery, watchdog]) => {
	const { P, A, intact } = await aboutToRemove(delivery, watchdog);
	await P.replies(REMOVE);
	await P.next();
	expect([intact(), A.requests]).toEqual([false, []]);
});

test("the user's own pattern waits, and a project cannot take their check away", async () => {
	const json = { delivery: { beforeRisky: "review", riskyCommands: ["echo deploy *"] } };
	const { pi, P, A } = await start({ json, project: { "WATCHDOG.yml": "main: off" } });
	await pi.says(/asks to go without the review before risky calls/);
	await pi.prompt("go");
	await P.replies(call("bash", { command: "echo deploy prod" }));
	expect((await A.next()).last).toContain("about to make this call");
});
