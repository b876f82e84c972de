/** Installs the hosts that the project does not depend on, each into a folder of its own. As a script, it installs all. */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { OMP_DIR, PACKAGES } from "../omp/support/install.ts";

const PI = "@earendil-works/pi-coding-agent";
const HOSTS_DIR = resolve(process.env.HOSTS_DIR ?? fileURLToPath(new URL("../../.tools/hosts", import.meta.url)));

export const OLDEST = "1.9.1";
export const TOO_OLD = "0.84.2";

function install(prefix: string, packages: Record<string, string>) {
	const versionOf = (name: string) => {
		const manifest = join(prefix, "node_modules", name, "package.json");
		return existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version;
	};
	// npm writes this file last, so an install that was cut off is done again.
	const finished = existsSync(join(prefix, "node_modules/.package-lock.json"));
	const wanted = Object.entries(packages);
	if (finished && wanted.every(([name, version]) => versionOf(name) === version)) return;
	const specs = wanted.map(([name, version]) => `${name}@${version}`);
	console.error(`Installing ${specs.join(" and ")} into ${prefix}`);
	mkdirSync(prefix, { recursive: true });
	// Given a path through a link, npm writes a lock file that it cannot read again.
	const options = ["--prefix", realpathSync(prefix), "--ignore-scripts", "--no-audit", "--no-fund"];
	execFileSync("npm", ["install", ...options, ...specs], { stdio: "inherit" });
}

/** Returns the package's folder. */
export function installPi(version: string) {
	const prefix = join(HOSTS_DIR, `pi-${version}`);
	install(prefix, { [PI]: version });
	return join(prefix, "node_modules", PI);
}

/** It takes 1.5 GB. */
export const installOmp = () => install(OMP_DIR, PACKAGES);

if (process.argv[1] === fileURLToPath(import.meta.url)) {
	for (const version of [OLDEST, TOO_OLD]) installPi(version);
	installOmp();
}
