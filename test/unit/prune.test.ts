import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { DAY_MS, prune } from "../../src/effects/base/prune.ts";

const dateOf = (path, stats) => (basename(path).startsWith("day") ? stats.mtimeMs : undefined);

/** Three folders of 1,000 bytes and a link each, as many days old as their names say, and a stranger's file. */
function store() {
	const folder = mkdtempSync(join(tmpdir(), "pi-advisor-"));
	onTestFinished(() => rmSync(folder, { recursive: true }));
	mkdirSync(join(folder, "other"));
	writeFileSync(join(folder, "other", "large"), "x".repeat(50_000));
	for (const days of [1, 2, 3]) {
		const entry = join(folder, `day${days}`);
		mkdirSync(join(entry, "deep"), { recursive: true });
		writeFileSync(join(entry, "deep", "file"), "x".repeat(1000));
		symlinkSync(join(folder, "other"), join(entry, "link"), "junction");
		const date = new Date(Date.now() - days * DAY_MS);
		utimesSync(entry, date, date);
	}
	return folder;
}

test.for([
	["no limit", {}, ["day1", "day2", "day3"]],
	["a count", { mostEntries: 1 }, ["day1"]],
	["a size, which takes in nested files and follows no link", { mostBytes: 2900 }, ["day1", "day2"]],
	["an age", { oldestMs: 2.5 * DAY_MS }, ["day1", "day2"]],
	["a count, with the oldest in use", { mostEntries: 1, isInUse: (path) => path.endsWith("3") }, ["day1", "day3"]],
] as const)("under %s, the newest folders stay, and so does what is not ours", async ([, limits, left]) => {
	const folder = store();
	await prune(folder, { ...limits, dateOf });
	expect(readdirSync(folder).sort()).toEqual([...left, "other"]);
	expect(readdirSync(join(folder, "other"))).toEqual(["large"]);
});

test("a store that does not exist yet needs no pruning", async () => {
	await expect(prune(join(store(), "missing"), { mostEntries: 0, dateOf })).resolves.toBeUndefined();
});
