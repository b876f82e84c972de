/**
 * The settings that hold the advisor back: its switches, the spending cap and the protections. Where a file may have
 * meant one and cannot be taken at its word, nothing automatic is sent, and the cap and protections are salvaged.
 */

import { isRecord } from "../base/records.ts";
import { dollars, flag, fold, type Kind, MOST_ITEMS, nearest, optional, splitList } from "./kinds.ts";
import type { Layer, Salvage } from "./layer.ts";
import { DEFAULTS, type Values } from "./table.ts";

const SWITCHES = ["main", "subagents", "enabled", "disabled"];
const NAMES = [...SWITCHES, "sessionUsd", "protectedPaths", "redact", "workingTree", "beforeRisky"];
const GROUPS = ["limits", "privacy"];
const DEEPEST = 6;

function attempt<T>(kind: Kind<T>, raw: unknown): T | undefined {
	try {
		return kind.parse(raw);
	} catch {
		return undefined;
	}
}

export function leafOf(path: string): string {
	return path.slice(path.lastIndexOf(".") + 1).trim();
}

/** The guard that a key names, or nearly names. */
function meant(path: string): string | undefined {
	const leaf = leafOf(path);
	if (leaf.length > 30) return undefined;
	if (/usd$|budget|spend|cost/i.test(leaf)) return "sessionUsd";
	return /^protect/i.test(leaf) ? "protectedPaths" : nearest(leaf, NAMES);
}

/**
 * The key at or below `path` that may be meant as a guard, for a value that was not used. With `unlessOn`, a switch
 * that plainly says "on" is let pass.
 */
export function guardIn(path: string, raw: unknown, unlessOn = false): string | undefined {
	// A YAML alias can make a value contain itself.
	const seen = new Set<unknown>();
	const search = (parts: string[], value: unknown): string | undefined => {
		const [head = "", key = ""] = [parts[0], parts.at(-1)];
		const name = meant(key);
		if (name && !SWITCHES.includes(name)) return key;
		// Other things have an `enabled` too, such as the journal.
		const ours = parts.length === 1 || nearest(head, ["advisors", "watchdog"]);
		if (name && ours && !(unlessOn && name !== "disabled" && attempt(flag, value))) return key;
		if (typeof value !== "object" || value === null || seen.has(value) || parts.length > DEEPEST) return undefined;
		seen.add(value);
		for (const [inner, item] of Object.entries(value)) {
			const found = search([...parts, ...inner.split(".", DEEPEST)], item);
			if (found) return found;
		}
		return undefined;
	};
	const parts = path.split(".", DEEPEST);
	const [head = ""] = parts.map(fold);
	// All that `privacy` holds is a protection, and `limits: 2` can only mean the cap.
	const byGroup = head === "privacy" || (GROUPS.includes(head) && parts.length === 1 && !isRecord(raw));
	return search(parts, raw) ?? (byGroup ? parts.at(-1) : undefined);
}

interface Mention {
	key: string;
	line: number;
	values: string[];
}

/** Comments, quoted text, punctuation and bare words. A parser gives up at the very mistakes that this must get past. */
const TOKENS = /\/\/.*|#.*|"[^"\n]*"|'[^'\n]*'|[\n[\]{}:=]|[^\s,:="'[\]{}]+/g;

