/** Installs Oh My Pi if need be, and runs the tests against it. Arguments go to vitest. */
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { installOmp } from "../hosts/install.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const LOOPBACK_ONLY = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];

function run([program = "", ...args]: string[], stdio: "inherit" | "ignore" = "inherit") {
	return spawnSync(program, args, { cwd: ROOT, stdio }).status ?? 1;
}

installOmp();
const isolated = run([...LOOPBACK_ONLY, "true"], "ignore") === 0;
if (!isolated) console.error("No network namespace is to be had here. Model discovery is off all the same.");
const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--config", "test/omp/vitest.config.ts"];
process.exit(run([...(isolated ? LOOPBACK_ONLY : []), ...vitest, ...process.argv.slice(2)]));
