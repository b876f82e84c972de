/** Writes our three files: atomically, under a lock, through symlinks, and keeping everything else that they hold. */

import { existsSync, mkdirSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import lockfile from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";
import type { Document, Scalar, YAMLMap, YAMLSeq } from "yaml";
import { lazy } from "../base/lazy.ts";
import { linkTarget, realPath } from "../base/paths.ts";
import { isRecord } from "../base/records.ts";
import { messageOf } from "../base/text.ts";
import { intervalKey } from "./dialect.ts";
import { parseJson, parseYaml, parseYamlDocument, readText } from "./files.ts";
import { defaultIn } from "./foreign.ts";
import { fold } from "./kinds.ts";
import type { Scope } from "./layer.ts";
import { IMPLICIT, slug } from "./read-layer.ts";
import type { Settings } from "./settings.ts";
import { JSON_KEYS, type Key } from "./table.ts";

export type EntryKey = Key | "enabled" | "instructions";

const SYNONYMS: Partial<Record<EntryKey, string>> = {
	triggers: "reviewMode",
	contextChars: "contextTokens",
	contextTokens: "contextChars",
};

/** Another name under which a mapping may already hold a key. The top level of its file follows an entry's mapping. */
function synonymOf(key: EntryKey, mappings: unknown[]): string | undefined {
	if (key === intervalKey(...mappings)) return "reviewInterval";
	return SYNONYMS[key];
}

/** The file that a save at this scope goes to: the most specific one that exists, or else a new one. */
export function fileOf(settings: Settings, scope: Scope, extension: "yml" | "md"): string {
	const { layers, root } = settings.config;
	const name = extension === "md" ? /WATCHDOG\.md$/ : /WATCHDOG\.ya?ml$/;
	const existing = layers.findLast((layer) => layer.scope === scope && name.test(layer.source))?.source;
	return existing ?? join(scope === "user" ? settings.agentDir : root, `WATCHDOG.${extension}`);
}

export function jsonFileOf(settings: Settings): string {
	return join(settings.agentDir, "pi-advisor.json");
}

/** A link that the project's settings do not follow is not written through either. */
function writable(settings: Settings, scope: Scope, extension: "yml" | "md"): string {
	const path = fileOf(settings, scope, extension);
	const target = scope === "project" && linkTarget(path);
	if (!target || settings.config.layers.some(({ source, linksTo }) => source === path && linksTo === target))
		return path;
	throw new Error(`${path} was not changed: it links to ${target}.`);
}

async function rewrite(path: string, change: (text: string) => Promise<string>): Promise<void> {
	try {
		const target = realPath(dirname(path), path);
		mkdirSync(dirname(target), { recursive: true });
		const retries = { retries: 40, minTimeout: 10, maxTimeout: 100 };
		// By default a lost lock throws from a timer, which would kill the host.
		const release = await lockfile.lock(target, { realpath: false, retries, onCompromised: () => {} });
		try {
			const before = readText(target) ?? "";
			const after = await change(before.replaceAll("\r\n", "\n"));
			if (after || existsSync(target))
				await writeFileAtomic(target, before.includes("\r\n") ? after.replaceAll("\n", "\r\n") : after);
		} finally {
			await release();
		}
	} catch (error) {
		throw new Error(`${path} was not changed: ${messageOf(error)}`);
	}
}

/** The key's path as the file spells it, dotted or nested and in any case. Only a profile's name is taken as it is. */
export function spelled(data: unknown, path: string[], parent = ""): string[] {
	const [name = "", ...rest] = path;
	if (name && fold(parent) === "profiles" && isRecord(data)) return [name, ...spelled(data[name], rest)];
	const keys = isRecord(data) ? Object.keys(data) : [];
	for (let taken = path.length; taken > 0 && isRecord(data); taken--) {
		const key = keys.findLast((known) => fold(known) === fold(path.slice(0, taken).join(".")));
		if (key) return [key, ...spelled(data[key], path.slice(taken), key)];
	}
	return path;
}

/** `undefined` removes the key. */
export async function saveJson(settings: Settings, changes: [path: string[], value: unknown][]): Promise<string> {
	const { editJson } = await lazy(() => import("./edit-json.ts"));
	await rewrite(jsonFileOf(settings), async (original) => {
		let text = original;
		for (const [path, value] of changes) {
			const data = await parseJson(text);
			text = editJson(text, path[0] === "trusted" ? path : spelled(data, path), value);
		}
		// A save must not take the file past a limit, after which it could not be read.
		await parseJson(text);
		return text;
	});
	return jsonFileOf(settings);
}

/** An empty value reads as "not set", so "none" is written out. */
function written(key: string, value: unknown): unknown {
	return value !== null ? value : key === "syncBacklog" ? "off" : "none";
}

/** The comment above a key may be about the whole file, so it stays. */
function remove(document: Document, path: (string | number)[]): void {
	if (!document.hasIn(path)) return;
	const parent = document.getIn(path.slice(0, -1)) as YAMLMap<Scalar>;
	const index = parent.items.findIndex(({ key }) => key.value === path.at(-1));
	const heir = parent.items[index + 1]?.key ?? document;
	heir.commentBefore = [parent.items[index]?.key.commentBefore, heir.commentBefore].filter(Boolean).join("\n") || null;
	document.deleteIn(path);
}

function setIn(document: Document, base: (string | number)[], data: unknown, key: EntryKey, value: unknown): void {
	const synonym = synonymOf(key, [data, document.toJS()]);
	const paths = [key, ...(synonym ? [synonym] : [])].map((name) => [...base, ...spelled(data, name.split("."))]);
	for (const path of paths.slice(value === undefined ? 0 : 1)) remove(document, path);
	const [path = []] = paths;
	if (value === undefined) return;
	if (path.length > base.length + 1 && !document.getIn(path.slice(0, -1)))
		document.setIn(path.slice(0, -1), document.createNode({}));
	const { items } = (document.getIn(path) ?? {}) as Partial<YAMLSeq<Scalar>>;
	if (items && Array.isArray(value)) {
		// The list and the items that stay keep their comments.
		items.splice(
			0,
			items.length,
			...value.map((item) => items.find((old) => old.value === item) ?? (document.createNode(item) as Scalar)),
		);
	} else
		document.setIn(
			path,
			value && typeof value === "object" ? document.createNode(value, { flow: true }) : written(key, value),
		);
}

async function editRoster(
	settings: Settings,
	scope: Scope,
	edit: (document: Document, data: Record<string, unknown>) => void,
): Promise<string> {
	const path = writable(settings, scope, "yml");
	await rewrite(path, async (text) => {
		const document = await parseYamlDocument(text);
		const data = await parseYaml(text);
		if (Object.keys(data).length === 0) document.contents = document.createNode({});
		edit(document, data);
		const edited = document.toString({ lineWidth: 0, flowCollectionPadding: false });
		if (edited === "{}\n") return "";
		await parseYamlDocument(edited);
		return edited;
	});
	return path;
}

function findEntry(data: Record<string, unknown>, id: string): { listKey: string; index: number; raw: unknown } {
	const [listKey = "advisors"] = spelled(data, ["advisors"]);
	const list: unknown[] = Array.isArray(data[listKey]) ? data[listKey] : [];
	const nameOf = (raw: unknown): unknown => (isRecord(raw) ? raw[spelled(raw, ["name"])[0] ?? ""] : raw);
	const index = list.findLastIndex((raw) => slug(String(nameOf(raw) ?? "")) === id);
	return { listKey, index, raw: list[index] };
}

/** Saves one key of an advisor's entry, adding the entry if this file lacks it. With no key it only adds it. */
export function saveEntry(
	settings: Settings,
	scope: Scope,
	name: string,
	key?: EntryKey,
	value?: unknown,
): Promise<string> {
	const id = slug(name);
	const { layers } = settings.config;
	return consenting(settings, () =>
		editRoster(settings, scope, (document, data) => {
			let { listKey, index, raw } = findEntry(data, id);
			if (index < 0 && key && value === undefined) return;
			if (index < 0) {
				if (!Array.isArray(data[listKey])) document.set(listKey, document.createNode([]));
				const list = document.get(listKey) as YAMLSeq;
				// A roster replaces the implicit advisor, and an entry the whole of a less specific one. Neither is meant here.
				if (id !== IMPLICIT && layers.every((layer) => layer.entries.length === 0))
					list.add(document.createNode({ name: IMPLICIT }));
				const listedBefore = layers.some(
					(layer) => (scope === "project" || layer.scope === "user") && layer.entries.some((entry) => entry.id === id),
				);
				raw = listedBefore ? { name, inherit: true } : { name };
				list.add(document.createNode(raw) as YAMLMap);
				index = list.items.length - 1;
			} else if (!isRecord(raw)) document.setIn([listKey, index], document.createNode({ name: raw }));
			if (key) setIn(document, [listKey, index], raw, key, value);
		}),
	);
}

export function removeEntry(settings: Settings, scope: Scope, name: string): Promise<string> {
	return consenting(settings, () =>
		editRoster(settings, scope, (document, data) => {
			const { listKey, index } = findEntry(data, slug(name));
			if (index < 0) throw new Error(`it does not list "${name}"`);
			document.deleteIn([listKey, index]);
		}),
	);
}

function writeSetting(settings: Settings, scope: Scope, key: Key, value: unknown): Promise<string> {
	return consenting(settings, () =>
		JSON_KEYS.includes(key)
			? saveJson(settings, [[key.split("."), written(key, value)]])
			: editRoster(settings, scope, (document, data) => setIn(document, [], data, key, value)),
	);
}

/**
 * Saves a top-level key in the file where it belongs, and returns that file. `undefined` restores the default. Where
 * another advisor's file of the user's would take over, the default is written out, because we never change such a file.
 */
export async function saveSetting(settings: Settings, scope: Scope, key: Key, value: unknown): Promise<string> {
	const path = await writeSetting(settings, scope, key, value);
	if (value !== undefined || scope !== "user") return path;
	const left = settings.config.layers.findLast(
		(layer) => layer.scope === "user" && isAbsolute(layer.source) && !layer.implied && key in layer.values,
	);
	const usual = left && defaultIn(left, key);
	return !left || isDeepStrictEqual(left.values[key], usual) ? path : writeSetting(settings, scope, key, usual);
}

export function saveInstructions(settings: Settings, scope: Scope, text: string): Promise<string> {
	return consenting(settings, async () => {
		const path = writable(settings, scope, "md");
		await rewrite(path, async () => (text.trim() ? `${text.trim()}\n` : ""));
		return path;
	});
}

/** Adds to what the user has consented to in this project. `undefined` withdraws all of it. */
export async function saveConsent(settings: Settings, grants: string[] | undefined): Promise<void> {
	const { root, values } = settings.config;
	const earlier = values.trusted[root];
	await saveJson(settings, [
		[["trusted", root], grants && [...new Set([...(Array.isArray(earlier) ? earlier : []), ...grants])]],
	]);
	await settings.reload();
}

/** Applies a save at once. The user made the edit, so it consents to what the edit newly grants, and to no more. */
async function consenting(settings: Settings, save: () => Promise<string>): Promise<string> {
	await settings.reload();
	const before = settings.config.grants;
	const path = await save();
	const after = await settings.preview();
	const added = [...after.grants].filter(([grant, allowed]) => !allowed && !before.has(grant)).map(([grant]) => grant);
	if (added.length > 0 && after.layers.some((layer) => layer.source === path && layer.scope === "project"))
		await saveConsent(settings, added);
	else await settings.reload();
	return path;
}
