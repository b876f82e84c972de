/** A scratch project with a store of rescue copies beside it. */
import {
	lstatSync,
	mkdirSync,
	mkdtempSync,
	readdirSync,
	readFileSync,
	readlinkSync,
	realpathSync,
	rmSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openRescueStore } from "../../src/effects/tree/rescue/store.ts";
import { writeFiles } from "./sandbox.ts";

export const never = new AbortController().signal;

/** `name` has one character for each byte. */
export const rawPath = (root: string, name: string) =>
	Buffer.concat([Buffer.from(`${root}/`), Buffer.from(name, "latin1")]);

/** Every file, link and folder by its bytes' name, with its mode and content. */
export function snapshot(root: string, folder = "", all: Record<string, string> = {}) {
	for (const name of readdirSync(rawPath(root, folder), "latin1").map((each) => folder + each)) {
		const path = rawPath(root, name);
		const stats = lstatSync(path);
		const mode = (stats.mode & 0o7777).toString(8);
		if (stats.isSymbolicLink()) all[name] = `link ${readlinkSync(path, "latin1")}`;
		else if (stats.isFile()) all[name] = `file ${mode} ${readFileSync(path, "latin1")}`;
		else all[name] = stats.isDirectory() ? `folder ${mode}` : "special";
		if (stats.isDirectory()) snapshot(root, `${name}/`, all);
	}
	return all;
}

export function scratchProject(files = {}, limits = {}, agentPath = "agent") {
	const scratch = realpathSync(mkdtempSync(join(tmpdir(), "rescue-")));
	onTestFinished(() => rmSync(scratch, { recursive: true }));
	const [root, agentDir] = [join(scratch, "project"), join(scratch, agentPath)];
	const shelf = join(agentDir, "pi-advisor", "rescue");
	mkdirSync(root);
	writeFiles(root, files);
	// Neither a busy machine nor a nearly full one may decide a test.
	const options = { agentDir, root, limits: { ms: 100_000, freeBytes: 0, ...limits } };
	const isProtected = (path: string) => /\/\.env$|\/\.git\/config$/.test(path);
	const store = openRescueStore({ ...options, isProtected });
	const at = (name: string) => join(root, name);
	return {
		scratch,
		root,
		shelf,
		options,
		store,
		at,
		write: (more) => writeFiles(root, more),
		remove: (name: string) => rmSync(at(name), { recursive: true }),
		save: (...names: string[]) => store.save({ command: "rm", paths: names.map(at), commits: [] }, never),
		folderOf: (id: string) =>
			join(
				shelf,
				readdirSync(shelf).find((name) => name.endsWith(`-${id}`)),
			),
	};
}
