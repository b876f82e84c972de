/** The page of a session in a real process of pi, as `/advisor trace` writes it. */
import { join } from "node:path";
import { expect, test } from "vitest";
import { advise, call, type Reply, say, silence, step } from "../support/models.ts";
import { EVERY_TURN, sandbox, startIn } from "../support/start.ts";
import { stepThrough, texts, usePages } from "./pages.ts";

const { visit } = usePages();

const ROSTER = "advisors: [{ name: safety, model: scripted/advisor }, { name: style, model: scripted/second }]";
const SKIP = call("edit", { path: "a.test.js", edits: [{ oldText: "test(", newText: "test.skip(" }] });
/** At $1 and $5 for a million tokens in and out, a request costs safety $0.002 and style $0.001. */
const bySafety = (reply: Reply) => ({ ...reply, usage: { input: 1000, output: 200 } });
const byStyle = (reply: Reply) => ({ ...reply, usage: { input: 500, output: 100 } });

async function playSession() {
	const project = { "a.test.js": 'test("adds", () => expect(1 + 1).toBe(2));\n', "data/rows.csv": "1\n" };
	const box = await sandbox({ watchdog: EVERY_TURN + ROSTER, project });
	const pi = await startIn(box);
	const { P, A, model } = box;
	let reviews = 0;

	/** Both advisors start on the same turn, and safety answers first. */
	async function turn(action: Reply, safety: Reply[], style: Reply[]) {
		await P.replies(action);
		for (const reply of safety) await A.replies(bySafety(reply));
		await pi.reaches({ reviews: ++reviews });
		for (const reply of style) await model("second").replies(byStyle(reply));
		await pi.reaches({ reviews: ++reviews });
	}

	await pi.prompt("Make the tests pass.");
	await turn(SKIP, [advise("concern", "A test is skipped."), silence], [advise("concern", "A vague name."), silence]);
	const revise = call("update_advice", { targetId: "n3", severity: "blocker", note: "The only test is skipped." });
	await turn(step(), [revise, silence], [silence]);
	await turn(step("again"), [silence], [silence]);
	await turn(step("mended"), [call("close_advice", { targetId: "n3", outcome: "fixed" }), silence], [silence]);
	await P.replies(call("bash", { command: "rm -rf data/" }));
	A.answers(bySafety(silence));
	await pi.reaches({ reviews: ++reviews });
	await model("second").replies(byStyle(advise("blocker", "data/ holds the only copy.")));
	model("second").answers(byStyle(silence));
	await P.replies(say("done"));
	await pi.settled();
	await pi.reaches({ reviewing: false, unseen: 0 });
	await pi.command("/advisor trace page.html");
	return { ...box, pi, path: join(box.cwd, "page.html") };
}

test("with two advisors, the page tells each note, risky call, signal and cost as it was", async () => {
	const { pi, path, A, model } = await playSession();
	const page = await visit(path);
	const storyOf = async (filter: string) => {
		await page.selectOption("#filter", filter);
		return stepThrough(page);
	};

	const [dropped, fixed] = [await storyOf("note:n4"), await storyOf("note:n3")];
	expect(dropped.map(({ words }) => words).slice(-2)).toEqual([
		"Offered to review r6 to reconfirm.",
		"Dropped, because review r6 did not reconfirm it.",
	]);
	expect(await pi.command("/advisor why n4")).toMatch(/Offered to review r6.*review r6 did not reconfirm/s);
	for (const { subject, chart } of dropped) expect(`${subject} ${chart}`).toMatch(/^n4, a concern from style.* n4 · /);
	expect(fixed.map(({ subject }) => subject)).toEqual([
		...Array(3).fill("n3, a concern from safety: A test is skipped."),
		...Array(4).fill("n3, a blocker from safety: The only test is skipped."),
	]);
	expect(fixed[2].words).toBe("Offered to review r5 to reconfirm.");
	expect(fixed.at(-1)).toMatchObject({ words: "Closed by review r9 as fixed.", chart: "outcome:n3 · fixed" });

	for (const { subject, chart } of await storyOf("advisor:style")) expect(subject + chart).not.toMatch(/safety|n3/);
	expect(await storyOf("signals")).toMatchObject([{ words: expect.stringContaining("a test was skipped") }]);
	expect((await storyOf("calls")).map(({ words }) => words)).toEqual([
		"The agent proposed it.",
		"It was weighed, and could lose something. It was made to wait for review r11. It was made to wait for review r12.",
		"Review r11 saw it, and raised no blocker.",
		"Blocker n13 stood against it. It did not run.",
	]);

	await page.selectOption("#filter", "");
	await page.goto(page.url().replace(/#.*/, "#chart=review-cycle"));
	await expect.poll(() => page.textContent("#showing")).toMatch(/^review:style /);
	expect(await page.textContent(".lead .subject")).toContain("n13, a blocker from style");
	expect(await texts(page, ".lane:not(.times) .title")).toEqual([
		...["primary", "signals", "risky calls", "verdicts", "safety", "style"],
		...["n3 concern → blocker", "n4 concern", "n13 blocker"],
	]);
	await page.click("#cost");
	expect(await texts(page, "#overview :is(.notes, .risky-calls) .badge")).toEqual([
		"fixed",
		"dropped",
		"open",
		"refused",
	]);

	const [safety, style] = [A.requests.length * 0.002, model("second").requests.length * 0.001];
	const dollars = (usd: number) => expect.stringContaining(`$${usd.toFixed(4)}`);
	expect(await page.textContent("#cost")).toEqual(dollars(safety + style));
	expect(await texts(page, "details.advisor summary")).toEqual([dollars(safety), dollars(style)]);
	await page.click("details.advisor summary");
	await page.click(".row:has-text('r1 review')");
	expect(await page.textContent(".lead .subject")).toBe("r1, a review by safety on scripted/advisor with thinking off");
	expect(await page.textContent(".lead .spent")).toBe("In all: $0.0040 · 2k in, 400 out · 0% cache hits · 2 requests");
});
