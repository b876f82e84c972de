/** The suites' global set-up: a host that a test starts runs the bundle, as it does for users. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readBundle } from "../../src/bundle.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export default function buildIfStale() {
	try {
		readBundle(ROOT);
	} catch {
		execFileSync(process.execPath, [join(ROOT, "scripts/build.mjs")], { stdio: "inherit" });
		readBundle(ROOT);
	}
}
