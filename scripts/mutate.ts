/** Breaks guards one at a time, in a copy of the source, and says which properties notice. */
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "../test/support/sandbox.ts";

/** The chart, its guard, and the constant that the guard becomes. */
const MUTANTS: [string, string, boolean][] = [
	["hold-reconfirm", "mustHold", false],
	["hold-reconfirm", "stranded", false],
	["hold-reconfirm", "reviewCapped", false],
	["delivery", "primaryStopped", false],
	["delivery", "hazardous", false],
	["delivery", "immune", false],
	["delivery", "mayWake", true],
	["delivery", "onBranch", true],
	["review-cycle", "cadenceReached", false],
	["review-cycle", "signalled", false],
	["review-cycle", "notWatching", false],
	["catch-up-backoff", "endsUnattendedRun", false],
	["catch-up-backoff", "noReviewToCome", true],
	["risky-call", "nobodyToAsk", false],
	["risky-call", "passesIt", true],
	["risky-call", "hasPass", true],
	["refusals", "refusedTooOften", false],
	["commit-gate", "noteStands", false],
	["verdict", "isChecked", true],
	["admission", "objects", false],
	["run", "mayRetry", false],
	["run", "hasFallback", false],
	["admission", "allowanceSpent", false],
	["admission", "dismissedByUser", false],
	["admission", "duplicate", false],
	["run", "requestCapReached", false],
	["run", "mustQueue", false],
	["run", "wouldLiftStop", false],
	["stop-receipts", "notGranted", false],
	["stop-receipts", "notSoleCall", false],
	["primary", "spendsWake", false],
	["immune-turns", "lastImmuneTurn", true],
	["mode", "primaryBusy", false],
];

const CHECK = `
import * as fc from "fast-check";
import { PROMISES } from "./test/charts/promises.ts";
import { scripts, simulate } from "./test/charts/simulate.ts";
for (const script of await fc.sample(scripts, { seed: 1, numRuns: 500 })) {
	const session = simulate(script);
	for (const [name, check] of Object.entries(PROMISES)) {
		try { check(session); } catch { console.log(name); process.exit(); }
	}
}`;

const copy = mkdtempSync(join(tmpdir(), "pi-advisor-mutants-"));
for (const path of ["src", "test/charts", "package.json"])
	cpSync(join(ROOT, path), join(copy, path), { recursive: true });
symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
// Arguments pick charts by name.
const picked = process.argv.slice(2);
for (const [chart, guard, value] of MUTANTS.filter(([name]) => picked.length === 0 || picked.includes(name))) {
	const path = join(copy, "src/machines", `${chart}.ts`);
	const source = readFileSync(path, "utf8");
	writeFileSync(path, source.replace(/\}\);\n$/, `}).provide({ guards: { ${guard}: () => ${value} } });\n`));
	const { stdout } = spawnSync(process.execPath, ["--input-type=module", "-e", CHECK], { cwd: copy, encoding: "utf8" });
	writeFileSync(path, source);
	console.log(`${`${chart}.${guard} = ${value}`.padEnd(42)}${stdout.trim() || "SURVIVED"}`);
	if (!stdout) process.exitCode = 1;
}
rmSync(copy, { recursive: true });
