/** Places a chart's boxes and arrows. ELK lays out each region by itself, and the regions are then tiled. */
import elk, { type ElkExtendedEdge, type ElkNode, type ElkPoint } from "elkjs";
import type { Arrow, Box, Caption, Graph } from "./chart-graph.ts";
import {
	bestFor,
	INSET,
	LINE,
	nameWidth,
	SIGN,
	type Size,
	scaleIn,
	sizeOfCaptions,
	splitsOf,
	summaryOf,
	TITLE,
} from "./chart-sizes.ts";

export interface Rectangle extends Size, ElkPoint {}

/** The root or a region, with all that is in it. Coordinates count from its corner. */
export interface Layout extends Size {
	box: Box;
	/** The boxes within, outer ones first. */
	boxes: (Rectangle & { box: Box })[];
	wires: { arrow: Arrow; points: ElkPoint[]; label?: Rectangle }[];
	regions: (Layout & ElkPoint)[];
}

type Tiling = Size & Pick<Layout, "regions">;

const GAP = 8;
/** The distance between two wires that run side by side. */
const PITCH = 7;
/** A longer list of transitions within a state is set in columns. */
const LONGEST_LIST = 14;
/** What ELK makes of a chart is hard to foresee, so each of these is tried. */
const STYLES = ["RIGHT", "DOWN"].flatMap((direction) => ["1", "2", "3"].map((seed) => ({ direction, seed })));
const SPACING = {
	"elk.spacing.nodeNode": "12",
	"elk.spacing.edgeNode": "9",
	"elk.spacing.edgeEdge": String(PITCH),
	"elk.spacing.edgeLabel": "2",
	"elk.layered.spacing.edgeNodeBetweenLayers": "10",
	"elk.layered.spacing.edgeEdgeBetweenLayers": "5",
};

/** For a map with so long a chain of states that its names would shrink below this scale. */
const LEAST_SCALE = 0.8;
const TIGHT = {
	"elk.layered.spacing.nodeNodeBetweenLayers": "9",
	"elk.layered.spacing.edgeNodeBetweenLayers": "5",
	"elk.layered.spacing.edgeEdgeBetweenLayers": "3",
};

/** The columns of a box's own captions, which break between events. */
export function columnsOf({ inner }: Box): Caption[][] {
	const columns: Caption[][] = [];
	for (const rivals of Map.groupBy(inner, ({ event }) => event).values()) {
		const last = columns.at(-1);
		if (last && last.length + rivals.length <= LONGEST_LIST) last.push(...rivals);
		else columns.push(rivals);
	}
	return columns;
}

/** How far down a box its own captions begin. */
export function topOf({ path, kind }: Box): number {
	return path ? TITLE + (kind === "folded" ? LINE + 2 : 0) : INSET;
}

/** The room for a box's name and its own captions. The root has no name, since the page or the file names it. */
export function headOf(box: Box): Size {
	const columns = columnsOf(box).map(sizeOfCaptions);
	const signs = (box.initial ? SIGN : 0) + (box.foldable ? SIGN + 4 : 0) + (box.kind === "final" ? 4 : 0);
	const list = Math.max(0, ...columns.map(({ height }) => height + 5));
	const summaries = box.kind === "folded" ? [summaryOf(box), ...box.hidden].map((text) => nameWidth(text)) : [];
	return {
		width: Math.max(Math.max(nameWidth(box.name) + signs, ...summaries) + 2 * INSET, sum(columns, "width") + INSET),
		height: topOf(box) + list,
	};
}

function sum(sizes: Size[], side: keyof Size): number {
	return sizes.reduce((total, size) => total + size[side], 0);
}

/** Sets layouts in rows, or in columns, and stretches them until no gap is left. */
function tile(runs: Layout[][], inRows: boolean): Tiling {
	const [along, across] = inRows ? (["width", "height"] as const) : (["height", "width"] as const);
	const lengthOf = (run: Layout[]): number => sum(run, along) + GAP * (run.length - 1);
	const length = Math.max(...runs.map(lengthOf));
	const regions: Tiling["regions"] = [];
	let depth = 0;
	for (const run of runs) {
		const thickness = Math.max(...run.map((layout) => layout[across]));
		let offset = 0;
		for (const layout of run) {
			const stretched = layout[along] + (length - lengthOf(run)) / run.length;
			const [x, y] = inRows ? [offset, depth] : [depth, offset];
			regions.push({ ...layout, x, y, [along]: stretched, [across]: thickness });
			offset += stretched + GAP;
		}
		depth += thickness + GAP;
	}
	return inRows ? { regions, width: length, height: depth - GAP } : { regions, width: depth - GAP, height: length };
}

/** Of each region only the flattest and the narrowest layout are kept, and every tiling of those is tried. */
async function tileRegions(box: Box, graph: Graph, labelled: boolean, frame: Size): Promise<Tiling> {
	let picks: Layout[][] = [[]];
	for (const region of box.children) {
		const layouts = await layoutsOf(region, graph, labelled, frame);
		const extremes = new Set([bestFor({ width: 6, height: 1 }, layouts), bestFor({ width: 1, height: 1.5 }, layouts)]);
		picks = picks.flatMap((pick) => [...extremes].map((layout) => [...pick, layout]));
	}
	const tilings = picks.flatMap(splitsOf).flatMap((runs) => [tile(runs, true), tile(runs, false)]);
	const head = headOf(box);
	const { width, height, regions } = bestFor(frame, tilings);
	return {
		width: Math.max(head.width, width + 2 * INSET),
		height: head.height + height + INSET,
		regions: regions.map((region) => ({ ...region, x: region.x + INSET, y: region.y + head.height })),
	};
}

