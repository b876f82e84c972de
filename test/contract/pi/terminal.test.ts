import { visibleWidth } from "@earendil-works/pi-tui";
import { describe, expect, type TestContext, test } from "vitest";
import { advise, call, inOrder, type Reply, say, silence, step } from "../../support/models.ts";
import { EVERY_TURN, NO_HOLD, startTerminal } from "../../support/start.ts";
import { until } from "../../support/until.ts";

const ctrlShift = (letter: string) => `\u001b[${letter.charCodeAt(0)};6u`;

async function withNotes(
	context: TestContext,
	notes: Reply[] = [advise("concern", "first note"), advise("nit", "second note")],
	setup = {},
	size = {},
) {
	const session = await startTerminal(context, setup, size);
	session.P.answers(say("done"));
	session.A.answers(inOrder(...notes, silence));
	await session.terminal.submit("go");
	await session.terminal.reaches({ inbox: notes.length });
	return session;
}

test("pi starts with no warning, and completion does not swallow Enter", async (context) => {
	const { terminal } = await startTerminal(context, { settings: { quietStartup: false } });
	expect(await terminal.screen()).not.toMatch(/warning|conflict|error/i);
	await terminal.type("/advisor stat");
	await terminal.shows("Show state, cost and settings");
	await terminal.type("us");
	await terminal.hides("Show state, cost and settings");
	await terminal.press("Enter");
	await terminal.shows("cache hits");
	await terminal.type("/advisor");
	await terminal.shows("Advisor settings, status and inbox");
	await terminal.press("Enter");
	await terminal.shows("Advisor ON/OFF now");
});

test("the overlay pages, searches, saves at once, and says where a value comes from", async (context) => {
	const { terminal, read } = await startTerminal(context, { watchdog: "# mine\nmaxBehind: 5\n" });
	await terminal.submit("/advisor settings");
	await terminal.shows("Advisor ON/OFF now");
	await terminal.press("Tab", "Tab", "Tab");
	await terminal.shows(/Advisor ON\/OFF +on/);
	await terminal.press("Enter");
	await terminal.reaches({ watching: false });
	await terminal.type("maxbeh");
	await terminal.shows(/→ User defaults › Turns per review +5[\s\S]*maxBehind · From ~\/.pi\/agent\/WATCHDOG.yml/);
	await terminal.press("Enter");
	await terminal.shows("Turns per review, now 5");
	await terminal.submit("17");
	await terminal.shows(/→ User defaults › Turns per review +17/);
	expect(read("WATCHDOG.yml")).toBe("# mine\nmaxBehind: 17\nmain: false\n");
	await terminal.press("DC");
	await terminal.shows(/→ User defaults › Turns per review +3/);
	expect(read("WATCHDOG.yml")).toBe("# mine\nmain: false\n");
	await terminal.press("C-u");
	await terminal.type("budget");
	await terminal.shows(/Tokens per request +32k[\s\S]*Spending limit per session +none/);
});

test("the picker cycles thinking with t and T, searches after /, and preselects the saved pin", async (context) => {
	const { terminal, read } = await startTerminal(context);
	await terminal.submit("/advisor model user");
	await terminal.shows(/scripted\/expert +reasoning · \$1 \/ \$5/);
	await terminal.type("/t/expert");
	await terminal.hides("scripted/tiny");
	// As a CSI sequence, so that the next key is not read as alt+T.
	await terminal.type("\u001b[27uTTt");
	await terminal.shows(/> t\/expert[\s\S]*reasoning · high/);
	await terminal.press("Enter");
	await terminal.shows("Saved in");
	expect(read("WATCHDOG.yml")).toBe("model: scripted/expert:high\n");
	await terminal.submit("/advisor model user");
	await terminal.shows(/→ scripted\/expert ✓ +reasoning · high/);
});

test("the trigger menu toggles with Tab and saves with Enter", async (context) => {
	const { terminal, read } = await startTerminal(context);
	await terminal.submit("/advisor triggers");
	await terminal.shows("[x] turn_end");
	await terminal.type("mid");
	await terminal.press("Tab");
	await terminal.shows("[x] mid_pause");
	await terminal.press("Enter");
	await terminal.shows("Saved triggers");
	expect(read("WATCHDOG.yml")).toBe("triggers: [turn_end, agent_settled, mid_pause]\n");
});

test("a waiting concern stands above the editor with its keys, and the footer keeps the note and the cost", async (context) => {
	const title = "The migration drops a column that the report still reads";
	const notes = [advise("nit", "a typo"), advise("concern", "It is read in report.ts.", { ShortTitle: title })];
	const { terminal } = await withNotes(context, notes, {}, { columns: 80, rows: 24 });
	const screen = await terminal.shows(/advisor: ON · 2 notes waiting · ▲ "The migration.*…" · \$[\d.]+$/m);
	expect(screen).toContain(`2 notes · enter sends all · alt+n reads · alt+x dismisses all\n ▲ concern ${title}\n─`);
	await terminal.resize(190);
	await terminal.shows(
		/ON · primary · 1 review · 2 notes waiting · 1 concern, 1 nit · .*reads" · \$[\d.]+ \(part of the session's cost\)/,
	);
	await terminal.press("M-r");
	await terminal.shows("2 notes · alt+n reads or sends");
	await terminal.press("M-x");
	await terminal.hides(title);
});

