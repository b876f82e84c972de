/** Draws a layout. `data-state` and `data-edge` hold the names that the journal uses, for the trace page to find. */
import type { ElkPoint } from "elkjs";
import { escapeAttribute, escapeXml } from "../src/effects/base/text.ts";
import type { Box, Caption } from "./chart-graph.ts";
import { columnsOf, headOf, type Layout, type Rectangle, topOf } from "./chart-layout.ts";
import { captionWidth, INSET, LINE, SIGN, sizeOfCaptions, summaryOf, TITLE, wordsOf } from "./chart-sizes.ts";

type Attributes = Record<string, string | number>;

const CORNER = 6;
const HEAD = 7;

export function tag(name: string, attributes: Attributes, ...children: (string | false)[]): string {
	const written = Object.entries(attributes).map(
		([key, value]) => ` ${key}="${typeof value === "number" ? Math.round(value) : escapeAttribute(value)}"`,
	);
	const content = children.filter(Boolean).join("");
	return `<${name}${written.join("")}${content ? `>${content}</${name}>` : "/>"}`;
}

export function drawCaption(caption: Caption, x: number, y: number, kind: string): string {
	const parts = (["origin", "event", "guard", "target"] as const)
		.filter((part) => caption[part])
		.map((part) =>
			part === "event" ? escapeXml(caption.event) : tag("tspan", { class: part }, escapeXml(caption[part])),
		);
	const plate = tag("rect", { class: "plate", x, y, width: captionWidth(caption), height: LINE, rx: 4 });
	return `${tag("g", { class: kind, "data-edge": caption.edge }, plate, tag("text", { x: x + 4, y: y + 11 }, parts.join(" ")))}\n`;
}

/** A browser shows this where the pointer rests. */
function tooltip(captions: Caption[]): string | false {
	return captions.length > 0 && tag("title", {}, escapeXml(captions.map(wordsOf).join("\n")));
}

function drawFrame(box: Box, { x, y, width, height }: Rectangle): string {
	const kinds = [
		"state",
		box.kind,
		...(box.region ? ["region"] : []),
		...(box.children.length > 0 ? ["compound"] : []),
	];
	const rim = (name: string, inset: number): string =>
		tag("rect", {
			class: name,
			x: x + inset,
			y: y + inset,
			width: width - 2 * inset,
			height: height - 2 * inset,
			rx: 7 - inset,
		});
	const frame = [rim("box", 0), box.kind === "final" && rim("ring", 2)];
	return `${tag("g", { class: kinds.join(" "), "data-state": box.path }, ...frame)}\n`;
}

/** Drawn last, so that no wire runs over it. */
function drawHead(box: Box, { x, y: top, width, height }: Rectangle, labelled: boolean): string {
	const y = box.children.length > 0 || box.region ? top : top + (height - headOf(box).height) / 2;
	const left = x + INSET + (box.initial ? SIGN : 0) + (box.kind === "final" ? 2 : 0);
	const [signX, signY] = [x + width - INSET - 5, y + TITLE / 2];
	const sign = `M${point({ x: signX - 3, y: signY })}h6${box.kind === "folded" ? "m-3-3v6" : ""}`;
	const title = tag(
		"g",
		{ class: `label ${box.kind}`, "data-label": box.path, ...(box.foldable && { "data-fold": box.path }) },
		!labelled && tooltip(box.exits),
		box.initial && tag("circle", { class: "initial", cx: x + INSET + 4, cy: signY, r: 3.5 }),
		tag("text", { class: "name", x: left, y: y + 18 }, escapeXml(box.name)),
		box.kind === "folded" && tag("text", { class: "summary", x: x + INSET, y: y + TITLE + 8 }, summaryOf(box)),
		box.foldable &&
			tag("circle", { class: "knob", cx: signX, cy: signY, r: 7 }) + tag("path", { class: "sign", d: sign }),
	);
	let columnX = x + INSET - 4;
	const captions = columnsOf(box).flatMap((column) => {
		const from = columnX;
		columnX += sizeOfCaptions(column).width;
		return column.map((caption, row) => drawCaption(caption, from, y + topOf(box) - 2 + row * LINE, "caption inner"));
	});
	return `${box.path && `${title}\n`}${captions.join("")}`;
}

function point({ x, y }: ElkPoint): string {
	return `${Math.round(x)} ${Math.round(y)}`;
}

/** The point at this distance from `from`, but no more than `share` of the way to `to`. */
function toward(from: ElkPoint, to: ElkPoint, distance: number, share = 0.5): ElkPoint {
	const part = Math.min(share, distance / (Math.hypot(to.x - from.x, to.y - from.y) || 1));
	return { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part };
}

function drawWire({ arrow, points, label }: Layout["wires"][number]): string {
	const [start, end] = [points[0], points.at(-1)];
	if (!start || !end) throw new Error(`ELK found no way from ${arrow.from} to ${arrow.to}.`);
	const corners = points.slice(1, -1).map((bend, index) => {
		const [before = bend, , after = bend] = points.slice(index);
		return `L${point(toward(bend, before, CORNER))}Q${point(bend)} ${point(toward(bend, after, CORNER))}`;
	});
	const base = toward(end, points.at(-2) ?? start, HEAD, Number.POSITIVE_INFINITY);
	const [dx, dy] = [((end.y - base.y) * 3) / HEAD, ((base.x - end.x) * 3) / HEAD];
	const wings = [1, -1].map((side) => `L${point({ x: base.x + side * dx, y: base.y + side * dy })}`);
	return `${tag(
		"g",
		{ class: "arrow", "data-edges": arrow.captions.map(({ edge }) => edge).join("|") },
		!label && tooltip(arrow.captions),
		tag("path", { class: "wire", d: `M${point(start)}${corners.join("")}L${point(base)}` }),
		tag("path", { class: "head", d: `M${point(end)}${wings.join("")}Z` }),
	)}\n`;
}

function drawLabel({ arrow, label }: Layout["wires"][number]): string[] {
	if (!label) return [];
	return arrow.captions.map((caption, row) =>
		drawCaption(caption, label.x + (label.width - captionWidth(caption)) / 2, label.y + row * LINE, "caption"),
	);
}

export function drawLayout(layout: Layout, labelled: boolean): string {
	const { box: top, width, height, boxes, wires, regions } = layout;
	const whole = { x: 0, y: 0, width, height };
	return [
		top.path ? drawFrame(top, whole) : "",
		...boxes.map((placed) => drawFrame(placed.box, placed)),
		...regions.map(
			(region) => `${tag("g", { transform: `translate(${point(region)})` }, drawLayout(region, labelled))}\n`,
		),
		...wires.map(drawWire),
		...wires.flatMap(drawLabel),
		drawHead(top, whole, labelled),
		...boxes.map((placed) => drawHead(placed.box, placed, labelled)),
	].join("");
}
