import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readJournal } from "../../src/effects/journal/format.ts";
import { writeTrace } from "../../src/effects/trace/trace.ts";
import { ROOT } from "../support/sandbox.ts";
import { steerThenAside } from "./recorder.ts";
import { modeOf, scratch } from "./scratch.ts";

const run = (cwd: string, ...args: string[]) =>
	spawnSync(process.execPath, args, { cwd: ROOT, env: { ...process.env, INIT_CWD: cwd }, encoding: "utf8" });

test("a trace replaces an earlier one, and is private again", async () => {
	const path = await writeTrace(readJournal(steerThenAside("first try").text), scratch());
	chmodSync(path, 0o644);
	await writeTrace(readJournal(steerThenAside("second try").text), path);
	expect(readFileSync(path, "utf8")).toContain("second try");
	expect(modeOf(path)).toBe("600");
});

test("any other file is left alone, also behind a link", async () => {
	const folder = scratch();
	writeFileSync(join(folder, "index.html"), "<!doctype html>\nmine");
	symlinkSync("index.html", join(folder, "link.html"));
	for (const name of ["index.html", "link.html"]) {
		await expect(writeTrace(readJournal(steerThenAside().text), join(folder, name))).rejects.toThrow("is not a trace");
	}
	expect(readFileSync(join(folder, "index.html"), "utf8")).toBe("<!doctype html>\nmine");
});

test("the script writes the page beside the journal, and says what is wrong with any other argument", () => {
	const folder = scratch();
	writeFileSync(join(folder, "a.jsonl"), steerThenAside().text);
	writeFileSync(join(folder, "b.jsonl"), "hello");
	const trace = (...args: string[]) => run(folder, "scripts/trace.ts", ...args);
	expect(trace("a.jsonl").stdout).toBe(`The trace is in ${join(folder, "a.html")}\n`);
	expect(modeOf(join(folder, "a.html"))).toBe("600");
	expect(trace("b.jsonl")).toMatchObject({ status: 1, stderr: expect.stringMatching(/^There are no events.*Line 1/) });
	expect(trace("c.jsonl").stderr).toMatch(/^There is no journal at/);
	expect(trace().stderr).toMatch(/^Usage/);
});

test("the page's scripts pass the type checker", () => {
	expect(run(ROOT, "node_modules/.bin/tsc", "-p", "src/effects/trace/page")).toMatchObject({ status: 0, stdout: "" });
});
