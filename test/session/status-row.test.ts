import { expect, test } from "vitest";
import { advise, inOrder, say, silence, step } from "../support/models.ts";
import { withConsultant } from "../support/roles.ts";
import { EVERY_TURN, start } from "../support/start.ts";
import { until } from "../support/until.ts";

test("it follows a review from its start to the inbox, and the switches", async () => {
	const { pi, P, A } = await start();
	await pi.send("set_thinking_level", { level: "high" });
	await pi.shows(/advisor: ON · primary · high thinking$/);
	P.answers(say("done"));
	await pi.run("go");
	await pi.shows(/reviewing/);
	await A.replies(advise("nit", "small"), advise("concern", "large"), silence);
	await pi.shows(/1 review · 2 notes waiting · 1 concern, 1 nit/);
	await pi.command("/advisor pause");
	expect(pi.status()).toContain("advisor: PAUSED");
	await pi.command("/advisor off");
	expect(pi.status()).toMatch(/advisor: OFF.*2 notes waiting/);
	await pi.send("new_session");
	expect(pi.status()).toBe("💤 advisor: OFF");
});

test("it counts the notes to recheck, and says when the agent waits", async () => {
	const { pi, P, A } = await start({ watchdog: EVERY_TURN, json: { delivery: { catchUpBlock: { enabled: true } } } });
	await pi.prompt("go");
	await P.replies(step());
	await A.replies(advise("blocker", "held"), silence);
	await pi.shows(/1 review.*1 note to recheck/);
	await P.replies(step());
	await pi.shows(/agent waits for review · 1 review/);
	await pi.escape();
	A.answers({ status: 401, error: "bad key" });
	await pi.shows(/ERROR — 401.*bad key.*1 note waiting · 1 blocker/);
});

test("it names a failure that is retried, and a spent budget", async () => {
	const { pi, P, A } = await start({ json: { limits: { sessionUsd: 0.15 } } });
	P.answers(say("done"));
	await pi.run("go");
	await A.replies({ status: 429, error: "Rate limit" });
	await pi.shows(/ERROR — 429.*Rate limit.*retrying/);
	await A.replies({ text: "ok", usage: { input: 200_000, output: 0 } });
	await pi.shows(/SPENDING LIMIT REACHED.*\$0.20/);
});

test("it says that a consult is under way, and then what it cost", async () => {
	const { pi, C } = await withConsultant();
	await pi.command("/advisor ask is it safe?");
	await pi.shows(/getting a second opinion/);
	await C.replies(say("Yes."));
	await pi.shows(/^(?!.*second opinion).*\$/);
});

test.for([
	["a missing model", { watchdog: "model: scripted/nonesuch" }, /NO MODEL/],
	["no watcher", { watchdog: "main: off" }, /advisor: OFF/],
	["broken settings", { agent: { "pi-advisor.json": "{" } }, /^⚠️ advisor: OFF — SETTINGS BROKEN$/],
] as const)("it tells of %s", async ([, setup, row]) => {
	expect((await start(setup)).pi.status()).toMatch(row);
});

test("the status row, the widget and notices follow their settings", async () => {
	const json = {
		statusRow: { fields: ["latest", "queue", "state"], leadingIcon: "★", notePreviewChars: 10 },
		inboxWidget: "aboveEditor",
		notices: { command: "status", statusTtlMs: 100, maxChars: 12 },
	};
	const { pi, P, A } = await start({ json });
	P.answers(say("done"));
	A.answers(inOrder(advise("concern", "a note of some length"), silence));
	await pi.run("go");
	await pi.shows(/waiting/);
	expect(pi.status()).toBe('★ ▲ "a note of…" · 1 note waiting · advisor: ON');
	expect((await until(() => pi.ui("setWidget")[0])).widgetLines[1]).toBe("▲ concern a note of some length");
	await pi.command("/advisor set statusRow.enabled off");
	expect(pi.status()).toBe("");
	const notices = () => pi.ui("setStatus").filter(({ statusKey }) => statusKey === "advisor:notice");
	await until(() => notices().length === 2);
	expect(notices().map(({ statusText }) => statusText)).toEqual(["Saved statu…", undefined]);
});

test("by default the widget leaves nits out, and keeps a blocker in sight", async () => {
	const { pi, P, A } = await start({
		watchdog: "maxNotesPerUpdate: 5",
		json: { delivery: { interruptFrom: "never" } },
	});
	const widget = () => pi.ui("setWidget").at(-1)?.widgetLines;
	P.answers(say("done"));
	await pi.run("go");
	await A.replies(advise("nit", "a typo"), silence);
	await pi.reaches({ inbox: 1 });
	expect(widget()).toBeUndefined();
	await pi.run("again");
	await A.replies(
		advise("blocker", "data is lost"),
		...["one", "two", "three"].map((text) => advise("concern", `fault ${text}`)),
		silence,
	);
	await pi.reaches({ inbox: 4 });
	expect(widget()).toEqual([
		"Advisor inbox · 4 notes · /advisor inbox opens it",
		"▲ concern fault two",
		"▲ concern fault three",
		"■ blocker data is lost",
	]);
	await pi.command("/advisor set inboxWidget off");
	expect(widget()).toBeUndefined();
});
