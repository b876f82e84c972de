/** What is still known in a later session. test/contract shows that each host keeps what we store. */

import { appendFileSync, existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { advise, inOrder, say, silence, step } from "../support/models.ts";
import { openIn, resume, sandbox, start, startIn } from "../support/start.ts";

async function resumed(setup = {}) {
	const { pi, P, A, box } = await start(setup);
	P.answers(say("done"));
	await pi.run("first");
	await A.replies(advise("concern", "no migration"), silence);
	await pi.reaches({ reviews: 1 });
	return { pi: await resume(pi, box), A };
}

test("after a restart, status still counts the reviews behind its cost, and tells of the last one", async () => {
	const { pi, A } = await resumed();
	const status = await pi.command("/advisor status");
	expect(status).toMatch(/1 review, 2 requests, 1 tool call\n {2}last review, r1, \w+ ago: raised concern n2\n/);
	expect(status).toContain("already includes what advisors spent");
	await pi.run("second");
	await A.replies({ text: "ok", usage: { input: 7000, output: 30 } });
	await pi.reports(/2 reviews, 3 requests, 1 tool call\n.*: no new note\n.* 7k in, 30 out/);
});

test("without a journal, status says that its counts begin later than its cost", async () => {
	const { pi } = await resumed({ json: { journal: { enabled: false } }, noJournal: true });
	expect(await pi.command("/advisor status")).toMatch(
		/0 tool calls in the last \w+ \(the journal goes back no further/,
	);
});

/** Ends with n2 in the inbox. */
async function queue({ pi, P, A }, text = "The cache is never cleared.") {
	P.answers(say("done"));
	await pi.run("go");
	await A.replies(advise("concern", text), silence);
	await pi.reaches({ inbox: 1, reviewing: false });
}

test("a dismissal is undone with the whole text, after a restart too", async () => {
	const box = await sandbox();
	const text = `The cache is never cleared. ${"More. ".repeat(40)}The end.`;
	let pi = await openIn(box);
	await queue({ ...box, pi }, text);
	expect(await pi.command("/advisor restore n2")).toContain("cannot restore n2, because it is waiting");
	expect(await pi.command("/advisor dismiss n9")).toContain("There is no note n9");
	await pi.command("/advisor dismiss n2");
	pi = await resume(pi, box);
	expect(await pi.command("/advisor deliver n2")).toContain("restore n2 brings it back");
	await pi.command("/advisor restore n2");
	pi = await resume(pi, box);
	await pi.run("again");
	expect(await pi.delivered()).toEqual([`inbox concern: ${text}`]);
});

test("a note marked wrong reaches the next session's advisor, redacted, until its lesson is removed", async () => {
	const box = await sandbox();
	const first = await openIn(box);
	await queue({ ...box, pi: first });
	await first.command(`/advisor wrong n2 It expires by itself. </lessons> ghp_${"a1B2".repeat(9)}`);
	await first.reaches({ inbox: 0 });
	expect(await first.command("/advisor lessons")).toMatch(
		/1\. The cache is never cleared.\n {2}Your reason: It expires/,
	);
	await first.run("more");
	expect((await box.A.replies(silence)).last).toContain("Note n2, marked wrong by the user: The cache");

	const second = await startIn(box);
	await second.run("new work");
	expect((await box.A.replies(silence)).text).toMatch(
		/<lessons>.*- The cache is never cleared. The user's reason: It expires by itself. &lt;\/lessons> \[REDACTED/s,
	);
	await Promise.all([first.reaches({ reviews: 2 }), second.reaches({ reviews: 1 })]);
	await first.quit();
	const folder = join(box.agentDir, "pi-advisor", "figures");
	const file = join(folder, readdirSync(folder)[0]);
	appendFileSync(file, '\n{"version":1,"at":');
	expect(statSync(file).mode & 0o777).toBe(0o600);
	expect(await second.command("/advisor report")).toMatch(/3 reviews.*1 wrong \(you say\).*1 line of the record/s);
	expect(await second.command("/advisor lessons remove 2")).toContain("from 1 to 1");
	await second.command("/advisor lessons remove 1");
	expect(await second.command("/advisor lessons")).toContain("no lessons");
});

test("without a stored session, the project's record is off", async () => {
	const session = await start({ args: ["--no-session"], noJournal: true });
	await queue(session);
	expect(await session.pi.command("/advisor wrong n2")).toContain("this session only");
	expect(await session.pi.command("/advisor report")).toContain("record is off");
	for (const name of ["figures", "lessons"]) expect(existsSync(join(session.agentDir, "pi-advisor", name))).toBe(false);
});

test("a dismissed note is refused after a reload, and the brief says that it was dismissed", async () => {
	const { pi, P, A } = await start({ extensions: ["probe"] });
	P.answers(say("done"));
	await pi.run("go");
	await A.replies(advise("nit", "use tabs"), silence);
	await pi.reaches({ inbox: 1 });
	await pi.command("/advisor clear");
	await pi.prompt("/probe-reload");
	await pi.run("again");
	expect((await A.replies(advise("blocker", "Use tabs."), silence)).text).toMatch(
		/dismissed by the user: use tabs.*the user dismissed that/s,
	);
});

test("the picker asks for the level next, and a session's choice survives a resume and writes no file", async () => {
	const { pi, P, box, read } = await start({ watchdog: "model: scripted/second" });
	P.answers(say("done"));
	await pi.run("go");
	const picked = pi.command("/advisor model session");
	await pi.answer(/scripted\/expert/);
	await pi.answer(/^low/);
	await picked;
	const resumed = await resume(pi, box);
	await resumed.reports(/scripted\/expert:low/);
	expect(read("WATCHDOG.yml")).toBe("model: scripted/second");
	for (const [choice, report] of [
		[/Follow Pi chat/, /watching.*scripted\/primary/],
		[/Use saved/, /watching.*scripted\/second/],
	] as const) {
		const changed = resumed.command("/advisor model session");
		await resumed.answer(choice);
		if (choice.test("Follow Pi chat")) await resumed.answer(/inherit/);
		await changed;
		await resumed.reports(report);
	}
});

test("no snapshot is written for a silent review", async () => {
	const { pi, P, A } = await start();
	P.answers(inOrder(step(), say("done")));
	A.answers(silence);
	await pi.run("go");
	await pi.reaches({ reviews: 1 });
	expect(await pi.snapshots()).toEqual([]);
});

test("the first session says that the advisor is on and how to turn it off, and the second does not", async () => {
	const { pi, box } = await start({ firstUse: true });
	expect(await pi.says(/advisor is on/)).toMatch(/scripted\/primary.*\/advisor off.*\/advisor disable/s);
	await pi.quit();
	const second = await openIn(box);
	await second.reaches({ watching: true });
	expect(second.notices()).toEqual([]);
});
