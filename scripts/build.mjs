/**
 * Bundles src/extension.ts and its dependencies into dist/, for src/bundle.ts to load. npm runs this on an install,
 * with whatever Node it has and without dev dependencies, so it is plain JavaScript. With `--optional` a failure is
 * only reported, since the extension also runs from its source.
 */
import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const DIST = join(ROOT, "dist");

const hashOf = (content) => createHash("sha1").update(content).digest("hex");

/** Leaves out the host's packages, which src/entry.ts hands over by their exact names. */
function hostPackages(names) {
	return {
		name: "host-packages",
		setup(build) {
			build.onResolve({ filter: /^[^.]/ }, ({ path }) => {
				if (names.includes(path)) return { external: true };
				if (!names.some((name) => path.startsWith(`${name}/`))) return undefined;
				return { errors: [{ text: `src/entry.ts hands the bundle ${names.join(", ")}, but not ${path}.` }] };
			});
		},
	};
}

/** Notes the hash of each of our files, and keeps its `import.meta.url` on the source, where its assets are. */
function ownFiles(hashes) {
	return {
		name: "own-files",
		setup(build) {
			build.onLoad({ filter: /\.(ts|js|json)$/ }, ({ path }) => {
				const source = relative(ROOT, path).replaceAll(sep, "/");
				if (!source.startsWith("src/")) return undefined;
				const bytes = readFileSync(path);
				hashes[source] = hashOf(bytes);
				const contents = bytes.toString().replaceAll("import.meta.url", `__sourceUrl(${JSON.stringify(source)})`);
				return { contents, loader: "default" };
			});
		},
	};
}

/** The bundle holds copies of other people's code, whose licences ask to travel with it. */
function licences(inputs) {
	const folders = inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
	const notices = [...new Set(folders)].sort().map((path) => {
		const folder = resolve(ROOT, path);
		const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
		const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
		return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
	});
	return notices.join("\n\n");
}

/** By rename, since a host may be starting. */
function publish(name, content) {
	const draft = join(DIST, `${name}.${process.pid}`);
	try {
		writeFileSync(draft, content, { flag: "wx", mode: 0o644 });
		renameSync(draft, join(DIST, name));
	} finally {
		rmSync(draft, { force: true });
	}
}

async function bundle() {
	const { build } = await import("esbuild");
	const packageJson = readFileSync(join(ROOT, "package.json"));
	const sources = { "package.json": hashOf(packageJson) };
	const { outputFiles, metafile } = await build({
		absWorkingDir: ROOT,
		entryPoints: ["./src/extension.ts"],
		bundle: true,
		write: false,
		metafile: true,
		format: "cjs",
		platform: "node",
		target: "node22",
		// The main file of jsonc-parser hides its imports from a bundler.
		mainFields: ["module", "main"],
		// A script that is run by `vm` cannot import.
		supported: { "dynamic-import": false },
		// A tarball has no tsconfig.json, and must build the same.
		tsconfigRaw: {},
		banner: { js: '(function (module, require, __filename, __sourceUrl) { "use strict";' },
		footer: { js: "})" },
		logLevel: "silent",
		logOverride: { "empty-import-meta": "error" },
		plugins: [hostPackages(Object.keys(JSON.parse(packageJson).peerDependencies)), ownFiles(sources)],
	});
	const code = outputFiles[0].text;

	mkdirSync(DIST, { recursive: true });
	// Whatever the umask, since nothing is run from a folder that others can write.
	chmodSync(DIST, 0o755);
	for (const name of readdirSync(DIST)) if (name.endsWith(".cache")) rmSync(join(DIST, name), { force: true });
	publish("LICENSES.txt", licences(Object.keys(metafile.inputs)));
	publish("extension.cjs", `${code}\n//${JSON.stringify({ code: hashOf(code), sources })}`);
}

try {
	await bundle();
} catch (error) {
	console.error(`pi-advisor was not bundled, so it will start more slowly, from its source. ${error.message}`);
	if (!process.argv.includes("--optional")) process.exitCode = 1;
}
