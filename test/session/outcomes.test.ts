import { expect, test } from "vitest";
import { advise, call, say, silence } from "../support/models.ts";
import { EVERY_TURN, NO_HOLD, start } from "../support/start.ts";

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
		/last 7 days.*The advisor on scripted\/primary\n {2}(\$[\d.]+) · 3 reviews · \1 for each fix\n {2}1 concern: 1 fixed \(says the advisor\)/s,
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
	expect(await pi.command("/advisor inbox")).toContain("n2 concern · being rechecked: No backup.");
	await pi.command("/advisor deliver N2");
	await P.replies(STEP);
	expect((await P.next()).last).toContain("No backup.");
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
