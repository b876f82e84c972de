/** The build and its loader, on a package of two files. */
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { loadBundle, readBundle } from "../../src/bundle.ts";
import { linkDependencies } from "../support/package-copy.ts";
import { ROOT, writeFiles } from "../support/sandbox.ts";

const EXTENSION = `
	import { name } from "host";
	export default async (pi) => pi.heard({ name, ...(await import("./parts/late.ts")) });
`;
const late = (word: string) => `export const word = "${word}"; export const url = import.meta.url;`;

const build = (root: string, ...args: string[]) =>
	spawnSync(process.execPath, [join(root, "scripts/build.mjs"), ...args], { encoding: "utf8" });

function built() {
	const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "pi-advisor bundle-")));
	onTestFinished(() => fs.rmSync(root, { recursive: true }));
	writeFiles(root, {
		"package.json": { type: "module", peerDependencies: { host: "*" } },
		"scripts/build.mjs": fs.readFileSync(join(ROOT, "scripts/build.mjs"), "utf8"),
		"src/extension.ts": EXTENSION,
		"src/parts/late.ts": late("old"),
	});
	linkDependencies(root);
	expect(build(root)).toMatchObject({ status: 0, stderr: "" });
	return root;
}

/** Runs the bundle from start to shutdown. It asks to hear of the shutdown only if it has a cache to write. */
async function session(root: string) {
	const extension = loadBundle(root, { host: { name: "the host" } });
	if (!extension) return undefined;
	const seen = { cached: true };
	let shutDown = () => {};
	await extension({
		heard: (values) => Object.assign(seen, values),
		on(_event, handler) {
			seen.cached = false;
			shutDown = handler;
		},
	});
	shutDown();
	return seen;
}

const bundleOf = (root: string) => join(root, "dist/extension.cjs");
const cacheOf = (root: string) => fs.globSync(join(root, "dist/*.cache"))[0];
const rewrite = (path: string, change: (text: string) => string) =>
	fs.writeFileSync(path, change(fs.readFileSync(path, "latin1")), "latin1");

test("the bundle gets the host's packages, knows where its source is, and is cached after one session", async () => {
	const root = built();
	const url = pathToFileURL(join(root, "src/parts/late.ts")).href;
	expect(await session(root)).toEqual({ name: "the host", word: "old", url, cached: false });
	fs.utimesSync(join(root, "src/parts/late.ts"), 4e9, 4e9);
	expect(await session(root)).toEqual({ name: "the host", word: "old", url, cached: true });
});

test.for(
	Object.entries({
		"is missing": (root) => fs.rmSync(join(root, "dist"), { recursive: true }),
		"is older than a lazy module": (root) => writeFiles(root, { "src/parts/late.ts": late("new") }),
		"holds a deleted module": (root) => fs.rmSync(join(root, "src/parts/late.ts")),
		"is older than package.json": (root) => rewrite(join(root, "package.json"), (text) => `${text}\n`),
		"is cut short": (root) => fs.truncateSync(bundleOf(root), 500),
		"is empty": (root) => fs.truncateSync(bundleOf(root)),
		"is damaged, and still parses": (root) => rewrite(bundleOf(root), (text) => text.replace('"old"', '"odd"')),
		"others can write": (root) => fs.chmodSync(bundleOf(root), 0o646),
		"is in a folder that a group can write": (root) => fs.chmodSync(join(root, "dist"), 0o775),
		"is in a folder that all can write": (root) => fs.chmodSync(join(root, "dist"), 0o1777),
		"is behind a link": (root) => {
			fs.renameSync(join(root, "dist"), join(root, "elsewhere"));
			fs.symlinkSync("elsewhere", join(root, "dist"));
		},
	}),
)("a bundle that %s is not run", async ([, spoil]) => {
	const root = built();
	spoil(root);
	expect(await session(root)).toBeUndefined();
});

test.runIf(process.getuid?.() === 0)("a bundle in another user's folder is not run", () => {
	const root = built();
	fs.chownSync(join(root, "dist"), 4321, 4321);
	expect(() => readBundle(root)).toThrow(/Other users/);
});

test.for(
	Object.entries({
		"is cut short": (path) => fs.truncateSync(path, 100),
		"is damaged": (path) => rewrite(path, (text) => text.slice(0, -64) + "x".repeat(64)),
		"others can write": (path) => fs.chmodSync(path, 0o666),
	}),
)("a cache that %s is replaced", async ([, spoil]) => {
	const root = built();
	await session(root);
	spoil(cacheOf(root));
	expect(await session(root)).toMatchObject({ word: "old", cached: false });
	expect(await session(root)).toMatchObject({ word: "old", cached: true });
});

test("the cache of another bundle of the same length is not run, though V8 would take it", async () => {
	const root = built();
	await session(root);
	const path = cacheOf(root);
	const foreign = fs.readFileSync(path);
	writeFiles(root, { "src/parts/late.ts": late("new") });
	build(root);
	fs.writeFileSync(path, foreign, { mode: 0o644 });
	expect(await session(root)).toMatchObject({ word: "new", cached: false });
});

test("a cache that cannot be written costs nothing else", async () => {
	const root = built();
	await session(root);
	const path = cacheOf(root);
	fs.rmSync(path);
	fs.mkdirSync(path);
	expect(await session(root)).toMatchObject({ word: "old", cached: false });
	expect(fs.readdirSync(join(root, "dist"))).toHaveLength(3);
});

test.for([
	["a syntax error", { "src/extension.ts": "export {" }, /extension\.ts:1/],
	["a part of a host's package", { "src/extension.ts": 'import "host/part";' }, /but not host\/part/],
	["another use of import.meta", { "src/extension.ts": "export default import.meta.dirname;" }, /import\.meta/],
	["nowhere to write", { dist: "a file" }, /EEXIST/],
])("%s fails a build with its cause, but not an install", ([, files, cause]) => {
	const root = built();
	fs.rmSync(join(root, "dist"), { recursive: true });
	writeFiles(root, files);
	expect(build(root)).toMatchObject({ status: 1, stderr: expect.stringMatching(cause) });
	expect(build(root, "--optional")).toMatchObject({ status: 0, stdout: "", stderr: expect.stringMatching(cause) });
});
