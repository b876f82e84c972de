/** Where bun and Oh My Pi are installed. They take 1.5 GB, and so are not among the project's dependencies. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const PACKAGES = { bun: "1.5.0", "@oh-my-pi/pi-coding-agent": "18.2.3" };
export const OMP_DIR = resolve(process.env.OMP_DIR ?? fileURLToPath(new URL("../../../.tools/omp", import.meta.url)));

const arch = process.arch === "arm64" ? "aarch64" : process.arch;
const shipped = join(OMP_DIR, `node_modules/@oven/bun-${process.platform}-${arch}/bin/bun`);
/** The install script of `bun` moves its binary. We do not run it, but whoever filled OMP_DIR may have. */
export const BUN = existsSync(shipped) ? shipped : join(OMP_DIR, "node_modules/.bin/bun");
export const OMP_CLI = join(OMP_DIR, "node_modules/@oh-my-pi/pi-coding-agent/dist/cli.js");
