import { expect, test } from "vitest";
import { call, contentOf, inOrder, type Request, say, silence } from "../support/models.ts";
import { start } from "../support/start.ts";

const tokensOf = ({ body }: Request) =>
	(body.messages.map(contentOf).join("").length + JSON.stringify(body.tools).length) / 4;

test("over 300 turns no request exceeds contextTokens, and an early constraint stays in view", async () => {
	const { pi, P, A } = await start({ watchdog: "contextTokens: 4000\nsyncBacklog: strict" });
	A.answers(silence);
	P.answers(say("noted"));
	await pi.run("Build the importer.");
	await pi.run("Some context first. You must not touch the billing tables.");
	P.answers((_request, index) =>
		index % 15 === 1 ? say("done") : { text: "I keep going. ".repeat(12), ...call("read", { path: "README.md" }) },
	);
	for (let prompt = 0; prompt < 20; prompt++) await pi.run(`Now part ${prompt}. ${"Details follow here. ".repeat(8)}`);
	expect(P.requests.length).toBeGreaterThan(300);
	expect(Math.max(...A.requests.map(tokensOf))).toBeLessThanOrEqual(4000);
	expect(A.requests.at(-1)?.text).toMatch(
		/<brief>.*Build the importer.*must not touch the billing tables.*Now part 19/s,
	);
	expect(await pi.command("/advisor status")).toMatch(/[1-9]\d* resets/);
});

test("a huge prompt and a huge file are shortened, and the marker says that the agent saw it all", async () => {
	const { pi, P, A } = await start({
		watchdog: "model: scripted/advisor\ncontextTokens: 5000",
		project: { "big.txt": "a line of text\n".repeat(1900) },
	});
	P.answers(say("done"));
	await pi.run(`START ${"word ".repeat(20_000)} END`);
	const read = (offset: number) => call("read", { path: "big.txt", offset });
	const { body } = await A.replies(read(1), read(2), silence);
	expect(A.requests[0]?.last).toMatch(/START.*left out for you; the agent saw all of it.*END/s);
	expect(Math.max(...A.requests.map(tokensOf))).toBeLessThanOrEqual(5000);
	expect(body.messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "tool", "assistant", "tool"]);
});

test("a context file that does not fit is shortened, and the review goes ahead", async () => {
	const { pi, P, A } = await start({
		watchdog: "contextTokens: 4096",
		project: { "AGENTS.md": `First rule. ${"A rule. ".repeat(2000)}Last rule.` },
	});
	P.answers(say("done"));
	await pi.run("go");
	expect((await A.next()).system).toMatch(/First rule.*left out for you.*Last rule/s);
});

test("history expires early when reported input, cached tokens included, nears the window", async () => {
	const { pi, P, A } = await start();
	P.answers(say("done"));
	A.answers(inOrder({ text: "first reply" }, { text: "second reply", usage: { input: 10, cached: 165_000 } }, silence));
	for (const [index, prompt] of ["one", "two", "three"].entries()) {
		await pi.run(prompt);
		await pi.reaches({ reviews: index + 1 });
	}
	expect(A.requests.map(({ text }) => text.includes("first reply"))).toEqual([false, true, false]);
});

test("a failed review's batch is in the next one", async () => {
	const { pi, P, A } = await start();
	P.answers(say("first answer"));
	await pi.run("one");
	await A.replies({ status: 401 });
	await pi.reaches({ failing: true });
	await pi.run("two");
	expect((await A.next()).last).toMatch(/one.*first answer/s);
});
