/**
 * Oh My Pi abandons a handler after 30 s. That is the host's own clock, so only time can show what holds. The scenarios
 * are one test so that they share one wait, and the config starts this file first so that the others run meanwhile.
 */
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { advise, inOrder, say, silence } from "../support/models.ts";
import { runPrint } from "../support/rpc.ts";
import { sandbox, start } from "../support/start.ts";
import { until } from "../support/until.ts";

async function theLastWaitEndsInTimeAndTheNoteArrives() {
	const { pi, P, A } = await start({ json: { delivery: { catchUpBlock: { enabled: true, baseMs: 120_000 } } } });
	P.answers(say("done"));
	await pi.prompt("go");
	await pi.reaches({ primaryWaits: true });
	const from = Date.now();
	await pi.settled();
	expect(Date.now() - from).toBeLessThan(30_000);
	await pi.says(/waits 25 s at most/);
	await A.replies(advise("concern", "slow but kept"), silence);
	await pi.reaches({ inbox: 1 });
}

async function printModeGivesUpInTime() {
	const box = await sandbox();
	box.P.answers(say("the answer"));
	expect(await runPrint(box, "-p", "go")).toMatchObject({ stdout: "the answer\n", code: 0 });
	expect(await until(() => box.A.requests[0]?.dropped)).toBe(true);
}

async function advisorWaitOutlastsTheLimit() {
	const box = await sandbox();
	box.P.answers(inOrder(say("first answer"), say("fixed answer")));
	const printed = runPrint(box, "--advisor-wait", "-p", "go");
	const review = await box.A.next();
	await setTimeout(32_000);
	box.A.answers(silence);
	review.reply(advise("concern", "no migration"));
	expect(await printed).toMatchObject({ stdout: "fixed answer\n", code: 0 });
}

test("our waits end before the host's limit on handlers, except --advisor-wait, which outlasts it", async () => {
	await Promise.all([
		theLastWaitEndsInTimeAndTheNoteArrives(),
		printModeGivesUpInTime(),
		advisorWaitOutlastsTheLimit(),
	]);
});
