/** Turns a machine definition into boxes and arrows, and has ELK place them. It knows no chart by name. */
import elk, { type ElkExtendedEdge, type ElkNode } from "elkjs";
import type { AnyStateMachine, AnyStateNode } from "xstate";
import { type Edge, edgesOf, nodesOf } from "../src/machines/kernel.ts";

export const LINE = 15;
export const TITLE = 30;
export const INSET = 12;

/** One transition in words: `event 2 [guard] → target`. */
export interface Caption {
	edge: string;
	event: string;
	guard: string;
	target: string;
}

export interface Box extends ElkNode {
	node: AnyStateNode;
	/** Transitions that never leave the state, which are written inside it. */
	inner: Caption[];
	children: Box[];
}

/** All the transitions from one state to another. */
export interface Arrow extends ElkExtendedEdge {
	captions: Caption[];
	/** It is laid out from its target to its source. */
	backward: boolean;
}

export interface Layout {
	root: Box;
	arrows: Arrow[];
}

/** Close to Arial's widths. Measuring a real font would make the drawing depend on the machine. */
export function widthOf(text: string, size = 12): number {
	const ems = [...text].map((letter) =>
		/[ijl]/.test(letter)
			? 0.23
			: /[ .,ftrI[\]-]/.test(letter)
				? 0.31
				: /[mwMW→]/.test(letter)
					? 0.88
					: /[A-Z]/.test(letter)
						? 0.7
						: 0.55,
	);
	return Math.ceil(ems.reduce((sum, em) => sum + em, 0) * size);
}

export function captionWidth({ event, guard, target }: Caption): number {
	return widthOf([event, guard, target].filter(Boolean).join(" ")) + 8;
}

function staysInside({ from, to }: Edge): boolean {
	return to.every((target) => from === "" || target === from || target.startsWith(`${from}.`));
}

function captionOf(edge: Edge, all: Edge[]): Caption {
	// The first guard that holds wins, so rivals are numbered.
	const rivals = all.filter(({ from, on }) => from === edge.from && on === edge.on);
	const condition = edge.guard ? `[${edge.guard}]` : rivals.length > 1 ? "else" : "";
	const guard = rivals.length > 1 ? `${rivals.indexOf(edge) + 1} ${condition}` : condition;
	const targets = edge.to.map((target) => target.split(".").at(-1)).join(", ");
	const target = staysInside(edge) && targets ? `→ ${targets}` : "";
	return { edge: edge.id, event: edge.on || (rivals.length > 1 ? "" : "always"), guard, target };
}

const SPACING = {
	"elk.spacing.nodeNode": "18",
	"elk.spacing.edgeNode": "12",
	"elk.spacing.edgeEdge": "8",
	"elk.spacing.edgeLabel": "2",
	"elk.layered.spacing.nodeNodeBetweenLayers": "12",
	"elk.layered.spacing.edgeNodeBetweenLayers": "12",
	"elk.layered.spacing.edgeEdgeBetweenLayers": "6",
	"elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
};

function idOf(path: string): string {
	return `state ${path}`;
}

function boxOf(node: AnyStateNode, edges: Edge[]): Box {
	const path = node.path.join(".");
	const inner = edges.filter((edge) => edge.from === path && staysInside(edge)).map((edge) => captionOf(edge, edges));
	const children = Object.values<AnyStateNode>(node.states).map((child) => boxOf(child, edges));
	const width = Math.max(widthOf(node.key, 15.5) + 14, ...inner.map(captionWidth)) + 2 * INSET;
	const top = TITLE + inner.length * LINE + (inner.length > 0 ? 8 : 0);
	if (children.length === 0) return { id: idOf(path), node, inner, children, width, height: top + 2 };
	const layoutOptions = {
		...SPACING,
		"elk.padding": `[top=${top + 4},left=${INSET},bottom=${INSET},right=${INSET}]`,
		"elk.nodeSize.constraints": "MINIMUM_SIZE",
		// ELK reads a nested node's minimum size before it turns the layout from rightward to downward.
		"elk.nodeSize.minimum": node.parent ? `(${top},${width})` : `(${width},${top})`,
	};
	return { id: idOf(path), node, inner, children, layoutOptions };
}

/** States are declared in the order of their life. ELK keeps that order if it only sees arrows that follow it. */
function arrowsOf(edges: Edge[], order: string[]): Arrow[] {
	const legs = edges.filter((edge) => !staysInside(edge)).flatMap((edge) => edge.to.map((to) => ({ edge, to })));
	return [...Map.groupBy(legs, ({ edge, to }) => `${edge.from}>${to}`)].map(([id, group]) => {
		const [from = "", to = ""] = id.split(">");
		const captions = group.map(({ edge }) => captionOf(edge, edges));
		const size = { width: Math.max(...captions.map(captionWidth)), height: captions.length * LINE };
		const label = { text: id, ...size, layoutOptions: { "elk.edgeLabels.inline": "true" } };
		const backward = order.indexOf(to) < order.indexOf(from);
		const [upper, lower] = backward ? [to, from] : [from, to];
		return { id, captions, backward, sources: [idOf(upper)], targets: [idOf(lower)], labels: [label] };
	});
}

export async function layOut(machine: AnyStateMachine): Promise<Layout> {
	const edges = edgesOf(machine);
	const root = boxOf(machine.root, edges);
	const arrows = arrowsOf(
		edges,
		nodesOf(machine.root).map((node) => node.path.join(".")),
	);
	root.edges = arrows;
	root.layoutOptions = {
		...root.layoutOptions,
		"elk.algorithm": "layered",
		"elk.direction": "DOWN",
		"elk.hierarchyHandling": "INCLUDE_CHILDREN",
		"elk.json.shapeCoords": "ROOT",
		"elk.json.edgeCoords": "ROOT",
		"elk.randomSeed": "1",
	};
	// ELK writes its coordinates into the objects that it is given.
	await new elk.default().layout(root);
	return { root, arrows };
}
