import { describe, expect, test } from "vitest";
import { advise, call, say, silence, step } from "../support/models.ts";
import { EVERY_TURN, start } from "../support/start.ts";

const LONG = `The migration drops the users table.\n${"It has the only copy of the addresses. ".repeat(45)}Back it up first.`;

/** Holds a note, and returns the request of the review that follows it. */
async function holding(severity: string, watchdog = EVERY_TURN, note = LONG, json = {}) {
	const session = await start({ watchdog, json });
	const { pi, P, A } = session;
	await pi.prompt("migrate");
	await P.replies(step("one"));
	await A.replies(advise(severity, note, { ShortTitle: "Data loss" }), silence);
	await pi.reaches({ reviews: 1 });
	await P.replies(step("two"));
	return { ...session, request: await A.next() };
}

describe("a held note", () => {
	test("is shown whole with the question, and reaches the agent when the model does as the question says", async () => {
		const { pi, P, A, request } = await holding("concern");
		expect(request.last).toContain(`Data loss\n${LONG}`);
		const [, tool, args] = /Does it still apply.*call (\w+) with (\{.*?\})/.exec(request.last);
		request.reply(call(tool, JSON.parse(args)));
		expect((await A.replies(silence)).last).toContain("Reconfirmed (n2");
		await pi.reaches({ reviews: 2 });
		A.answers(silence);
		await P.replies(step("three"));
		expect((await P.replies(say("done"))).last).toContain("Back it up first.");
		expect(await pi.delivered()).toEqual([`steer concern: ${LONG}`]);
	});

	test("outlives the silence of a review that had no room to show it", async () => {
		const huge = "A long finding. ".repeat(500);
		const { pi, request } = await holding("concern", `${EVERY_TURN}contextTokens: 5000\n`, huge, {
			limits: { noteChars: 8000 },
		});
		expect(request.last).not.toContain("Does it still apply");
		request.reply(silence);
		await pi.reaches({ reviews: 2 });
		expect(await pi.command("/advisor why n2")).toContain("had no room to show it whole");
	});

	test("that is a blocker is not dropped without a word", async () => {
		const { pi, request } = await holding("blocker");
		request.reply(silence);
		expect(await pi.says(/Blocker n2/)).toMatch(
			/Blocker n2 was dropped, because the advisor did not stand by it on a second look: Data loss$/,
		);
	});

	test("goes to the inbox as unconfirmed if the user stopped the agent", async () => {
		const { pi, P, A, request } = await holding("concern");
		await P.next();
		await pi.escape();
		await pi.settled();
		A.answers(silence);
		request.reply(silence);
		await pi.reaches({ inbox: 1 });
		expect((await pi.snapshots()).at(-1).notes).toMatchObject([{ id: "n2", unconfirmed: true }]);
	});
});
