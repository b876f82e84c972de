import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { drawChart } from "../../scripts/chart-svg.ts";
import { edgesOf, nodesOf } from "../../src/machines/kernel.ts";
import { CHARTS } from "../../src/machines/state.ts";
import { ROOT } from "../support/sandbox.ts";

const FOLDER = join(ROOT, "docs/charts");
const ADVICE = "docs/charts has drifted from the code. Run: npm run charts";

test("docs/charts has one drawing for each chart", () => {
	const names = Object.keys(CHARTS).map((name) => `${name}.svg`);
	expect(readdirSync(FOLDER).sort(), ADVICE).toEqual(names.sort());
});

test.for(Object.entries(CHARTS))(
	"%s is drawn as it is defined, with every state and transition",
	async ([name, machine]) => {
		const drawing = await drawChart(name, machine);
		const named = (kind: string) =>
			[...drawing.matchAll(new RegExp(`data-${kind}="([^"]*)"`, "g"))].map(([, id]) => id);
		expect(new Set(named("edge"))).toEqual(new Set(edgesOf(machine).map(({ id }) => id)));
		expect(named("state")).toEqual(nodesOf(machine.root).map(({ path }) => path.join(".")));
		expect(readFileSync(join(FOLDER, `${name}.svg`), "utf8").replaceAll("\r", "") === drawing, ADVICE).toBe(true);
	},
);
