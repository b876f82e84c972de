/** Runs pi's scenario files against Oh My Pi, by giving them another sandbox and another RPC client. */
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import base from "../../vitest.config.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** Not the files about pi's own screen and installer. */
const SHARED = "channels,findings,lost,sessions,review,safety,consult,watcher,limits,memory,commands,roles,modes";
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
		...base.test,
		include: [`test/pi/{${SHARED}}.test.ts`, "test/omp/*.omp.ts"],
		setupFiles: "test/omp/support/setup.ts",
		globalSetup: "test/omp/support/providers.ts",
	},
});
