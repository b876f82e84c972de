/** Runs from the chart's decision to their result, through the ports. */
import { expect, test } from "vitest";
import { assembled, calls, fails, says } from "../support/ports.ts";

type Parts = Awaited<ReturnType<typeof assembled>>;

/** Tells the charts of a prompt and the agent's answer, and waits for the run that follows. */
function answered({ core, work, nextEnding }: Parts, answer?: string) {
	const ending = nextEnding();
	if (answer) work.user("go").agent(answer);
	core.dispatch({ type: "user.prompted" });
	core.dispatch({ type: "turn.started" });
	core.dispatch({ type: "message.seen", from: "primary" });
	core.dispatch({ type: "turn.ended", outcome: "completed", final: true, toolFailed: false });
	core.dispatch({ type: "primary.settled" });
	return ending;
}

const reviewsOf = ({ core }: Parts) => core.view().watchers[0].reviews;

test("a review's note reaches the charts, and the next review continues its conversation", async () => {
	const parts = await assembled();
	parts.replies(calls("advise", { note: "The test is missing." }), says("ok"), says("ok"));
	expect(await answered(parts, "first answer")).toMatchObject({
		plan: { purpose: "review" },
		outcome: { status: "completed" },
	});
	expect(parts.core.view().inbox).toMatchObject([{ text: "The test is missing." }]);
	parts.core.dispatch({ type: "user.dismissed" });
	await answered(parts, "second answer");
	expect(parts.requests[2].slice(0, 3)).toEqual(parts.requests[1]);
	expect(parts.requests[2].at(-1)).toMatch(/^(?!.*first answer).*second answer/s);
	expect(reviewsOf(parts)).toBe(2);
});

test("a failed review remembers nothing, so the next one is shown its work", async () => {
	const parts = await assembled();
	parts.replies(fails("401 invalid key"), says("ok"));
	expect(await answered(parts, "first answer")).toMatchObject({ outcome: { status: "failed" }, result: undefined });
	expect([parts.runs.cursorOf("default").position(), parts.runs.historySize("default").messages]).toEqual([null, 0]);
	await answered(parts, "second answer");
	expect(parts.requests.flat().at(-1)).toContain("first answer");
});

test.for([
	["nothing new", "", undefined],
	["a short run under the after-run preset", "preset: after-run\nmodel: faux/model", "short"],
] as const)("a review of %s is skipped, costs nothing, and is not counted", async ([, watchdog, answer]) => {
	const parts = await assembled({ watchdog });
	expect(await answered(parts, answer)).toMatchObject({ outcome: { status: "skipped" } });
	expect([parts.requests, reviewsOf(parts)]).toEqual([[], 0]);
});

test("after-run is a kind of its own, whose notes come as a list in the answer", async () => {
	const parts = await assembled({ watchdog: "preset: after-run\nmodel: faux/model" });
	parts.replies(says('[{ "severity": "concern", "note": "No migration." }]'));
	expect(await answered(parts, "a long answer ".repeat(30))).toMatchObject({ plan: { purpose: "after-run" } });
	expect(parts.core.view().inbox).toMatchObject([{ severity: "concern", text: "No migration." }]);
});
