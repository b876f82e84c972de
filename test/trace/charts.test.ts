import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { DOCS, drawChart, PAGE, stampOf } from "../../scripts/chart-drawings.ts";
import { edgesOf, nodesOf } from "../../src/machines/kernel.ts";
import { CHARTS } from "../../src/machines/state.ts";

const ADVICE = "The drawings have drifted from the code. Run: npm run charts";

const read = (folder: URL, name: string) => readFileSync(new URL(`${name}.svg`, folder), "utf8").replaceAll("\r", "");
const named = (drawing: string, kind: string) =>
	[...drawing.matchAll(new RegExp(`data-${kind}="([^"]*)"`, "g"))].map(([, id]) => id);

test("the docs and the trace page have one file for each chart", () => {
	const names = Object.keys(CHARTS).map((name) => `${name}.svg`);
	for (const folder of [DOCS, PAGE]) expect(readdirSync(folder).sort(), ADVICE).toEqual(names.sort());
});

test.for(Object.entries(CHARTS))("%s is drawn as it is defined, with every state and transition", ([name, machine]) => {
	const paths = nodesOf(machine.root).map(({ path }) => path.join("."));
	for (const drawing of [read(DOCS, name), read(PAGE, name)]) {
		expect(named(drawing, "stamp"), ADVICE).toEqual([stampOf(machine)]);
		expect(new Set(named(drawing, "edge"))).toEqual(new Set(edgesOf(machine).map(({ id }) => id)));
		expect(new Set(named(drawing, "state").filter((path) => !path.endsWith("*")))).toEqual(new Set(paths.slice(1)));
	}
});

test("a transition that belongs to no state says so", () => {
	expect(read(DOCS, "immune-turns")).toContain("any state:</tspan> notes.sent");
});

// The large charts take many seconds to lay out, so for them the stamp has to do.
test("drawing a chart again gives the same files", async () => {
	const [docs, page] = [read(DOCS, "primary"), read(PAGE, "primary")];
	expect(await drawChart("primary", CHARTS.primary), ADVICE).toEqual({ docs, page });
});
