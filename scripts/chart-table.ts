/** Lists a chart's transitions under their states, for a chart that has too many to write on its arrows. */
import { escapeXml } from "../src/effects/base/text.ts";
import { type Box, boxesIn } from "./chart-graph.ts";
import { LINE, nameWidth, type Size, sizeOfCaptions } from "./chart-sizes.ts";
import { drawCaption, tag } from "./chart-svg.ts";

export interface Table extends Size {
	columns: Box[][];
}

const HEADING = 18;
const GAP = 4;
const GUTTER = 6;

function heightOf(boxes: Box[]): number {
	return boxes.reduce((height, { exits }) => height + HEADING + exits.length * LINE + GAP, 0) - GAP;
}

function widthOf(boxes: Box[]): number {
	return Math.max(...boxes.map((box) => Math.max(nameWidth(box.heading), sizeOfCaptions(box.exits).width))) + GUTTER;
}

/** The table in every height that it can have. A state's transitions stay in one column, since their order matters. */
export function tablesOf(root: Box): Table[] {
	const boxes = boxesIn(root).filter(({ exits }) => exits.length > 0);
	return Array.from({ length: Math.ceil(heightOf(boxes) / LINE) }, (_, lines) => {
		const columns: Box[][] = [];
		for (const box of boxes) {
			const last = columns.at(-1);
			if (last && heightOf([...last, box]) <= (lines + 1) * LINE) last.push(box);
			else columns.push([box]);
		}
		const width = columns.reduce((total, column) => total + widthOf(column), 0);
		return { columns, width, height: Math.max(...columns.map(heightOf)) };
	});
}

export function drawTable({ columns }: Table): string {
	const parts: string[] = [];
	let x = 0;
	for (const column of columns) {
		let y = 0;
		for (const box of column) {
			const name = tag("text", { class: "name", x: x + 4, y: y + 12 }, escapeXml(box.heading));
			const rule = tag("path", { class: "rule", d: `M${x + 4} ${y + HEADING - 1.5}h${widthOf(column) - GUTTER - 8}` });
			parts.push(`${tag("g", { class: "label entry", "data-label": box.path }, name, rule)}\n`);
			parts.push(
				...box.exits.map((caption, row) => drawCaption(caption, x, y + HEADING + row * LINE, "caption inner")),
			);
			y += heightOf([box]) + GAP;
		}
		x += widthOf(column);
	}
	return parts.join("");
}
