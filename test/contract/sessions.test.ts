import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { advise, inOrder, say, silence } from "../support/models.ts";
import type { Rpc } from "../support/rpc.ts";
import { ROOT, writeFiles } from "../support/sandbox.ts";
import { sandbox, start, startIn } from "../support/start.ts";
import { until } from "../support/until.ts";

async function withQueuedNote() {
	const session = await start({ extensions: ["probe"] });
	session.P.answers(say("done"));
	session.A.answers(inOrder(advise("concern", "kept note"), silence));
	await session.pi.run("first");
	await session.pi.reaches({ inbox: 1 });
	return session;
}

async function promptId(pi: Rpc, text: string) {
	return (await pi.send("get_fork_messages")).messages.find((message: { text: string }) => message.text === text)
		.entryId;
}

describe("a review in flight", () => {
	test.for([
		["/reload", (pi: Rpc) => pi.prompt("/probe-reload")],
		["/new", (pi: Rpc) => pi.send("new_session")],
	] as const)("is cancelled by %s, and nothing of it reaches the next session", async ([, leave]) => {
		const { pi, P, A } = await start({ extensions: ["probe"] });
		P.answers(say("done"));
		await pi.run("first");
		const inFlight = await A.next();
		await leave(pi);
		await until(() => inFlight.dropped);
		inFlight.reply(advise("blocker", "from the old session"));
		A.answers(silence);
		await pi.run("second");
		await pi.reaches({ reviews: 1 });
		expect(A.requests).toHaveLength(2);
		expect(await pi.delivered()).toEqual([]);
		expect(pi.stderr).toBe("");
	});

	test("does not hold up or crash a quit", async () => {
		const { pi, P, A } = await start();
		P.answers(say("done"));
		await pi.run("first");
		await A.next();
		expect(await pi.quit()).toBe(0);
		expect(pi.stderr).toBe("");
	});
});

describe("the snapshot", () => {
	test("brings the inbox and a pause through a reload, and a pause releases nothing", async () => {
		const { pi, A } = await withQueuedNote();
		await pi.command("/advisor pause");
		await pi.prompt("/probe-reload");
		await pi.run("while paused");
		expect(await pi.command("/advisor status")).toMatch(/is paused.*1 in the inbox/);
		expect(await pi.delivered()).toEqual([]);
		await pi.command("/advisor resume");
		await pi.run("resumed");
		expect(await pi.delivered()).toEqual(["inbox concern: kept note"]);
		await pi.reaches({ reviews: 1 });
		expect(A.requests.at(-1)?.text.split("<update")[1]).not.toContain("while paused");
	});

	test("follows a fork, and a new session starts empty", async () => {
		const { pi } = await withQueuedNote();
		await pi.send("clone");
		expect(await pi.command("/advisor status")).toContain("1 in the inbox");
		await pi.send("new_session");
		expect(await pi.command("/advisor status")).toContain("0 in the inbox");
	});

	test("returns a note to the inbox when /tree goes back before its receipt", async () => {
		const { pi } = await withQueuedNote();
		const before = (await pi.entries()).at(-1)?.id;
		await pi.run("second");
		await pi.reaches({ inbox: 0, reviews: 2 });
		await pi.prompt(`/probe-tree ${before}`);
		await pi.reaches({ inbox: 1 });
		expect(pi.all("agent_start")).toHaveLength(2);
	});

	test("neither revives a dismissed note nor reuses its id after a rewind", async () => {
		const { pi, A } = await withQueuedNote();
		const before = (await pi.entries()).at(-1)?.id;
		await pi.command("/advisor clear");
		await pi.prompt("/probe-reload");
		await pi.prompt(`/probe-tree ${before}`);
		expect(await pi.command("/advisor status")).toContain("0 in the inbox");
		await pi.prompt(`/probe-tree ${await promptId(pi, "first")}`);
		A.answers(inOrder(advise("blocker", "Kept note!"), advise("nit", "another"), silence));
		await pi.run("first, again");
		await pi.reaches({ inbox: 1 });
		expect(A.requests.at(-1)?.text).toMatch(/the user dismissed that.*Accepted \(n4/s);
	});

	async function openFixture(edit = (text: string) => text) {
		const box = await sandbox();
		const text = readFileSync(join(ROOT, "test/fixtures/snapshot-v1.jsonl"), "utf8")
			.replace("/project", box.cwd)
			.replace("/artifacts", join(ROOT, "test/fixtures/artifacts-v1"));
		writeFiles(box.home, { "session.jsonl": edit(text) });
		return { box, pi: await startIn(box, ["--session", join(box.home, "session.jsonl")]) };
	}

	test("of format 1 opens whole", async () => {
		const { pi, box } = await openFixture();
		const status = await pi.command("/advisor status");
		expect(status).toMatch(
			/is paused · spent \$0.25 · 1 in the inbox.*was stopped.*this session: default.model=scripted\/second/s,
		);
		expect(await pi.command("/subagents view s1")).toMatch(/verdict: blocked · confidence: high.*No backup is taken/s);
		await pi.command("/advisor resume");
		box.P.answers(say("done"));
		box.model("second").answers(inOrder(advise("nit", "Prefer const here."), silence));
		await pi.run("go");
		await pi.reaches({ reviews: 1 });
		expect(await pi.delivered()).toEqual(["inbox concern: The migration drops the column."]);
		expect(box.model("second").requests[1]?.last).toContain("the user dismissed that");
	});

	test("from a newer version is left alone, with a notice", async () => {
		const { pi } = await openFixture((text) => text.replace('"data":{"version":1', '"data":{"version":3'));
		await pi.says(/format 3.*left as it is/);
		await pi.command("/advisor pause");
		expect((await pi.snapshots()).map(({ version }) => version)).toEqual([3]);
	});
});

test("off keeps the inbox, stops reviews, and lasts for the process", async () => {
	const { pi, A } = await withQueuedNote();
	await pi.command("/advisor off");
	await pi.run("second");
	expect(pi.state()).toMatchObject({ mode: "off", inbox: 1 });
	await pi.send("new_session");
	await pi.run("third");
	expect(pi.state()).toMatchObject({ mode: "off", inbox: 0, reviews: 0 });
	expect(A.requests).toHaveLength(2);
	await pi.command("/advisor on");
	await pi.run("fourth");
	await pi.reaches({ watching: true, reviews: 1 });
});
