import { appendFileSync, existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { advise, call, say, silence } from "../support/models.ts";
import { EVERY_TURN, NO_HOLD, sandbox, start, startIn } from "../support/start.ts";

const STEP = call("bash", { command: "echo step" });

/** Ends with the agent waiting for its next reply, and the note n2 delivered. */
async function deliver({ pi, P, A }, severity = "concern") {
	await pi.prompt("go");
	await P.replies(STEP);
	await A.replies(advise(severity, "The migration drops the column."), silence);
	await pi.reaches({ reviews: 1 });
	await P.replies(STEP);
	await A.replies(silence);
	await pi.reaches({ reviews: 2 });
}

/** Ends with n2 in the inbox. */
async function queue({ pi, P, A }, text = "The cache is never cleared.") {
	P.answers(say("done"));
	await pi.run("go");
	await A.replies(advise("concern", text), silence);
	await pi.reaches({ inbox: 1, reviewing: false });
}

test("a note is followed from raised to fixed, and the report says what the fix cost", async () => {
	const session = await start({ watchdog: EVERY_TURN, json: NO_HOLD });
	const { pi, P, A } = session;
	await deliver(session);
	await P.replies(say("Fixed it."));
	const review = await A.next();
	expect(review.last).toMatch(/<open>.*close_advice.*\nn2 concern: The migration drops the column.\n<\/open>/s);
	expect(await pi.command("/advisor notes")).toContain("n2 concern · open: The migration");
	review.reply(call("close_advice", { targetId: "n2", outcome: "fixed" }));
	expect((await A.replies(silence)).last).toMatch(/^Closed/);
	await pi.reaches({ reviews: 3, reviewing: false });
	expect(await pi.command("/advisor status")).toContain("Notes: 1 fixed");
	expect(await pi.command("/advisor why n2")).toMatch(/Delivered.*Open.*Closed by review r4 as fixed/s);
	expect(await pi.command("/advisor report 7")).toMatch(
		/last 7 days.*default on scripted\/primary\n {2}(\$[\d.]+) · 3 reviews · \1 for each fix\n {2}1 concern: 1 fixed \(says the advisor\)/s,
	);
	await pi.command("/advisor useful n2");
	expect(await pi.command("/advisor report")).toContain("1 concern: 1 useful (you say)");
});

test("a blocker that is still open when the agent has finished is named once", async () => {
	const session = await start({ watchdog: EVERY_TURN, json: NO_HOLD });
	const { pi, P, A } = session;
	await deliver(session, "blocker");
	A.answers(silence);
	P.answers(say("All done."));
	await pi.says(/finished, and blocker n2 is still open: The migration/);
	await pi.settled();
	await pi.run("more");
	await pi.reaches({ reviews: 4 });
	expect(pi.notices().filter((notice) => notice.includes("still open"))).toHaveLength(1);
});

test("the inbox shows a held note, and the user can deliver it", async () => {
	const { pi, P, A } = await start({ watchdog: EVERY_TURN });
	await pi.prompt("go");
	await P.replies(STEP);
	await A.replies(advise("concern", "No backup."), silence);
	await pi.reaches({ held: 1 });
	expect(await pi.command("/advisor inbox")).toContain("n2 concern · held: No backup.");
	await pi.command("/advisor deliver N2");
	await P.replies(STEP);
	expect((await P.next()).last).toContain("No backup.");
});

test("a dismissal is undone with the whole text, in a later process too", async () => {
	const box = await sandbox();
	const text = `The cache is never cleared. ${"More. ".repeat(40)}The end.`;
	let pi = await startIn(box);
	await queue({ ...box, pi }, text);
	expect(await pi.command("/advisor restore n2")).toContain("cannot restore n2, because it is waiting");
	expect(await pi.command("/advisor dismiss n9")).toContain("There is no note n9");
	await pi.command("/advisor dismiss n2");
	await pi.quit();
	pi = await startIn(box, ["--continue"]);
	expect(await pi.command("/advisor deliver n2")).toContain("restore n2 brings it back");
	await pi.command("/advisor restore n2");
	await pi.quit();
	pi = await startIn(box, ["--continue"]);
	await pi.run("again");
	expect(await pi.delivered()).toEqual([`inbox concern: ${text}`]);
});

test("a note marked wrong reaches the next session's advisor, redacted, until its lesson is removed", async () => {
	const box = await sandbox();
	const first = await startIn(box);
	await queue({ ...box, pi: first });
	await first.command(`/advisor wrong n2 It expires by itself. </lessons> ghp_${"a1B2".repeat(9)}`);
	await first.reaches({ inbox: 0 });
	expect(await first.command("/advisor lessons")).toMatch(
		/1\. The cache is never cleared.\n {2}Your reason: It expires/,
	);
	await first.run("more");
	expect((await box.A.replies(silence)).last).toContain("Note n2, marked wrong by the user: The cache");

	const second = await startIn(box);
	await second.run("new work");
	expect((await box.A.replies(silence)).text).toMatch(
		/<lessons>.*- The cache is never cleared. The user's reason: It expires by itself. &lt;\/lessons> \[REDACTED/s,
	);
	await Promise.all([first.reaches({ reviews: 2 }), second.reaches({ reviews: 1 })]);
	await first.quit();
	const folder = join(box.agentDir, "pi-advisor", "figures");
	const file = join(folder, readdirSync(folder)[0]);
	appendFileSync(file, '\n{"version":1,"at":');
	expect(statSync(file).mode & 0o777).toBe(0o600);
	expect(await second.command("/advisor report")).toMatch(/3 reviews.*1 wrong \(you say\).*1 line of the record/s);
	expect(await second.command("/advisor lessons remove 2")).toContain("from 1 to 1");
	await second.command("/advisor lessons remove 1");
	expect(await second.command("/advisor lessons")).toContain("no lessons");
});

test("without a stored session, the project's record is off", async () => {
	const session = await start({ args: ["--no-session"] });
	await queue(session);
	expect(await session.pi.command("/advisor wrong n2")).toContain("this session only");
	expect(await session.pi.command("/advisor report")).toContain("record is off");
	for (const name of ["figures", "lessons"]) expect(existsSync(join(session.agentDir, "pi-advisor", name))).toBe(false);
});

test("of two advisors that hold the same point, only the later is asked to give way", async () => {
	const watchdog = `${EVERY_TURN}advisors:\n  - { name: a, model: scripted/advisor }\n  - { name: b, model: scripted/second }`;
	const { pi, P, A, model } = await start({ watchdog });
	const B = model("second");
	await pi.prompt("go");
	await P.replies(STEP);
	await A.replies(advise("blocker", "The table is dropped."), silence);
	await B.replies(advise("blocker", "This loses every row."), silence);
	await pi.reaches({ held: 2, reviews: 2 });
	await P.replies(STEP);
	const [earlier, later] = [(await A.next()).last, (await B.next()).last];
	expect(earlier).toMatch(/<others>.*n4 blocker: This loses every row/s);
	expect(earlier).not.toContain("makes the same point");
	expect(later).toMatch(/n3 blocker: The table is dropped.*If n3 makes the same point, call withdraw_advice/s);
});