test("the inbox reads, explains, dismisses and delivers", async (context) => {
	const { terminal, P } = await withNotes(context);
	await terminal.type(ctrlShift("a"));
	await terminal.shows("→ n2 concern");
	await terminal.press("w");
	await terminal.shows("Why n2");
	await terminal.press("Escape");
	await terminal.shows("→ n2 concern");
	await terminal.press("x");
	await terminal.shows("→ n3 nit");
	await terminal.press("Enter");
	await terminal.shows("Advisor · NIT");
	await terminal.press("d");
	const { last } = await until(() => P.requests[1]);
	expect([last.includes("first note"), last.includes("second note")]).toEqual([false, true]);
});

test.for([
	["ctrl+shift", ctrlShift],
	["alt", (letter: string) => `\u001b${letter}`],
] as const)("%s keys pause, resume and clear", async ([, key], context) => {
	const { terminal } = await withNotes(context);
	await terminal.type(key("r"));
	await terminal.reaches({ mode: "paused" });
	await terminal.type(key("r"));
	await terminal.reaches({ watching: true });
	await terminal.type(key("x"));
	await terminal.shows("Dismissed 2 notes");
	expect(terminal.state().inbox).toBe(0);
});

test("bare Enter delivers the inbox, but not while paused or from a dialog, and another editor keeps working", async (context) => {
	const { terminal, P } = await withNotes(context, undefined, { extensions: ["other-editor"] });
	await terminal.press("M-r");
	await terminal.reaches({ mode: "paused" });
	await terminal.press("Enter", "M-r");
	await terminal.shows("watching again");
	await terminal.submit("/advisor config");
	await terminal.shows("Which advisors?");
	await terminal.press("Enter");
	await terminal.shows("Add an advisor");
	await terminal.press("Escape");
	await terminal.hides("Add an advisor");
	await terminal.type("%");
	await terminal.shows("§");
	expect(terminal.state().inbox).toBe(2);
	expect(P.requests).toHaveLength(1);
	await terminal.press("BSpace", "Enter");
	expect((await until(() => P.requests[1])).last).toMatch(/first note.*second note/s);
});

test("the stream follows a review live, and scrolls", async (context) => {
	const { terminal, P, A } = await startTerminal(context, {}, { rows: 20 });
	await terminal.submit("look at this");
	const answer = await P.next();
	await terminal.submit("/advisor stream");
	await terminal.shows("Nothing has been sent yet");
	answer.reply(say("done"));
	await terminal.shows(/Stream · default · scripted\/primary:off · reviewing[\s\S]*<user>/);
	await A.replies(call("read", { path: "README.md" }));
	await terminal.shows(/tool call[\s\S]*# Scratch project/);
	await terminal.press("Home");
	expect(await terminal.shows("You watch a coding agent")).not.toContain("Scratch project");
});

test("Escape in the terminal leaves a ready note in the inbox", async (context) => {
	const { terminal, P, A } = await startTerminal(context, { watchdog: EVERY_TURN, json: NO_HOLD });
	A.answers(inOrder(advise("blocker", "ready"), silence));
	await terminal.submit("go");
	await P.replies(step(), call("bash", { command: "sleep 100" }));
	await terminal.shows("sleep 100");
	await terminal.reaches({ reviews: 1 });
	await terminal.press("Escape");
	await terminal.reaches(({ reviews, inbox }) => reviews >= 2 && inbox === 1);
	expect(P.requests).toHaveLength(2);
});

describe.for([60, 100, 180])("at %i columns", (columns) => {
	test("a card shows its note as written and rendered, and every border closes", async (context) => {
		const note = `When a < b && c, **the loop** in <div> hangs. 这个迁移会删除所有用户的数据，而且没有备份 🚀 ${"long".repeat(60)}`;
		const notes = [advise("concern", note, { ShortTitle: "循环不会结束 🚀 ".repeat(6) })];
		const { terminal } = await withNotes(context, notes, { json: { inboxWidget: "belowEditor" } }, { columns });
		await terminal.shows("Advisor inbox · 1 note");
		await terminal.press("Enter");
		const card = await terminal.shows(/n2 · scripted\/primary · \d+s old/);
		expect(card).toContain("When a < b && c, the loop in <div> hangs.");
		expect(card).not.toMatch(/&lt;|<advisory/);
		// A capture can catch a frame half drawn, so the check waits for a whole one.
		const widths = async () => {
			const lines = (await terminal.screen()).split("\n").filter((line) => /^[╭│╰]/.test(line));
			return [...new Set(lines.map((line) => `${visibleWidth(line)} ${/[╮│╯]$/.test(line)}`))];
		};
		await expect.poll(widths, { timeout: 30_000 }).toEqual([`${columns} true`]);
		await terminal.submit("/advisor ui");
		await terminal.shows("Status row segments");
		await expect.poll(widths, { timeout: 30_000 }).toEqual([`${columns} true`]);
	});
});
