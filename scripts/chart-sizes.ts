/** How much room the words of a chart take. The font sizes are those of chart.css. */
import type { Box, Caption } from "./chart-graph.ts";

export const CAPTION_PX = 12;
export const NAME_PX = 14;
export const LINE = 14;
export const TITLE = 26;
export const INSET = 8;
/** Room beside a name for the dot of an initial state, or for the sign that folds a state. */
export const SIGN = 13;

export interface Size {
	width: number;
	height: number;
}

/** Arial's widths in thousandths of an em. Measuring a real font would make the drawing depend on the machine. */
const WIDTHS: [RegExp, regular: number, bold: number][] = [
	[/[ijl]/, 222, 278],
	[/[ .,I]/, 278, 278],
	[/[:ft[\]]/, 278, 333],
	[/[r-]/, 333, 389],
	[/[cksvxyz]/, 500, 556],
	[/[ae\d]/, 556, 556],
	[/w/, 722, 778],
	[/[mM]/, 833, 889],
	[/[W→]/, 1000, 1000],
	[/[A-Z]/, 700, 722],
];

function widthOf(text: string, size: number, bold: boolean): number {
	const widths = [...text].map((letter) => {
		const [, regular, heavy] = WIDTHS.find(([letters]) => letters.test(letter)) ?? [undefined, 556, 611];
		return bold ? heavy : regular;
	});
	return Math.ceil((widths.reduce((sum, width) => sum + width, 0) * size) / 1000);
}

/** What a folded box says under its name. The trace page puts the active state in its place. */
export function summaryOf({ hidden }: Box): string {
	return `${hidden.length} states`;
}

export function nameWidth(name: string): number {
	return widthOf(name, NAME_PX, true);
}

export function wordsOf({ origin, event, guard, target }: Caption): string {
	return [origin, event, guard, target].filter(Boolean).join(" ");
}

export function textWidth(text: string): number {
	return widthOf(text, CAPTION_PX, false);
}

export function captionWidth(caption: Caption): number {
	return textWidth(wordsOf(caption)) + 8;
}

export function sizeOfCaptions(captions: Caption[]): Size {
	return { width: Math.max(0, ...captions.map(captionWidth)), height: captions.length * LINE };
}

/** The scale at which `size` just fills `frame`. */
export function scaleIn(frame: Size, { width, height }: Size): number {
	return Math.min(frame.width / width, frame.height / height);
}

/** The one that can be drawn largest in `frame`, and of equals the smallest. */
export function bestFor<T extends Size>(frame: Size, choices: T[]): T {
	const merit = (size: Size): number => scaleIn(frame, size) - size.width * size.height * 1e-8;
	return choices.reduce((best, choice) => (merit(choice) > merit(best) ? choice : best));
}

/** Every way to cut a list into runs that keep its order. */
export function splitsOf<T>([first, ...rest]: T[]): T[][][] {
	if (first === undefined) return [[]];
	return splitsOf(rest).flatMap(([run, ...runs]) =>
		run
			? [
					[[first, ...run], ...runs],
					[[first], run, ...runs],
				]
			: [[[first]]],
	);
}
