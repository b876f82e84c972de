/** `delivery.beforeCommit`. The only git here is a stand-in on the PATH, which notes its arguments. */
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { advise, call, say, silence, step } from "../support/models.ts";
import { EVERY_TURN, start } from "../support/start.ts";

const COMMIT = call("bash", { command: "./git -C . commit -m 'Round prices'" });
const CONCERN = advise("concern", "0.5 is rounded down.");

async function working(beforeCommit?: string, watchdog = EVERY_TURN) {
	const project = { git: '#!/bin/sh\necho "$3" >> ran\n' };
	const session = await start({ watchdog, json: { delivery: { beforeCommit } }, project, extensions: ["slow-clock"] });
	chmodSync(join(session.cwd, "git"), 0o755);
	await session.pi.prompt("Round the prices, and commit.");
	await session.P.replies(step());
	return { ...session, commits: () => session.read("./ran") };
}

/** The review of the first turn raises a concern while the agent takes a second, so the note is held for another review. */
async function withHeldNote(beforeCommit?: string) {
	const session = await working(beforeCommit);
	const { pi, P, A } = session;
	const review = await A.next();
	await P.replies(step("more"));
	const next = await P.next();
	review.reply(CONCERN);
	await A.replies(silence);
	await pi.reaches({ held: 1 });
	const reconfirmation = await A.next();
	next.reply(COMMIT);
	return { ...session, reconfirmation };
}

test("a commit waits for a held note, is refused once with it, and then runs", async () => {
	const { pi, P, A, commits, reconfirmation } = await withHeldNote();
	await pi.shows(/a commit waits/);
	reconfirmation.reply(CONCERN);
	A.answers(silence);
	const refused = await P.next();
	expect(refused.last).toMatch(/not run yet.*\nThe advisor objected: 0\.5 is rounded down\.$/s);
	expect(commits()).toBeUndefined();
	refused.reply(COMMIT);
	const { text } = await P.replies(say("Done."));
	await pi.settled();
	expect(commits()).toBe("commit\n");
	expect(text.match(/rounded down/g)).toHaveLength(1);
	expect(await pi.command("/advisor allow")).toMatch(/No refused call/);
});

test("it runs when the note is dropped", async () => {
	const { pi, P, A, commits, reconfirmation } = await withHeldNote();
	await pi.shows(/a commit waits/);
	reconfirmation.reply(silence);
	A.answers(silence);
	expect((await P.replies(say("Done."))).text).not.toContain("rounded down");
	expect(commits()).toBe("commit\n");
});

test("a note stands when the review that should confirm it fails", async () => {
	const { P, commits, reconfirmation } = await withHeldNote();
	reconfirmation.reply({ status: 401 });
	expect((await P.replies(say("I will look."))).last).toContain("rounded down");
	expect(commits()).toBeUndefined();
});

test.for([
	["off", () => withHeldNote("off")],
	["pending, with no note", () => working().then(async (session) => (await session.P.replies(COMMIT)) && session)],
] as const)("%s does not wait for the review under way", async ([, begin]) => {
	const { P, commits } = await begin();
	await P.replies(say("Done."));
	expect(commits()).toBe("commit\n");
});

test("review has unreviewed work reviewed first, and says so when it cannot", async () => {
	const { pi, P, A, commits } = await working("review", "maxBehind: 20");
	await P.replies(COMMIT);
	const review = await A.next();
	expect(commits()).toBeUndefined();
	review.reply({ status: 401, error: "bad key" });
	await P.replies(say("Done."));
	expect(commits()).toBe("commit\n");
	await pi.says(/\(a commit\) runs without a review, because the review failed: 401/);
});
