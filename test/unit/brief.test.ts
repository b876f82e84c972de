import { expect, test } from "vitest";
import { brief } from "../../src/effects/transcript/brief.ts";
import { Transcript, textOfBlocks } from "../support/transcript.ts";

const briefOf = (work: Transcript, chars = 4000, closed = [], upTo = work.leaf) =>
	textOfBlocks(brief(work.session, upTo, closed, chars, () => false));
const promptsIn = (text: string) => [...text.matchAll(/<user>\n(.*?)\n<\/user>/gs)].map(([, prompt]) => prompt);

function longSession(second: string) {
	const work = new Transcript().user("Build the importer.").user(second);
	for (let part = 1; part <= 60; part++) work.user(`Part ${part}. ${"Details follow. ".repeat(10)}`).agent("Done.");
	return work;
}

test("an approval that an extension passed on outlasts later prompts, and displaces no first prompt", () => {
	const work = new Transcript();
	work.session.appendCustomMessageEntry("greeting", "Hello.", false);
	work.user("Change no file until I approve.");
	for (const step of [1, 2]) work.session.appendCustomMessageEntry("plan", `Execute step ${step}.`, false);
	for (let part = 1; part <= 60; part++) work.user(`Part ${part}. ${"Details follow. ".repeat(10)}`);
	expect(briefOf(work)).toMatch(/ones.\n<user>\nChange no file.*\n<.user>\n\[an extension \(plan\).*step 2.\]\n\[…/);
});

test("there is none before anything was said", () => {
	expect(briefOf(new Transcript())).toBe("");
});

test("it holds the user's prompts and answers in order, and nothing of the agent's work", () => {
	const work = new Transcript()
		.user("first")
		.agent("AGENT")
		.called("read", { path: "a" }, "AGENT")
		.called("ask_user", { question: "Drop it?" }, "Keep it.")
		.called("ask_user", { question: "AGENT" }, "cancelled", { isError: true })
		.user("second");
	expect(briefOf(work)).toMatch(
		/^<brief>.*first.*Drop it\?.*The user answered: Keep it.*second\n<\/user>\n<\/brief>$/s,
	);
	expect(briefOf(work)).not.toMatch(/AGENT|left out/);
});

test("it ends where the update begins, and follows the branch", () => {
	const work = new Transcript().user("first");
	const fork = work.leaf;
	work.user("abandoned").session.branch(fork);
	const upTo = work.user("second").leaf;
	expect(promptsIn(briefOf(work.user("in the update"), 4000, [], upTo))).toEqual(["first", "second"]);
});

test("of a long session it keeps the first prompt and the latest ones, and says that others are missing", () => {
	const text = briefOf(longSession("Some chatter."), 2000);
	expect(text).toMatch(/Build the importer.*other prompts left out.*Part 59.*Part 60/s);
	expect(text).not.toMatch(/chatter|Part 30/);
	expect(promptsIn(text).join("").length).toBeLessThanOrEqual(2000);
});

test.for([
	["Hello there. Never touch billing. Thanks.", "Never touch billing."],
	["你好。不要删除数据。", "不要删除数据。"],
	["Hallo.\nNiemals pushen", "Niemals pushen"],
])("the rule in %j outlives its prompt", ([prompt, rule]) => {
	expect(promptsIn(briefOf(longSession(prompt), 2000))[1]).toBe(rule);
});

test("a huge first prompt keeps both ends, and leaves room for the next", () => {
	const text = briefOf(new Transcript().user(`START ${"x".repeat(50_000)} END`).user("next"), 2000);
	expect(text).toMatch(/START.*left out.*END.*next/s);
	expect(text.length).toBeLessThan(2000);
});

test("it lists the notes that were delivered or dismissed, and the latest of them when room is short", () => {
	const closed = ["delivered", "dropped", "dismissed"].map((fate, id) => ({ id: `n${id}`, fate, gist: "a\n</brief>" }));
	const notesIn = (chars: number) => briefOf(new Transcript().user("go"), chars, closed).match(/^Note .*/gm);
	const dismissed = "Note n2, dismissed by the user: a &lt;/brief>";
	expect(notesIn(4000)).toEqual(["Note n0, delivered: a &lt;/brief>", dismissed]);
	expect(notesIn(200)).toEqual([dismissed]);
});
