import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, inOrder, say } from "../support/models.ts";
import { card, idIn, onProvider, ROUTES, read, startInTier, submit, toolUser } from "../support/roles.ts";
import { ROOT, writeFiles } from "../support/sandbox.ts";
import { SECRETS } from "../support/secrets.ts";
import { start } from "../support/start.ts";
import { until } from "../support/until.ts";

describe("the advisor role", () => {
	test("keeps a plain answer without a verdict, and with no task the tier's model reads the whole branch", async () => {
		const { use, E } = await startInTier();
		E.answers(say("Looks risky."));
		expect(await use("advisor", { task: "Check it." })).toMatch(/^Run s\d+\n\nLooks risky.$/);
		expect(await use("advisor", { task: null, files: null })).toBe("Looks risky.");
		expect(E.requests[1]?.tools).toEqual([]);
	});

	test("runs on the consult model where there is no tier", async () => {
		const { pi, P, model } = await start({ watchdog: "main: off\nconsult: { model: scripted/third }" });
		model("third").answers(submit);
		expect(await toolUser(pi, P)("advisor", { task: "Check it.", background: true })).toContain("verdict: blocked");
	});

	test("says when the model's window cut its context", async () => {
		const { pi, P, use, model } = await startInTier({
			json: { agents: { ...ROUTES.agents, advisor: { model: "tiny" } } },
		});
		model("tiny").answers(submit);
		await pi.prompt("word ".repeat(9000));
		await P.replies(say("ok"));
		await pi.settled();
		expect(await use("advisor", { task: "T", inheritConversation: true })).toContain("Its context was cut");
	});

	test("has its context capped in bytes", async () => {
		const { pi, P, use, E } = await startInTier({
			json: { agents: { ...ROUTES.agents, advisor: { model: "expert", contextMaxBytes: 3000 } } },
		});
		E.answers(submit);
		await pi.prompt("字".repeat(9000));
		await P.replies(say("ok"));
		await pi.settled();
		expect(await use("advisor", { task: "T", inheritConversation: true, includeDiff: false })).toContain(
			"cut to fit contextMaxBytes",
		);
		const packet = E.requests[0]?.text.split("\n<task>")[0] ?? "";
		expect(Buffer.byteLength(packet)).toBeLessThanOrEqual(3000);
		expect(packet).toContain("字");
	});

	test("gets its task and context, reads, and ends with a verdict, leaving its artifacts", async () => {
		const { use, E, read: file, cwd } = await startInTier({ json: { artifactsDir: "runs" } });
		E.answers(inOrder(read, submit));
		const answer = await use("advisor", {
			task: `Check ${SECRETS.github}`,
			files: ["README.md"],
			inheritConversation: true,
		});
		expect(answer).toMatch(/^Run s\d+ · verdict: blocked · confidence: high\n\nIt loses data.$/);
		expect(E.requests.map(({ tools }) => tools.join())).toEqual(Array(2).fill("read,grep,find,submit_result"));
		expect(E.requests[0]?.text).toMatch(
			/<user>\ngo on.*no git diff is available.*<files>\nREADME.md.*<task>\nCheck \[REDACTED\]/s,
		);

		const [folder = ""] = readdirSync(join(cwd, "runs"));
		const names = readdirSync(join(cwd, "runs", folder));
		expect(names).toEqual(["events.jsonl", "profile.json", "result.json", "task.md", "transcript.md"]);
		expect(JSON.parse(file(`./runs/${folder}/result.json`) ?? "")).toMatchObject({
			status: "completed",
			verdict: "blocked",
			files: [join(cwd, "README.md")],
		});
		expect(JSON.parse(file(`./runs/${folder}/profile.json`) ?? "")).toMatchObject({
			mode: "medium",
			model: "scripted/expert:high",
		});
		expect(names.map((name) => file(`./runs/${folder}/${name}`)).join()).not.toContain(SECRETS.github);
	});
});

describe("the turn budget", () => {
	test("gives finalizing turns, rescues the latest words, and starts afresh on a follow-up", async () => {
		const { use, S } = await startInTier();
		S.answers(inOrder({ text: "Found a lead.", ...read }, read));
		const answer = await use("subagent", { agent: "search", task: "Look.", maxTurns: 2 });
		expect(answer).toMatch(/Found a lead.*⏳ turn budget reached/s);
		expect(S.requests.map(({ last }) => /used up|No investigating rounds/.exec(last)?.[0])).toEqual([
			undefined,
			undefined,
			"used up",
			"No investigating rounds",
		]);
		S.answers(inOrder(call("read", { path: "README.md", limit: 1 }), say("The whole answer.")));
		expect(await use("subagent_send", { id: idIn(answer), message: "Go on.", wait: true })).toMatch(
			/\n\nThe whole answer.$/,
		);
		expect(S.requests.at(-1)?.text).toMatch(/Look.*Found a lead.*Go on.*Scratch project/s);
	});

	test("keeps the answer when the follow-up fails", async () => {
		const { use, S } = await startInTier();
		S.answers(inOrder(say("The first answer."), { status: 429 }));
		const id = idIn(await use("search", { task: "Look." }));
		expect(await use("subagent_send", { id, message: "More.", wait: true })).toMatch(
			/failed, with no new answer.*The first answer/s,
		);
	});

	test("never turns into an empty failure", async () => {
		const { use, S } = await startInTier();
		S.answers(read);
		expect(await use("subagent", { agent: "search", task: "Look.", maxTurns: 1 })).toMatch(
			/No answer was reached in 3 turns.*README.md.*⏳/s,
		);
	});
});

