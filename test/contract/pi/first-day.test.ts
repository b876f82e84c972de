import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { advise, inOrder, say, silence } from "../../support/models.ts";
import { writeFiles } from "../../support/sandbox.ts";
import { startTerminal } from "../../support/start.ts";
import { until } from "../../support/until.ts";

const SMALL = { columns: 80, rows: 24 };

test("help fits the screen, and the picker that the welcome suggests stays out of the project", async (context) => {
	const { terminal, read } = await startTerminal(context, { firstUse: true }, SMALL);
	expect(await terminal.shows("/advisor model user picks")).not.toContain("NOTE");
	await terminal.submit("/advisor help");
	await terminal.shows(/╭─ Advisor ─+╮\n│ \/advisor alone opens.*review.*undo.*help all.*╯/s);
	await terminal.submit("/advisor help all");
	await terminal.shows(/Advisor commands.*This session.*keep waiting +│\n│ {32}notes/s);
	await terminal.press("q");
	await terminal.hides("Advisor commands");

	await terminal.submit("/advisor model user");
	await terminal.shows(/Model for the advisor.*all your projects, in ~\/.pi\/agent\/WATCHDOG.yml.*tab changes where/s);
	await terminal.type("/second");
	for (const place of ["this session only", "./WATCHDOG.yml, which may get committed", "all your projects, in"]) {
		await terminal.press("Tab");
		await terminal.shows(place);
	}
	await terminal.press("Enter");
	await terminal.shows("Saved in");
	expect([read("WATCHDOG.yml"), read("./WATCHDOG.yml")]).toEqual(["model: scripted/second\n", undefined]);
});

test("what /advisor review finds is one key from the agent, even a nit, and the screen names the key", async (context) => {
	const { terminal, cwd, P, A } = await startTerminal(context, { extensions: ["slow-clock"] }, SMALL);
	for (const args of [["init"], ["add", "."], ["commit", "-m", "start"]])
		execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], {
			cwd,
			stdio: "ignore",
		});
	writeFiles(cwd, { "price.js": "const prise = 1;\n" });
	A.answers(inOrder(advise("nit", "price.js misspells price."), silence));
	P.answers(say("done"));
	await terminal.submit("/advisor review");
	await terminal.shows(/1 nit waiting.\s+Press enter to send the note to the agent, or alt\+n to read it first/);
	await terminal.press("Enter");
	expect((await until(() => P.requests[0])).last).toContain("misspells price");
});

test("a note that an earlier session left can be read and marked, and the report follows", async (context) => {
	const { terminal, P, A } = await startTerminal(context, {}, SMALL);
	P.answers(say("done"));
	A.answers(inOrder(advise("concern", "No backup."), silence));
	await terminal.submit("go");
	await terminal.reaches({ inbox: 1 });
	await terminal.submit("/new");
	await terminal.reaches({ inbox: 0 });
	await terminal.shows("New session started");
	await terminal.submit("/advisor notes");
	await terminal.shows(/concern · left waiting +No backup/);
	await terminal.press("n");
	await terminal.shows("Why is it wrong?");
	await terminal.submit("There is one.");
	await terminal.shows("Nothing here");
	await terminal.press("Escape");
	await terminal.hides("Nothing here");
	await terminal.submit("/advisor report");
	await terminal.shows("1 concern: 1 wrong (you say)");
	await terminal.submit("/advisor lessons");
	await terminal.shows(/No backup.*Your reason: There is one/s);
});
