import { appendFileSync, existsSync, readFileSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { readJournal } from "../../src/effects/journal/format.ts";
import { journalFolder } from "../../src/effects/journal/store.ts";
import { advise, call, inOrder, say, silence, step } from "../support/models.ts";
import { expectJournalsToReplay, journalsIn } from "../support/replays.ts";
import { type Rpc, runPrint } from "../support/rpc.ts";
import { type Sandbox, type Setup, writeFiles } from "../support/sandbox.ts";
import { openIn, sandbox, start, startIn } from "../support/start.ts";
import { until } from "../support/until.ts";
import { steerThenAside } from "../trace/recorder.ts";
import { modeOf } from "../trace/scratch.ts";

async function leaveNit(pi: Rpc, { P, A }: Sandbox) {
	P.answers(say("done"));
	A.answers(inOrder(advise("nit", "a typo in a.ts"), silence));
	await pi.run("go");
	await pi.reaches({ inbox: 1 });
}

const NIT_IN_INBOX = /n2, a nit from default: a typo in a.ts.*the agent had finished, and a nit does not wake it/s;
const SAME = /Replayed \d+ events with no difference/;

test("a session's journal is private, is written unasked, and explains, traces and replays it", async () => {
	const { pi, box, agentDir, home, cwd } = await start();
	await leaveNit(pi, box);
	const path = await until(() => journalsIn(agentDir).find((file) => readFileSync(file, "utf8").includes("a typo")));
	expect([modeOf(path), modeOf(dirname(path))]).toEqual(["600", "700"]);

	expect(await pi.command("/advisor why")).toMatch(NIT_IN_INBOX);
	expect(await pi.command("/advisor why R1")).toContain("Started, because the agent settled.");
	expect(await pi.command("/advisor replay")).toMatch(SAME);
	const page = (await pi.command("/advisor trace")).replace("The trace is in ~", home);
	expect(readFileSync(page, "utf8")).toContain("a typo in a.ts");
	expect(modeOf(page)).toBe("600");
	expect(await pi.command('/advisor trace "out/my trace.html"')).toBe("The trace is in ./out/my trace.html");
	expect(await pi.command("/advisor trace README.md")).toContain("is not a trace, so it is left alone");

	writeFiles(cwd, { "theirs.jsonl": steerThenAside().text.replace('"channel":"steer"', '"channel":"aside"') });
	expect(await pi.command("/advisor replay theirs.jsonl")).toContain("The first difference is at event");
	expect(await pi.command("/advisor replay missing.jsonl")).toContain("There is no journal at");
	expect(expectJournalsToReplay(agentDir)).toBeGreaterThan(5);
});

test("it holds no prompt, answer, tool argument, tool result or credential", async () => {
	const key = `sk-${"a1B2".repeat(8)}`;
	const { pi, P, A, agentDir } = await start({ project: { "data.txt": "PRIVATE-result" } });
	P.answers(inOrder(call("bash", { command: "cat data.txt # PRIVATE-argument" }), say("PRIVATE-answer")));
	A.answers(inOrder(call("read", { path: "data.txt" }), { status: 401, error: `Incorrect API key: ${key}` }));
	await pi.run("PRIVATE-prompt");
	await pi.says(/failed/);
	await pi.quit();
	const journal = readFileSync(journalsIn(agentDir)[0] ?? "", "utf8");
	expect(journal).toContain("Incorrect API key");
	expect(journal).not.toContain("PRIVATE");
	expect(journal).not.toContain(key);
});

test.for<[string, Setup]>([
	["the journal switched off", { json: { journal: { enabled: false } } }],
	["--no-session", { args: ["--no-session"] }],
])("with %s nothing is written, and why and replay still work", async ([, setup]) => {
	const { pi, box, agentDir } = await start({ ...setup, noJournal: true });
	await leaveNit(pi, box);
	expect(await pi.command("/advisor why")).toMatch(NIT_IN_INBOX);
	expect(await pi.command("/advisor replay")).toMatch(/only in memory.\nReplayed \d+ events with no difference/);
	await pi.quit();
	expect(existsSync(journalFolder(agentDir))).toBe(false);
});

test("switching it off and on leaves a gap that still replays", async () => {
	const { pi, box, agentDir } = await start();
	await pi.command("/advisor replay");
	writeFiles(agentDir, { "pi-advisor.json": { journal: { enabled: false } } });
	await leaveNit(pi, box);
	await pi.command("/advisor clear");
	await pi.command("/advisor replay");
	writeFiles(agentDir, { "pi-advisor.json": {} });
	await pi.run("again");
	await pi.quit();
	const { segments } = readJournal(readFileSync(journalsIn(agentDir)[0] ?? "", "utf8"));
	expect(segments).toHaveLength(2);
	expect(segments.flatMap(({ lines }) => lines.map(({ event }) => event.type))).not.toContain("advice.raised");
	expect(expectJournalsToReplay(agentDir)).toBeGreaterThan(5);
});

// Permissions do not stop root, so a file stands where the folder should be.
test("a folder that cannot be written costs one notice, and why still knows the whole session", async () => {
	const box = await sandbox({ agent: { "pi-advisor/journal": "" }, noJournal: true });
	const pi = await openIn(box, { faults: true });
	await leaveNit(pi, box);
	for (let writes = 0; writes < 10; writes++) {
		await pi.command(`/advisor ${writes % 2 ? "resume" : "pause"}`);
		expect(await pi.command("/advisor why")).toMatch(NIT_IN_INBOX);
	}
	expect(await pi.command("/advisor replay")).toMatch(/only in memory.\nReplayed/);
	expect(pi.notices().filter((notice) => notice.includes("hit a problem"))).toHaveLength(1);
});

test("a note's story goes on after a crash that tore the last line, and after a reload", async () => {
	const box = await sandbox({ extensions: ["probe"] });
	const pi = await startIn(box);
	await leaveNit(pi, box);
	await pi.command("/advisor replay");
	await pi.kill();
	appendFileSync(journalsIn(box.agentDir)[0] ?? "", '{"at":17,"event":{"ty');
	const resumed = await startIn(box, ["--continue"]);
	await resumed.command("/probe-reload");
	await resumed.run("next");
	expect(await resumed.command("/advisor why n2")).toMatch(/Raised.*Restored.*Restored.*next prompt.*Delivered/s);
	expect(await resumed.command("/advisor replay")).toMatch(/no difference.\nLine \d+ is damaged/);
});

test("a new session gets a journal of its own", async () => {
	const { pi, box, agentDir } = await start();
	await leaveNit(pi, box);
	await pi.send("new_session");
	expect(await pi.command("/advisor why")).toContain("No note has been raised.");
	expect(journalsIn(agentDir)).toHaveLength(2);
});

test("a long run in print mode is checkpointed, is whole at exit, and clears out old journals", async () => {
	const box = await sandbox({
		watchdog: "maxBehind: 1\nsyncBacklog: strict",
		agent: { "pi-advisor/journal/old.jsonl": "" },
	});
	utimesSync(join(journalFolder(box.agentDir), "old.jsonl"), 0, 0);
	box.P.answers((_request, index) => (index < 150 ? step() : say("done")));
	box.A.answers(silence);
	await runPrint(box, "-p", "go");
	const [path = "", ...others] = journalsIn(box.agentDir);
	const { segments, damage } = readJournal(readFileSync(path, "utf8"));
	expect({ others, damage }).toEqual({ others: [], damage: [] });
	expect(segments.length).toBeGreaterThan(1);
	expect(segments.at(-1)?.lines.at(-1)?.event.type).toBe("session.closed");
	expect(expectJournalsToReplay(box.agentDir)).toBeGreaterThan(900);
});
