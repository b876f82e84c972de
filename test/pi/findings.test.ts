/** No finding is lost on its way from the model to the agent. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { advise, call, inOrder, say, silence, step } from "../support/models.ts";
import { EVERY_TURN, start, startIn } from "../support/start.ts";
import { until } from "../support/until.ts";

const LONG = `The migration drops the users table.\n${"It has the only copy of the addresses. ".repeat(45)}Back it up first.`;

/** Holds a note, and returns the request of the review that follows it. */
async function holding(severity: string, watchdog = EVERY_TURN, note = LONG, json = {}) {
	const session = await start({ watchdog, json });
	const { pi, P, A } = session;
	await pi.prompt("migrate");
	await P.replies(step("one"));
	await A.replies(advise(severity, note, { ShortTitle: "Data loss" }), silence);
	await pi.shows(/1 review/);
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
		await pi.shows(/2 reviews/);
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
		await pi.shows(/2 reviews/);
		expect(await pi.command("/advisor why n2")).toContain("had no room to show it whole");
	});

	test("that is a blocker is not dropped without a word", async () => {
		const { pi, request } = await holding("blocker");
		request.reply(silence);
		expect(await pi.says(/Blocker n2/)).toMatch(/Blocker n2 was dropped, because \S+ did not confirm it: Data loss$/);
	});

	test("goes to the inbox as unconfirmed if the user stopped the agent", async () => {
		const { pi, P, A, request } = await holding("concern");
		await P.next();
		await pi.escape();
		await pi.settled();
		A.answers(silence);
		request.reply(silence);
		await pi.shows(/1 queued/);
		expect((await pi.snapshots()).at(-1).notes).toMatchObject([{ id: "n2", unconfirmed: true }]);
	});
});

describe("work whose review was in flight", () => {
	test.for(["a reload", "a kill"])("is reviewed after %s, once the user goes on", async (how) => {
		const { pi: first, box, P, A, agentDir } = await start({ extensions: ["probe"] });
		P.answers(inOrder(say("reviewed already"), step("unreviewed"), say("done")));
		await first.run("first");
		await A.replies(silence);
		await first.shows(/1 review/);
		await first.run("second");
		await A.next();
		if (how === "a reload") await first.prompt("/probe-reload");
		else await first.kill();
		const pi = how === "a reload" ? first : await startIn(box, ["--continue"]);
		await pi.says(/had not finished reviewing the last 2 turns/);
		expect(await pi.command("/advisor why")).toContain("none is due, with 2 turns unseen");
		expect(A.requests).toHaveLength(2);

		A.answers(silence);
		await pi.run("third");
		const { last } = await until(() => A.requests[2]);
		expect(last).toContain("echo unreviewed");
		expect(last).not.toContain("reviewed already");
		const folder = join(agentDir, "pi-advisor/backlog");
		await until(() => readdirSync(folder).length === 0);
		expect(await pi.snapshots()).toEqual([]);
	});
});

test("a note that is no text is refused, and null leaves an argument out", async () => {
	const { pi, P, A } = await start();
	P.answers(say("done"));
	await pi.run("go");
	const junk = [null, false, {}, [], "null"].map((note) => ["advise", { note }]);
	const sound = ["advise", { note: "the real one", severity: null, ShortTitle: null, reconfirms: null }];
	await A.replies({ calls: [...junk, sound, ["update_advice", { targetId: "n2", note: null }]] }, silence);
	await pi.shows(/1 review/);
	const { notes } = (await pi.snapshots()).at(-1);
	expect(notes.map(({ text, severity, title }) => [text, severity, title])).toEqual([
		["the real one", "nit", undefined],
	]);
});