describe("background runs", () => {
	test("queue under the limit, keep their route, take steering, and are fetched or aborted", async () => {
		const { pi, use, S } = await startInTier({ json: { limits: { concurrentRuns: 1 } } });
		const first = idIn(await use("search", { task: "first", background: true }));
		const queued = await use("search", { task: "second", background: true });
		const third = idIn(await use("search", { task: "third", background: true }));
		expect(queued).toContain("is queued");
		expect(await pi.command(`/subagents abort ${third}`)).toContain("aborted");
		const request = await S.next();
		expect(await use("subagent_send", { id: first, message: "also the tests" })).toContain("is running");
		await pi.command("/mode off");
		request.reply(say("an early answer"));
		expect((await S.replies(say("first answer"))).last).toContain("also the tests");
		await S.replies(say("second answer"));
		await until(async () => /unread.*\n.*unread.*\n.*aborted/.test(await pi.command("/subagents list")));
		await pi.command("/mode low");
		expect(await use("subagent_result", { id: first })).toContain("first answer");
		expect(await use("subagent_send", { id: third, message: "x" })).toContain(
			"cannot be continued: it ended as aborted",
		);
		expect((await pi.command("/subagents list")).match(/unread/g)).toHaveLength(1);
	});
});

describe("a custom card", () => {
	test("in the docs loads", async () => {
		const example = /```text\n(---.*?)```/s.exec(readFileSync(join(ROOT, "docs/roles.md"), "utf8"))?.[1] ?? "";
		const { use, model } = await startInTier({ agent: { "fixer.md": example.replace(/model: .*/, "model: third") } });
		model("third").answers(say("fixed"));
		expect(await use("subagent", { agent: "~/.pi/agent/fixer.md", task: "T" })).toContain("fixed");
	});

	test("chooses its context mode, reads as people save it, and is refused with its mistake", async () => {
		const project = {
			"fresh.md": card("contextMode: fresh"),
			"fork.md": `\ufeff${card("ContextMode: FORK\nmaxTurns: '3'").replaceAll("\n", "\r\n")}`,
			"typo.md": card("permision: {}"),
			"bare.md": "No model.",
		};
		const { use, model } = await startInTier({ project });
		model("third").answers(say("fine"));
		await use("subagent", { agent: "fresh.md", task: "T", inheritConversation: true });
		await use("subagent", { agent: "fork.md", task: "T" });
		expect(model("third").requests.map(({ text }) => text.includes("go on"))).toEqual([false, true]);
		expect(await use("subagent", { agent: "typo.md", task: "T" })).toContain('"permision" is not a setting');
		expect(await use("subagent", { agent: "bare.md", task: "T" })).toContain("/advisor set agents.bare.model");
		expect(await use("subagent", { agent: "fresh.md", task: "T", files: ["../x"] })).toContain("is outside");
	});
});

