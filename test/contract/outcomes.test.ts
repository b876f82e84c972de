import { appendFileSync, existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { advise, say, silence } from "../support/models.ts";
import { sandbox, start, startIn } from "../support/start.ts";

/** Ends with n2 in the inbox. */
async function queue({ pi, P, A }, text = "The cache is never cleared.") {
	P.answers(say("done"));
	await pi.run("go");
	await A.replies(advise("concern", text), silence);
	await pi.reaches({ inbox: 1, reviewing: false });
}

test("a dismissal is undone with the whole text, in a later process too", async () => {
	const box = await sandbox();
	const text = `The cache is never cleared. ${"More. ".repeat(40)}The end.`;
	let pi = await startIn(box);
	await queue({ ...box, pi }, text);
	expect(await pi.command("/advisor restore n2")).toContain("cannot restore n2, because it is waiting");
	expect(await pi.command("/advisor dismiss n9")).toContain("There is no note n9");
	await pi.command("/advisor dismiss n2");
	await pi.quit();
	pi = await startIn(box, ["--continue"]);
	expect(await pi.command("/advisor deliver n2")).toContain("restore n2 brings it back");
	await pi.command("/advisor restore n2");
	await pi.quit();
	pi = await startIn(box, ["--continue"]);
	await pi.run("again");
	expect(await pi.delivered()).toEqual([`inbox concern: ${text}`]);
});

test("a note marked wrong reaches the next session's advisor, redacted, until its lesson is removed", async () => {
	const box = await sandbox();
	const first = await startIn(box);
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
	const session = await start({ args: ["--no-session"] });
	await queue(session);
	expect(await session.pi.command("/advisor wrong n2")).toContain("this session only");
	expect(await session.pi.command("/advisor report")).toContain("record is off");
	for (const name of ["figures", "lessons"]) expect(existsSync(join(session.agentDir, "pi-advisor", name))).toBe(false);
});
