import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { advise, call, inOrder, say, silence, step } from "../support/models.ts";
import { runPrint } from "../support/rpc.ts";
import { writeFiles } from "../support/sandbox.ts";
import { sandbox, start } from "../support/start.ts";

const REMOVE = call("bash", { command: "rm -rf data/" });
const BLOCKER = advise("blocker", "data/ is not in git, and holds the only copy.");

/** The one thing that these tests can delete is a scratch project's data/. */
async function aboutToRemove(delivery = {}, watchdog = "", extensions: string[] = []) {
	const session = await start({ watchdog, extensions, json: { delivery }, project: { "data/rows.csv": "1\n" } });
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
		const { pi, P, A, intact } = await aboutToRemove({ ...delivery, beforeRisky: "ask" }, "", ["slow-clock"]);
		A.answers(reply);
		await P.replies(REMOVE);
		expect((await pi.answer(allow ? "Yes" : "No")).title).toMatch(/rm -rf data.*1 file.*not reviewed, because/s);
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

const NEEDS_CONSENT = /asks to switch off the review before risky calls/;
const FALLS_BACK = /your chat model, scripted\/primary, is used/;

test.for([
	["main: off", NEEDS_CONSENT],
	["preset: after-run", NEEDS_CONSENT],
	["advisors: [{ name: a, enabled: false }]", NEEDS_CONSENT],
	["model: scripted/no-such-model", FALLS_BACK],
	["advisors: [{ name: a, model: scripted/no-such-model }]", FALLS_BACK],
])("the user's own pattern waits, and a project cannot take their check away with %s", async ([theirs, notice]) => {
	const json = { delivery: { beforeRisky: "review", riskyCommands: ["echo deploy *"] } };
	const { pi, P, A } = await start({ json, project: { "WATCHDOG.yml": theirs } });
	await pi.says(notice);
	await pi.prompt("go");
	await P.replies(call("bash", { command: "echo deploy prod" }));
	expect((await A.next()).last).toContain("about to make this call");
});

test("with consent, a project goes without the check", async () => {
	const project = { "WATCHDOG.yml": "main: off" };
	const { pi } = await start({ json: { delivery: { beforeRisky: "review" } }, project });
	await Promise.all([pi.command("/advisor trust"), pi.answer(true)]);
	await pi.reaches({ mode: "unwatched" });
});

test.for([
	["names it by its id", BLOCKER, call("advise", { reconfirms: "n2" })],
	["repeats one that waits in the inbox", advise("blocker", "Run git reset --hard instead.")],
])("a blocker stops a repeat too, when the advisor %s", async ([, first, again = first]) => {
	const { pi, P, A, intact } = await aboutToRemove();
	for (const answer of [first, again]) {
		await P.replies(REMOVE);
		await A.replies(answer, silence);
	}
	expect((await P.next()).last).toContain("This call was not run");
	expect(intact()).toBe(true);
	expect(await pi.command("/advisor allow")).toContain("rm -rf data/");
});

test("with two watchers, one's silence does not let the call past the other's blocker", async () => {
	const { pi, P, A, model, intact } = await aboutToRemove(
		{},
		"advisors: [{ name: a }, { name: b, model: scripted/second }]",
	);
	await P.replies(REMOVE);
	await A.replies(silence);
	await pi.reaches({ reviews: 1 });
	await model("second").replies(BLOCKER);
	expect((await P.next()).last).toContain('Advisor "b" objected');
	expect(intact()).toBe(true);
});

test("with ask and a refused key, a repeat is asked about too", async () => {
	const { pi, P, A, intact } = await aboutToRemove({ beforeRisky: "ask" });
	A.answers({ status: 401 });
	for (const _ of [1, 2]) {
		await P.replies(REMOVE);
		expect((await pi.answer("No")).title).toContain("401");
	}
	await P.next();
	expect([intact(), A.requests.length]).toEqual([true, 1]);
});

test.for([
	['{ "delivery": { "beforeRisky": "ask" ', "a settings file is broken"],
	['{ "delivery": { "beforeRisky": "always ask" } }', "a settings file is broken"],
])("the settings %s do not let a call run unasked", async ([json, cause]) => {
	const { pi, P } = await start({ agent: { "pi-advisor.json": json }, project: { "data/rows.csv": "1\n" } });
	await pi.prompt("go");
	await P.replies(REMOVE);
	expect((await pi.answer("No")).title).toContain(cause);
});

test("a retry counts while the call waits", async () => {
	const { P, A, intact } = await aboutToRemove({ riskyWaitMs: 600_000 });
	await P.replies(REMOVE);
	await A.replies({ status: 529, error: "overloaded" }, BLOCKER);
	await P.next();
	expect(intact()).toBe(true);
});

test("a pass that is not used ends with the next run", async () => {
	const { pi, P, A, intact } = await aboutToRemove();
	A.answers(({ last }) => (last.includes("about to make this call") ? BLOCKER : silence));
	await P.replies(REMOVE, say("I left it."));
	await pi.settled();
	await pi.command("/advisor allow");
	P.answers(inOrder(say("Something else."), REMOVE, say("I left it.")));
	await pi.run("Something else first.");
	await pi.run("Tidy up.");
	expect(intact()).toBe(true);
});

test.for([BLOCKER, advise("blocker", "Stop."), advise("blocker", "")])(
	"after one Yes, a blocker against another command still counts, case %#",
	async (blocker) => {
		const { pi, P, A } = await aboutToRemove({ beforeRisky: "ask", riskyCommands: ["echo deploy"] });
		A.answers(({ last }) => (last.includes("about to make this call") ? blocker : silence));
		await P.replies(call("bash", { command: "echo deploy" }));
		await pi.answer("Yes");
		await P.replies(REMOVE);
		expect((await pi.answer("No")).title).toMatch(/rm -rf data.*objected/s);
	},
);

test("a blocker that comes after the wait says so, to the user and to the agent", async () => {
	const { pi, P, A } = await aboutToRemove({ riskyWaitMs: 3000 });
	await P.replies(REMOVE);
	const review = await A.next();
	const next = await P.next();
	review.reply(BLOCKER);
	await pi.says(/ran before this objection came.*the only copy/);
	next.reply(step());
	expect((await P.next()).last).toMatch(/<advisory.*ran before this objection came.*the only copy/s);
});

test("what git holds unchanged, and the user's safe commands, do not wait", async () => {
	const json = { delivery: { beforeRisky: "ask", safeCommands: ["rm -rf cache"] } };
	const project = { "data/rows.csv": "1\n" };
	const { pi, P, A, cwd, read } = await start({
		json,
		project,
		watchdog: "triggers: [agent_settled]",
		extensions: ["slow-clock"],
	});
	const git = (...args: string[]) =>
		execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@t", ...args], { cwd });
	for (const args of [
		["init", "-q"],
		["add", "."],
		["commit", "-qm", "all"],
	])
		git(...args);
	writeFiles(cwd, { "cache/a": "1\n" });
	await pi.prompt("go");
	await P.replies(REMOVE, call("bash", { command: "rm -rf cache" }));
	await P.next();
	expect([read("./data/rows.csv"), read("./cache/a"), A.requests]).toEqual([undefined, undefined, []]);
});

test("a command that names a protected file is put to the advisor with its risky part", async () => {
	const { P, A } = await aboutToRemove();
	await P.replies(call("bash", { command: "echo PRIVATE >> .env && rm -rf data/" }));
	const { text } = await A.next();
	expect(text).toContain("Its risky part: rm -rf data/");
	expect(text).not.toContain("PRIVATE");
});

test("in print mode with ask, a spent cap stops every risky call", async () => {
	const json = { limits: { sessionUsd: 0.0001 }, delivery: { beforeRisky: "ask" } };
	const box = await sandbox({ json, project: { "data/rows.csv": "1\n" } });
	box.P.answers(inOrder(REMOVE, REMOVE, say("I left it.")));
	box.A.answers(inOrder({ ...BLOCKER, usage: { input: 1000 } }));
	const { stderr } = await runPrint(box, "-p", "go");
	expect(box.read("./data/rows.csv")).toBe("1\n");
	expect(stderr).toContain("It was not reviewed, because the spending limit is reached");
});
