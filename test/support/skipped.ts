import type { Reporter, TestModule } from "vitest/node";

/** Ends a run by saying why tests were skipped. vitest's own summary only counts them. */
export const whySkipped: Reporter = {
	onTestRunEnd(modules: readonly TestModule[]) {
		const notes = modules.flatMap((file) =>
			[...file.children.allTests("skipped")].flatMap((test) => test.result().note ?? []),
		);
		for (const [note, { length }] of Map.groupBy(notes, String)) console.log(`Skipped ${length}: ${note}`);
	},
};
