/** Roles change the primary's tools and model, and their runs end with the host's. */
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Driver } from "../support/driver.ts";
import { call, inOrder, type Request, say, step } from "../support/models.ts";
import { card, idIn, onProvider, parentOf, ROUTES, read, startInTier } from "../support/roles.ts";
import { ROOT, writeFiles } from "../support/sandbox.ts";
import { SECRETS } from "../support/secrets.ts";
import { start } from "../support/start.ts";
import { until } from "../support/until.ts";

const ROLE_TOOLS = ["advisor", "search", "subagent", "subagent_result", "subagent_send"];
const watchdog = "main: off";

test("the role tools exist only between /mode <tier> and /mode off, and a new session starts without them", async () => {
	const { pi, P, read } = await start({ watchdog, json: ROUTES, extensions: ["probe"] });
	P.answers(say("done"));
	const offered = async () => {
		await pi.run("go");
		return P.requests.at(-1)?.tools.filter((name) => ROLE_TOOLS.includes(name));
	};
	expect(await offered()).toEqual([]);
	expect(await pi.command("/subagent search anything")).toContain("Roles are off");
	expect(await pi.command("/mode HIGH")).toBe(
		"mode high\n  parent: scripted/primary:high (manual override)\n  advisor: scripted/expert:high\n  search: scripted/second:off\n" +
			"The advisor of /mode high also gives second opinions, on the whole conversation. /advisor none turns them off.",
	);
	expect([await offered(), await parentOf(pi)]).toEqual([ROLE_TOOLS, "primary:high"]);
	await pi.prompt("/probe-reload");
	expect(await offered()).toEqual(ROLE_TOOLS);
	await pi.send("new_session");
	expect([await offered(), JSON.parse(read("pi-advisor.json") ?? "").mode]).toEqual([[], "high"]);
	await pi.command("/mode low");
	await pi.command("/mode off");
	expect([await offered(), JSON.parse(read("pi-advisor.json") ?? "").mode]).toEqual([[], "off"]);
});

test("a route that is set reaches the next run of an active session, and the agent only through its own route", async () => {
	const { pi, use, model } = await startInTier();
	await pi.send("set_model", { provider: "scripted", modelId: "advisor" });
	await pi.command("/advisor set agents.search.model scripted/third");
	expect(await parentOf(pi)).toMatch(/^advisor:/);
	await pi.command("/advisor set modes.medium.agent.thinkingLevel low");
	expect(await parentOf(pi)).toBe("primary:low");
	model("third").answers(say("found by the third"));
	expect(await use("search", { task: "T" })).toContain("found by the third");
});

test("a switch is refused while the primary is busy", async () => {
	const { pi, P } = await startInTier();
	await pi.prompt("go");
	await P.next();
	expect(await pi.command("/mode high")).toContain("The agent is busy");
});

describe("background runs", () => {
	test("that a reload cuts off show as interrupted, and earlier answers can still be read", async () => {
		const { pi, use, S } = await startInTier({ extensions: ["probe"] });
		await pi.command("/subagent search first");
		await S.replies(say("kept answer"));
		const done = idIn(await pi.says(/kept answer/));
		const cut = idIn(await use("search", { task: "second", background: true }));
		const request = await S.next();
		await pi.prompt("/probe-reload");
		await until(() => request.dropped);
		expect(await use("subagent_result", { id: cut })).toContain("ended as interrupted");
		expect(await use("subagent_result", { id: done })).toContain("kept answer");
		expect(await use("subagent_send", { id: done, message: "more" })).toContain("from before a reload");
	});
});

describe("the end of a background run", () => {
	const told = (request?: Request) => request?.text.match(/Background run .*/g) ?? [];
	const ended = (pi: Driver, times = 1) =>
		until(async () => (await pi.command("/subagents list")).match(/completed|failed/g)?.length === times);

	test("reaches a working agent at its next step, once, even while the advisor is off", async () => {
		const { pi, P, S } = await startInTier();
		await pi.command("/advisor off");
		await pi.prompt("go");
		await P.replies(call("search", { task: "Look.", background: true }));
		const thinking = await P.next();
		await S.replies(say("found"));
		await ended(pi);
		thinking.reply(step());
		expect((await P.replies(step())).last).toMatch(/working.*<run-ended.*s1 \(search\) has completed/s);
		expect(told(await P.replies(say("done")))).toHaveLength(1);
		await pi.settled();
		await pi.prompt("again");
		expect(told(await P.next())).toHaveLength(1);
	});

	test("adds no turn, and comes once with the next prompt, whatever is reloaded in between", async () => {
		const { pi, P, S, use } = await startInTier({ extensions: ["probe"] });
		await use("search", { task: "Look.", background: true });
		await pi.prompt("go");
		const last = await P.next();
		await S.replies({ status: 400 });
		await ended(pi);
		last.reply(say("done"));
		await pi.settled();
		expect(P.requests).toHaveLength(3);
		P.answers(say("done"));
		for (const prompt of ["next", "and again"]) {
			await pi.prompt("/probe-reload");
			await pi.run(prompt);
		}
		expect(P.requests[3]?.last).toMatch(/s1 \(search\) ended as failed.*next/s);
		expect(told(P.requests[4])).toHaveLength(1);
	});

	test("is told again on a branch that has not heard, and not on one that never started the run", async () => {
		const { pi, P, S, use } = await startInTier({ extensions: ["probe"] });
		await use("bash", { command: "true" });
		await use("search", { task: "Look.", background: true });
		await S.replies(say("found"));
		await ended(pi);
		const replies = (await pi.entries()).filter(({ message }) => message?.role === "assistant");
		P.answers(say("done"));
		await pi.run("first branch");
		for (const { id } of [replies[3], replies[1]]) {
			await pi.prompt(`/probe-tree ${id}`);
			await pi.run("another branch");
		}
		expect(P.requests.slice(4).map((request) => told(request).length)).toEqual([1, 1, 0]);
	});

	test("is no news once the agent has fetched the answer, or in another session", async () => {
		const { pi, P, S, use } = await startInTier();
		await use("search", { task: "slow", background: true });
		const fetched = use("subagent_result", { id: "s1", wait: true });
		await pi.sees("tool_execution_start", 2);
		await S.replies(say("found"));
		expect(await fetched).toContain("found");
		await use("search", { task: "slow", background: true });
		expect(told(P.requests.at(-1))).toEqual([]);
		await pi.send("new_session");
		expect(await pi.command("/subagents list")).toContain("no tasks");
	});
});

