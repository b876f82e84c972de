/** Checks what a file says against the settings table. A bad value or entry costs only itself. */

import { isRecord } from "../base/records.ts";
import { cut, messageOf, oneLine } from "../base/text.ts";
import { intervalKey, triggersOf } from "./dialect.ts";
import { guardIn } from "./guards.ts";
import { flag, fold, type Kind, listOf, suggestion, text } from "./kinds.ts";
import type { Entry, Layer } from "./layer.ts";
import { JSON_KEYS, KEYS, type Key, keysAt, SETTINGS, type Values, WATCHDOG_KEYS } from "./table.ts";

/** Hears of a value that was not used. Wording a problem is the slow part, so it is left until it is needed. */
type Complain = (path: string, raw: unknown, problem: () => string) => void;
type Data = Record<string, unknown>;
/** Reads a key that is not in the table. */
export type Extras = Record<string, (raw: unknown, into: Partial<Values>) => void>;

export const IMPLICIT = "default";
export const MOST_PROBLEMS = 20;
const MOST_SEALS = 5;
const MOST_LISTED = 100;

function into(problems: string[]): Complain {
	return (_path, _raw, problem) => {
		if (problems.length < MOST_PROBLEMS) problems.push(problem());
		else if (problems.length === MOST_PROBLEMS) problems.push(`only the first ${MOST_PROBLEMS} problems are shown.`);
	};
}

/** Sorts a file's problems into those that seal it and the rest. */
export function complaints(layer: Layer, rest = layer.problems, unlessOn = false): Complain {
	return (path, raw, problem) => {
		const key = layer.seals.length < MOST_SEALS && guardIn(path, raw, unlessOn);
		if (key) layer.seals.push({ key, problem: problem() });
		else into(rest)(path, raw, problem);
	};
}

export function slug(name: string): string {
	const folded = name.normalize("NFKC").toLowerCase();
	return folded.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || Buffer.from(folded).toString("hex");
}

/** An extra key that is another name for a setting. */
export function alias<K extends Key>(key: K, convert?: (raw: unknown) => Values[K]): Extras[string] {
	return (raw, into) => {
		into[key] = (convert ?? (SETTINGS[key].kind as Kind<Values[K]>).parse)(raw);
	};
}

/** Reads nested or dotted keys, and complains of each that is unknown, repeated or invalid. */
export function readValues(data: Data, keys: Key[], extras: Extras, complain: Complain, where = ""): Partial<Values> {
	const values: Partial<Values> = {};
	const readers = { ...Object.fromEntries(keys.map((key) => [key, alias(key)])), ...extras };
	const names = new Map(Object.keys(readers).map((name) => [fold(name), name]));
	const groups = new Set(
		[...names.keys()].flatMap((name) => [...name.matchAll(/\./g)].map(({ index }) => name.slice(0, index))),
	);
	const seen = new Map<string, unknown>();
	const visit = (path: string, raw: unknown): void => {
		const name = names.get(fold(path));
		if (name) {
			if (seen.has(name)) complain(name, seen.get(name), () => where + givenTwice(name));
			seen.set(name, raw);
			try {
				if (raw !== null) readers[name]?.(raw, values);
			} catch (error) {
				complain(name, raw, () => `${where}"${name}" ${messageOf(error)}`);
			}
		} else if (!groups.has(fold(path))) {
			if (path !== "$schema") complain(path, raw, () => where + unknownKey(cut(path, 80), [...names.values()]));
		} else if (isRecord(raw))
			for (const [key, value] of Object.entries(raw)) visit(`${path.trim()}.${key.trim()}`, value);
		else if (raw !== null)
			complain(path, raw, () => `${where}"${path}" takes keys of its own, not ${cut(JSON.stringify(raw), 60)}.`);
	};
	for (const [key, value] of Object.entries(data)) visit(key, value);
	return values;
}

export function givenTwice(path: string): string {
	return `"${cut(path, 80)}" is given twice, and the last one counts.`;
}

/** The known key that a longer one ends or starts with, as `sharedInstructions` does with `instructions`. */
function nameWithin(path: string, names: string[]): string {
	const longestFirst = names.filter((name) => name.length > 4).sort((a, b) => b.length - a.length);
	const ending = longestFirst.find((name) => fold(path).endsWith(fold(name)));
	return ending ?? longestFirst.find((name) => fold(path).startsWith(fold(name))) ?? "";
}

