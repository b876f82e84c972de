/**
 * What must not be shown of the working tree, as learnt from every scan of a session. It only grows: a path that was
 * once withheld stays so, whatever becomes of the ignore rules or of a baseline. All paths are absolute and real.
 */
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { dirname, join, relative, resolve, sep } from "node:path";
import { setImmediate } from "node:timers/promises";
import picomatch from "picomatch";
import { isInside, realPath } from "../base/paths.ts";
import { type Protection, protectedBy } from "../base/protected.ts";
import type { Settings } from "../config/settings.ts";
import { linesOf } from "./version.ts";

const LARGEST_STUDIED_BYTES = 64 * 1024;
const MOST_STUDIED_IN_FOLDER = 50;
const MOST_PRIVATE_LINES = 50_000;
/** A shorter line, such as `}` or `DEBUG=1`, may be in any file. */
const SHORTEST_PRIVATE_LINE = 8;
const LONGEST_RULE_CHARS = 200;
const PATHS_PER_TICK = 200;

/** Why a file is named without its text. */
export type Reason = "private" | "filtered" | "ignored";

export interface Withheld {
	/** The last entry whose calls have been read. See `copies.ts`. */
	readUpTo: string | null;
	/** The user's own list, for paths as they are typed. */
	protection(): Protection;
	/** A protected or ignored file is not even named. */
	isProtected(file: string): boolean;
	isIgnored(file: string): boolean;
	reasonFor(file: string): Reason | undefined;
	/** The ignored and withheld paths below a folder. */
	below(folder: string): string[];
	/** Each takes a file or a folder. */
	ignore(path: string): void;
	add(path: string, reason: Reason): void;
	/** Two names of one file. What is withheld under one is withheld under the other, also once the link is gone. */
	link(path: string, other: string): void;
	isLinked(path: string): boolean;
	/** Learns the lines of the protected ones among these paths, and where those lead that are links. */
	study(paths: string[]): Promise<void>;
	/** The lines of a text that a protected file has, or had. */
	privateLines(text: string): string[];
	/** Keeps in force what a change to an ignore file has lifted. */
	keepRules(file: string, old: string, now: string): void;
	wasRuledOut(file: string): boolean;
}

function* upFrom(path: string): Generator<string> {
	for (let at = resolve(path); dirname(at) !== at; at = dirname(at)) yield at;
}

function tellingLines(text: string): string[] {
	const isRemark = (line: string): boolean => line.startsWith("#") && !/[=:]/.test(line);
	return linesOf(text)
		.map((line) => line.trim())
		.filter((line) => line.length >= SHORTEST_PRIVATE_LINE && /[\p{L}\d]/u.test(line) && !isRemark(line));
}

/** The patterns that ignored something before, and may no longer do so. */
function liftedRules(old: string, now: string): string[] {
	const rulesOf = (text: string): Set<string> => new Set(linesOf(text).map((line) => line.trim()));
	const [before, after] = [rulesOf(old), rulesOf(now)];
	const dropped = [...before].filter((rule) => !after.has(rule) && /^[^#!]/.test(rule));
	const excepted = [...after].filter((rule) => !before.has(rule)).flatMap((rule) => /^!(.+)/.exec(rule)?.[1] ?? []);
	return [...dropped, ...excepted];
}

/** As git reads a rule. One with so many stars that it could be slow to match is taken to match everything. */
function globsOf(rule: string): string[] {
	if (rule.length > LONGEST_RULE_CHARS || rule.split(/\*+/).length > 4) return ["**"];
	const name = rule.replace(/\/$/, "");
	const glob = name.includes("/") ? name.replace(/^\//, "") : `**/${name}`;
	return name ? [glob, `${glob}/**`] : [];
}

export function createWithheld(settings: Settings, agentDir: string): Withheld {
	const ignored = new Set<string>();
	const reasons = new Map<string, Reason>();
	const links = new Map<string, Set<string>>();
	const lines = new Set<string>();
	const rules = new Map<string, (file: string) => boolean>();
	let listed: { config: object; test: Protection; realRoot: string; ours: string; known: Map<string, boolean> };

	function current(): typeof listed {
		const { config } = settings;
		if (listed?.config !== config) {
			const test = protectedBy(config.values["privacy.protectedPaths"], config.root);
			const [realRoot, ours] = [realPath(config.root, "."), realPath(agentDir, "pi-advisor")];
			listed = { config, test, realRoot, ours, known: new Map() };
		}
		return listed;
	}

	function isListed(file: string): boolean {
		const { test, realRoot, known } = current();
		// The list speaks of the project by the path that it was opened with.
		if (!known.has(file)) known.set(file, test(isInside(realRoot, file) ? relative(realRoot, file) : file));
		return known.get(file) === true;
	}

	function add(path: string, reason: Reason): void {
		if (reasons.has(path)) return;
		reasons.set(path, reason);
		for (const other of links.get(path) ?? []) add(other, reason);
	}

	async function learn(path: string, enters: boolean): Promise<void> {
		const [real, found] = await Promise.all([realpath(path), stat(path)]);
		if (real !== path) add(real, "private");
		if (found.isDirectory() && enters) {
			const names = (await readdir(real)).slice(0, MOST_STUDIED_IN_FOLDER);
			await Promise.allSettled(names.map((name) => learn(join(real, name), false)));
		} else if (found.isFile() && found.size <= LARGEST_STUDIED_BYTES && lines.size < MOST_PRIVATE_LINES) {
			for (const line of tellingLines(await readFile(real, "utf8"))) lines.add(line);
		}
	}

	return {
		readUpTo: null,
		protection: () => current().test,
		// Our own journals change with every review, and the agent directory may be in the project.
		isProtected: (file) => isListed(file) || isInside(current().ours, file),
		isIgnored: (file) => upFrom(file).some((path) => ignored.has(path)),
		reasonFor: (file) =>
			upFrom(file)
				.map((path) => reasons.get(path))
				.find(Boolean),
		below: (folder) => [...ignored, ...reasons.keys()].filter((path) => path.startsWith(folder + sep)),
		ignore: (path) => void ignored.add(resolve(path)),
		add: (path, reason) => add(resolve(path), reason),
		isLinked: (path) => links.has(path),
		privateLines: (text) => (lines.size > 0 ? tellingLines(text).filter((line) => lines.has(line)) : []),
		wasRuledOut: (file) => rules.values().some((matches) => matches(file)),

		link(path, other) {
			links.set(path, new Set(links.get(path)).add(other));
			links.set(other, new Set(links.get(other)).add(path));
			const reason = reasons.get(path) ?? reasons.get(other);
			if (reason) for (const name of [path, other]) add(name, reason);
		},

		async study(paths) {
			for (const [index, path] of [...new Set(paths.map((given) => resolve(given)))].entries()) {
				if (index % PATHS_PER_TICK === 0) await setImmediate();
				// A file that cannot be read has nothing to teach.
				if (isListed(path) && !path.endsWith(`${sep}.git`)) await learn(path, true).catch(() => {});
			}
		},

		keepRules(file, old, now) {
			const folder = dirname(file);
			const globs = liftedRules(old, now).flatMap(globsOf);
			if (globs.length === 0) return;
			const matches = picomatch(globs, { dot: true, nobrace: true, noextglob: true, nonegate: true });
			const test = (path: string): boolean =>
				isInside(folder, path) && matches(relative(folder, path).replaceAll(sep, "/"));
			rules.set([folder, ...globs].join("\0"), test);
		},
	};
}
