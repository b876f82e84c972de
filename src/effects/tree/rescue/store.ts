/** Rescue copies: what a risky call would destroy is kept outside the project, until the user asks for it back. */
import { cut, oneLine } from "../../base/text.ts";
import type { Loss } from "../loss.ts";
import { type CopyInfo, infoOf, isWhole, readEntries, readHeader } from "./format.ts";
import { labelOf, nameOf, statsAt } from "./names.ts";
import { putBack } from "./put-back.ts";
import { type Clock, countInTime, type Made, makeCopy } from "./save.ts";
import { copyAt, headersOn, idOf, type Options, removeCopy, type Shelf, shelfOf, tidy } from "./shelf.ts";
import { type Piece, survey } from "./survey.ts";
import { namesOf } from "./targets.ts";
import { causeOf, inTurns, LIMITS, phrase, within } from "./work.ts";

export type { CopyInfo };

const MOST_PHRASES = 10;
/** It leaves time to answer within the limit. */
const WAITING_SHARE = 0.95;

export interface Saved {
	copy?: CopyInfo;
	/** A short phrase with the cause for each thing that is left out. */
	unsaved: string[];
	/** A limit or a fault left something out. A path outside the project or a FIFO is neither. */
	fellShort: boolean;
}

/** Paths are relative to the project, and not yet made printable. A `.git` or an empty folder is one, with a slash. */
export interface Preview {
	missing: string[];
	changed: string[];
	same: number;
	/** Each with the reason. */
	refused: string[];
}

export interface Restored {
	restored: string[];
	/** Each with the reason. */
	left: string[];
	/** It holds what was overwritten. */
	undoCopy?: CopyInfo;
}

export interface RescueStore {
	/** It never throws, ends within three seconds, and leaves nothing when aborted. */
	save(loss: { command: string } & Pick<Loss, "paths" | "commits">, signal: AbortSignal): Promise<Saved>;
	/** What `save` would leave out for its limits or free space. It never throws, and writes nothing. */
	measure(paths: string[], signal: AbortSignal): Promise<string[]>;
	/** This project's copies, the newest first. */
	list(): Promise<CopyInfo[]>;
	/** False if there is no such copy. */
	remove(id: string): Promise<boolean>;
	/** Removes this project's copies, and says how many there were. */
	clear(): Promise<number>;
	/** Like `restore`, it throws a sentence for the user if the copy is unknown, damaged or of a newer format. */
	preview(id: string): Promise<Preview>;
	/** It never deletes. `overwrite` takes paths as the preview gave them. */
	restore(id: string, choice: { overwrite: string[] }): Promise<Restored>;
	/** Removes what is too old or too much, in every project. `save`, `list`, `preview` and `restore` do so too. */
	tidy(): Promise<void>;
}

function fewOf(phrases: string[]): string[] {
	if (phrases.length <= MOST_PHRASES) return phrases;
	return [...phrases.slice(0, MOST_PHRASES - 1), `${phrases.length - MOST_PHRASES + 1} more`];
}

function withReason({ label }: Piece, why: string | undefined): string {
	return `${label} (${why})`;
}

async function open(shelf: Shelf, id: string): Promise<{ copy: string; pieces: Piece[] }> {
	await tidy(shelf);
	const copy = copyAt(shelf, id);
	if (!copy || !(await statsAt(copy))) throw new Error(`This project has no copy "${cut(oneLine(id), 40)}".`);
	const header = await readHeader(copy);
	if (header === "newer") throw new Error(`The copy ${id} was made by a newer pi-advisor. Update to restore it.`);
	const entries = header !== "damaged" && (await readEntries(copy));
	if (!entries) throw new Error(`The copy ${id} is damaged, so nothing is restored from it.`);
	return { copy, pieces: await survey(shelf.root, copy, entries) };
}

async function preview(shelf: Shelf, id: string): Promise<Preview> {
	const { pieces } = await open(shelf, id);
	const those = (state: Piece["state"]): Piece[] => pieces.filter((piece) => piece.state === state && !piece.isImplied);
	return {
		missing: those("missing").map(({ label }) => label),
		changed: those("changed").map(({ label }) => label),
		same: those("same").length,
		refused: those("refused").map((piece) => withReason(piece, piece.why)),
	};
}

/** A copy of all the pieces as they are now, or else the reason why there is none. */
async function saveFirst(shelf: Shelf, id: string, pieces: Piece[]): Promise<{ copy?: CopyInfo; failure?: string }> {
	const names = pieces.map(({ name }) => name);
	const clock = { startedAt: performance.now(), signal: new AbortController().signal };
	try {
		const { copy, short } = await makeCopy(shelf, names, { command: `/advisor undo ${id}`, commits: [] }, clock);
		if (short.length === 0) return { copy };
		const partial = copy && copyAt(shelf, copy.id);
		if (partial) await removeCopy(shelf, partial);
		return { failure: short[0] };
	} catch (error) {
		return { failure: causeOf(error) };
	}
}