function unknownKey(path: string, names: string[]): string {
	const misplaced = KEYS.find((key) => `${fold(key)}.`.startsWith(`${fold(path)}.`));
	const ungrouped = names.find((name) => fold(name).endsWith(`.${fold(path)}`) && fold(path) !== "enabled");
	if (!misplaced && ungrouped) return `"${path}" is not a setting. Did you mean "${ungrouped}"?`;
	if (!misplaced)
		return `"${path}" is not a setting.${suggestion(path, names) || suggestion(nameWithin(path, names), names)}`;
	return `"${path}" belongs ${JSON_KEYS.includes(misplaced) ? "in pi-advisor.json" : "at the top level of WATCHDOG.yml"}.`;
}

function dialect(...mappings: Data[]): Extras {
	return { reviewInterval: alias(intervalKey(...mappings)), reviewMode: alias("triggers", triggersOf) };
}

function readEntry(raw: unknown, position: number, file: Data, complain: Complain): Entry | undefined {
	const data = isRecord(raw) ? raw : { name: raw };
	const given = Object.entries(data).find(([key]) => fold(key) === "name")?.[1];
	const name = typeof given === "string" || typeof given === "number" ? oneLine(String(given)).slice(0, 60) : "";
	if (!name) {
		complain("advisors", raw, () => `advisor ${position} has no name and is skipped.`);
		return undefined;
	}
	const entry: Entry = { id: slug(name), name, instructions: "", values: {} };
	const extras: Extras = {
		...dialect(data, file),
		name: () => {},
		enabled: (value) => (entry.enabled = flag.parse(value)),
		inherit: (value) => (entry.inherit = flag.parse(value)),
		instructions: (value) => (entry.instructions = text.parse(value)),
		"when.files": (value) => (entry.whenFiles = listOf(text).parse(value)),
	};
	entry.values = readValues(data, keysAt("advisor"), extras, complain, `advisor "${name}": `);
	return entry;
}

export function readWatchdog(data: Data, layer: Layer): void {
	const complain = complaints(layer);
	const readEntries = (raw: unknown): void => {
		if (!Array.isArray(raw)) throw new Error('takes a list, with "- name:" before each advisor.');
		if (raw.length > MOST_LISTED) throw new Error(`has ${raw.length} entries, and the limit is ${MOST_LISTED}.`);
		for (const [index, item] of raw.entries()) {
			const entry = readEntry(item, index + 1, data, complain);
			if (!entry) continue;
			const twin = layer.entries.find(({ id }) => id === entry.id);
			if (twin) {
				const [was, is] = [twin, entry].map(({ enabled }) => enabled !== false);
				const lost = was === is ? {} : { enabled: was };
				complain("advisors", lost, () => `advisor "${entry.name}" is listed twice, and the last entry counts.`);
			}
			layer.entries = [...layer.entries.filter(({ id }) => id !== entry.id), entry];
		}
	};
	const extras: Extras = {
		...dialect(data),
		advisors: readEntries,
		instructions: (raw) => (layer.instructions = text.parse(raw)),
	};
	layer.values = readValues(data, WATCHDOG_KEYS, extras, complain);
}

/** Several extensions use the same file names. Returns whether this one is in the expected format. */
export function readSharedName(data: Data, layer: Layer, keys: Key[], extras: Extras = {}): boolean {
	const heads = new Set([...keys, ...Object.keys(extras)].map((key) => fold(key.split(".")[0] ?? "")));
	const given = Object.keys(data).filter((key) => key !== "$schema");
	const known = given.filter((key) => heads.has(fold(key.split(".")[0] ?? "")));
	if (given.length >= 3 && known.length * 3 <= given.length) {
		const unknown = given
			.filter((key) => !known.includes(key))
			.slice(0, 5)
			.map((key) => cut(key, 40));
		layer.problems.push(`it seems to belong to another extension (keys ${unknown.join(", ")}).`);
		// Our own file may share its name with theirs, and the keys that our commands saved in it must still count.
		if (!layer.foreign) layer.values = readValues(data, keys, extras, complaints(layer, [], true));
		return false;
	}
	layer.values = readValues(data, keys, extras, complaints(layer));
	return known.length > 0 || given.length === 0;
}

/** Reads a mapping whose keys are not settings, as tolerantly as one whose keys are. */
export function readFields<Kinds extends Record<string, Kind<unknown>>>(
	data: Data,
	kinds: Kinds,
	problems: string[],
	where = "",
): { [Name in keyof Kinds]?: ReturnType<Kinds[Name]["parse"]> } {
	const fields: Data = {};
	const readers = Object.entries(kinds).map(([name, kind]) => [
		name,
		(raw: unknown) => (fields[name] = kind.parse(raw)),
	]);
	readValues(data, [], Object.fromEntries(readers), into(problems), where);
	return fields as ReturnType<typeof readFields<Kinds>>;
}
