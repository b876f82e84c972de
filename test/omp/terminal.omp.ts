import { expect, type TestContext, test } from "vitest";
import { advise, call, inOrder, say, silence } from "../support/models.ts";
import type { Setup } from "../support/sandbox.ts";
import { startTerminal } from "../support/start.ts";

const open = (context: TestContext, setup: Setup = {}) => startTerminal(context, setup, { rows: 50 });

async function withQueuedNote(context: TestContext) {
	const session = await open(context);
	session.P.answers(say("All done."));
	session.A.answers(inOrder(advise("concern", "The migration is missing."), silence));
	await session.terminal.submit("rename the column");
	await session.terminal.reaches({ inbox: 1 });
	return session;
}

test("the inbox opens on its key, Enter in it reads a note, and d delivers it", async (context) => {
	const { terminal, P } = await withQueuedNote(context);
	await terminal.press("M-n");
	await terminal.shows("enter reads");
	await terminal.press("Enter");
	await terminal.shows("d sends to the agent · x dismisses · w why");
	expect(P.requests).toHaveLength(1);
	await terminal.press("d");
	await terminal.shows(/All done.*The migration is missing.*All done/s);
	expect(P.requests[1]?.last).toContain("The migration is missing.");
});

test("Enter on an empty editor delivers the inbox", async (context) => {
	const { terminal, P } = await withQueuedNote(context);
	await terminal.press("Enter");
	await terminal.shows(/All done.*The migration is missing.*All done/s);
	expect(P.requests[1]?.last).toContain("The migration is missing.");
});

test("the next prompt takes the inbox with it, and alt+x clears it", async (context) => {
	const { terminal, P, A } = await withQueuedNote(context);
	A.answers(inOrder(advise("nit", "Another point."), silence));
	await terminal.submit("carry on");
	await terminal.reaches({ reviews: 2, inbox: 1 });
	expect(P.requests[1]?.last).toMatch(/The migration is missing.*carry on/s);
	await terminal.press("M-x");
	await terminal.reaches({ inbox: 0 });
});

test("Escape stops the agent, and a blocker does not restart it", async (context) => {
	const { terminal, P, A } = await open(context);
	await terminal.submit("go");
	await P.replies(call("bash", { command: "echo started-$((1+1)); sleep 100" }));
	await terminal.shows("started-2");
	await terminal.press("Escape");
	await A.replies(advise("blocker", "Stop that."), silence);
	await terminal.reaches({ inbox: 1 });
	expect(P.requests).toHaveLength(1);
});

test("the settings panel saves a change, and the model picker lists the host's models", async (context) => {
	const { terminal, read } = await open(context);
	await terminal.submit("/pi-advisor");
	await terminal.shows("type to search");
	await terminal.type("notifyBlockers");
	await terminal.shows(/› Warn of a blocker at once/);
	await terminal.press("Enter");
	await expect.poll(() => read("pi-advisor.json"), { timeout: 20_000 }).toContain('"notifyBlockers": true');
	await terminal.press("Escape");
	await terminal.hides("Warn of a blocker");
	await terminal.submit("/pi-advisor model");
	expect(await terminal.shows("scripted/expert")).toContain("elsewhere/stranger");
});

test("a second opinion and the consult tool are drawn, and one card does not replace another", async (context) => {
	const { terminal, P, model } = await open(context, { watchdog: "main: off\nconsult: { model: scripted/expert }" });
	P.answers(inOrder(call("advisor"), say("All done.")));
	model("expert").answers(inOrder(say("**Check** the index."), say("A private opinion.")));
	await terminal.submit("go");
	await terminal.shows(/ advisor\s+Check the index.*All done/s);
	await terminal.submit("/advise show");
	await terminal.shows("A private opinion.");
	await terminal.submit("/pi-advisor inbox");
	expect(await terminal.shows("The inbox is empty.")).toMatch(/SECOND OPINION.*A private opinion.*inbox is empty/s);
	expect(P.requests).toHaveLength(2);
	await terminal.submit("/advise send");
	await expect.poll(() => P.requests[2]?.last, { timeout: 20_000 }).toContain("A private opinion.");
});
