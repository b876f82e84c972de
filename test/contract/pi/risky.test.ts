import { expect, test } from "vitest";
import { advise, call, say } from "../../support/models.ts";
import { startTerminal } from "../../support/start.ts";

test("the question about a risky call fits 80 by 24, and a stray Enter refuses", async (context) => {
	const setup = { json: { delivery: { beforeRisky: "ask" } }, project: { "data/rows.csv": "1\n" } };
	const { terminal, P, A, read } = await startTerminal(context, setup, { columns: 80, rows: 24 });
	await terminal.submit("tidy up");
	await P.replies(call("bash", { command: `rm -rf data/ # ${"and so on ".repeat(60)}` }));
	await A.replies(advise("blocker", "data/ holds the only copy. ".repeat(70)));
	await terminal.shows(/Run this risky call.*rm -rf data.*only copy.*→ No\s+Yes/s);
	await terminal.press("Enter");
	await P.replies(say("I left it."));
	expect(read("./data/rows.csv")).toBe("1\n");
});
