/** Which channel a note takes. test/contract shows that each channel works in each host. */
import { expect, test } from "vitest";
import { advise, say, silence, step } from "../support/models.ts";
import { EVERY_TURN, NO_HOLD, start } from "../support/start.ts";

test("a held note that the next review passes over is dropped, and a reworded one is not held again", async () => {
	const { pi, P, A } = await start({ watchdog: EVERY_TURN });
	await pi.prompt("go");
	await P.replies(step());
	await A.replies(advise("concern", "first worry"), advise("concern", "second worry"), silence);
	await pi.reaches({ held: 2 });
	await P.replies(step());
	await A.replies(advise("concern", "the second, in other words"), silence);
	await pi.reaches({ reviews: 2 });
	A.answers(silence);
	await P.replies(step(), say("done"));
	await pi.settled();
	expect(await pi.delivered()).toEqual(["steer concern: the second, in other words"]);
	expect(pi.state()).toMatchObject({ inbox: 0, held: 0 });
});

test("while immune, a concern is an aside and a blocker still steers", async () => {
	const { pi, P, A } = await start({ watchdog: EVERY_TURN, json: NO_HOLD });
	await pi.prompt("go");
	await P.replies(step());
	for (const [index, note] of [
		advise("concern", "one"),
		advise("concern", "two"),
		advise("blocker", "three"),
	].entries()) {
		await A.replies(note, silence);
		await pi.reaches({ reviews: index + 1 });
		await P.replies(step());
	}
	await P.replies(say("done"));
	await pi.settled();
	expect(await pi.delivered()).toEqual(["steer concern: one", "aside concern: two", "steer blocker: three"]);
});

test("three nits, a blocker and then a 429: the blocker arrives, and every reply was true", async () => {
	const { pi, P, A } = await start({ watchdog: EVERY_TURN });
	await pi.prompt("go");
	await P.replies(step());
	await A.replies(advise("nit", "one"), advise("nit", "two"), advise("nit", "three"), advise("nit", "four"));
	expect((await A.replies(advise("blocker", "the big one"))).last).toMatch(
		/Not accepted: you may raise no more notes.*3 of 3 used/s,
	);
	const told = (await A.replies({ status: 429, error: "rate limit" })).last;
	expect(told).toMatch(
		/Accepted \(n5, pending; the next update will ask.*It displaced n2.*Pending:\nn3 nit.*n4 nit.*n5 blocker/s,
	);
	await A.replies(advise("blocker", "the big one"), silence);
	await pi.reaches({ reviews: 1 });
	A.answers(silence);
	await P.replies(step(), say("done"));
	await pi.settled();
	expect(await pi.delivered()).toEqual(["aside nit: two", "aside nit: three", "steer blocker: the big one"]);
});

test("syncBacklog pauses at one count and resumes at another", async () => {
	const { pi, P, A } = await start({ watchdog: `${EVERY_TURN}syncBacklog: { pauseAt: 3, resumeAt: 0 }` });
	await pi.prompt("go");
	await P.replies(step(), step(), step());
	await pi.reaches({ primaryWaits: true });
	await A.replies(silence);
	await pi.reaches({ primaryWaits: true, reviews: 1 });
	expect(P.requests).toHaveLength(3);
	await A.replies(silence);
	await P.next();
});
