/**
 * The drawings of a chart, each made to be read whole on one screen. A `map` has states and bare arrows. A `full`
 * drawing also has every transition: on the arrows if they fit there, and else in a table beside the map.
 */
import { hash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import type { AnyStateMachine } from "xstate";
import { edgesOf, nodesOf } from "../src/machines/kernel.ts";
import { foldingsOf, graphOf } from "./chart-graph.ts";
import { type Layout, layoutsOf } from "./chart-layout.ts";
import { bestFor, CAPTION_PX, INSET, NAME_PX, type Size, scaleIn } from "./chart-sizes.ts";
import { drawLayout, tag } from "./chart-svg.ts";
import { drawTable, tablesOf } from "./chart-table.ts";

interface Picture extends Size {
	draw(): string;
}

export const DOCS = new URL("../docs/charts/", import.meta.url);
export const PAGE = new URL("../drawings/", import.meta.url);
const STYLE = new URL("../src/effects/trace/page/chart.css", import.meta.url);
/** The trace page's room for a chart at 1280×720, with its panels open and folded, when text is 11 px high. */
const OPEN: Size = { width: 1030, height: 460 };
const FOLDED: Size = { width: 1370, height: 620 };
/** The same with the panels folded, in a window that is 800 px wide. */
const NARROW_FOLDED: Size = { width: 865, height: 615 };
/** A picture's room in the docs when text is 10 px high, in a window of 1280×720 and in one that is 800 px wide. */
const WINDOW: Size = { width: 1535, height: 860 };
const NARROW_WINDOW: Size = { width: 960, height: 860 };

function read(file: URL): string {
	return readFileSync(file, "utf8").replaceAll("\r", "");
}

/** Changes with anything that a chart's drawings depend on, so that a stale one is found without drawing it again. */
export function stampOf(machine: AnyStateMachine): string {
	const here = new URL(".", import.meta.url);
	const scripts = readdirSync(here).filter((name) => name.startsWith("chart-"));
	const sources = [STYLE, ...scripts.sort().map((name) => new URL(name, here))].map(read);
	const states = nodesOf(machine.root).map(({ path, type, config }) => [path, type, config.initial]);
	return hash("sha1", JSON.stringify([sources, states, edgesOf(machine)])).slice(0, 12);
}

function pictureOf(layout: Layout, labelled: boolean): Picture {
	return { width: layout.width, height: layout.height, draw: () => drawLayout(layout, labelled) };
}

/** A map with the table under it or beside it. If it is shrunk, its names are still as large as the table's text. */
function sheetsOf(map: Layout): Picture[] {
	const place = (x: number, y: number, scale: number, content: string): string =>
		`${tag("g", { transform: `translate(${Math.round(x)} ${Math.round(y)}) scale(${scale})` }, content)}\n`;
	return [1, Number((CAPTION_PX / NAME_PX + 0.005).toFixed(2))].flatMap((scale) => {
		const [wide, high] = [map.width * scale, map.height * scale];
		return tablesOf(map.box).flatMap((table): Picture[] => {
			const [width, height] = [Math.max(wide, table.width + INSET), Math.max(high, table.height + 2 * INSET)];
			const draw = (mapX: number, mapY: number, x: number, y: number) => (): string =>
				place(mapX, mapY, scale, drawLayout(map, false)) + place(x, y, 1, drawTable(table));
			return [
				{
					width,
					height: high + table.height + INSET,
					draw: draw((width - wide) / 2, 0, (width - table.width + INSET) / 2, high),
				},
				{ width: wide + table.width + INSET, height, draw: draw(0, (height - high) / 2, wide + INSET, INSET) },
			];
		});
	});
}

/** Of the pictures that can be read in a wide window, the one that shrinks least in a narrow one. */
function narrowestOf(pictures: Picture[]): Picture {
	const readable = pictures.filter((picture) => scaleIn(WINDOW, picture) >= 1);
	return readable.length > 0 ? bestFor(NARROW_WINDOW, readable) : bestFor(WINDOW, pictures);
}

async function picturesOf(
	machine: AnyStateMachine,
	folded: string[],
): Promise<Record<"map" | "full" | "narrow" | "alone", Picture>> {
	const [bare, worded] = [graphOf(machine, folded, false), graphOf(machine, folded, true)];
	const maps = await layoutsOf(bare.root, bare, false, OPEN);
	const labelled = bestFor(OPEN, await layoutsOf(worded.root, worded, true, OPEN));
	const fulls = scaleIn(FOLDED, labelled) >= 1 ? [pictureOf(labelled, true)] : maps.flatMap(sheetsOf);
	return {
		map: pictureOf(bestFor(OPEN, maps), false),
		full: bestFor(FOLDED, fulls),
		narrow: bestFor(NARROW_FOLDED, fulls),
		alone: narrowestOf(fulls),
	};
}

function svgOf(name: string, picture: Picture, more: Record<string, string>, ...head: string[]): string {
	const [width, height] = [Math.ceil(picture.width), Math.ceil(picture.height)];
	const frame = { class: "chart", viewBox: `0 0 ${width} ${height}`, "aria-label": `The ${name} statechart`, ...more };
	return `${tag("svg", frame, "\n", ...head, picture.draw())}\n`;
}

/** The file for docs/charts, and the one from which the trace page takes the drawings of each way to fold the chart. */
export async function drawChart(name: string, machine: AnyStateMachine): Promise<{ docs: string; page: string }> {
	const file = { xmlns: "http://www.w3.org/2000/svg", "data-stamp": stampOf(machine) };
	const drawings: string[] = [];
	let docs = "";
	for (const folded of foldingsOf(machine.root)) {
		const { alone, narrow, ...pictures } = await picturesOf(machine, folded);
		const details = Object.entries(pictures);
		// Every page carries every drawing, so only the unfolded chart comes in a second shape.
		if (folded.length === 0 && narrow !== pictures.full) details.push(["full", narrow]);
		for (const [detail, picture] of details) {
			drawings.push(
				svgOf(name, picture, { "data-chart": name, "data-detail": detail, "data-folded": folded.join(" ") }),
			);
		}
		const style = `${tag("style", {}, read(STYLE).replace(/\s+/g, " ").trim())}\n`;
		const size = { width: String(Math.ceil(alone.width)), height: String(Math.ceil(alone.height)) };
		docs ||= svgOf(name, alone, { ...file, ...size, role: "img" }, tag("title", {}, name), style);
	}
	return { docs, page: `${tag("svg", file, "\n", ...drawings)}\n` };
}
