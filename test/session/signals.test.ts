import { expect, test } from "vitest";
import { call, inOrder, say, silence } from "../support/models.ts";
import { start } from "../support/start.ts";

const reads = (count: number) =>
	Array.from({ length: count }, (_, limit) => call("read", { path: "README.md", limit: limit + 1 }));

test.for([
	["", 0],
	["maxBehind: 3", 1],
	["reviewInterval: 3", 1],
	["maxBehind: 3\nreviewReads: off", 0],
])("with %j, four turns of reading start %i reviews", async ([watchdog, reviews]) => {
	const { pi, P, A } = await start({ watchdog });
	A.answers(silence);
	await pi.prompt("look around");
	await P.replies(...reads(4));
	const last = await P.next();
	await pi.reaches({ reviews, unseen: 4 - 3 * reviews });
	last.reply(say("seen"));
	await pi.reaches({ reviews: reviews + 1 });
	expect(A.requests.at(-1).text.match(/^read\(README/gm)).toHaveLength(4);
});

test("a loop starts a review at once, which is told of it, and why names it", async () => {
	const { pi, P, A } = await start({ watchdog: "maxBehind: 50" });
	await pi.prompt("go");
	await P.replies(...[1, 2, 3].flatMap(() => reads(1)));
	expect((await A.replies(silence)).last).toContain("[noticed: one read call has given the same result 3 times]");
	await pi.reaches({ reviews: 1 });
	expect(await pi.command("/advisor why r1")).toContain("because of a signal: the agent was in a loop");
	A.answers(silence);
	P.answers(inOrder(say("done")));
	await pi.settled();
});
