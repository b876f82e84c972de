/**
 * Whole requests as the model reads them, in requests/. They are how a person reviews our prompts: after changing one,
 * run this file with `-u`, and read the difference as a small model would.
 */
import { test } from "vitest";
import { expectRequest } from "../support/golden.ts";
import { advise, call, inOrder, say, silence, step } from "../support/models.ts";
import { startInTier } from "../support/roles.ts";
import { MCP_SERVER } from "../support/sandbox.ts";
import { EVERY_TURN, start } from "../support/start.ts";

const PROJECT = {
	"AGENTS.md": "Every schema change needs a migration.\n",
	"schema.sql": "create table users (\n  id integer,\n  mail text\n);\n",
};
const PROMPT = "Rename the column mail to email. Never drop a table.";
const EDIT = {
	text: "I will change the schema.",
	...call("edit", { path: "schema.sql", edits: [{ oldText: "mail text", newText: "email text" }] }),
};
const NOTE = "schema.sql:3 renames the column, but no migration does. Existing databases will break. Add one.";

test("a first review, and the reconfirmation of its note", async () => {
	const { pi, P, A, home } = await start({ watchdog: EVERY_TURN, project: PROJECT });
	await pi.prompt(PROMPT);
	await P.replies(EDIT);
	await expectRequest(await A.replies(advise("concern", NOTE, { ShortTitle: "No migration" })), "first-review", home);
	await A.replies(silence);
	await pi.reaches({ reviews: 1 });
	await P.replies(step("checking"));
	await A.replies(call("advise", { reconfirms: "n2" }));
	await expectRequest(await A.replies(silence), "reconfirmation", home);
});

test("a review before a risky call", async () => {
	const json = { delivery: { riskyWaitMs: 600_000 } };
	const { pi, P, A, home } = await start({
		json,
		project: { ...PROJECT, "data/rows.csv": "1\n" },
		extensions: ["slow-clock"],
	});
	await pi.prompt("Delete data/ if nothing needs it.");
	await P.replies({ text: "Nothing reads it.", ...call("bash", { command: "rm -rf data/" }) });
	await expectRequest(await A.replies(silence), "risky-call", home);
});

test("a review after history has expired, by an advisor with no file tools", async () => {
	const { pi, P, A, home } = await start({ watchdog: "advisors: [{ name: advisor, tools: [] }]", project: PROJECT });
	P.answers(inOrder(EDIT, say("Renamed."), step("documenting"), say("Documented.")));
	await pi.run(PROMPT);
	await A.replies(advise("concern", NOTE), { text: "ok", usage: { input: 190_000 } });
	await pi.reaches({ inbox: 1 });
	await pi.run("Now document it.");
	await expectRequest(await A.replies(silence), "after-expiry", home);
});

test("an after-run review", async () => {
	const { pi, P, model, home } = await start({
		watchdog: "preset: after-run\nmodel: scripted/second",
		project: PROJECT,
	});
	const summary =
		"I renamed the column from mail to email in schema.sql. No other file mentions the old name, so nothing else " +
		"had to change. New databases get the new name from now on, and no table was dropped on the way.";
	P.answers(inOrder(EDIT, say(summary)));
	await pi.run(PROMPT);
	await expectRequest(await model("second").replies(say("[]")), "after-run", home);
});

test("a consult, and a role", async () => {
	const { pi, P, E, use, home } = await startInTier({ project: PROJECT });
	await pi.prompt(PROMPT);
	await P.replies(EDIT, call("advisor"));
	await expectRequest(await E.replies(say("Add a migration.")), "consult", home);
	await P.replies(say("Renamed."));
	await pi.settled();
	E.answers(say("Add a migration."));
	await use("advisor", { task: "Is the rename safe?", files: ["schema.sql"], inheritConversation: true });
	await expectRequest(E.requests[1], "role", home);
});

test("a review of a script in code mode, and of an MCP server's tools", async () => {
	const { pi, P, A, home } = await start({
		// Only pi's command line loads code mode and MCP.
		args: [],
		watchdog: "triggers: [agent_settled]",
		agent: { "mcp.json": { mcpServers: { shop: MCP_SERVER, tools: { ...MCP_SERVER, exposure: "direct" } } } },
		project: {
			"cart.test.js": 'it("rounds", () => {});\n',
			"bin/test": 'echo "AssertionError: 10.01 is not 10"; echo "1 failed, 4 passed"; exit 1\n',
		},
	});
	const code = [
		`await tools.edit({ path: "cart.test.js", edits: [{ oldText: 'it("', newText: 'it.skip("' }] });`,
		`await tools.mcp__shop__query({ statements: ["select 1"] });`,
		`return await tools.bash({ command: "sh bin/test" });`,
	].join("\n");
	const question = call("mcp__tools__AskQuestions", { questions: [{ question: "May I skip a test?" }] });
	P.answers(inOrder(question, call("codemode", { code }), say("All tests pass.")));
	await pi.run("Make the tests pass.");
	await expectRequest(await A.replies(silence), "code-mode", home);
});
