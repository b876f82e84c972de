/** Redraws docs/charts from the machine definitions. */
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { CHARTS } from "../src/machines/state.ts";
import { drawChart } from "./chart-svg.ts";

const FOLDER = new URL("../docs/charts/", import.meta.url);

mkdirSync(FOLDER, { recursive: true });
for (const file of readdirSync(FOLDER)) {
	if (file.endsWith(".svg") && !(file.slice(0, -4) in CHARTS)) rmSync(new URL(file, FOLDER));
}
for (const [name, machine] of Object.entries(CHARTS)) {
	writeFileSync(new URL(`${name}.svg`, FOLDER), await drawChart(name, machine));
	console.log(`docs/charts/${name}.svg`);
}
