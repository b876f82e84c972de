/** What someone meets who arrives with another advisor's files and habits. */
import { expect, test } from "vitest";
import { say, silence } from "../support/models.ts";
import { start } from "../support/start.ts";

test("Oh My Pi's agent-end with an interval of 3 reviews every third run, and sees all three", async () => {
	const watchdog = "advisors:\n  - name: a\n    reviewMode: agent-end\n    reviewInterval: 3\n";
	const { pi, P, A } = await start({ watchdog });
	P.answers(say("done"));
	A.answers(silence);
	for (const round of [1, 2]) {
		for (const name of ["first", "second"]) await pi.run(`${name} of ${round}`);
		expect(await pi.command("/advisor why review")).toMatch(/2 turns unseen.*3 runs have settled/);
		await pi.run(`third of ${round}`);
		await pi.reaches({ reviews: round, reviewing: false });
		expect(A.requests).toHaveLength(round);
		expect(A.requests.at(-1)?.last).toMatch(
			new RegExp(`first of ${round}.*second of ${round}.*third of ${round}`, "s"),
		);
	}
});
