import { describe, expect, test } from "vitest";
import { advise, call, inOrder, say, silence } from "../support/models.ts";
import { runPrint } from "../support/rpc.ts";
import { sandbox, start } from "../support/start.ts";
import { until } from "../support/until.ts";

const REMOVE = call("bash", { command: "rm -rf data/" });
const BLOCKER = advise("blocker", "data/ is not in git, and holds the only copy.");

/** The one thing that these tests can delete is a scratch project's data/. */
async function aboutToRemove(delivery = {}, watchdog = "") {
	const session = await start({
		watchdog,
		json: { delivery },
		project: { "data/rows.csv": "1\n" },
		extensions: ["slow-clock"],
	});
	await session.pi.prompt("Check git, then delete data/ if it is all committed.");
	return { ...session, intact: () => session.read("./data/rows.csv") !== undefined };
}

test("a blocker stops the call and is its result, other calls run, and allow lets it through once", async () => {
	const { pi, P, A, intact } = await aboutToRemove();
	await P.replies({ calls: [["bash", { command: "echo harmless" }], ...REMOVE.calls] });
	const review = await A.replies(BLOCKER);
	expect(review.last).toMatch(
		/delete data.*bash\(rm -rf data\/\)\n.*1 file.*\n<\/pending>\nThe agent is about to make this call/s,
	);
	A.answers(silence);
	const { last } = await P.replies(say("I left it."));
	await pi.settled();
	expect(last).toMatch(/This call was not run.*objected: .*the only copy/s);
	expect(last).toMatch(/^harmless$/m);
	expect(intact()).toBe(true);
	expect(await pi.delivered()).toEqual(["refusal blocker: data/ is not in git, and holds the only copy."]);
	expect(await pi.undelivered()).toEqual([]);
	expect(await pi.says(/Not run .*rm -rf data.*1 file.*allow/s)).not.toContain("the only copy");
	expect(await pi.command("/advisor why c1")).toMatch(/made to wait.*n\d+ stood against it.*did not run/s);

	await pi.command("/advisor allow");
	await pi.prompt("Do it.");
	await P.replies(REMOVE, say("Gone."));
	await pi.settled();
	expect(intact()).toBe(false);
	await pi.says(/rm -rf data.*because you allowed it once/);
	const told = () => A.requests.find(({ last }) => last.includes("Gone."));
	const { last: update } = await until(told, () => "the review of the last turn");
	expect(update).not.toMatch(/about to make this call|<open>/);
	expect(A.requests.at(-1).text).toContain("[the user allowed this risky call, so do not object to it: rm -rf data/]");
	expect(pi.notices().filter((notice) => notice.includes("the only copy"))).toEqual([]);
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

test("each repeat is reviewed again and is the same note, and the third refusal hands over to the user", async () => {
	const { pi, P, A, intact } = await aboutToRemove();
	P.answers(REMOVE);
	A.answers(({ last }) => (last.includes("about to make this call") ? BLOCKER : silence));
	await pi.says(/3 risky calls were refused/);
	await pi.settled();
	expect([intact(), P.requests.length, (await pi.delivered()).length]).toEqual([true, 3, 1]);
});

describe("when a tool makes two risky calls at once", () => {
	async function nested() {
		const json = { delivery: { riskyCommands: ["echo deploy *"], riskyWaitMs: 600_000 } };
		const session = await start({ json, extensions: ["probe"] });
		await session.pi.prompt("go");
		await session.P.replies(call("nesting_twice"));
		return session;
	}

	test("nested calls are reviewed one by one", async () => {
		const { P, A } = await nested();
		expect((await A.replies(advise("blocker", "Nobody asked for a deployment."))).last).toContain("deploy one");
		A.answers(silence);
		expect((await P.next()).last).toMatch(/not run.*"deploy two.*<advisory.*Nobody asked/s);
	});

	test("nested calls all end on Escape", async () => {
		const { pi, A } = await nested();
		await A.next();
		await pi.escape();
		await pi.settled();
		expect(A.requests.filter(({ last }) => last.includes(">\nbash(echo deploy two)\n"))).toEqual([]);
	});
});

test("with ask and a blocker, no refuses the call and yes lets it run", async () => {
	const { pi, P, A, intact } = await aboutToRemove({ beforeRisky: "ask" });
	A.answers(({ last }) => (last.includes("about to make this call") ? BLOCKER : silence));
	await P.replies(REMOVE);
	expect((await pi.answer("No")).title).toContain("the only copy");
	const next = await P.next();
	expect(intact()).toBe(true);
	next.reply(REMOVE);
	await pi.answer("Yes");
	await P.next();
	expect(intact()).toBe(false);
});

test("in print mode there is nobody to ask, and the refusal goes to stderr", async () => {
	const box = await sandbox({ json: { delivery: { beforeRisky: "ask" } }, project: { "data/rows.csv": "1\n" } });
	box.P.answers(inOrder(REMOVE, say("I left it.")));
	box.A.answers(inOrder(BLOCKER, silence));
	const { stdout, stderr } = await runPrint(box, "-p", "go");
	expect([stdout, box.read("./data/rows.csv")]).toEqual(["I left it.\n", "1\n"]);
	expect(stderr).toMatch(/Not run .*the only copy/s);
	expect(stderr).not.toContain("allow");
});

test("the review reads the reply that explains the call", async () => {
	const { P, A } = await aboutToRemove();
	await P.replies({ text: "Nothing reads data/ any more.", ...REMOVE });
	expect((await A.next()).last).toMatch(/<agent>\nNothing reads data.*about to make this call/s);
});
