import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, inOrder, say, silence } from "../support/models.ts";
import { ROOT, writeFiles } from "../support/sandbox.ts";
import { openIn, sandbox, start } from "../support/start.ts";

describe("a damaged snapshot", () => {
	async function open(damage: (good: object) => object[]) {
		const box = await sandbox({ watchdog: "main: off" });
		const text = readFileSync(join(ROOT, "test/fixtures/snapshot-v1.jsonl"), "utf8").replace("/project", box.cwd);
		const lines = text.trim().split("\n");
		const last = JSON.parse(lines.pop() ?? "");
		const entries = damage({ ...last.data, paused: false }).map((data, index) =>
			JSON.stringify({ ...last, id: `saved${index}`, parentId: index ? `saved${index - 1}` : last.parentId, data }),
		);
		writeFiles(box.home, { "session.jsonl": `${[...lines, ...entries].join("\n")}\n` });
		box.P.answers(say("done"));
		return openIn(box, { file: join(box.home, "session.jsonl") });
	}

	test.for([
		["tasks", (good) => [{ ...good, tasks: null }]],
		["dismissed", (good) => [{ ...good, dismissed: [null] }]],
		["mode", (good) => [{ ...good, mode: null }]],
		["models", (good) => [{ ...good, models: null }]],
		["version, seq, notes", (good) => [good, {}]],
	] as const)("names %s once, and its waiting note reaches the agent", async ([fields, damage]) => {
		const pi = await open(damage);
		await pi.reaches({ inbox: 1 });
		await pi.run("go");
		expect(await pi.delivered()).toEqual(["inbox concern: The migration drops the column."]);
		expect(pi.notices()).toEqual([expect.stringContaining(`is damaged: ${fields}`)]);
		expect((await pi.snapshots()).at(-1)).toMatchObject({ version: 2, notes: [] });
	});
});

describe("a missing comma in pi-advisor.json", () => {
	const GOOD = '{\n  "limits": { "sessionUsd": 2 },\n  "privacy": { "protectedPaths": ["vault"] }\n}';
	const BROKEN = GOOD.replace("},", "}");
	const SECRET = "the combination is 31-7-44";

	async function startWith(json: string) {
		const session = await start({
			watchdog: "toolResults: excerpt\nconsult: { model: scripted/expert, onDone: on }",
			agent: { "pi-advisor.json": json },
			project: { "vault/safe.txt": SECRET },
			extensions: ["probe"],
		});
		session.A.answers(silence);
		session.model("expert").answers(say("Looks fine."));
		return { ...session, C: session.model("expert") };
	}

	test("sends nothing automatic, refuses the agent's consult, and protects one that the user types", async () => {
		const { pi, P, A, C } = await startWith(BROKEN);
		await pi.says(/pi-advisor.json: line 3: comma expected.*until you fix.*\/advisor on.*cap of \$2.00/s);
		P.answers(
			inOrder(
				call("read", { path: "vault/safe.txt" }),
				call("advisor"),
				call("advisor", { task: "Check." }),
				say("done"),
			),
		);
		await pi.run("go");
		expect(P.requests[1]?.last).toContain(SECRET);
		for (const { last } of P.requests.slice(2)) expect(last).toMatch(/^Nothing was sent.*pi-advisor.json/);
		expect(pi.state()).toMatchObject({ mode: "off", sealed: true });
		expect(await pi.command("/advisor status")).toMatch(/settings are broken · spent \$0.00 of \$2.00.*line 3/s);
		expect([P.requests.length, A.requests, C.requests]).toEqual([4, [], []]);

		await pi.command("/advise show");
		await pi.says(/Looks fine/);
		expect(C.requests[0]?.text).toContain("go");
		expect(C.requests[0]?.text).not.toContain(SECRET);
	});

	test("refuses the agent's roles", async () => {
		const route = { model: "scripted/expert" };
		const { pi, P, model } = await start({
			json: { parentModel: "scripted/primary", agents: { advisor: route, search: route }, limits: { sesionUsd: 2 } },
		});
		await pi.command("/mode low");
		P.answers(
			inOrder(call("search", { task: "Look." }), call("subagent_send", { id: "s1", message: "Go" }), say("done")),
		);
		await pi.run("go");
		expect(P.requests.slice(1).map(({ last }) => last.split(",")[0])).toEqual(["Nothing was sent", "Nothing was sent"]);
		expect(model("expert").requests).toEqual([]);
	});

	test("keeps the cap and the protected paths after /advisor on", async () => {
		const { pi, P, A } = await startWith(BROKEN);
		expect(await pi.command("/advisor on")).toMatch(
			/is on, with scripted\/primary.\nUntil you fix .*cap of \$2.00, 58 protected paths/,
		);
		P.answers(inOrder(call("read", { path: "vault/safe.txt" }), say("done")));
		A.answers({ text: "ok", usage: { input: 3_000_000 } });
		await pi.run("go");
		await pi.reaches({ phases: ["out_of_budget"] });
		expect(A.requests[0]?.text).toContain("done");
		expect(A.requests[0]?.text).not.toContain(SECRET);
	});

	test("keeps the last good cap across a reload, seals despite an earlier /advisor on, and ends with the fix", async () => {
		const { pi, P, agentDir } = await startWith(GOOD);
		P.answers(say("done"));
		await pi.command("/advisor on");
		writeFiles(agentDir, { "pi-advisor.json": "{" });
		await pi.prompt("/probe-reload");
		await pi.reaches({ sealed: true });
		expect(await pi.command("/advisor status")).toMatch(/cap of \$2.00, 58 protected paths/);
		writeFiles(agentDir, { "pi-advisor.json": GOOD });
		await pi.run("go");
		await pi.reaches({ watching: true, reviews: 1 });
	});
});

test("a project's WATCHDOG.yml of 25,000 keys is refused once, and reviews go on", async () => {
	const keys = Array.from({ length: 25_000 }, (_, index) => `k${index}: 1\n`).join("");
	const { pi, P, A } = await start({ project: { "WATCHDOG.yml": keys } });
	P.answers(say("done"));
	A.answers(silence);
	await pi.run("go");
	await pi.reaches({ reviews: 1 });
	expect(pi.notices()).toEqual([expect.stringMatching(/WATCHDOG.yml: it has more than the limit of 2000 keys/)]);
});