async function restore(shelf: Shelf, id: string, overwrite: Set<string>): Promise<Restored> {
	const { copy, pieces } = await open(shelf, id);
	const agreed = pieces.filter(({ state, label }) => state === "changed" && overwrite.has(label));
	const { copy: undoCopy, failure } = await saveFirst(shelf, id, agreed);
	const chosen = new Set([...pieces.filter(({ state }) => state === "missing"), ...(failure ? [] : agreed)]);
	const failures = await putBack(shelf, copy, [...chosen]);
	const restored: string[] = [];
	const left: string[] = [];
	for (const piece of pieces.filter(({ state, isImplied }) => state !== "same" && !isImplied)) {
		if (failures.has(piece) || piece.why) left.push(withReason(piece, failures.get(piece) ?? piece.why));
		else if (chosen.has(piece)) restored.push(piece.label);
		else if (overwrite.has(piece.label)) left.push(withReason(piece, `nothing is overwritten unsaved: ${failure}`));
		else left.push(withReason(piece, "it has changed since"));
	}
	return { restored, left, undoCopy };
}

async function list(shelf: Shelf): Promise<CopyInfo[]> {
	await tidy(shelf);
	const copies = await inTurns([...(await headersOn(shelf))], async ([copy, header]) => {
		const id = idOf(shelf, copy);
		return id && header !== "damaged" && (await isWhole(copy, header)) ? [infoOf(id, header)] : [];
	});
	return copies.flat().sort((a, b) => b.at - a.at);
}

async function remove(shelf: Shelf, id: string): Promise<boolean> {
	const copy = copyAt(shelf, id);
	return copy !== undefined && (await readHeader(copy)) !== "newer" && removeCopy(shelf, copy);
}

async function clear(shelf: Shelf): Promise<number> {
	await tidy(shelf);
	const own = [...(await headersOn(shelf)).keys()].filter((copy) => idOf(shelf, copy));
	return (await inTurns(own, (copy) => removeCopy(shelf, copy))).filter(Boolean).length;
}

/** Opening touches nothing on disk. */
export function openRescueStore(options: Options): RescueStore {
	const waitingMs = (options.limits?.ms ?? LIMITS.ms) * WAITING_SHARE;

	function inTime<Result>(signal: AbortSignal, work: (shelf: Shelf, clock: Clock) => Promise<Result>): Promise<Result> {
		const startedAt = performance.now();
		return within(waitingMs, async (late) =>
			work(shelfOf(options), { startedAt, signal: AbortSignal.any([signal, late]) }),
		);
	}

	function allLeftOut(paths: string[], error: unknown, signal: AbortSignal): string[] {
		const why = signal.aborted ? "it was cancelled" : causeOf(error);
		return paths.map((path) => phrase(labelOf(nameOf(options.root, path)) || ".", why));
	}

	const save: RescueStore["save"] = async ({ command, paths, commits }, signal) => {
		const startedAt = performance.now();
		let made: Made;
		try {
			made = await inTime(signal, async (shelf, clock) => {
				const { names, outside } = await namesOf(shelf.root, paths);
				const { copy, short, special } = await makeCopy(shelf, names, { command, commits }, clock);
				return { copy, short, special: [...outside, ...special] };
			});
		} catch (error) {
			const lost = allLeftOut(paths, error, signal);
			// The line that tells the user is then the only record of a commit.
			for (const { name, restore } of commits) lost.push(phrase(name, `to get it back: ${restore}`));
			return { unsaved: fewOf(lost), fellShort: lost.length > 0 };
		}
		const { copy, short, special } = made;
		// Pruning goes on by itself if the time is up.
		const pruning = within(Math.max(0, waitingMs - (performance.now() - startedAt)), async () => {
			const shelf = shelfOf(options);
			await tidy(shelf);
			if (copy && signal.aborted) await remove(shelf, copy.id);
		});
		await pruning.catch(() => {});
		if (signal.aborted) return { unsaved: fewOf(allLeftOut(paths, undefined, signal)), fellShort: true };
		return { copy, unsaved: fewOf([...short, ...special]), fellShort: short.length > 0 };
	};

	async function measure(paths: string[], signal: AbortSignal): Promise<string[]> {
		const counting = inTime(signal, async (shelf, clock) => {
			const { names } = await namesOf(shelf.root, paths);
			return (await countInTime(shelf, names, clock)).short;
		});
		return fewOf(await counting.catch((error) => allLeftOut(paths, error, signal)));
	}

	return {
		save,
		measure,
		list: async () => list(shelfOf(options)),
		remove: async (id) => remove(shelfOf(options), id),
		clear: async () => clear(shelfOf(options)),
		preview: async (id) => preview(shelfOf(options), id),
		restore: async (id, { overwrite }) => restore(shelfOf(options), id, new Set(overwrite)),
		tidy: async () => tidy(shelfOf(options)),
	};
}
