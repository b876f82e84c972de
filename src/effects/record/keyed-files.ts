/** A small, bounded store with a private file for each item, so that two processes need no lock. */
import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { lazy } from "../base/lazy.ts";
import { prune } from "../base/prune.ts";

export interface KeyedFiles<Item> {
	add(item: Item): Promise<void>;
	/** Newest first. A file that is damaged, or of a newer format, is left out and left alone. */
	list(): Promise<Item[]>;
	remove(key: string): Promise<void>;
}

interface Format<Item> {
	version: number;
	mostKept: number;
	parse(json: string, key: string): Item | undefined;
	dateOf(item: Item): number;
}

export function keyedFiles<Item extends { key: string }>(
	folder: () => string,
	{ version, mostKept, parse, dateOf }: Format<Item>,
): KeyedFiles<Item> {
	async function read(path: string): Promise<Item | undefined> {
		if (!path.endsWith(".json")) return undefined;
		return parse(await readFile(path, "utf8").catch(() => ""), basename(path, ".json"));
	}

	return {
		async add({ key, ...item }) {
			await mkdir(folder(), { recursive: true, mode: 0o700 });
			const { default: writeFileAtomic } = await lazy(() => import("write-file-atomic"));
			await writeFileAtomic(join(folder(), `${key}.json`), JSON.stringify({ version, ...item }), { mode: 0o600 });
			await prune(folder(), { mostEntries: mostKept, dateOf: (path) => read(path).then((old) => old && dateOf(old)) });
		},
		async list() {
			const names = await readdir(folder()).catch(() => []);
			const found = await Promise.all(names.map((name) => read(join(folder(), name))));
			return found.filter((item) => item !== undefined).sort((a, b) => dateOf(b) - dateOf(a));
		},
		remove: (key) => rm(join(folder(), `${key}.json`), { force: true }),
	};
}
