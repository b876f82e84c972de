/** Draws a chart. `data-state` and `data-edge` hold the names that the journal uses, for the trace page to find. */
import { readFileSync } from "node:fs";
import type { ElkPoint } from "elkjs";
import type { AnyStateMachine } from "xstate";
import { escapeAttribute, escapeXml } from "../src/effects/base/text.ts";
import { type Arrow, type Box, type Caption, captionWidth, INSET, LINE, layOut, TITLE } from "./chart-layout.ts";

const STYLE = new URL("../src/effects/journal/page/chart.css", import.meta.url);
const CORNER = 7;

function tag(name: string, attributes: Record<string, string | number>, content?: string): string {
	const written = Object.entries(attributes).map(
		([key, value]) => ` ${key}="${typeof value === "number" ? Math.round(value) : escapeAttribute(value)}"`,
	);
	return `<${name}${written.join("")}${content === undefined ? "/>" : `>${content}</${name}>`}`;
}

function drawCaption(caption: Caption, x: number, y: number, kind: string): string {
	const { edge, event, guard, target } = caption;
	const parts = [escapeXml(event), guard && tag("tspan", { class: "guard" }, escapeXml(guard)), escapeXml(target)];
	const plate = tag("rect", { class: "plate", x, y, width: captionWidth(caption), height: LINE, rx: 4 });
	const text = tag("text", { x: x + 4, y: y + 11 }, parts.filter(Boolean).join(" "));
	return tag("g", { class: kind, "data-edge": edge }, plate + text);
}

function drawBox({ node, inner, children, x = 0, y = 0, width = 0, height = 0 }: Box): string[] {
	const { parent } = node;
	const kinds = ["state", children.length > 0 && "compound", parent?.type === "parallel" && "region"];
	const initial = parent?.type === "compound" && parent.initial.target[0] === node;
	const plain = children.length === 0 && inner.length === 0;
	const title: Record<string, string | number> = plain
		? { x: x + width / 2 + (initial ? 5 : 0), "text-anchor": "middle" }
		: { x: x + INSET + (initial ? 10 : 0) };
	const parts = [
		tag("rect", { class: parent ? "box" : "paper", x, y, width, height, rx: 9 }),
		node.type === "final" &&
			tag("rect", { class: "ring", x: x + 3, y: y + 3, width: width - 6, height: height - 6, rx: 6 }),
		initial && tag("circle", { class: "initial", cx: x + INSET, cy: y + 16, r: 4 }),
		tag("text", { class: "name", ...title, y: y + 21 }, escapeXml(node.key)),
	];
	return [
		tag(
			"g",
			{ class: kinds.filter(Boolean).join(" "), "data-state": node.path.join(".") },
			parts.filter(Boolean).join(""),
		),
		...inner.map((caption, row) => drawCaption(caption, x + INSET - 4, y + TITLE + row * LINE, "caption inner")),
		...children.flatMap(drawBox),
	];
}

function point({ x, y }: ElkPoint): string {
	return `${Math.round(x)} ${Math.round(y)}`;
}

/** The point at this distance from `from`, but no more than `share` of the way to `to`. */
function toward(from: ElkPoint, to: ElkPoint, distance: number, share = 0.5): ElkPoint {
	const part = Math.min(share, distance / (Math.hypot(to.x - from.x, to.y - from.y) || 1));
	return { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part };
}

function drawWire({ captions, backward, sections = [] }: Arrow): string {
	const paths = sections.map(({ startPoint: upper, bendPoints = [], endPoint: lower }) => {
		const [startPoint, endPoint] = backward ? [lower, upper] : [upper, lower];
		const points = [startPoint, ...(backward ? bendPoints.toReversed() : bendPoints), endPoint];
		const corners = points.slice(1, -1).map((bend, index) => {
			const [before = bend, , after = bend] = points.slice(index);
			return `L${point(toward(bend, before, CORNER))}Q${point(bend)} ${point(toward(bend, after, CORNER))}`;
		});
		const base = toward(endPoint, points.at(-2) ?? startPoint, 8, Number.POSITIVE_INFINITY);
		const [dx, dy] = [(endPoint.y - base.y) / 2, (base.x - endPoint.x) / 2];
		const wings = [1, -1].map((side) => `L${point({ x: base.x + side * dx, y: base.y + side * dy })}`);
		return (
			tag("path", { class: "wire", d: `M${point(startPoint)}${corners.join("")}L${point(endPoint)}` }) +
			tag("path", { class: "head", d: `M${point(endPoint)}${wings.join("")}Z` })
		);
	});
	return tag("g", { class: "arrow", "data-edges": captions.map(({ edge }) => edge).join("|") }, paths.join(""));
}

function drawLabel({ captions, labels: [label] = [] }: Arrow): string[] {
	const { x = 0, y = 0, width = 0 } = label ?? {};
	return captions.map((caption, row) =>
		drawCaption(caption, x + (width - captionWidth(caption)) / 2, y + row * LINE, "caption"),
	);
}

export async function drawChart(name: string, machine: AnyStateMachine): Promise<string> {
	const { root, arrows } = await layOut(machine);
	const [width, height] = [Math.ceil(root.width ?? 0), Math.ceil(root.height ?? 0)];
	const parts = [
		tag("style", {}, readFileSync(STYLE, "utf8").replace(/\s+/g, " ").trim()),
		...drawBox(root),
		...arrows.map(drawWire),
		...arrows.flatMap(drawLabel),
	];
	const frame = { xmlns: "http://www.w3.org/2000/svg", viewBox: `0 0 ${width} ${height}`, width, height };
	const meaning = { class: "chart", "data-chart": name, role: "img", "aria-label": `The ${name} statechart` };
	return `${tag("svg", { ...frame, ...meaning }, `\n${parts.join("\n")}\n`)}\n`;
}
