/** Writes pieces of a copy into the project. Each is made whole elsewhere, and then renamed into its place. */
import type { Stats } from "node:fs";
import { chmod, copyFile, mkdir, rename, symlink } from "node:fs/promises";
import { contentOf, type Entry } from "./format.ts";
import { bytesOf, childOf, type Name, parentsOf, pathOf, repositoryOf, statsAt } from "./names.ts";
import { CLONE } from "./save.ts";
import { discard, newId, openUnfinished, PRIVATE_FOLDER, type Shelf } from "./shelf.ts";
import { obstacleOf, type Piece } from "./survey.ts";
import { causeOf, codeOf, inTurns } from "./work.ts";

function isPlainFolder({ name, entries }: Piece): boolean {
	return entries[0]?.kind === "folder" && !repositoryOf(name);
}

/** Builds a piece at `place`. Its folders come first, so that no link can take the place of one and lead a write away. */
async function build(copy: string, { name, entries }: Piece, place: Buffer): Promise<void> {
	const placeOf = (entry: Entry): Buffer => Buffer.concat([place, bytesOf(entry.name.slice(name.length))]);
	const folders = entries.filter((entry) => entry.kind === "folder").sort((a, b) => a.name.length - b.name.length);
	for (const folder of folders) await mkdir(placeOf(folder), PRIVATE_FOLDER);
	const made = new Set(folders.map((folder) => folder.name));
	await inTurns(entries, async (entry) => {
		if (entry.name !== name && !made.has(parentsOf(entry.name).at(-1) ?? "")) throw new Error("its copy is damaged");
		if (entry.kind === "link") await symlink(bytesOf(entry.to), placeOf(entry));
		if (entry.kind !== "file") return;
		await copyFile(contentOf(copy, entry), placeOf(entry), CLONE);
		await chmod(placeOf(entry), entry.mode);
	});
	for (const folder of folders.reverse()) await chmod(placeOf(folder), folder.mode);
}

function isUnchanged(then: Stats | undefined, now: Stats | undefined): boolean {
	return then?.ino === now?.ino && then?.size === now?.size && then?.mtimeMs === now?.mtimeMs;
}

async function putVia(place: Buffer, root: string, copy: string, piece: Piece): Promise<void> {
	const path = pathOf(root, piece.name);
	try {
		await build(copy, piece, place);
		if (!isUnchanged(piece.found, await statsAt(path))) throw new Error("it has changed just now");
		await rename(place, path);
	} catch (error) {
		await discard(place);
		throw error;
	}
}

/** Makes each folder once, after those that lead to it, and refuses to go through a link. */
function folderMaker(root: string, modes: Map<Name, number>): (folder: Name) => Promise<void> {
	const known = new Map<Name, Promise<void>>();
	async function make(folder: Name): Promise<void> {
		if (folder === "") return void (await mkdir(root, { recursive: true }));
		await ensure(parentsOf(folder).at(-1) ?? "");
		const stats = await statsAt(pathOf(root, folder));
		const obstacle = obstacleOf(folder, stats);
		if (obstacle) throw new Error(obstacle);
		// Until it is filled, we must be able to write into it.
		if (!stats) await mkdir(pathOf(root, folder), (modes.get(folder) ?? 0o777) | PRIVATE_FOLDER);
	}
	function ensure(folder: Name): Promise<void> {
		const making = known.get(folder) ?? make(folder);
		known.set(folder, making);
		return making;
	}
	return ensure;
}

/** Gives the cause for each piece that could not be put back. */
export async function putBack(shelf: Shelf, copy: string, pieces: Piece[]): Promise<Map<Piece, string>> {
	const { root } = shelf;
	const failures = new Map<Piece, string>();
	async function forEach(some: Piece[], act: (piece: Piece) => Promise<void>): Promise<void> {
		const open = some.filter((piece) => !failures.has(piece));
		await inTurns(open, (piece) => act(piece).catch((error) => void failures.set(piece, causeOf(error))));
	}
	const folders = pieces.filter(isPlainFolder);
	const others = pieces.filter((piece) => !isPlainFolder(piece));
	const modes = new Map<Name, number>();
	for (const entry of folders.flatMap(({ entries }) => entries))
		if (entry.kind === "folder") modes.set(entry.name, entry.mode);
	const ensure = folderMaker(root, modes);
	const parentOf = ({ name }: Piece): Name => parentsOf(name).at(-1) ?? "";
	// Every folder is there before the first link is, since no rename puts a link in a folder's place.
	await forEach(pieces, (piece) => ensure(isPlainFolder(piece) ? piece.name : parentOf(piece)));

	// Built in the store, a piece that is cut short leaves nothing in the project. A rename cannot cross disks, though.
	let workshop = await openUnfinished(shelf).catch(() => undefined);
	const opened = workshop;
	let built = 0;
	await forEach(others, async (piece) => {
		try {
			if (workshop) return await putVia(pathOf(workshop, String(built++)), root, copy, piece);
		} catch (error) {
			if (codeOf(error) !== "EXDEV") throw error;
			workshop = undefined;
		}
		await putVia(pathOf(root, childOf(parentOf(piece), `.pi-advisor-${newId()}${newId()}.part`)), root, copy, piece);
	});
	if (opened) await discard(opened).catch(() => {});

	const innerFirst = folders.toSorted((a, b) => b.name.length - a.name.length);
	for (const folder of innerFirst)
		await forEach([folder], ({ name }) => chmod(pathOf(root, name), modes.get(name) ?? PRIVATE_FOLDER));
	return failures;
}