test("Escape aborts a foreground run, and a timeout or an error fails one", async () => {
	const { pi, P, use, S } = await startInTier({ agent: { "slow.md": card("timeoutMs: 1s") } });
	await pi.prompt("go");
	await P.replies(call("search", { task: "Look." }));
	const request = await S.next();
	await pi.escape();
	await pi.settled();
	await until(() => request.dropped);
	S.answers({ status: 500, error: "broken" });
	expect(await use("search", { task: "Look." })).toMatch(/ended as failed.*broken/);
	expect(await use("subagent", { agent: "~/.pi/agent/slow.md", task: "Wait." })).toContain("timed out after 1 s");
});

describe("a custom card", () => {
	test("from the project gets write tools only with consent, and then within writeScope and its permissions", async () => {
		const front =
			"tools: write, bash\npermission:\n  write: { deny: ['**/*.lock'] }\n  bash: { allow: ['echo *'], deny: [echo secret] }";
		const {
			pi,
			use,
			model,
			cwd,
			read: file,
		} = await startInTier({ project: { "fixer.md": card(front), "src/a": "", "lib/a": "" } });
		symlinkSync(join(cwd, "lib"), join(cwd, "src/link"));
		const F = model("third");
		F.answers(say("no tools"));
		expect(await use("subagent", { agent: "fixer.md", task: "Fix." })).toMatch(
			/ran without write, bash.*\/advisor trust/,
		);
		expect(F.requests[0]).toMatchObject({
			tools: [],
			system: "You fix things.\n\nThe agent sees images, and you do not. Never advise that visual evidence is missing.",
		});

		const trusted = pi.command("/advisor trust");
		await pi.answer(true);
		await trusted;
		const writes = ["src/new/ok.txt", "lib/no.txt", "src/link/no.txt", "src/../no.txt", "src/x.lock"].map(
			(path): [string, object] => ["write", { path, content: "x" }],
		);
		const commands = ["echo fine", "touch no.txt", "echo a; touch no.txt", "echo $(touch no.txt)", "echo secret"].map(
			(command): [string, object] => ["bash", { command }],
		);
		F.answers(inOrder({ calls: [...writes, ...commands] }, say("fixed")));
		await use("subagent", { agent: "fixer.md", task: "Fix.", writeScope: ["src/**"] });
		expect(F.requests.at(-1)?.last.match(/Refused/g)).toHaveLength(8);
		expect([file("./src/new/ok.txt"), file("./lib/no.txt"), file("./no.txt")]).toEqual(["x", undefined, undefined]);

		writeFiles(cwd, { "fixer.md": card("tools: write, bash") });
		expect(await use("subagent", { agent: "fixer.md", task: "Fix." })).toContain("ran without");
	});
});

describe("a runtime provider", () => {
	test("that loaded first is discovered, steered and continued, and its cost counts", async () => {
		const { pi, use } = await startInTier({ json: onProvider("search", "echo"), extensions: ["echo-provider"] });
		const id = idIn(await use("search", { task: `find ${SECRETS.aws}`, background: true }));
		expect(await use("subagent_send", { id, message: "quickly", wait: true })).toContain(
			"far: find [REDACTED] + quickly",
		);
		expect(await use("subagent_send", { id, message: "more", wait: true })).toContain("resumed: more");
		expect(await pi.command("/advisor status")).toContain("role search: $0.50");
	});

	test("in examples/ runs the role in a pi of its own", async () => {
		const { use, E } = await startInTier({
			json: onProvider("advisor", "pi-subprocess"),
			agent: { "extensions/pi-subprocess.ts": readFileSync(join(ROOT, "examples/pi-subprocess.ts"), "utf8") },
		});
		E.answers(
			inOrder(read, say('```json\n{"verdict":"safe_to_proceed","confidence":"low","report_markdown":"Fine."}\n```')),
		);
		const answer = await use("advisor", { task: "--help me check it" });
		expect(answer).toMatch(/verdict: safe_to_proceed · confidence: low\n\nFine./);
		expect(E.requests[1]).toMatchObject({
			tools: ["read", "grep", "find"],
			system: expect.stringMatching(/fits this schema: .*safe_to_proceed/),
			text: expect.stringMatching(/--help me check it.*Scratch project/s),
		});
		expect(await use("subagent_send", { id: idIn(answer), message: "more" })).toContain("cannot continue a run");
	});
});
