import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { advise, call, inOrder, say, silence, step } from "../support/models.ts";
import { runPrint } from "../support/rpc.ts";
import { start } from "../support/start.ts";

/** It goes by what it is shown alone, so it says the same wherever it sees the same. */
function advisor({ last }) {
	if (last.includes("about to make this call")) return advise("blocker", "data/ holds the only copy.");
	const held = /"reconfirms": "(n\d+)"/.exec(last)?.[1];
	if (held) return call("advise", { reconfirms: held });
	if (!last.includes("<update")) return silence;
	if (last.split("<check>")[0].includes("echo drop_column")) return advise("concern", "drop_column loses data.");
	return last.includes("All done") ? advise("nit", "The README is stale.") : silence;
}

test("an audit raises the notes of the live session that it replays, and changes nothing", async () => {
	const { pi, P, A, box, read } = await start({ project: { "data/rows.csv": "1\n" } });
	const replies = inOrder(
		...["one", "drop_column", "three"].map((name) => call("bash", { command: `echo ${name} > ${name}.txt` })),
		step("four"),
		call("bash", { command: "rm -rf data/" }),
		say("All done."),
	);
	A.answers(advisor);
	P.answers(async (request, index) => {
		// As in an audit, each review ends before the agent's next turn.
		await pi.reaches({ reviews: [0, 0, 0, 1, 2, 3][index], reviewing: false });
		return replies(request, index);
	});
	await pi.run("Rename the column.");
	await pi.reaches({ inbox: 1, reviewing: false });
	await pi.says(/^Checked 3 files/);
	const live = (await pi.command("/advisor notes")).split("\n").slice(1);
	const { sessionFile } = await pi.send("get_state");
	await pi.quit();
	const figures = join(box.agentDir, "pi-advisor/figures");
	const stored = () => [sessionFile, join(figures, readdirSync(figures)[0])].map((path) => readFileSync(path, "utf8"));
	const [before, seen] = [stored(), A.requests.length];

	expect((await runPrint(box, "-p", "/advisor audit")).stderr).toContain(`${sessionFile}\n  Rename the column.`);
	const { stdout, stderr, code } = await runPrint(box, "-p", `/advisor audit ${sessionFile} report.json`);
	expect(stderr).toMatch(/6 turns.*\d reviews.*about \$.*1 blocker, 1 concern, 1 nit · 1 call stopped.*report is in/s);
	const [audit] = JSON.parse(read("./report.json")).audits;
	expect(audit.notes.map(({ id, severity, text }) => `${id} ${severity}: ${text}`)).toEqual(
		live.map((line) => line.replace(/ · \w+/, "")),
	);
	expect(audit.notes).toMatchObject([
		{ turn: 3, step: { turn: 2, text: "bash echo drop_column > drop_column.txt" }, end: "agent" },
		{ turn: 5, step: { text: "bash rm -rf data/" }, end: "agent" },
		{ turn: 6, end: "inbox" },
	]);
	expect(audit.stoppedCalls).toMatchObject([{ turn: 5, risk: "recursive deletion" }]);
	expect(A.requests.slice(seen).flatMap(({ tools }) => tools)).not.toContain("read");
	expect(A.requests.at(-1).text).not.toContain("<advisory");
	expect([stdout.trim(), code, P.requests.length, stored(), read("./data/rows.csv")]).toEqual([
		"",
		0,
		6,
		before,
		"1\n",
	]);
});
