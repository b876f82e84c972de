import { expect, test } from "vitest";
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

test("a blocker stops the call and is its result, other calls run, and allow lets it through once", async () => {
	const { pi, P, A, intact } = await aboutToRemove();
	await P.replies({ calls: [["bash", { command: "echo harmless" }], ...REMOVE.calls] });
	const review = await A.replies(BLOCKER);
	expect(review.last).toMatch(/delete data.*bash\(rm -rf data\/\)\n<\/pending>\nThe agent is about to make this call/s);
	A.answers(silence);
	const { last } = await P.replies(say("I left it."));
	await pi.settled();
	expect(last).toMatch(/This call was not run.*<advisory.*the only copy/s);
	expect(last).toMatch(/^harmless$/m);
	expect(intact()).toBe(true);
	expect(await pi.delivered()).toEqual(["refusal blocker: data/ is not in git, and holds the only copy."]);
	expect(await pi.undelivered()).toEqual([]);
	await pi.says(/Not run .*rm -rf data.*allow/s);
	expect(await pi.command("/advisor why c1")).toMatch(/made to wait.*raised a blocker.*did not run/s);

	await pi.command("/advisor allow");
	A.answers(undefined);
	await pi.prompt("Do it.");
	await P.replies(REMOVE, say("Gone."));
	await pi.settled();
	expect(intact()).toBe(false);
});

test("Escape ends the wait, and the call does not run", async () => {
	const { pi, P, A, intact } = await aboutToRemove({ riskyWaitMs: 600_000 });
	await P.replies(REMOVE);
	await A.next();
	await pi.escape();
	await pi.settled();
	expect(intact()).toBe(true);
	expect(await pi.command("/advisor why c1")).toContain("It did not run, because the agent");
});

test("each repeat is reviewed again, and the third refusal hands over to the user", async () => {
	const { pi, P, A, intact } = await aboutToRemove();
	P.answers(REMOVE);
	A.answers(({ last }) => (last.includes("about to make this call") ? BLOCKER : silence));
	await pi.says(/3 risky calls were refused/);
	await pi.settled();
	expect([intact(), P.requests.length, (await pi.delivered()).length]).toEqual([true, 3, 3]);
});
