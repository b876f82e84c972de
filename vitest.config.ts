import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
	test: {
		include: ["test/**/*.test.ts"],
		// Most tests start a real pi. These limits only end one that hangs.
		testTimeout: 120_000,
		hookTimeout: 120_000,
		maxWorkers: Math.max(2, Math.min(6, availableParallelism())),
	},
});
