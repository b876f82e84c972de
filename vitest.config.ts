import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { whySkipped } from "./test/support/skipped.ts";

export const SHARED = {
	// These limits only end a test that hangs.
	testTimeout: 120_000,
	hookTimeout: 120_000,
	// A worker often waits for a host or a timer, so one more than there are cores keeps them busy.
	maxWorkers: Math.min(8, availableParallelism() + 1),
	// Loading pi and xstate again for each file takes longer than most files' tests.
	isolate: false,
	reporters: ["default", whySkipped],
};

export default defineConfig({
	test: {
		...SHARED,
		globalSetup: "test/support/bundle.ts",
		projects: [
			{ extends: true, test: { name: "contract", include: ["test/contract/**/*.test.ts"] } },
			{
				extends: true,
				test: {
					name: "local",
					include: ["test/**/*.test.ts"],
					exclude: ["test/contract/**"],
					// With FULL=1 every session is a process of its own, as in the contract.
					provide: { inProcess: !process.env.FULL },
				},
			},
		],
	},
});
