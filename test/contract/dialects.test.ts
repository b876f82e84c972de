/** The host writes the requests, so only the real one shows whether a provider would take them. */
import { expect, test } from "vitest";
import { playMixedSession } from "../support/dialects/mixed-session.ts";
import { startOn } from "../support/dialects/start.ts";
import { say, silence } from "../support/models.ts";

test("a long mixed session on Anthropic has no refused request", () => playMixedSession("anthropic"));

test("a request that times out is paid for", async () => {
	const { pi, P, A } = await startOn("anthropic", {
		watchdog: "model: scripted/advisor",
		json: { limits: { reviewTimeoutMs: 2000, sessionUsd: 0.05 } },
	});
	P.answers(say("done"));
	A.answers({ ...silence, stall: true, usage: { input: 60_000 } });
	await pi.run("go");
	await pi.reaches({ phases: ["out_of_budget"] });
	expect(pi.state().spentUsd).toBeCloseTo(0.06);
	expect(A.requests).toHaveLength(1);
});