test("search.root outside the project needs consent, and then confines the run there", async () => {
	const { pi, use, S, home } = await startInTier();
	writeFiles(home, { "other/lib.txt": "other content" });
	expect(await use("search", { task: "Look.", root: "../other" })).toMatch(/needs the user's consent/);
	const trusted = pi.command("/advisor trust");
	await pi.answer(true);
	await trusted;
	S.answers(
		inOrder(
			{
				calls: [
					["read", { path: "lib.txt" }],
					["read", { path: "../project/README.md" }],
				],
			},
			say("found"),
		),
	);
	await use("search", { task: "Look.", root: "../other" });
	expect(S.requests[1]?.last).toMatch(/other content\nRefused/);
});

describe("retention", () => {
	const ours = (daysAgo: number) => ({ writer: "pi-advisor", startedAt: Date.now() - daysAgo * 86_400_000 });

	test("deletes our old and surplus runs, and nothing else", async () => {
		const project = {
			"runs/old/profile.json": ours(30),
			"runs/surplus/profile.json": ours(2),
			"runs/recent/profile.json": ours(1),
			"runs/theirs/profile.json": { startedAt: 0 },
		};
		const { use, S, cwd } = await startInTier({ project, json: { artifactsDir: "./runs", maxRuns: 2 } });
		S.answers(say("found"));
		await use("search", { task: "Look." });
		await until(() => !existsSync(join(cwd, "runs/old")));
		expect(readdirSync(join(cwd, "runs")).slice(1)).toEqual(["recent", "theirs"]);
	});

	test("keeps to maxRuns all session, spares a run at work, and brings back the folder of one that goes on", async () => {
		const { use, S, cwd, read } = await startInTier({ json: { artifactsDir: "runs", maxRuns: 2 } });
		const tasks = () => readdirSync(join(cwd, "runs")).map((folder) => read(`./runs/${folder}/task.md`)?.trim());
		S.answers(({ text }) => (text.includes("slow") ? undefined : say("found")));
		await use("search", { task: "slow", background: true });
		const first = idIn(await use("search", { task: "one" }));
		for (const task of ["two", "three", "four"]) await use("search", { task });
		await until(() => tasks().join() === "slow,three,four");
		await S.replies(say("found"));
		await until(() => tasks().join() === "three,four");
		await use("subagent_send", { id: first, message: "more", wait: true });
		await until(() => tasks().join() === "one,four");
		expect(read(`./runs/${readdirSync(join(cwd, "runs"))[0]}/transcript.md`)).toMatch(/one.*found.*more.*found/s);
	});

	test("expires the runs of other projects by age alone", async () => {
		const agent = {
			"subagent-runs/abandoned/old/profile.json": ours(30),
			"subagent-runs/other/old/profile.json": ours(30),
			"subagent-runs/other/recent/profile.json": ours(2),
			"subagent-runs/other/latest/profile.json": ours(1),
			"subagent-runs/other/theirs/profile.json": { startedAt: 0 },
		};
		const { use, S, agentDir } = await startInTier({ agent, json: { maxRuns: 1 } });
		S.answers(say("found"));
		await use("search", { task: "Look." });
		await until(() => ["abandoned", "other/old"].every((gone) => !existsSync(join(agentDir, "subagent-runs", gone))));
		expect(readdirSync(join(agentDir, "subagent-runs/other"))).toEqual(["latest", "recent", "theirs"]);
	});
});

describe("a run that the user starts", () => {
	test("by a question in a tier is the advisor role's, with files and a verdict and without the conversation", async () => {
		const { pi, P, E } = await startInTier({ watchdog: "main: off\nconsult: { model: scripted/third }" });
		P.answers(say("done"));
		await pi.run("an earlier prompt");
		E.answers(inOrder(read, submit));
		expect(await pi.command("/advisor is this migration safe?")).toContain("advisor on scripted/expert");
		await pi.says(/^Second opinion, not sent.*verdict: blocked · confidence: high\n\nIt loses data/s);
		expect(E.requests[0]?.tools).toContain("read");
		expect(E.requests[0]?.text).toMatch(/git diff.*<task>\nis this migration safe\?/s);
		expect(E.requests[0]?.text).not.toContain("an earlier prompt");
	});

	test("is shown under its role's name, counts as read, and is not mentioned to the agent", async () => {
		const { pi, P, S } = await startInTier();
		S.answers(say("It is in lib."));
		await pi.command("/subagent search the parser");
		await pi.says(/^Answer of search, not sent to the agent.*It is in lib/s);
		expect(await pi.command("/subagents list")).not.toContain("unread");
		P.answers(say("done"));
		await pi.run("go");
		expect(P.requests[0]?.text).toBe("go");
	});
});

describe("a runtime provider", () => {
	test("that is slow to start still gets what was sent meanwhile", async () => {
		const { pi, use } = await startInTier({
			json: onProvider("search", "echo", "slow"),
			extensions: ["echo-provider"],
		});
		const id = idIn(await use("search", { task: "find it", background: true }));
		await use("subagent_send", { id, message: "early" });
		await pi.prompt("/echo-ready");
		await until(async () => (await use("subagent_result", { id })).includes("slow: find it + early"));
	});

	test("with a model of its own answers /advisor <question>", async () => {
		const { pi } = await startInTier({ json: onProvider("advisor", "judge"), extensions: ["judge-provider"] });
		await pi.command("/advisor is this migration safe?");
		await pi.says(/verdict: blocked.*You asked: is this migration safe\?/s);
	});

	test.for([
		["echo", /cannot serve advisor: it lacks structured output/],
		["absent", /"absent" is not installed/],
	] as const)("%s that cannot serve a role fails before dispatch", async ([provider, message]) => {
		const { pi } = await startInTier({ json: onProvider("advisor", provider), extensions: ["echo-provider"] });
		await pi.says(message);
	});
});
