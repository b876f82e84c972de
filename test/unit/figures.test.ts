import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { DAY_MS } from "../../src/effects/base/prune.ts";
import { createFigures } from "../../src/effects/record/figures.ts";
import { reportOn } from "../../src/effects/record/report.ts";
import { writeFiles } from "../support/sandbox.ts";

/** Takes each day's figures, under how many days ago it was. */
function stored(days: Record<number, object[]>) {
	const agentDir = mkdtempSync(join(tmpdir(), "pi-advisor-figures-"));
	onTestFinished(() => rmSync(agentDir, { recursive: true }));
	const folder = join(agentDir, "pi-advisor/figures");
	const files = Object.entries(days).map(([ago, figures]) => {
		const at = Date.now() - Number(ago) * DAY_MS;
		const lines = figures.map((figure) => JSON.stringify({ version: 1, at, advisor: "安全", model: "a/b", ...figure }));
		return [`p-${new Date(at).toISOString().slice(0, 10)}.jsonl`, `\n${lines.join("\n")}`];
	});
	writeFiles(folder, Object.fromEntries(files));
	return { figures: createFigures(agentDir, () => "p"), paths: files.map(([name]) => join(folder, name)) };
}

const spends = (amount: number) => Array.from({ length: amount }, () => ({ kind: "spend", usd: 0.25 }));

test("the report adds up long days, and counts each note once, as it last stood", async () => {
	const note = (key: string, more: object) => ({ kind: "note", key, severity: "concern", state: "open", ...more });
	const { figures } = stored({
		40: spends(1),
		9: [...spends(4000), { kind: "review" }, note("a", { severity: "nit" }), note("b", { model: "a/old" })],
		2: [note("a", { state: "fixed", by: "advisor" }), note("b", {}), { kind: "stop" }, { version: 2 }],
		1: [{ kind: "restore", advisor: "", model: "" }],
	});
	expect((await reportOn(figures, 30)).split("\n")).toEqual([
		"In this project, advisors spent $1000.00 in the last 30 days.",
		"Risky calls stopped: 1. Rescue copies restored: 1.",
		"",
		"安全 on a/b",
		"  $1000.00 · 1 review · 1 call stopped · $1000.00 for each fix",
		"  2 concerns: 1 fixed (says the advisor), 1 open",
		"",
		expect.stringContaining("own judgement"),
		expect.stringContaining("1 line of the record could not be read"),
	]);
});

test("the host gets its turn within one long day, and a day that is pruned meanwhile is left out", async () => {
	const { figures, paths } = stored({ 1: spends(1), 2: spends(4000) });
	let [taken, takenAtTurn] = [0, 0];
	await figures.read(30, () => {
		if (++taken > 1) return;
		setImmediate(() => (takenAtTurn = taken));
		rmSync(paths[0]);
	});
	expect(taken).toBe(4000);
	expect(takenAtTurn).toBeGreaterThan(0);
	expect(takenAtTurn).toBeLessThan(1000);
});
