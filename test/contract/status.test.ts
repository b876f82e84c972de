import { expect, test } from "vitest";
import { advise, say, silence } from "../support/models.ts";
import { start, startIn } from "../support/start.ts";

async function resumed(json = {}) {
	const { pi, P, A, box } = await start({ json });
	P.answers(say("done"));
	await pi.run("first");
	await A.replies(advise("concern", "no migration"), silence);
	await pi.reaches({ reviews: 1 });
	await pi.quit();
	return { pi: await startIn(box, ["--continue"]), A };
}

test("after a restart, status still counts the reviews behind its cost, and tells of the last one", async () => {
	const { pi, A } = await resumed();
	const status = await pi.command("/advisor status");
	expect(status).toMatch(/1 review, 2 requests, 1 tool call\n {2}last review, r1, \w+ ago: raised concern n2\n/);
	expect(status).toContain("already includes what advisors spent");
	await pi.run("second");
	await A.replies({ text: "ok", usage: { input: 7000, output: 30 } });
	await pi.reports(/2 reviews, 3 requests, 1 tool call\n.*: no new note\n.* 7k in, 30 out/);
});

test("without a journal, status says that its counts begin later than its cost", async () => {
	const { pi } = await resumed({ journal: { enabled: false } });
	expect(await pi.command("/advisor status")).toMatch(
		/0 tool calls in the last \w+ \(the journal goes back no further/,
	);
});
