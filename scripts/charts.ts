/** Redraws docs/charts and the trace page's drawings from the machine definitions. */
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { CHARTS } from "../src/machines/state.ts";
import { DOCS, drawChart, PAGE } from "./chart-drawings.ts";

for (const folder of [DOCS, PAGE]) {
	mkdirSync(folder, { recursive: true });
	for (const file of readdirSync(folder)) {
		if (file.endsWith(".svg") && !(file.slice(0, -4) in CHARTS)) rmSync(new URL(file, folder));
	}
}
for (const [name, machine] of Object.entries(CHARTS)) {
	const { docs, page } = await drawChart(name, machine);
	writeFileSync(new URL(`${name}.svg`, DOCS), docs);
	writeFileSync(new URL(`${name}.svg`, PAGE), page);
	console.log(`docs/charts/${name}.svg`);
}
