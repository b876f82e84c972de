/** Runs the contract against Oh My Pi, by giving them another sandbox and another RPC client. */
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { SHARED } from "../../vitest.config.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** With FULL=1, also the files of test/session whose scenarios make sense on this host. */
const MORE =
	"test/session/{findings,review,safety,consult,watcher,limits,memory,commands,roles,modes,channels,restarts}.test.ts";
const CLOCK = "test/omp/clock.omp.ts";
const STAND_INS = new Map(
	["sandbox.ts", "rpc.ts"].map((name) => [join(ROOT, "test/support", name), join(ROOT, "test/omp/support", name)]),
);

export default defineConfig({
	root: ROOT,
	plugins: [
		{
			name: "stand-ins",
			enforce: "pre",
			resolveId(source, importer = "") {
				const standIn = STAND_INS.get(resolve(dirname(importer), source));
				return standIn === importer ? undefined : standIn;
			},
		},
	],
	test: {
		...SHARED,
		setupFiles: "test/omp/support/setup.ts",
		globalSetup: ["test/support/bundle.ts", "test/omp/support/providers.ts"],
		// Projects start in the order of their names, so the one that only waits overlaps with the rest.
		projects: [
			{ extends: true, test: { name: "clock", include: [CLOCK] } },
			{
				extends: true,
				test: {
					name: "contract",
					include: ["test/contract/*.test.ts", "test/omp/*.omp.ts", ...(process.env.FULL ? [MORE] : [])],
					exclude: [CLOCK],
				},
			},
		],
	},
});
