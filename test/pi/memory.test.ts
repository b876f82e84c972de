import { expect, test } from "vitest";
import { call, contentOf, inOrder, type Request, say, silence } from "../support/models.ts";
import { start } from "../support/start.ts";

const tokensOf = ({ body }: Request) =>
	(body.messages.map(contentOf).join("").length + JSON.stringify(body.tools).length) / 4;
const updates = (requests: Request[]) => requests.map(({ text }) => text.slice(text.lastIndexOf("<update"))).join("\n");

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

test("instructions that do not fit are not cut: the review fails and says why", async () => {
	const { pi, P, A } = await start({
		watchdog: "contextTokens: 2048",
		project: { "AGENTS.md": "A rule. ".repeat(2000) },
	});
	P.answers(say("done"));
	await pi.run("go");
	await pi.says(/does not fit 2048 tokens.*Raise contextTokens/);
	expect(A.requests).toEqual([]);
});

test("history expires early when reported input, cached tokens included, nears the window", async () => {
	const { pi, P, A } = await start();
	P.answers(say("done"));
	A.answers(inOrder({ text: "first reply" }, { text: "second reply", usage: { input: 10, cached: 165_000 } }, silence));
	for (const [index, prompt] of ["one", "two", "three"].entries()) {
		await pi.run(prompt);
		await pi.shows(new RegExp(`${index + 1} review`));
	}
	expect(A.requests.map(({ text }) => text.includes("first reply"))).toEqual([false, true, false]);
});

test("an overflow is replayed once without history, and a second one fails the review", async () => {
	const { pi, P, A } = await start();
	const overflow = { status: 400, error: "This model's maximum context length is 8192 tokens." };
	P.answers(say("done"));
	await pi.run("one");
	await A.replies(say("first reply"));
	await pi.shows(/1 review/);
	await pi.run("two");
	const replay = await A.replies(overflow, silence);
	expect(replay.text).toMatch(/^<brief>(?!.*first reply).*one.*<update.*two/s);
	await pi.shows(/2 reviews/);
	await pi.run("three");
	await A.replies(overflow, overflow);
	await pi.shows(/ERROR/);
	expect(A.requests).toHaveLength(5);
});

test("questions and answers, the user's ! commands and nested calls are seen, and !! commands are not", async () => {
	const { pi, P, A } = await start({ extensions: ["probe"] });
	A.answers(silence);
	await pi.send("bash", { command: "echo SHOWN | rev" });
	await pi.send("bash", { command: "echo HIDDEN", excludeFromContext: true });
	P.answers(inOrder(call("ask_user", { question: "Drop it?" }), call("nesting"), say("done")));
	await pi.run("go");
	await pi.shows(/1 review/);
	const { text } = A.requests[0] as Request;
	expect(text).toMatch(
		/the user ran\(echo SHOWN \| rev\) ⇒ exit 0 · 1 line.*Drop it\?.*The user answered: Yes, drop.*↳ bash\(echo from-inside\) ⇒ ok/s,
	);
	expect(text).not.toMatch(/HIDDEN|NWOHS/);

	await pi.prompt("/probe-reload");
	await pi.run("after the reload");
	await pi.shows(/1 review/);
	expect(A.requests[1]?.text).toMatch(/<brief>.*go.*Yes, drop.*<\/brief>/s);
});

test("a failed review's batch is in the next one", async () => {
	const { pi, P, A } = await start();
	P.answers(say("first answer"));
	await pi.run("one");
	await A.replies({ status: 401 });
	await pi.shows(/ERROR/);
	await pi.run("two");
	expect((await A.next()).last).toMatch(/one.*first answer/s);
});

test("compaction and /tree neither skip nor repeat an observation", async () => {
	const { pi, P, A } = await start({
		watchdog: "triggers: [turn_end]\nmaxBehind: 2",
		settings: { compaction: { keepRecentTokens: 1 } },
		extensions: ["probe"],
	});
	A.answers(silence);
	P.answers(inOrder(say("answer-1"), say("a summary")));
	await pi.run("prompt-1");
	await pi.send("compact");
	P.answers(inOrder(say("answer-2"), say("answer-3"), say("answer-4")));
	await pi.run("prompt-2");
	await pi.shows(/1 review/);
	await pi.run("prompt-3");
	const leaf = (await pi.entries()).at(-1)?.id;
	await pi.send("bash", { command: "echo abandoned" });
	await pi.prompt(`/probe-tree ${leaf}`);
	await pi.run("prompt-4");
	await pi.shows(/2 reviews/);
	expect(
		updates(A.requests)
			.match(/(prompt|answer)-\d|abandoned|compacted/g)
			?.join(" "),
	).toBe("prompt-1 answer-1 compacted prompt-2 answer-2 prompt-3 answer-3 prompt-4 answer-4");
});
