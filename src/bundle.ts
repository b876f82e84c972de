/** Loads the bundle that scripts/build.mjs writes, past the host's loader and with V8's code cache. */
import { createHash } from "node:crypto";
import { lstatSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { cachedDataVersionTag } from "node:v8";
import { Script } from "node:vm";
import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";

/** The bundle's last line, as a comment. It holds the hash of the code above it, and of each file that went into it. */
interface Manifest {
	code: string;
	sources: Record<string, string>;
}

interface Bundle {
	path: string;
	code: string;
	hash: string;
}

const MANIFEST_MARK = "\n//";
const HASH_LENGTH = 40;
const GROUP_OR_OTHERS_WRITE = 0o022;

function hashOf(...parts: (string | Buffer)[]): string {
	const hash = createHash("sha1");
	for (const part of parts) hash.update(part);
	return hash.digest("hex");
}

/** Reads a file that will be run, unless someone could have written it who is neither the user nor the installer. */
function readOwn(path: string, root: string): Buffer {
	// Windows has no such modes. There the folder inherits the rights of the source beside it.
	if (process.getuid) {
		const owners = [process.getuid(), statSync(join(root, "package.json")).uid];
		for (const place of [dirname(path), path]) {
			const stats = lstatSync(place);
			const isShared = (stats.mode & GROUP_OR_OTHERS_WRITE) !== 0 || !owners.includes(stats.uid);
			if (isShared || stats.isSymbolicLink()) throw new Error(`Other users may be able to write ${place}.`);
		}
	}
	return readFileSync(path);
}

/** Throws unless the bundle is whole and made of today's source. File times cannot tell: npm and git set their own. */
export function readBundle(root: string): Bundle {
	const path = join(root, "dist", "extension.cjs");
	const bytes = readOwn(path, root);
	const end = bytes.lastIndexOf(MANIFEST_MARK);
	const code = bytes.subarray(0, end);
	const manifest: Manifest = JSON.parse(bytes.toString("utf8", end + MANIFEST_MARK.length));
	if (hashOf(code) !== manifest.code) throw new Error(`${path} is damaged.`);
	for (const [source, hash] of Object.entries(manifest.sources)) {
		if (hashOf(readFileSync(join(root, source))) !== hash) throw new Error(`${source} has changed since the build.`);
	}
	return { path, code: code.toString(), hash: manifest.code };
}

/** A cache serves one version of V8 with one set of flags, so each has a file of its own. */
function cachePath(bundle: Bundle): string {
	return join(dirname(bundle.path), `${process.arch}-${cachedDataVersionTag()}.cache`);
}

/** V8 checks only the length of the source, and can crash on damaged data. So a hash of both comes first in the file. */
function readCache(bundle: Bundle, root: string): Buffer | undefined {
	try {
		const bytes = readOwn(cachePath(bundle), root);
		const data = bytes.subarray(HASH_LENGTH);
		return bytes.toString("latin1", 0, HASH_LENGTH) === hashOf(bundle.hash, data) ? data : undefined;
	} catch {
		return undefined;
	}
}

function writeCache(bundle: Bundle, script: Script): void {
	const path = cachePath(bundle);
	const draft = `${path}.${process.pid}`;
	try {
		const data = script.createCachedData();
		try {
			writeFileSync(draft, Buffer.concat([Buffer.from(hashOf(bundle.hash, data)), data]), { flag: "wx", mode: 0o644 });
			renameSync(draft, path);
		} finally {
			rmSync(draft, { force: true });
		}
	} catch {
		// Without write access, each start compiles the bundle.
	}
}

function run(bundle: Bundle, script: Script, root: string, hostPackages: Record<string, unknown>): ExtensionFactory {
	const require = (name: string): unknown => hostPackages[name] ?? process.getBuiltinModule(name);
	const sourceUrl = (source: string): string => pathToFileURL(join(root, source)).href;
	const module = { exports: {} as { default: ExtensionFactory } };
	script.runInThisContext()(module, require, bundle.path, sourceUrl);
	return module.exports.default;
}

/** The extension, or nothing if its bundle is missing, stale, damaged or open to other users. */
export function loadBundle(root: string, hostPackages: Record<string, unknown>): ExtensionFactory | undefined {
	try {
		const bundle = readBundle(root);
		const usesV8 = !process.versions.bun;
		const cachedData = usesV8 ? readCache(bundle, root) : undefined;
		const script = new Script(bundle.code, { filename: bundle.path, cachedData });
		const extension = run(bundle, script, root, hostPackages);
		let wantsCache = usesV8 && (!cachedData || script.cachedDataRejected);
		return async (pi) => {
			await extension(pi);
			if (!wantsCache) return;
			// V8 compiles a function at its first call, so the cache is worth most at the end of a session.
			pi.on("session_shutdown", () => {
				if (wantsCache) writeCache(bundle, script);
				wantsCache = false;
			});
		};
	} catch {
		return undefined;
	}
}
