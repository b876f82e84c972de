/** Turns a machine definition into boxes, arrows and captions. It knows no chart by name. */
import type { AnyStateMachine, AnyStateNode } from "xstate";
import { type Edge, edgesOf, nodesOf } from "../src/machines/kernel.ts";

/** One transition in words: `origin: event 2 [guard] → target`. An end is named only if no arrow touches it. */
export interface Caption {
	edge: string;
	origin: string;
	event: string;
	guard: string;
	target: string;
}

export interface Box {
	path: string;
	name: string;
	/** Its name in a table, where no box around it tells it from a namesake. */
	heading: string;
	/** The names of the innermost states that are folded into it. */
	hidden: string[];
	/** `any` stands for whichever of its siblings is active. */
	kind: "plain" | "final" | "any" | "nested" | "folded" | "parallel";
	initial: boolean;
	/** A region is one of the parts of a parallel state, which are all active together. */
	region: boolean;
	foldable: boolean;
	/** Transitions that no arrow shows, which are written inside the state. */
	inner: Caption[];
	/** All that leave it or a state folded into it, in the order in which they are tried. */
	exits: Caption[];
	children: Box[];
}

/** All the transitions from one box to another. */
export interface Arrow {
	from: string;
	to: string;
	captions: Caption[];
	/** It leads to a state that is declared earlier. */
	backward: boolean;
	/** The innermost region that holds it, or the root. No arrow crosses a region's border. */
	scope: string;
}

export interface Graph {
	root: Box;
	arrows: Arrow[];
}

/** All of a machine's transitions, and the paths of its states in the order of their declaration. */
interface Chart {
	all: Edge[];
	paths: string[];
}

const ANY_STATE = "any state";

function pathOf(node: AnyStateNode): string {
	return node.path.join(".");
}

function within(path: string, outer: string): boolean {
	return outer === "" || `${path}.`.startsWith(`${outer}.`);
}

/** A state's name, after its parent's if another state has the same. */
function shortName(path: string, paths: string[]): string {
	const names = path.split(".");
	const namesakes = paths.filter((other) => other.split(".").at(-1) === names.at(-1));
	return names.slice(namesakes.length > 1 ? -2 : -1).join(".");
}

function isRegion({ parent }: AnyStateNode): boolean {
	return parent?.type === "parallel";
}

/** A region folds with the state that it is part of. */
function isFoldable(node: AnyStateNode): boolean {
	return node.parent !== undefined && !isRegion(node) && Object.keys(node.states).length > 0;
}

/** Every way to fold the nested states in `node`, each as its outermost folded paths. The first folds none. */
export function foldingsOf(node: AnyStateNode): string[][] {
	const open = Object.values<AnyStateNode>(node.states)
		.map(foldingsOf)
		.reduce((ways, more) => ways.flatMap((way) => more.map((other) => [...way, ...other])), [[]]);
	return isFoldable(node) ? [...open, [pathOf(node)]] : open;
}

/** `from` and `to` are the boxes that the reader sees it between, whose names it need not repeat. */
function captionOf(edge: Edge, { all, paths }: Chart, from: string, to?: string): Caption {
	const named = (path: string): string => shortName(path, paths);
	// The first guard that holds wins, so rivals are numbered.
	const rivals = all.filter((other) => other.from === edge.from && other.on === edge.on);
	const condition = edge.guard ? `[${edge.guard}]` : rivals.length > 1 ? "else" : "";
	return {
		edge: edge.id,
		origin: edge.from === from ? "" : `${named(edge.from)}:`,
		event: edge.on || (rivals.length > 1 ? "" : "always"),
		guard: rivals.length > 1 ? `${rivals.indexOf(edge) + 1} ${condition}` : condition,
		target: edge.to.every((target) => target === to) ? "" : `→ ${edge.to.map(named).join(", ")}`,
	};
}

/** Without `labelled`, no transition is written out, and one that leads into its own state starts at an `any` box. */
export function graphOf(machine: AnyStateMachine, folded: string[], labelled: boolean): Graph {
	const nodes = nodesOf(machine.root);
	const paths = nodes.map(pathOf);
	const regions = nodes.filter(isRegion).map(pathOf);
	const parallels = nodes.filter(({ type }) => type === "parallel").map(pathOf);
	const all = edgesOf(machine);
	const shown = (path: string): string => folded.find((outer) => within(path, outer)) ?? path;
	const edges = all.filter(({ from, to }) => shown(from) === from || to.some((end) => shown(end) !== shown(from)));

	/** Where an arrow between `path` and `other` touches: at the parallel state, if it would cross into a region. */
	function endAt(path: string, other: string): string {
		const crossed = regions.find((region) => within(shown(path), region) && !within(shown(other), region));
		return crossed === undefined ? shown(path) : crossed.split(".").slice(0, -1).join(".");
	}

	const legs = edges.flatMap((edge) =>
		edge.to.flatMap((target) => {
			const [from, to] = [endAt(edge.from, target), endAt(target, edge.from)];
			if (within(from, to)) return [];
			if (!within(to, from)) return [{ edge, from, to }];
			return labelled || parallels.includes(from) ? [] : [{ edge, from: `${from}.*`, to }];
		}),
	);
	const arrows = [...Map.groupBy(legs, ({ from, to }) => `${from}>${to}`)].map(([ends, group]): Arrow => {
		const [from = "", to = ""] = ends.split(">");
		const captions = group.map(({ edge }) => captionOf(edge, { all, paths }, from.replace(/\.\*$/, ""), to));
		const scope = regions.findLast((region) => within(to, region)) ?? "";
		return { from, to, captions, backward: paths.indexOf(to) < paths.indexOf(from), scope };
	});

	function boxOf(node: AnyStateNode): Box {
		const path = pathOf(node);
		const own = edges.filter(({ from }) => shown(from) === path);
		const states = folded.includes(path) ? [] : Object.values<AnyStateNode>(node.states);
		const captions = (chosen: Edge[]): Caption[] => chosen.map((edge) => captionOf(edge, { all, paths }, path));
		// The root has no box to say whose transitions these are.
		const placed = (caption: Caption): Caption => (path ? caption : { ...caption, origin: `${ANY_STATE}:` });
		const flat = folded.includes(path) ? "folded" : node.type === "final" ? "final" : "plain";
		const box: Box = {
			path,
			name: node.key,
			heading: path ? shortName(path, paths) : ANY_STATE,
			hidden:
				flat === "folded"
					? nodesOf(node).flatMap(({ key, states }) => (Object.keys(states).length > 0 ? [] : key))
					: [],
			kind: states.length === 0 ? flat : node.type === "parallel" ? "parallel" : "nested",
			initial: node.parent?.type === "compound" && node.parent.initial.target[0] === node,
			region: isRegion(node),
			foldable: isFoldable(node),
			inner: labelled ? captions(own.filter((edge) => !legs.some((leg) => leg.edge === edge))).map(placed) : [],
			exits: captions(own),
			children: states.map(boxOf),
		};
		if (legs.some(({ from }) => from === `${path}.*`)) {
			const blank = { initial: false, region: false, foldable: false, hidden: [], inner: [], exits: [], children: [] };
			box.children.unshift({ ...blank, path: `${path}.*`, name: "any", heading: "", kind: "any" });
		}
		return box;
	}

	return { root: boxOf(machine.root), arrows };
}

export function boxesIn(box: Box): Box[] {
	return [box, ...box.children.flatMap(boxesIn)];
}
