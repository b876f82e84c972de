import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** A folder that lasts as long as the test. */
export function scratch() {
	const folder = mkdtempSync(join(tmpdir(), "pi-advisor-journal-"));
	onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
	return folder;
}

export const modeOf = (path: string) => (statSync(path).mode & 0o777).toString(8);
