import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../../support/sandbox.ts";

test("the README's demo plays its story to the end", async () => {
	const { stdout } = await promisify(execFile)(process.execPath, [join(ROOT, "scripts/demo.ts")]);
	const page = /^.*pi-advisor-demo-.*\.html$/m.exec(stdout)?.[0];
	if (page) onTestFinished(() => rmSync(dirname(page), { recursive: true }));
	expect(stdout).toMatch(/Notes: 2 fixed, 1 waiting.*data\/ +is intact.*drafts\/ +is back/s);
	expect(page).toBeDefined();
});
