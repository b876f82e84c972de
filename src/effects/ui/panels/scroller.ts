/** A window onto lines that may grow. At their end, it stays at the end. */
import { type KeyId, matchesKey } from "@earendil-works/pi-tui";

export interface Scroller {
	/** The lines that are in view, and the index of the first. */
	window(lines: readonly string[]): { from: number; shown: string[] };
	/** Says whether the key is one that scrolls. */
	press(data: string): boolean;
}

function movesFor(height: number): [KeyId, number][] {
	const half = Math.ceil(height / 2);
	return [
		["up", -1],
		["down", 1],
		["pageUp", -height],
		["pageDown", height],
		["ctrl+u", -half],
		["ctrl+d", half],
		["home", Number.NEGATIVE_INFINITY],
		["end", Number.POSITIVE_INFINITY],
	];
}

export function createScroller(height: () => number, start: "top" | "end"): Scroller {
	let top = start === "top" ? 0 : Number.POSITIVE_INFINITY;
	let lowestTop = 0;
	return {
		window(lines) {
			lowestTop = Math.max(0, lines.length - height());
			const from = Math.min(top, lowestTop);
			return { from, shown: lines.slice(from, from + height()) };
		},
		press(data) {
			const move = movesFor(height()).find(([key]) => matchesKey(data, key))?.[1];
			if (move === undefined) return false;
			const next = Math.max(0, Math.min(top, lowestTop) + move);
			top = next >= lowestTop ? Number.POSITIVE_INFINITY : next;
			return true;
		},
	};
}