/** Each key of a JSON or YAML text that `wanted` accepts, with the words that follow it. */
function mentions(text: string, wanted: (key: string) => unknown): Mention[] {
	const tokens = (text.match(TOKENS) ?? []).filter((token) => !token.startsWith("#") && !token.startsWith("//"));
	const found: Mention[] = [];
	let line = 1;
	let open: Mention | undefined;
	for (const [index, token] of tokens.entries()) {
		if (token === "\n") line++;
		else if (token === "]" || token === "}") open = undefined;
		else if (!/^[[{:=-]$/.test(token)) {
			const word = token.replace(/^["'“”‘’]|["'“”‘’]$/g, "");
			const next = tokens[index + 1] ?? "";
			// The colon may be the very thing that is missing.
			const isKey = next === ":" || next === "=" || (!open && /^"?(\[|\$?\d|true|false|off|no\b)/i.test(next));
			if (!isKey) open?.values.push(word);
			else open = wanted(word) ? { key: word, line, values: [] } : undefined;
			if (isKey && open) found.push(open);
		}
	}
	return found;
}

export function mentionsGuard(text: string): boolean {
	return mentions(text, (key) => meant(key) || fold(key) === "privacy").length > 0;
}

/** Where a key stands, as the start of a message. It is empty if the key stands in too many places to say. */
export function placeOf(text: string, key: string): string {
	const found = mentions(text, (other) => fold(leafOf(other)) === fold(leafOf(key)));
	const lines = [...new Set(found.map(({ line }) => line))];
	return lines.length > 0 && lines.length <= 3 ? `line ${lines.join(" or ")}: ` : "";
}

/** A glob with many stars or with groups can be slow to match, so a project's file gets to add only plain ones. */
function isPlain(glob: string): boolean {
	return glob.length <= 200 && !/[({]/.test(glob) && glob.split(/\*+/).length <= 4;
}

export function salvage(text: string, scope: Layer["scope"]): Salvage {
	const found = mentions(text, meant);
	const given = (name: string): string[][] =>
		found.filter(({ key }) => meant(key) === name).map(({ values }) => values);
	const caps = given("sessionUsd").map(([amount]) => attempt(optional(dollars), amount));
	const paths = given("protectedPaths")
		.flat()
		.flatMap(splitList)
		.map((glob) => glob.trim())
		.filter((glob) => glob && !/^(null|none|\.?\/)$/.test(glob) && (scope === "user" || isPlain(glob)));
	return {
		caps: caps.filter((cap) => typeof cap === "number"),
		unknownCap: caps.includes(undefined),
		paths: [...new Set(paths)].slice(0, 4 * MOST_ITEMS),
		hidesTree: given("workingTree").some(([value]) => attempt(flag, value) !== true),
		asks: scope === "user" && given("beforeRisky").some(([value = ""]) => !/^(?:review|off)$/i.test(value)),
		redact: given("redact").some(([value]) => attempt(flag, value) !== false),
	};
}

/** Gives each file in doubt the strictest of what it says, what it last said, and what the files before it say. */
export function tighten(layers: Layer[]): Layer[] {
	let before: Values = DEFAULTS;
	return layers.map((layer) => {
		const { salvaged, lastGood = {} } = layer;
		const values = { ...layer.values };
		if (salvaged) {
			const caps = [...salvaged.caps, values["limits.sessionUsd"], lastGood["limits.sessionUsd"]];
			const known = [...caps, before["limits.sessionUsd"]].filter((cap) => typeof cap === "number");
			const cap = known.length > 0 ? known.reduce((a, b) => Math.min(a, b)) : salvaged.unknownCap ? 0 : null;
			if (cap !== before["limits.sessionUsd"] || "limits.sessionUsd" in values) values["limits.sessionUsd"] = cap;
			const paths = [...salvaged.paths, ...(lastGood["privacy.protectedPaths"] ?? [])];
			const base = [...before["privacy.protectedPaths"], ...(values["privacy.protectedPaths"] ?? [])];
			if (paths.length > 0) values["privacy.protectedPaths"] = [...new Set([...base, ...paths])];
			if (salvaged.redact || lastGood["privacy.redact"]) values["privacy.redact"] = true;
			if (salvaged.asks || lastGood["delivery.beforeRisky"] === "ask") values["delivery.beforeRisky"] = "ask";
			if (salvaged.hidesTree || lastGood.workingTree === false) values.workingTree = false;
		}
		before = { ...before, ...values };
		return { ...layer, values };
	});
}
