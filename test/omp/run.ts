/** Installs Oh My Pi if need be, and runs the tests against it. Arguments go to vitest. */
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { OMP_DIR, PACKAGES } from "./support/install.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const LOOPBACK_ONLY = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];

function run([program = "", ...args]: string[], stdio: "inherit" | "ignore" = "inherit") {
	return spawnSync(program, args, { cwd: ROOT, stdio }).status ?? 1;
}

function installed([name, version]: [string, string]) {
	const manifest = join(OMP_DIR, "node_modules", name, "package.json");
	return existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version === version;
}

if (!Object.entries(PACKAGES).every(installed)) {
	const specs = Object.entries(PACKAGES).map(([name, version]) => `${name}@${version}`);
	console.error(`Installing ${specs.join(" and ")} into ${OMP_DIR} (1.5 GB)`);
	mkdirSync(OMP_DIR, { recursive: true });
	const status = run(["npm", "install", "--prefix", OMP_DIR, "--ignore-scripts", "--no-audit", "--no-fund", ...specs]);
	if (status !== 0) process.exit(status);
}

const isolated = run([...LOOPBACK_ONLY, "true"], "ignore") === 0;
if (!isolated) console.error("No network namespace is to be had here. Model discovery is off all the same.");
const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--config", "test/omp/vitest.config.ts"];
process.exit(run([...(isolated ? LOOPBACK_ONLY : []), ...vitest, ...process.argv.slice(2)]));
