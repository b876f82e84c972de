/** Turns the paths that a call would destroy into the names that may be copied. */
import { readdir, realpath } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { UNDECODED } from "../loss-paths.ts";
import { offLimits } from "../loss-scale.ts";
import { bytesOf, childOf, type Name, nameOf, parentsOf, pathOf, repositoryOf } from "./names.ts";
import { inTurns, phrase } from "./work.ts";

export async function namesIn(root: string, folder: Name): Promise<Name[]> {
	const names = await readdir(pathOf(root, folder), "buffer");
	return names.map((name) => childOf(folder, Buffer.from(name).toString("latin1"))).sort();
}

/** A path that came as text has lost its bytes that are no UTF-8, so it stands for each name that reads the same. */
async function spellingsOf(root: string, name: Name, list: (folder: Name) => Promise<Name[]>): Promise<Name[]> {
	const read = bytesOf(name).toString();
	if (!read.includes(UNDECODED)) return [name];
	const folders = await spellingsOf(root, parentsOf(name).at(-1) ?? "", list);
	const names = await Promise.all(folders.map(list));
	return names.flat().filter((each) => bytesOf(each).toString() === read);
}

function remembering<Value>(find: (key: string) => Value): (key: string) => Value {
	const known = new Map<string, Value>();
	return (key) => {
		if (!known.has(key)) known.set(key, find(key));
		return known.get(key) as Value;
	};
}

/** A `.git` is only restored whole, so a part of it stands for all. Its locks hold nothing worth that. */
function widened(name: Name): Name[] {
	const repository = repositoryOf(name);
	return repository && name.endsWith(".lock") ? [] : [repository ?? name];
}

/** None of the names lies inside another. `outside` has a phrase for each path that must not be walked. */
export async function namesOf(root: string, paths: string[]): Promise<{ names: Name[]; outside: string[] }> {
	const realOf = remembering((folder) => realpath(folder).catch(() => folder));
	const list = remembering((folder) => namesIn(root, folder).catch(() => []));
	const outside: string[] = [];
	const found = await inTurns(paths, async (given) => {
		const typed = resolve(root, given);
		const path = join(await realOf(dirname(typed)), basename(typed));
		const why = offLimits({ root }, path);
		if (why) outside.push(phrase(path, why));
		return why ? [] : spellingsOf(root, nameOf(root, path), list);
	});
	const names = new Set(found.flat().flatMap(widened));
	if (names.has("")) return { names: [""], outside };
	return { names: [...names].filter((name) => !parentsOf(name).some((parent) => names.has(parent))), outside };
}