/** States are declared in the order of their life. ELK keeps that order if it only sees arrows that follow it. */
function endsOf({ from, to, backward }: Arrow): string[] {
	return backward ? [to, from] : [from, to];
}

function edgeOf(arrow: Arrow, labelled: boolean): ElkExtendedEdge {
	const { from, to, captions } = arrow;
	const [first, second] = endsOf(arrow);
	const label = { text: "label", ...sizeOfCaptions(captions), layoutOptions: { "elk.edgeLabels.inline": "true" } };
	return { id: `${from}>${to}`, sources: [`@${first}`], targets: [`@${second}`], labels: labelled ? [label] : [] };
}

function rectangleOf({ x = 0, y = 0, width = 0, height = 0 }: Partial<Rectangle>): Rectangle {
	return { x, y, width, height };
}

async function layOutIn(
	{ direction, seed, isTight }: (typeof STYLES)[number] & { isTight?: boolean },
	top: Box,
	arrows: Arrow[],
	labelled: boolean,
	tilings: Map<Box, Tiling>,
): Promise<Layout> {
	const nodes = new Map<Box, ElkNode>();

	function nodeOf(box: Box): ElkNode {
		const { width, height } = tilings.get(box) ?? headOf(box);
		const node: ElkNode = { id: `@${box.path}`, width, height };
		nodes.set(box, node);
		if (box.kind !== "nested") {
			// A box grows until the arrows on each side of it can be told apart.
			const sides = [0, 1].map((side) => arrows.filter((arrow) => endsOf(arrow)[side] === box.path).length);
			const room = (Math.max(...sides) + 1) * PITCH;
			return Object.assign(
				node,
				direction === "DOWN" ? { width: Math.max(width, room) } : { height: Math.max(height, room) },
			);
		}
		node.children = box.children.map(nodeOf);
		node.layoutOptions = {
			...SPACING,
			"elk.layered.spacing.nodeNodeBetweenLayers": labelled ? "10" : "16",
			...(isTight && TIGHT),
			"elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
			"elk.randomSeed": seed,
			"elk.layered.thoroughness": "40",
			"elk.padding": `[top=${height},left=${INSET},bottom=${INSET},right=${INSET}]`,
			"elk.nodeSize.constraints": "MINIMUM_SIZE",
			// ELK reads a nested node's minimum size before it turns the layout from rightward to downward.
			"elk.nodeSize.minimum": box !== top && direction === "DOWN" ? `(${height},${width})` : `(${width},${height})`,
		};
		return node;
	}

	const root = nodeOf(top);
	root.edges = arrows.map((arrow) => edgeOf(arrow, labelled));
	root.layoutOptions = {
		...root.layoutOptions,
		"elk.algorithm": "layered",
		"elk.direction": direction,
		"elk.hierarchyHandling": "INCLUDE_CHILDREN",
		"elk.json.shapeCoords": "ROOT",
		"elk.json.edgeCoords": "ROOT",
	};
	// ELK writes its coordinates into the objects that it is given.
	await new elk.default().layout(root);
	const boxes = [...nodes].slice(1).map(([box, node]) => ({ box, ...rectangleOf(node) }));
	const wires = arrows.map((arrow, index) => {
		const { sections = [], labels: [label] = [] } = root.edges?.[index] ?? {};
		const points = sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [
			startPoint,
			...bendPoints,
			endPoint,
		]);
		return { arrow, points: arrow.backward ? points.toReversed() : points, label: label && rectangleOf(label) };
	});
	const regions = boxes.flatMap(({ box, x, y }) =>
		(tilings.get(box)?.regions ?? []).map((region) => ({ ...region, x: region.x + x, y: region.y + y })),
	);
	return { box: top, width: root.width ?? 0, height: root.height ?? 0, boxes, wires, regions };
}

function parallelsIn(box: Box): Box[] {
	return box.kind === "parallel" ? [box] : box.children.flatMap(parallelsIn);
}

/** Several layouts of the root or a region, to choose from. Regions are tiled to suit `frame`. */
export async function layoutsOf(top: Box, graph: Graph, labelled: boolean, frame: Size): Promise<Layout[]> {
	const tilings = new Map<Box, Tiling>();
	for (const box of parallelsIn(top)) tilings.set(box, await tileRegions(box, graph, labelled, frame));
	if (top.kind !== "nested")
		return [{ box: top, boxes: [], wires: [], regions: [], ...(tilings.get(top) ?? headOf(top)) }];
	const arrows = graph.arrows.filter(({ scope }) => scope === top.path);
	const layouts = await Promise.all(STYLES.map((style) => layOutIn(style, top, arrows, labelled, tilings)));
	const isTooSmall = !labelled && !top.path && layouts.every((layout) => scaleIn(frame, layout) < LEAST_SCALE);
	if (!isTooSmall) return layouts;
	const rightward = STYLES.filter(({ direction }) => direction === "RIGHT");
	const tight = rightward.map((style) => layOutIn({ ...style, isTight: true }, top, arrows, labelled, tilings));
	return [...layouts, ...(await Promise.all(tight))];
}
